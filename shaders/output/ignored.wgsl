// The pairs that the host wants left out.
// #use shared/body

// The table of pairs to ignore follows the bodies' rows, as no binding is left for it.
var<storage, read> filters: array<Filter>;

// As `src/util/pair_set.rs` lays the table out, two slots to a row.
fn is_ignored(pair: vec2<u32>) -> bool {
    var slot = scramble(scramble(pair.y) + pair.x);
    var held: vec2<u32>;
    loop {
        let row = filters[params.rows + (slot & (params.ignored - 1u)) / 2u];
        held = select(vec2(row.layers, row.mask), vec2(row.owner, row.space), (slot & 1u) != 0u);
        slot++;
        if all(held == pair) | (held.x == NONE) {
            break;
        }
    }
    return held.x != NONE;
}
