// Places in the lists that `pair_counts` counts. On hardware a workgroup takes all that it needs of a list with
// one atomic. Every thread calls `begin_claims` and `settle_claims`, and between them `claim` if it needs room.
// #use output/counter

// What the workgroup has claimed of each list, and once that is settled, where its share starts.
var<workgroup> wg_claims: array<atomic<u32>, COUNTERS>;

fn begin_claims(lane: u32) {
    if GATHERS {
        if lane < COUNTERS {
            atomicStore(&wg_claims[lane], 0u);
        }
        workgroupBarrier();
    }
}

fn take_from_list(list: u32, count: u32) -> u32 {
    if COUNTS_WORK {
        atomicAdd(&pair_counts[ATOMICS], 1u);
    }
    return atomicAdd(&pair_counts[list], count);
}

// Returns a ticket for `first_place`.
fn claim(list: u32, count: u32) -> u32 {
    if count == 0u {
        return 0u;
    }
    if GATHERS {
        return atomicAdd(&wg_claims[list], count);
    }
    return take_from_list(list, count);
}

// Settles the lists that have a bit in `lists`. None is settled twice.
fn settle_claims(lane: u32, lists: u32) {
    if GATHERS {
        workgroupBarrier();
        if lane < COUNTERS && ((lists >> lane) & 1u) != 0u && atomicLoad(&wg_claims[lane]) > 0u {
            atomicStore(&wg_claims[lane], take_from_list(lane, atomicLoad(&wg_claims[lane])));
        }
        workgroupBarrier();
    }
}

fn first_place(list: u32, ticket: u32) -> u32 {
    if GATHERS {
        return atomicLoad(&wg_claims[list]) + ticket;
    }
    return ticket;
}
