// The nearest point of a part's surface. The part is not scaled.
// #use shape/descent shape/distance_field

fn face_row(hull: Hull, face: u32) -> u32 {
    return hull.planes + hull.face_count + 2u * face;
}

// Two directions in a hull's face, and its normal.
fn face_axes(hull: Hull, face: u32) -> mat3x3<f32> {
    let normal = row_vector(hull.planes + face);
    let u = row_vector(face_row(hull, face) + 1u);
    return mat3x3(u, cross(normal, u), normal);
}

// From the nearest point of a hull's face to a point, along the first two of those axes.
fn from_face(hull: Hull, face: u32, point: vec3<f32>) -> vec2<f32> {
    let row = face_row(hull, face);
    let first = row + geometry[row].w;
    let count = geometry[row + 1u].w;
    let at = ((point - row_vector(row)) * face_axes(hull, face)).xy;
    var aside = vec2(NO_RADIUS);
    var is_over = count > 2u;
    var start = row_vector(first + count - 1u).xy;
    for (var corner = first; corner < first + count; corner++) {
        let end = row_vector(corner).xy;
        let along = vec3(end - start, 0.0);
        let offset = vec3(at - start, 0.0);
        let from_edge = (offset - along * share_along(along, offset)).xy;
        is_over &= cross(along, offset).z >= 0.0;
        aside = select(aside, from_edge, dot(from_edge, from_edge) < dot(aside, aside));
        start = end;
    }
    spend(count);
    return select(aside, vec2(0.0), is_over);
}

// For a point outside a hull, whose nearest point is on one of the faces that look towards it.
fn from_outside(hull: Hull, point: vec3<f32>) -> vec4<f32> {
    var nearest = vec3(NO_RADIUS);
    var nearest_face = 0u;
    for (var face = 0u; face < hull.face_count; face++) {
        let plane = bitcast<vec4<f32>>(geometry[hull.planes + face]);
        let height = dot(plane.xyz, point) - plane.w;
        if height > 0.0 {
            let way = vec3(from_face(hull, face, point), height);
            if dot(way, way) < dot(nearest, nearest) {
                nearest = way;
                nearest_face = face;
            }
        }
    }
    spend(2u * hull.face_count);
    return vec4(direction_or(face_axes(hull, nearest_face) * nearest, Y), length(nearest));
}

// The outward normal at the nearest point, and the signed distance.
fn from_surface(part: Part, point: vec3<f32>) -> vec4<f32> {
    var way = from_core(part, point);
    if kind_of(part) == HULL && way.w > CORES_MEET * part.size {
        let local = from_outside(hull_of(part), to_local(part.frame, point));
        way = vec4(rotate(part.frame.rotation, local.xyz), local.w);
    }
    return vec4(way.xyz, way.w - part.radius);
}

// The weights of the vertices, in the order that the mesh gave them, at a point of a triangle or segment.
fn barycentrics_of(part: Part, point: vec3<f32>) -> vec3<f32> {
    let is_flipped = (part.tag & FLIPPED) != 0u;
    // In units of the triangle's size, so that an area can be squared.
    let unit = max(part.size, TINY);
    let offset = (point - part.frame.position) / unit;
    let b = part.half / unit;
    let c = part.third / unit;
    let area = cross(b, c);
    var shares = vec2(dot(cross(offset, c), area), dot(cross(b, offset), area)) / max(dot(area, area), TINY);
    if params.dim == 2u || dot(area, area) < TOUCH * TOUCH {
        shares = select(vec2(share_along(b, offset), 0.0), vec2(0.0, share_along(c, offset)), dot(c, c) > dot(b, b));
    }
    let weights = max(vec3(1.0 - shares.x - shares.y, shares), vec3(0.0));
    let whole = weights / (weights.x + weights.y + weights.z);
    return select(whole, select(whole.xzy, whole.yxz, params.dim == 2u), is_flipped);
}
