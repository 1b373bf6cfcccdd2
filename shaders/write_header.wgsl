// Tells the host what a search found.
// #use host

@group(0) @binding(1) var<uniform> census: vec4<u32>;
@group(0) @binding(2) var<uniform> tally: vec4<u32>;
@group(0) @binding(3) var<storage, read_write> header: JostleHeader;

@compute @workgroup_size(1)
fn main() {
    let found = tally[FOUND];
    let count = min(found, params.capacity);
    var status = select(JOSTLE_COMPLETE, JOSTLE_OUT_OF_ROOM, found > count);
    status = select(status, JOSTLE_UNFINISHED, tally[CUT_SHORT] != 0u);
    status = select(status, JOSTLE_OVER_LIMIT, found > params.limit);
    let dispatch = folded((count + params.host_group - 1u) / params.host_group);
    let draw = vec4(params.host_vertices, count, 0u, 0u);
    header = JostleHeader(count, status, found, census[INVALID] + tally[INVALID_AGENTS], dispatch, params.serial, draw);
}
