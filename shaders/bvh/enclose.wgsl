// Building nodes from those below. A thread reads only what its own workgroup wrote before a barrier,
// or an earlier dispatch.
// #use bvh/nodes

var<storage, read_write> nodes: array<Node>;

fn enclose(a: Node, b: Node) -> Node {
    if a.low.w == 0u {
        return b;
    }
    if b.low.w == 0u {
        return a;
    }
    let ours = aabb_from(a.low, a.high);
    let theirs = aabb_from(b.low, b.high);
    let alike = select(STATIC, STATIC | OWNED, a.kin.y == b.kin.y);
    return Node(
        vec4(bitcast<vec3<u32>>(min(ours.lo, theirs.lo)), a.low.w | b.low.w),
        vec4(bitcast<vec3<u32>>(max(ours.hi, theirs.hi)), a.high.w | b.high.w),
        vec4((a.kin.x & b.kin.x & alike) | min(a.kin.x & INDEX, b.kin.x & INDEX), a.kin.y, min(a.kin.z, b.kin.z), max(a.kin.w, b.kin.w)),
    );
}

fn build_node(height: u32, node: u32) {
    var parent: Node;
    for (var child = 4u * node; child < min(4u * node + 4u, nodes_of_height(height - 1u)); child++) {
        parent = enclose(parent, nodes[level_start(height - 1u) + child]);
    }
    nodes[level_start(height) + node] = parent;
}
