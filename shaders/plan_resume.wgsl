// Adds the census's faults to the tally, and sizes the dispatch that finishes the spilled walks.
// #use tree

@group(0) @binding(1) var<storage, read> census: array<u32, 5>;
@group(0) @binding(2) var<storage, read_write> tally: array<u32, 4>;
@group(0) @binding(3) var<storage, read_write> dispatch: vec3<u32>;

@compute @workgroup_size(1)
fn main() {
    let each = select(max(groups_per_spill(), 1u), 1u, params.nearest > 0u);
    var spilled = select(tally[SPILLED], 0u, tally[FOUND] > params.limit);
    tally[LEFT_OUT] += census[INVALID];
    if spilled > (1u << 31u) / each || census[PASS_ENDED] == 0u {
        spilled = 0u;
        tally[CUT_SHORT] = 1u;
    }
    dispatch = folded(spilled * each);
}
