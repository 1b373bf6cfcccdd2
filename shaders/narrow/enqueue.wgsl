// Puts the thread's pair of parts in a later queue. Its place is claimed first, with those of the whole workgroup.
// #use output/claims narrow/pair narrow/sizing

// For the queue NONE, nothing is claimed.
fn claim_in_queue(queue: u32) -> u32 {
    return claim(QUEUES + queue, u32(queue != NONE));
}

fn enqueue(queue: u32, ticket: u32) {
    if queue != NONE {
        let place = first_place(QUEUES + queue, ticket);
        queues[queue_word(queue, place)] = pair_index;
        size_dispatch(QUEUES + queue, place, 1u, 0u);
    }
}
