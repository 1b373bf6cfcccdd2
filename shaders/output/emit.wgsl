// A workgroup's search for pairs. Each thread queues candidates until its queue is full, and then tests them
// against its probe, which it loads once. The kernel supplies `search`, which goes on from where it stopped and
// returns whether it has ended.
// #use output/counter output/candidate

// Sure pairs fill this buffer from the front. Unsure pairs, which the host must test again, fill it from the end.
var<storage, read_write> pairs: array<vec2<u32>>;
// The probes, and the bodies that they search among.
var<storage, read> sorted: array<Body>;
var<storage, read> leaves: array<Body>;

// The length of a thread's queue. With more than 10, workgroup memory limits how many waves a GPU keeps in flight.
override QUEUE: u32 = 30u - 20u * u32(GATHERS);
override ALL_QUEUES: u32 = QUEUE * GROUP;

// An entry is a place in `leaves`, and after its test that body's index and flags.
var<workgroup> wg_queues: array<u32, ALL_QUEUES>;
var<workgroup> wg_full: atomic<u32>;
var<workgroup> wg_was_full: u32;
var<workgroup> wg_passed: atomic<u32>;
var<workgroup> wg_first: u32;

var<private> own_lane: u32;
var<private> offered: u32;

// Takes `count` places in the thread's queue, and returns the first.
fn claim(count: u32) -> u32 {
    offered += count;
    return offered - count;
}

// Returns false if the queue is full. The search must then stop, and offer the same again.
fn offer(place: u32, leaf: u32) -> bool {
    if place < QUEUE {
        wg_queues[place * GROUP + own_lane] = leaf;
    }
    return place < QUEUE;
}

// `entries` has a bit for each entry of the thread's queue. Returns where the lowest of them lies in `wg_queues`.
fn first_entry(entries: u32) -> u32 {
    return firstTrailingBit(entries) * GROUP + own_lane;
}

fn pair_of(probe: u32, other: u32) -> vec2<u32> {
    let b = (other & INDEX) + select(0u, params.first_static, (other & STATIC) != 0u);
    return vec2(min(probe & INDEX, b), max(probe & INDEX, b));
}

struct Sifted {
    passed: u32,
    unsure: u32,
    filtered: u32,
}

fn test_bounds(probe: Body, entries: u32) -> Sifted {
    var sifted: Sifted;
    for (var left = entries; ; ) {
        let entry = first_entry(left);
        let other = leaves[wg_queues[entry]];
        wg_queues[entry] = other.low.w;
        let pair = pair_of(probe.low.w, other.low.w);
        // A body's pairs with a level that acts as one surface must be in the same share.
        let partner = select(pair.y, 0u, is_set(JOINS_LEVEL) & (pair.y >= params.bodies));
        let is_in_share = (scramble(scramble(pair.x) + partner) & (params.shares - 1u)) == params.share;
        let verdict = select(APART, test_candidate(probe, other), is_in_share);
        let bit = select(left & ~(left - 1u), 0u, verdict == APART);
        sifted.passed |= bit;
        sifted.unsure |= select(0u, bit, verdict == UNCERTAIN);
        sifted.filtered |= select(0u, bit, IGNORES | has(probe, FILTERED) | has(other, FILTERED));
        left &= left - 1u;
        if left == 0u {
            break;
        }
    }
    return sifted;
}

fn refused_by_filters(probe: u32, entries: u32) -> u32 {
    var refused = 0u;
    for (var left = entries; ; ) {
        let other = wg_queues[first_entry(left)];
        var is_allowed = filters_allow(probe, other);
        if IGNORES && is_allowed {
            is_allowed = !is_ignored(pair_of(probe, other));
        }
        refused |= select(left & ~(left - 1u), 0u, is_allowed);
        left &= left - 1u;
        if left == 0u {
            break;
        }
    }
    return refused;
}

fn reserve_pairs(count: u32) -> u32 {
    var first = 0u;
    if GATHERS {
        first = atomicAdd(&wg_passed, count);
        workgroupBarrier();
        if own_lane == 0u && atomicLoad(&wg_passed) > 0u {
            wg_first = reserve(FOUND, atomicExchange(&wg_passed, 0u));
        }
        workgroupBarrier();
        first += wg_first;
    } else if count > 0u {
        first = reserve(FOUND, count);
    }
    return first;
}

// Tests the queue, and stores its pairs. Each test has a loop of its own, which threads that share an
// instruction stream run only as often as one of them needs it.
fn empty_queue(slot: u32, count: u32) {
    var sifted: Sifted;
    var probe: Body;
    if count > 0u {
        probe = sorted[slot];
        sifted = test_bounds(probe, (1u << count) - 1u);
    }
    if sifted.filtered != 0u {
        sifted.passed &= ~refused_by_filters(probe.low.w, sifted.filtered);
    }
    let unsure = sifted.passed & sifted.unsure;
    var next = vec2(reserve_pairs(countOneBits(sifted.passed & ~unsure)), 0u);
    if unsure != 0u {
        next.y = reserve(UNSURE, countOneBits(unsure));
    }
    if sifted.passed != 0u {
        for (var left = sifted.passed; ; ) {
            let is_sure = (unsure & left & ~(left - 1u)) == 0u;
            let at = select(next.y, next.x, is_sure);
            if at < params.capacity {
                pairs[select(params.capacity - 1u - at, at, is_sure)] = pair_of(probe.low.w, wg_queues[first_entry(left)]);
            }
            next += vec2(u32(is_sure), u32(!is_sure));
            left &= left - 1u;
            if left == 0u {
                break;
            }
        }
    }
}

// Every thread calls this, with the slot of its probe or NONE.
fn find_pairs(lane: u32, slot: u32) {
    own_lane = lane;
    if lane == 0u {
        atomicStore(&wg_full, 0u);
        atomicStore(&wg_passed, 0u);
        wg_first = 0u;
    }
    workgroupBarrier();
    var has_ended = slot == NONE;
    loop {
        check_limit();
        offered = 0u;
        if !has_ended & !over_limit {
            has_ended = search(slot);
        }
        if offered > QUEUE {
            atomicStore(&wg_full, 1u);
        }
        empty_queue(slot, min(offered, QUEUE));
        workgroupBarrier();
        if lane == 0u {
            wg_was_full = atomicExchange(&wg_full, 0u);
        }
        if workgroupUniformLoad(&wg_was_full) == 0u {
            break;
        }
    }
    report_cut_loops();
}
