// The inside of a solid mesh and the ground under a height field, which are solid but belong to no part. Points are in
// the shape's own coordinates, and not scaled.
// #use shape/part

// How far the surface can lie above a point inside, or below if that is negative. It is 0 for a whole shape with no
// such inside.
fn interior_depth(root: u32) -> f32 {
    return bitcast<f32>(geometry[root + 1u].w);
}

// 1 or -1, by the way that it faces, if a triangle is crossed on the way from `point` to `point + Y * depth`.
//
// Each edge is tested with its ends in one order, so the two triangles that share it agree however it rounds. A
// point on its line counts as moved aside, as in `src/shape/composite/mesh/solid.rs`.
fn crossing(rows: Rows, point: vec3<f32>, depth: f32) -> i32 {
    let corners = corners_from(rows, point);
    let x = vec3(corners[0].x, corners[1].x, corners[2].x);
    let y = vec3(corners[0].y, corners[1].y, corners[2].y);
    let z = vec3(corners[0].z, corners[1].z, corners[2].z);
    let is_reversed = (x.yzx > x.zxy) | ((x.yzx == x.zxy) & (z.yzx > z.zxy));
    let areas = select(x.yzx, x.zxy, is_reversed) * select(z.zxy, z.yzx, is_reversed) - select(z.yzx, z.zxy, is_reversed) * select(x.zxy, x.yzx, is_reversed);
    let is_left = (areas >= vec3(0.0)) != is_reversed;
    let weights = abs(areas);
    let share = dot(weights / max(weights.x + weights.y + weights.z, TINY), y) / depth;
    return select(0, i32(all(is_left)) - i32(!any(is_left)), (share > 0.0) & (share < 1.0));
}

// The record of a triangle over a point that is inside, or 0 if the point is not.
fn triangle_over(root: u32, point: vec3<f32>) -> u32 {
    let depth = interior_depth(root);
    let lo = point + Y * min(depth, 0.0);
    let hi = point + Y * max(depth, 0.0);
    let is_in_box = all(abs(point - row_vector(root)) <= row_vector(root + 1u) * (1.0 + PADDING));
    let cursors = select(vec2(0u), tree_of(root), depth != 0.0 && is_in_box);
    var found = 0u;
    var winding = 0;
    for (var cursor = cursors.x; cursor < cursors.y; ) {
        let node = load_node(root, cursor);
        let is_near = all(node.lo <= hi) & all(lo <= node.hi);
        cursor = select(node.after, node.below, is_near);
        if is_near && node.record != 0u {
            let rows = rows_of(node.record);
            let side = select(0, crossing(rows, point, depth), (rows.first.w & BOUNDS_INSIDE) != 0u);
            winding += side;
            found = select(found, node.record, side != 0);
        }
    }
    return select(0u, found, winding != 0);
}
