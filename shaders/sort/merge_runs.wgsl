// One late round of the merge sort. The round's number says how many come after it.
// #use shared/round sort/merge

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    if this_round() < merge_rounds() {
        merge(merge_rounds() - 1u - this_round(), thread_index(thread) * KEYS_PER_THREAD, KEYS_PER_THREAD);
    }
}
