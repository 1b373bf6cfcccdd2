// Tells the host what a search found. The header is cleared before each pass that ends here, so
// one that is abandoned leaves it unfinished.
// #use host

@group(0) @binding(1) var<storage, read_write> tally: array<u32, 5>;
@group(0) @binding(2) var<storage, read_write> header: JostleHeader;

fn write_header() {
    let found = tally[FOUND];
    let count = min(found, params.capacity);
    var status = select(JOSTLE_COMPLETE, JOSTLE_OUT_OF_ROOM, found > count);
    status = select(status, JOSTLE_UNFINISHED, tally[CUT_SHORT] != 0u);
    status = select(status, JOSTLE_OVER_LIMIT, found > params.limit);
    let dispatch = folded((count + params.host_group - 1u) / params.host_group);
    let draw = vec4(params.host_vertices, count, 0u, 0u);
    header = JostleHeader(count, status, found, tally[LEFT_OUT], dispatch, params.serial, draw);
}

@compute @workgroup_size(1)
fn after_search() {
    tally[PASS_ENDED] = 1u;
    write_header();
}

@compute @workgroup_size(1)
fn after_lists() {
    if tally[PASS_ENDED] != 0u {
        write_header();
    }
}
