// The face, edge or point with which a core meets something in a given direction. Its corners are worked
// out as they are needed, so that a thread holds no array.
// #use shape/support

// Corners of a disc, and the most that stand for a hull's face.
const DISC_CORNERS: u32 = 8u;
const MAX_CORNERS: u32 = 16u;
const EIGHTH_TURN: f32 = 0.7853982;

// Its corners are `center + u * x + v * y`, anticlockwise about `cross(u, v)`.
struct Feature {
    kind: u32,
    count: u32,
    id: u32,
    center: vec3<f32>,
    u: vec3<f32>,
    v: vec3<f32>,
    // The row of a hull's first corner.
    first: u32,
    // The rows between a hull's corners, or the angle between a disc's.
    step: f32,
}

// A disc's corners lie on an arc centred on u, except for the last, which is opposite u.
fn corner_of(feature: Feature, corner: u32) -> vec3<f32> {
    let k = select(corner, 0u, corner == feature.count);
    var at = vec2(select(1.0, -1.0, k == 1u || k == 2u), select(1.0, -1.0, k >= 2u));
    if feature.kind == HULL {
        at = row_vector(feature.first + u32(f32(k) * feature.step)).xy;
    } else if feature.kind == TRIANGLE {
        at = vec2(f32(k == 1u), f32(k == 2u)) - 1.0 / 3.0;
    } else if feature.kind == CYLINDER {
        let angle = (f32(k) - 3.0) * feature.step;
        at = select(normalize(vec2(cos(angle), sin(angle))), vec2(-1.0, 0.0), k + 1u == DISC_CORNERS);
    }
    return feature.center + feature.u * at.x + feature.v * at.y;
}

fn edge_between(start: vec3<f32>, end: vec3<f32>) -> Feature {
    return Feature(BOX, 2u, 0u, 0.5 * (start + end), 0.5 * (end - start), vec3(0.0), 0u, 0.0);
}

fn box_face(half: vec3<f32>, direction: vec3<f32>) -> Feature {
    let axis = greatest_axis(abs(direction));
    let normal = axis_vector(axis) * signs(direction);
    let id = 2u * axis + u32(dot(normal, vec3(1.0)) < 0.0);
    let u = axis_vector((axis + 1u) % params.dim);
    return Feature(BOX, 2u * params.dim - 2u, id, normal * half, u * half, cross(normal, u) * half, 0u, 0.0);
}

// If a disc is much larger than the other shape, its corners are bunched near that shape, to follow the rim closely there.
fn disc(part: Part, direction: vec3<f32>, toward_other: vec3<f32>, other_size: f32) -> Feature {
    let step = min(other_size / max(part.half.x, TINY), EIGHTH_TURN);
    let lowest = select(X, direction, length(direction.xz) > ALONGSIDE);
    let u = direction_or(select(lowest, toward_other, step < EIGHTH_TURN) * (X + Z), X) * part.half.x;
    let normal = Y * signs(direction);
    return Feature(CYLINDER, DISC_CORNERS, 1u + u32(normal.y < 0.0), normal * part.half.y, u, cross(normal, u), 0u, step);
}

// Of the faces at the farthest vertex, the one that looks most nearly that way.
fn hull_face(part: Part, direction: vec3<f32>) -> Feature {
    let hull = hull_of(part);
    let scale = part.frame.scale;
    let farthest = hull_support(hull, direction);
    var best = 0u;
    var facing = -FAR;
    for (var face = 0u; face < hull.face_count; face++) {
        let plane = bitcast<vec4<f32>>(geometry[hull.planes + face]);
        let score = dot(plane.xyz, direction) - select(0.0, 2.0, plane.w - dot(plane.xyz, farthest) > CONVERGED_FLAT * part.size / scale);
        best = select(best, face, score > facing);
        facing = max(facing, score);
    }
    let row = hull.planes + hull.face_count + 2u * best;
    let u = row_vector(row + 1u) * scale;
    let corners = geometry[row + 1u].w;
    let count = min(corners, MAX_CORNERS);
    let v = cross(row_vector(hull.planes + best), u) * f32(count > 2u);
    return Feature(HULL, count, best, row_vector(row) * scale, u, v, row + geometry[row].w, f32(corners) / f32(count));
}

fn local_feature(part: Part, direction: vec3<f32>, toward_other: vec3<f32>, other_size: f32) -> Feature {
    let kind = kind_of(part);
    let top = Y * part.half.y;
    if kind == POINT || (kind == SEGMENT && abs(direction.y) > CAPSULE_SLOPE) {
        return Feature(BOX, 1u, 0u, top * signs(direction), vec3(0.0), vec3(0.0), 0u, 0.0);
    }
    if kind == SEGMENT || (kind == TRIANGLE && params.dim == 2u) {
        return edge_between(select(vec3(0.0), -top, kind == SEGMENT), part.half);
    }
    if kind == TRIANGLE {
        return Feature(TRIANGLE, 3u, 0u, (part.half + part.third) / 3.0, part.half, part.third, 0u, 0.0);
    }
    if kind == HULL {
        return hull_face(part, direction);
    }
    if kind == BOX || kind == HALF_SPACE {
        let is_box = kind == BOX;
        var face = box_face(select((X + Z) * 2.0 * other_size, part.half, is_box), direction);
        face.center += select(toward_other * (X + Z), vec3(0.0), is_box);
        return face;
    }
    let outward = direction_or(direction * (X + Z), X);
    let slant = direction_or(outward * 2.0 * part.half.y + Y * part.half.x, Y);
    if select(abs(direction.y) > END_ON, -direction.y > dot(slant, direction), kind == CONE) {
        return disc(part, direction, toward_other, other_size);
    }
    let rim = outward * part.half.x;
    return edge_between(rim - top, top + select(rim, vec3(0.0), kind == CONE));
}

fn feature_of(part: Part, direction: vec3<f32>, other: Part) -> Feature {
    let rotation = part.frame.rotation;
    let other_size = select(other.size, FAR, kind_of(other) == HALF_SPACE);
    var feature = local_feature(part, unrotate(rotation, direction), to_local(part.frame, other.frame.position), other_size);
    feature.center = part.frame.position + rotate(rotation, feature.center);
    feature.u = rotate(rotation, feature.u);
    feature.v = rotate(rotation, feature.v);
    return feature;
}

// The unit normal of a face. For an edge it is the one nearest to `normal`.
fn normal_of(feature: Feature, normal: vec3<f32>) -> vec3<f32> {
    let along = direction_or(feature.u, X);
    let across = select(reject(normal, along), cross(along, feature.v), feature.count > 2u);
    return direction_or(across, perpendicular(normal));
}
