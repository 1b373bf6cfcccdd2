// The lists of pairs of parts that wait for each kernel, and after them a link for each pair.
//
// Two queues share one array if no pair can be in both, and fill it from its two ends. SUNKEN is emptied before SAT is
// filled, so those two use the same end.
// #use narrow/part_pair narrow/queue_numbers

var<storage, read_write> queues: array<u32>;

// For each queue, four bits: twice its array, plus one if it fills that from the end.
const QUEUE_ENDS: u32 = 0x5432210u;
// The array of the links.
const LINKS: u32 = 3u;

// Bits of a link. The next touch of its list, or all ones at the end.
const LINK: u32 = (1u << 29u) - 1u;
// It is the one touch that stands for its body of the level.
const FIRST_OF_BODY: u32 = 1u << 29u;
// TANGENT marks a touch with the tangent plane that `sunken` finds. IS_BOUNDED says that this touch is not much deeper
// than the part is proven to be.
const TANGENT: u32 = 1u << 30u;
const IS_BOUNDED: u32 = 1u << 31u;

fn queue_length(queue: u32) -> u32 {
    return atomicLoad(&pair_counts[QUEUES + queue]);
}

// Where an entry of a queue lies in `queues`.
fn queue_word(queue: u32, place: u32) -> u32 {
    let end = (QUEUE_ENDS >> (4u * queue)) & 15u;
    return end / 2u * params.part_pair_capacity + select(place, params.part_pair_capacity - 1u - place, end % 2u == 1u);
}

fn queued(queue: u32, thread: Thread) -> u32 {
    return queues[queue_word(queue, thread_index(thread))];
}

fn link_of(touch: u32) -> u32 {
    return queues[LINKS * params.part_pair_capacity + touch];
}
