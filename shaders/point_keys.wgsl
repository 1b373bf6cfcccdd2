// Puts every target of a neighbour search into the tree, the absent ones last.
// #use key

@group(0) @binding(1) var<storage, read> items: array<Item>;
@group(0) @binding(2) var<storage, read_write> keys: array<vec4<u32>>;
@group(0) @binding(3) var<storage, read_write> census: array<u32, 4>;

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let body = thread_index(thread);
    if body == 0u {
        census[IN_TREE] = params.bodies;
    }
    if body < params.bodies {
        let item = items[body];
        keys[body] = key_of(u32(item.layers == 0u), item.lo, body);
    }
}
