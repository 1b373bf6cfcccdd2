// A walk over a range of leaves. It needs no stack: its whole state is the next leaf, so one that
// runs out of work allowance can be handed on. The kernel supplies `wanted`, for a node and
// the first of its leaves that is left, and `visit_queue`, which empties a queue of leaves. Needs
// `nodes` and `keys`.

// Loop iterations that one thread may spend. Eight threads that share an instruction stream on a
// software adapter stay below its 65,535 even if no two of them ever agree.
const ALLOWANCE: u32 = 7000u;

var<private> spent: u32;

// Returns the first leaf not yet dealt with, which is `end` or more if the walk is over.
// Leaves are visited once `batch` of them wait.
fn walk(first: u32, end: u32, batch: u32, allowance: u32) -> u32 {
    // The lowest height whose nodes are as wide as the range.
    let tallest = (firstLeadingBit((max(end, first + 1u) - first - 1u) | 3u) + 2u) / 2u;
    var leaf = first;
    var height = tallest;
    if first >= end || over_limit {
        return first;
    }
    loop {
        loop {
            let node = leaf >> (2u * height);
            let hit = wanted(unpack(nodes[level_start(height) + node]), leaf);
            let descends = hit & (height > 1u);
            let next = select((node + 1u) << (2u * height), leaf, descends);
            let taken = select(0u, min(next, end) - leaf, hit);
            queue[queued] = leaf;
            queue[queued + 1u] = leaf + 1u;
            queue[queued + 2u] = leaf + 2u;
            queue[queued + 3u] = leaf + 3u;
            queued += taken;
            // A leaf goes through at most four loops.
            spent += 1u + 4u * taken;
            leaf = next;
            height = select(min(firstTrailingBit(leaf) / 2u, tallest), height - 1u, descends);
            if (leaf >= end) | (queued + 4u > batch) | (spent >= allowance) {
                break;
            }
        }
        if queued > 0u {
            visit_queue();
        }
        if (leaf >= end) | (spent >= allowance) | over_limit {
            break;
        }
    }
    return leaf;
}
