// The depth of cores with few axes to try: any two in 2D; boxes, segments and triangles; or a point.
// #use narrow/gjk

fn edge_of(part: Part, edge: u32) -> vec3<f32> {
    var local = axis_vector(edge);
    if kind_of(part) == TRIANGLE {
        local = direction_or(mat3x3(part.half, part.third, part.third - part.half) * local, X);
    }
    return rotate(part.frame.rotation, local);
}

// The interval that a core covers along an axis. The core is symmetric about its middle, or is a triangle.
fn span_along(part: Part, axis: vec3<f32>) -> vec2<f32> {
    let local = unrotate(part.frame.rotation, axis);
    var span = vec2(-1.0, 1.0) * dot(abs(local), part.half);
    if kind_of(part) == TRIANGLE {
        let corners = vec3(0.0, dot(local, part.half), dot(local, part.third));
        span = vec2(-largest(-corners), largest(corners));
    }
    return span + dot(axis, part.frame.position);
}

// The outward normal of the face that the other core is least far behind, and the gap along it.
fn best_face(own: Part, other: Part) -> vec4<f32> {
    var best = vec4(X, -FAR);
    for (var face = 0u; face < face_count(own); face++) {
        let plane = face_plane(own, face);
        let gap = gap_above(plane, other);
        best = select(best, vec4(plane.xyz, gap), gap > best.w);
    }
    return best;
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    if !take_pair(SAT, thread) {
        return;
    }
    // An axis displaces an earlier one only by more than rounding, so that normals keep still.
    let hysteresis = converged() * pair_scale();
    var best = best_face(part_b, part_a) * vec4(-1.0, -1.0, -1.0, 1.0);
    let of_a = best_face(part_a, part_b);
    best = select(best, of_a, of_a.w > best.w + hysteresis);
    if params.dim == 3u && all(kinds() != vec2(POINT)) {
        for (var edges = 0u; edges < 9u; edges++) {
            let axis = direction_or(cross(edge_of(part_a, edges / 3u), edge_of(part_b, edges % 3u)), best.xyz);
            let gaps = span_along(part_b, axis) - span_along(part_a, axis).yx;
            let across = select(vec4(axis, gaps.x), -vec4(axis, gaps.y), -gaps.y > gaps.x);
            best = select(best, across, across.w > best.w + hysteresis);
        }
    }
    store_overlap(best.xyz, best.w);
    report_cut_loops();
}
