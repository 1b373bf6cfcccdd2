// A walk over a range of leaves. It needs no stack: its whole state is the next leaf, so one that
// runs out of work allowance can be handed on. The kernel supplies `wanted`, for a node, and
// `visit`, for a body. Needs `nodes` and `keys`.

// Loop iterations that one thread may spend. Eight threads that share an instruction stream on a
// software adapter stay below its 65,535 even if no two of them ever agree.
const ALLOWANCE: u32 = 6000u;

var<private> spent: u32;

// Returns the first leaf not yet dealt with, which is `end` or more if the walk is over.
// Leaves are visited after every `batch` bottom nodes.
fn walk(first: u32, end: u32, batch: u32, allowance: u32) -> u32 {
    // The lowest height whose nodes are as wide as the range.
    let tallest = (firstLeadingBit((max(end, first + 1u) - first - 1u) | 3u) + 2u) / 2u;
    var leaf = first;
    var height = tallest;
    loop {
        // The queue takes the first wanted leaf of each bottom node that is hit.
        var waiting = 0u;
        loop {
            if leaf < end {
                let node = leaf >> (2u * height);
                let hit = wanted(nodes[level_start(height) + node]);
                let descends = hit & (height > 1u);
                queue[waiting] = leaf;
                waiting += u32(hit & !descends);
                leaf = select((node + 1u) << (2u * height), leaf, descends);
                height = select(min(firstTrailingBit(leaf) / 2u, tallest), height - 1u, descends);
            }
            spent++;
            if (leaf >= end) | (waiting == batch) | (spent >= allowance) {
                break;
            }
        }
        var taken = 0u;
        loop {
            if taken < waiting {
                let at = queue[taken];
                visit(keys[at].w);
                queue[taken] = at + 1u;
                taken += u32((at % 4u == 3u) | (at + 1u == end));
            }
            spent++;
            if taken >= waiting {
                break;
            }
        }
        if (leaf >= end) | (spent >= allowance) | over_limit {
            break;
        }
    }
    return leaf;
}
