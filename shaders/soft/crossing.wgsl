// Whether an edge passes through a triangle, or in 2D through another edge, as far as single precision can tell.
// Needs `paths`.
// #use soft/advance

struct Crossing {
    // By exact signs it may, and it does unless it is within rounding of the rim.
    is_possible: bool,
    is_sure: bool,
}

fn are_opposite(values: vec2<f32>, error: f32) -> bool {
    return (min(values.x, values.y) < -error) & (max(values.x, values.y) > error);
}

fn are_on_one_side(values: vec2<f32>, error: f32) -> bool {
    return (min(values.x, values.y) > error) | (max(values.x, values.y) < -error);
}

// The edge goes from the origin to `end`.
fn through_triangle(end: vec3<f32>, corners: mat3x3<f32>) -> Crossing {
    let u = corners[1] - corners[0];
    let v = corners[2] - corners[0];
    let heights = cross(u, v) * mat2x3(-corners[0], end - corners[0]);
    let error = ROUNDING * (largest(abs(u)) + largest(abs(v))) + TINY;
    let turns = end * mat3x3(cross(corners[0], corners[1]), cross(corners[1], corners[2]), cross(corners[2], corners[0]));
    let is_beside = are_opposite(vec2(-largest(-turns), largest(turns)), ROUNDING * largest(abs(end)) + TINY);
    return Crossing(!is_beside & !are_on_one_side(heights, error), !is_beside & are_opposite(heights, error));
}

// On which side of a line each of two points is.
fn sides_of(start: vec3<f32>, end: vec3<f32>, p: vec3<f32>, q: vec3<f32>) -> vec2<f32> {
    return vec2(cross(end - start, p - start).z, cross(end - start, q - start).z);
}

fn through_edge(end: vec3<f32>, corners: mat3x3<f32>) -> Crossing {
    let ours = sides_of(corners[0], corners[1], vec3(0.0), end);
    let theirs = sides_of(vec3(0.0), end, corners[0], corners[1]);
    let is_possible = !are_on_one_side(ours, ROUNDING) & !are_on_one_side(theirs, ROUNDING);
    return Crossing(is_possible, is_possible & (are_opposite(ours, ROUNDING) | are_opposite(theirs, ROUNDING)));
}

fn crossing_of(edge: Simplex, other: Simplex) -> Crossing {
    let origin = paths[edge.vertices.x].start;
    let end = paths[edge.vertices.y].start - origin;
    let corners = mat3x3(paths[other.vertices.x].start - origin, paths[other.vertices.y].start - origin, paths[other.vertices.z].start - origin);
    let unit = 1.0 / max(max(extent_of(corners), largest(abs(end))), TINY);
    if is_triangle(other) {
        return through_triangle(end * unit, corners * unit);
    }
    return through_edge(end * unit, corners * unit);
}
