// Reads the host's live count, and sizes the grid and the dispatches for that many bodies, as
// `src/gpu/passes` does for a count that it knows.
// #use bvh/levels

struct Live {
    // These three are copied into `params`.
    live: u32,
    bodies: u32,
    cell_bits: u32,
    for_bodies: vec3<u32>,
    for_bodies_and_images: vec3<u32>,
    for_tiles: vec3<u32>,
    for_sums: vec3<u32>,
    for_scan: vec3<u32>,
}

var<storage, read> column_0: array<u32>;
var<storage, read_write> live: Live;

@compute @workgroup_size(1)
fn main() {
    let count = min(column_0[params.live_offset], params.live);
    let cell_bits = firstLeadingBit(max(count + count / 4u, 64u) - 1u) + 1u;
    let images = select(0u, count / 2u + GROUP, WRAPS);
    let tiles = div_ceil((5u << cell_bits) / 4u + 1u, SCAN_TILE);
    let for_bodies = folded(div_ceil(max(count, 1u), GROUP));
    live = Live(count, count, cell_bits, for_bodies, folded(div_ceil(count + images, GROUP)), folded(div_ceil(count, TILE)), folded(tiles - 1u), folded(tiles));
}
