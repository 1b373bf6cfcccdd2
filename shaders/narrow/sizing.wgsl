// A kernel that fills a list also sizes the dispatch that serves it, so no dispatch is spent on that. A buffer
// can't be written while a dispatch is read from it, so two take turns.

// For each counter of `pair_counts`, the four words of a dispatch.
var<storage, read_write> next_dispatches: array<atomic<u32>, 4u * COUNTERS>;

// For a thread that has put so many entries in a list from `first` on. The dispatch also has `other_groups`.
fn size_dispatch(list: u32, first: u32, count: u32, other_groups: u32) {
    let groups = div_ceil(min(first + count, params.part_pair_capacity), GROUP);
    // The dispatch grows only if one of these entries is the first of a workgroup.
    if groups > div_ceil(first, GROUP) {
        let wanted = folded(groups + other_groups);
        atomicMax(&next_dispatches[4u * list], wanted.x);
        if wanted.y > 1u {
            atomicMax(&next_dispatches[4u * list + 1u], wanted.y);
        }
    }
}
