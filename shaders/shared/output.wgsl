// Appending to `pairs`. The count goes on past the capacity, so the host learns the size needed.

@group(0) @binding(1) var<storage, read_write> tally: array<atomic<u32>, 4>;
@group(0) @binding(2) var<storage, read_write> pairs: array<vec2<u32>>;

// Set once the count is past the limit. Threads then stop, and the search is marked as cut short in
// case the counter wraps before they all have.
var<private> over_limit: bool;

fn in_this_part(pair: vec2<u32>) -> bool {
    return (scramble(scramble(pair.x) + pair.y) & (params.parts - 1u)) == params.part;
}

fn reserve(count: u32) -> u32 {
    let first = atomicAdd(&tally[FOUND], count);
    over_limit = first > params.limit;
    if over_limit {
        atomicStore(&tally[CUT_SHORT], 1u);
    }
    return first;
}

fn store(at: u32, pair: vec2<u32>) {
    if at < params.capacity {
        pairs[at] = pair;
    }
}

// Some drivers allow a thread 65,535 loop iterations in all, and from then on leave every loop
// after its first. The kernels stay below that; if one did not, this short loop would show it.
fn report_cut_loops() {
    var rounds = 0u;
    while rounds * rounds < params.dim {
        rounds++;
    }
    if rounds < 2u {
        atomicStore(&tally[CUT_SHORT], 1u);
    }
}
