// A walk over a range of leaves. It needs no stack: its whole state is the next leaf, so one that
// runs out of work allowance can be handed on. The kernel supplies `wanted`, for a node, and
// `visit`, for a body. Needs `nodes` and `keys`.

// Loop iterations that one thread may spend. Eight threads that share an instruction stream on a
// software adapter stay below its 65,535 even if no two of them ever agree.
const ALLOWANCE: u32 = 7000u;

var<private> spent: u32;

// Returns the first leaf not yet dealt with, which is `end` or more if the walk is over.
fn walk(first: u32, end: u32, allowance: u32) -> u32 {
    // The lowest height whose nodes are as wide as the range.
    let tallest = (firstLeadingBit((max(end, first + 1u) - first - 1u) | 3u) + 2u) / 2u;
    var leaf = first;
    var height = tallest;
    while leaf < end && spent < allowance && !over_limit {
        let node = leaf >> (2u * height);
        let hit = wanted(nodes[level_start(height) + node]);
        let next = (node + 1u) << (2u * height);
        spent += 2u;
        if hit & (height > 1u) {
            height--;
            continue;
        }
        for (; hit & (leaf < min(next, end)); leaf++) {
            visit(keys[leaf].w);
            spent++;
        }
        leaf = next;
        height = min(firstTrailingBit(next) / 2u, tallest);
    }
    return leaf;
}
