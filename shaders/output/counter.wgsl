// Counting what a search finds. The count goes on past the capacity, so the host learns the size
// needed.

var<storage, read_write> pair_counts: array<atomic<u32>, COUNTERS>;

// Set once a count is past its limit. Threads then stop, and the search is marked as cut short in
// case the counter wraps before they all have.
var<private> over_limit: bool;

fn check_limit() {
    over_limit = atomicLoad(&pair_counts[FOUND]) > params.limit;
}

fn reserve(counter: u32, count: u32) -> u32 {
    let first = atomicAdd(&pair_counts[counter], count);
    if first > select(params.limit, MAX_UNSURE, counter == UNSURE) {
        over_limit = true;
        atomicStore(&pair_counts[CUT_SHORT], 1u);
    }
    return first;
}

fn report_cut_loops() {
    if are_loops_cut() {
        atomicStore(&pair_counts[CUT_SHORT], 1u);
    }
}
