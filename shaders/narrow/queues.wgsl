// The lists of pairs of leaves that wait for each kernel, and after them a link for each pair.
// #use narrow/part_pair

var<storage, read_write> queues: array<u32>;

const LINKS: u32 = 8u;

// Bits of a link. The next touch of its list, or all ones at the end.
const LINK: u32 = (1u << 29u) - 1u;
// It is the one touch that stands for its body of the level.
const FIRST_OF_BODY: u32 = 1u << 29u;
// It is with the plane that `sunken` finds, and that is not much deeper than the leaf is proven to be.
const TANGENT: u32 = 1u << 30u;
const IS_BOUNDED: u32 = 1u << 31u;

fn queue_length(queue: u32) -> u32 {
    return atomicLoad(&pair_counts[QUEUES + queue]);
}

fn queued(queue: u32, thread: Thread) -> u32 {
    return queues[queue * params.part_pair_capacity + thread_index(thread)];
}

fn link_of(touch: u32) -> u32 {
    return queues[LINKS * params.part_pair_capacity + touch];
}
