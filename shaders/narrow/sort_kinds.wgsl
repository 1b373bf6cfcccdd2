// Lists each pair of leaves in the queue of its algorithm, so that the threads of a wave all run one.
// #use narrow/queues

var<workgroup> wg_counts: array<atomic<u32>, SUNKEN + 1u>;

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let index = thread_index(thread);
    let is_present = index < min(atomicLoad(&pair_counts[PART_PAIRS]), params.part_pair_capacity);
    if thread.lane <= SUNKEN {
        atomicStore(&wg_counts[thread.lane], 0u);
    }
    workgroupBarrier();
    var queue = 0u;
    var rank = 0u;
    if is_present {
        queue = part_pairs[index].candidate >> STATE_SHIFT;
        rank = atomicAdd(&wg_counts[queue], 1u);
    }
    workgroupBarrier();
    if thread.lane <= SUNKEN {
        atomicStore(&wg_counts[thread.lane], atomicAdd(&pair_counts[QUEUES + thread.lane], atomicLoad(&wg_counts[thread.lane])));
    }
    workgroupBarrier();
    if is_present {
        queues[queue * params.part_pair_capacity + atomicLoad(&wg_counts[queue]) + rank] = index;
    }
}
