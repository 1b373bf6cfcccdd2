// A leaf whose middle is in a height field's ground meets the plane that touches the surface nearest that
// middle, as in `src/query/interior.rs`. `surface/expose` chooses between that and the triangles.
// #use narrow/link shape/ground shape/distance_field shape/support

// In nodes. A search that spends it keeps the nearest triangle so far, which still leads out.
const SEARCH_BUDGET: u32 = 4096u;

// The normal into the ground at a triangle's nearest point, and its distance. Across a hole, the middle may
// be in front of a triangle, which is then no way out.
fn way_out(record: u32) -> vec4<f32> {
    let triangle = load_leaf(record, body_b.frame);
    let offset = leaf_a.frame.position - triangle.frame.position;
    let way = from_triangle(triangle, offset);
    return vec4(way.xyz, select(FAR, way.w, dot(offset, front_of(triangle)) < 0.0));
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    if !take_pair(SUNKEN, thread) {
        return;
    }
    let middle = to_local(body_b.frame, leaf_a.frame.position);
    var nearest = triangle_over(leaf_b.record, middle);
    var way = vec4(FAR);
    if nearest != 0u {
        way = way_out(nearest);
    }
    if way.w < FAR {
        let rows = tree_of(leaf_b.record);
        var row = rows.x;
        var clearance = way.w;
        for (var spent = 0u; (row < rows.y) & (spent < SEARCH_BUDGET); spent++) {
            let node = load_node(row);
            let is_near = distance(clamp(middle, node.lo, node.hi), middle) < way.w;
            row = select(node.after, row + 2u, is_near);
            if is_near && node.leaf != 0u {
                let other = way_out(node.leaf);
                let is_nearer = other.w < way.w && !is_wall(node.leaf);
                nearest = select(nearest, node.leaf, is_nearer);
                way = select(way, other, is_nearer);
                // A whole body whose middle is in the ground is pushed up, however near a wall it is.
                clearance = min(clearance, select(FAR, other.w, is_nearer || (leaf_a.tag & IS_PART) != 0u));
            }
        }
        let lowest = support(leaf_a, way.xyz) + way.xyz * leaf_a.radius;
        part_pairs[pair_index].leaf_b = nearest;
        let depth = way.w + dot(lowest - leaf_a.frame.position, way.xyz);
        let proven_depth = clearance + leaf_a.radius - min(from_core(leaf_a, leaf_a.frame.position).w, 0.0);
        store(Closest(way.xyz, -depth, lowest));
        link(TANGENT | select(0u, IS_BOUNDED, depth <= DEPTH_BOUND * proven_depth + WELD * leaf_a.size));
    }
    report_cut_loops();
}
