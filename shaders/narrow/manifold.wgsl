// The patch that two features share, seen along the contact's normal: the edges of one are clipped to the
// other (Cyrus and Beck, 1978), and the other's corners are added where they lie within the first.
// #use narrow/pair narrow/feature narrow/points

fn offer_point(point: Closest) {
    if point.distance <= contact_reach() {
        let reaches = reaches_of(point.point_a);
        put_point(reaches > manifold.reaches, point);
        manifold.reaches = max(manifold.reaches, reaches);
        if point.distance < manifold.deepest.distance {
            manifold.deepest = point;
        }
    }
}

// Offers what lies over `face` of the edges of `other`, or only of its corners.
fn clip_edges(face: Feature, other: Feature, face_is_a: bool, only_corners: bool) {
    let normal = manifold.normal;
    let plane = normal_of(face, normal);
    let facing = dot(plane, normal);
    let rounding = 4.0 * WELD * (pair_scale() + largest(abs(body_b.frame.position)));
    for (var edge = 0u; edge < other.count; edge++) {
        let start = corner_of(other, edge);
        let end = corner_of(other, edge + 1u);
        var span = vec2(0.0, 1.0);
        var corner = corner_of(face, 0u);
        for (var side = 1u; side <= face.count; side++) {
            let next = corner_of(face, side);
            let inward = select(reject(next - corner, normal), cross(normal, next - corner) * facing, face.count > 2u);
            let insets = vec2(dot(start - corner, inward), dot(end - corner, inward)) + rounding * length(inward);
            let share = insets.x / select(insets.x - insets.y, 1.0, insets.x == insets.y);
            span = vec2(select(span.x, max(span.x, share), insets.x < 0.0), select(span.y, min(span.y, share), insets.y < 0.0));
            span = select(span, vec2(2.0, -1.0), all(insets < vec2(0.0)));
            corner = next;
        }
        // The next edge starts with this one's end.
        for (var last = 0u; last <= u32(span.y < 1.0 && !only_corners); last++) {
            let point = mix(start, end, select(span.x, span.y, last == 1u));
            let height = dot(point - face.center, plane) / facing;
            if span.x <= span.y && (span.x == 0.0 || !only_corners) {
                let on_a = select(point, point - normal * height, face_is_a);
                offer_point(with_radii(Closest(normal, select(-height, height, face_is_a), on_a)));
            }
        }
    }
}

// How squarely a feature faces along the normal, if another can be clipped to it.
fn facing_of(feature: Feature, other: Feature) -> f32 {
    let normal = manifold.normal;
    let aside = length(cross(direction_or(feature.u, X), direction_or(other.u, X)));
    let is_face = feature.count >= params.dim || (feature.count == 2u && other.count == 2u && aside < ALONGSIDE);
    let facing = abs(dot(normal_of(feature, normal), normal));
    return select(0.0, facing, is_face && facing > EDGE_ON && any(feature.u != vec3(0.0)));
}

// The manifold's directions are skew to `edge`, or if that is zero, to an edge of the smaller shape.
fn find_manifold(normal: vec3<f32>, edge: vec3<f32>) {
    var face: Feature;
    var other: Feature;
    var own_part = part_b;
    var other_part = part_a;
    for (var side = -1.0; side <= 1.0; side += 2.0) {
        other = face;
        face = feature_of(own_part, normal * side, other_part);
        own_part = part_a;
        other_part = part_b;
    }
    let a_is_smaller = pair_size() == part_a.size;
    let own_edge = select(other.u, face.u, a_is_smaller);
    let u = direction_or(reject(select(edge, own_edge, all(edge == vec3(0.0))), normal), perpendicular(normal));
    start_manifold(normal, skewed(mat2x3(u, cross(normal, u))), 8u * select(other.id, face.id, a_is_smaller));

    let facings = vec2(facing_of(face, other), facing_of(other, face));
    var face_is_a = facings.x > facings.y;
    var are_swapped = false;
    for (var turn = 0u; turn < 2u; turn++) {
        if face_is_a == are_swapped {
            let first = face;
            face = other;
            other = first;
            are_swapped = !are_swapped;
        }
        if select(facings.y, facings.x, face_is_a) > 0.0 {
            clip_edges(face, other, face_is_a, turn == 1u);
        }
        face_is_a = !face_is_a;
    }
}
