// The pairs that the host wants left out.
// #use shared/body

// The table of pairs to ignore follows the bodies' rows, as no binding is left for it.
var<storage, read> filters: array<Filter>;

// As `src/util/pair_set.rs` lays the table out, two slots to a row.
fn is_ignored(pair: vec2<u32>) -> bool {
    var slot = scramble(scramble(pair.y) + pair.x);
    // The answer is carried through the loop. Mesa 22's OpenGL driver loses a value that a thread loads in its last
    // round and uses after the loop, if its neighbours go on for longer.
    var is_found = false;
    var is_done = false;
    while !is_done {
        let row = filters[params.rows + (slot & (params.ignored - 1u)) / 2u];
        let held = select(vec2(row.layers, row.mask), vec2(row.owner, row.space), (slot & 1u) != 0u);
        is_found = all(held == pair);
        is_done = is_found | (held.x == NONE);
        slot++;
    }
    return is_found;
}
