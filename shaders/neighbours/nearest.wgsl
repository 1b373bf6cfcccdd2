// Searching a subtree for one batch of the nearest, the nearest child first. In place of a stack,
// four bits for each height say which children of the node there are still to be searched.
// #use neighbours/reach neighbours/best

var<private> spent: u32;

// The least rank that a target in a node can have, or NONE if there is no use in looking. Targets in
// one place are told apart by their least index, so a heap of them is not searched through.
fn least_rank(node: u32) -> u32 {
    let squared = reach_of(node);
    var rank = rank_of(squared, 0u);
    if rank.x == worst().x {
        rank.y = nodes[node].kin.x & INDEX;
    }
    return select(NONE, rank.x, (squared >= 0.0) & closer(rank, worst()));
}

// Returns false if the budget ran out first. `top` is the root's height: 0 for a leaf.
fn search_subtree(top: u32, root: u32, budget: u32) -> bool {
    // The search starts above the root, at a node whose other children are left out.
    var height = top + 1u;
    var node = root / 4u;
    var children = 1u << (root % 4u);
    // Those of the node's ancestors, the parent's in the lowest bits.
    var trail = vec2(0u);
    loop {
        var nearest = vec2(NONE);
        var waiting = children;
        loop {
            let lane = firstTrailingBit(waiting);
            let child = 4u * node + lane;
            var rank = NONE;
            if child < nodes_of_height(height - 1u) {
                if height == 1u {
                    offer(leaves[child]);
                } else {
                    rank = least_rank(level_start(height - 1u) + child);
                }
            }
            children &= ~(u32(rank == NONE) << lane);
            nearest = select(nearest, vec2(rank, lane), rank < nearest.x);
            waiting &= waiting - 1u;
            if waiting == 0u {
                break;
            }
        }
        if children != 0u {
            trail = vec2((trail.x << 4u) | (children & ~(1u << nearest.y)), (trail.y << 4u) | (trail.x >> 28u));
            node = 4u * node + nearest.y;
            children = 15u;
            height--;
        } else if any(trail != vec2(0u)) {
            loop {
                children = trail.x & 15u;
                trail = vec2((trail.x >> 4u) | (trail.y << 28u), trail.y >> 4u);
                node /= 4u;
                height++;
                if children != 0u {
                    break;
                }
            }
        }
        spent += 6u;
        if (children == 0u) | (spent >= budget) {
            break;
        }
    }
    return children == 0u;
}
