// The ground under a height field, which is solid but is no leaf. Points are in the field's frame.
// #use shape/leaf

// How far the ground reaches down, or up if that is negative. It is 0 for any other whole shape.
fn ground_depth(root: u32) -> f32 {
    return bitcast<f32>(geometry[root + 1u].w);
}

// Of the triangles of a height field, only those of its walls have a path.
fn is_wall(record: u32) -> bool {
    return (geometry[record].w & PATH) != 0u;
}

// Whether the way from `point` to `point + Y * depth` crosses a triangle, and is not just touching it.
fn is_under(record: u32, point: vec3<f32>, depth: f32) -> bool {
    let corners = mat3x3(row_vector(record) - point, row_vector(record + 1u) - point, row_vector(record + 2u) - point);
    let x = X * corners;
    let z = Z * corners;
    let areas = x.yzx * z.zxy - z.yzx * x.zxy;
    let weights = areas / (areas.x + areas.y + areas.z);
    let share = dot(weights, Y * corners) / depth;
    return all(weights >= vec3(-PADDING)) & (share > 0.0) & (share < 1.0);
}

// The record of the triangle over a point of the ground, or 0 if the point is not in it.
fn triangle_over(root: u32, point: vec3<f32>) -> u32 {
    let depth = ground_depth(root);
    let lo = point + Y * min(depth, 0.0);
    let hi = point + Y * max(depth, 0.0);
    let rows = select(vec2(0u), tree_of(root), depth != 0.0);
    var found = 0u;
    for (var row = rows.x; (row < rows.y) & (found == 0u); ) {
        let node = load_node(row);
        let is_near = all(node.lo <= hi) & all(lo <= node.hi);
        row = select(node.after, row + 2u, is_near);
        found = select(0u, node.leaf, is_near && node.leaf != 0u && !is_wall(node.leaf) && is_under(node.leaf, point, depth));
    }
    return found;
}
