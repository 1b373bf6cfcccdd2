// Completes the census, and sizes the dispatches whose work depends on it. It ends its pass.

@group(0) @binding(1) var<storage, read_write> census: array<u32, 5>;
@group(0) @binding(2) var<storage, read> starts: array<u32>;
// For resumed walks, `large_pairs` and `tree_pairs`.
@group(0) @binding(3) var<storage, read_write> dispatches: array<vec3<u32>, 3>;

@compute @workgroup_size(1)
fn main() {
    let in_grid = starts[1u << params.cell_bits];
    census[IN_GRID] = in_grid;
    let teams = select(0u, census[IN_TREE] - census[HUGE], in_grid > 0u);
    dispatches[1] = folded((teams * TEAM + GROUP - 1u) / GROUP);
    dispatches[2] = folded((census[IN_TREE] + select(0u, in_grid, census[HUGE] > 0u) + GROUP - 1u) / GROUP);
    census[PASS_ENDED] = 1u;
}

// Targets have no grid, and their searches need no plan.
@compute @workgroup_size(1)
fn targets() {
    census[PASS_ENDED] = 1u;
}
