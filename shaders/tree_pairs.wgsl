// Pairs found by walking the tree: a grid body looks among the huge bodies, and a tree body among
// the leaves after its own.
// #use output emit candidate tree walk spill

@group(0) @binding(4) var<uniform> census: vec4<u32>;
@group(0) @binding(5) var<storage, read> items: array<Packed>;
@group(0) @binding(6) var<storage, read> balls: array<Ball>;
@group(0) @binding(7) var<storage, read> keys: array<vec4<u32>>;
@group(0) @binding(8) var<storage, read> nodes: array<Packed>;
@group(0) @binding(9) var<storage, read> slots: array<vec2<u32>>;

fn wanted(node: Item, leaf: u32) -> bool {
    return meet(probe_item, node);
}

fn body_at(leaf: u32) -> u32 {
    return keys[leaf].w;
}

fn counts_here(leaf: u32, item: Item) -> bool {
    return true;
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let walkers = leaf_count() + select(0u, census[IN_GRID], census[HUGE] > 0u);
    open_output(thread);
    let index = thread_index(thread);
    if index < walkers {
        // The body, and its first leaf.
        var start: vec2<u32>;
        if index < leaf_count() {
            start = vec2(keys[index].w, index + 1u);
        } else {
            start = vec2(slots[index - leaf_count()].y, leaf_count() - census[HUGE]);
        }
        walk_or_spill(start.x, start.y);
    }
    close_output(thread);
}
