// Builds two levels of the tree. A thread reads only what earlier dispatches wrote.
// #use tree

@group(0) @binding(1) var<uniform> round: u32;
@group(0) @binding(2) var<uniform> census: vec4<u32>;
@group(0) @binding(3) var<storage, read> items: array<Item>;
@group(0) @binding(4) var<storage, read> keys: array<vec4<u32>>;
@group(0) @binding(5) var<storage, read_write> nodes: array<Item>;

const EMPTY: Item = Item(vec3(3.4028234e38), 0u, vec3(-3.4028234e38), 0u);

fn enclose(a: Item, b: Item) -> Item {
    if b.layers == 0u {
        return a;
    }
    return Item(min(a.lo, b.lo), a.layers | b.layers, max(a.hi, b.hi), a.mask | b.mask);
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let height = 2u * round;
    let count = (leaf_count() + (1u << (2u * height)) - 1u) >> (2u * height);
    let top = thread_index(thread);
    if top * 16u >= count {
        return;
    }
    var whole = EMPTY;
    for (var first = top * 16u; first < min(top * 16u + 16u, count); first += 4u) {
        var parent = EMPTY;
        for (var child = first; child < min(first + 4u, count); child++) {
            if round == 0u {
                parent = enclose(parent, items[keys[child].w]);
            } else {
                parent = enclose(parent, nodes[level_start(height) + child]);
            }
        }
        nodes[level_start(height + 1u) + first / 4u] = parent;
        whole = enclose(whole, parent);
    }
    nodes[level_start(height + 2u) + top] = whole;
}
