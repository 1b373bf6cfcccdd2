// Copies the bodies into the order of their keys, and builds the nodes over each tile of them.
// #use shared/space sort/keys bvh/enclose

var<storage, read> bodies: array<Body>;
var<storage, read_write> leaves: array<Body>;

fn leaf_node(body: Body) -> Node {
    var rules = PLAIN;
    if is_set(ARE_TARGETS) {
        rules.layers = body.high.w;
        rules.space = space_of(body);
    } else if has(body, FILTERED) {
        rules = leaf_filters[index_of(body)];
    }
    let aabb = aabb_of(body);
    let kin = vec4(body.low.w & (STATIC | OWNED | INDEX), rules.owner, range_of(rules.space));
    return Node(vec4(bitcast<vec3<u32>>(aabb.lo), rules.layers), vec4(bitcast<vec3<u32>>(aabb.hi), rules.mask), kin);
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let first = 4u * thread_index(thread);
    if first < key_count() {
        var parent: Node;
        for (var leaf = first; leaf < min(first + 4u, key_count()); leaf++) {
            let body = bodies[keys[half_after(merge_rounds()) + leaf].w];
            leaves[tree.in_grid + leaf] = body;
            parent = enclose(parent, leaf_node(body));
        }
        nodes[level_start(1u) + thread_index(thread)] = parent;
    }
    for (var height = 2u; height <= TILE_HEIGHT; height++) {
        storageBarrier();
        let in_tile = TILE >> (2u * height);
        let node = group_index(thread.group) * in_tile + thread.lane;
        if thread.lane < in_tile && (node << (2u * height)) < key_count() {
            build_node(height, node);
        }
    }
}
