// A traversal of a range of leaves. It needs no stack: its state is little more than the next leaf,
// so it can pause, and one that spends its budget can be handed on. The kernel supplies `may_hold`, for
// a node's place in `nodes`, and `visit`, for a place in `leaves`, which returns false to pause there.
// #use bvh/search

var<private> next_leaf: u32;
var<private> end_leaf: u32;
var<private> next_height: u32;
var<private> budget_left: i32;

fn begin_traversal(first: u32, end: u32, budget: u32) {
    next_leaf = first;
    end_leaf = end;
    next_height = height_for(max(end, first) - first);
    budget_left = i32(budget);
}

// The tallest node that starts at the next leaf.
fn move_on() {
    next_height = min(firstTrailingBit(next_leaf) / 2u, MAX_HEIGHT);
}

fn goes_on() -> bool {
    return (next_leaf < end_leaf) & (budget_left > 0);
}

// Returns false if it has paused. Otherwise `next_leaf` is short of the end only for lack of budget.
fn traverse() -> bool {
    var is_running = true;
    if !goes_on() {
        return true;
    }
    loop {
        var reaches_leaves = false;
        loop {
            let node = next_leaf >> (2u * next_height);
            let hit = may_hold(level_start(next_height) + node);
            if COUNTS_WORK {
                atomicAdd(&pair_counts[NODES], 1u);
            }
            reaches_leaves = hit & (next_height == 1u);
            if hit {
                next_height = max(next_height - 1u, 1u);
            } else {
                next_leaf = (node + 1u) << (2u * next_height);
                move_on();
            }
            budget_left--;
            if reaches_leaves | !goes_on() {
                break;
            }
        }
        if reaches_leaves {
            loop {
                is_running = visit(tree.in_grid + next_leaf);
                next_leaf += u32(is_running);
                if (next_leaf % 4u == 0u) | (next_leaf == end_leaf) | !is_running {
                    break;
                }
            }
            if is_running {
                move_on();
            }
            budget_left -= 6;
        }
        if !goes_on() | !is_running {
            break;
        }
    }
    return is_running;
}
