// The closest points of a vertex and a triangle, or of two edges, as in `src/soft/closest.rs`, and an axis between them.
//
// Either kind has four corners. The first is the origin, the others are the columns of a matrix, and no coordinate
// is over 1. A vertex that meets an edge or another vertex is an edge of no length.

// Less than any square that counts, and large enough that no quotient overflows.
const TINY: f32 = 1e-30;

struct Closest {
    // The weights of the four corners. Those of the first element are negative.
    weights: vec4<f32>,
    // Two directions that lie in the elements, of which the first is through a closest point.
    along: vec3<f32>,
    across: vec3<f32>,
}

fn squared(v: vec3<f32>) -> f32 {
    return dot(v, v);
}

// How far along `direction` the point is, from 0 to 1.
fn share_along(point: vec3<f32>, direction: vec3<f32>) -> f32 {
    return saturate(dot(point, direction) / max(squared(direction), TINY));
}

fn between_edges(corners: mat3x3<f32>) -> Closest {
    let u = corners[0];
    let start = corners[1];
    let v = corners[2] - start;
    let guess = share_along(cross(start, v), cross(u, v));
    let along_v = share_along(u * guess - start, v);
    let along_u = share_along(start + v * along_v, u);
    return Closest(vec4(along_u - 1.0, -along_u, 1.0 - along_v, along_v), u, v);
}

fn to_side(start: vec3<f32>, end: vec3<f32>, opposite: vec3<f32>) -> Closest {
    let share = share_along(-start, end - start);
    return Closest(vec4(-1.0, 1.0 - share, share, 0.0), end - start, opposite - select(start, end, share > 0.5));
}

fn nearer(corners: mat3x3<f32>, a: Closest, b: Closest) -> Closest {
    if squared(corners * b.weights.yzw) < squared(corners * a.weights.yzw) {
        return b;
    }
    return a;
}

fn to_triangle(corners: mat3x3<f32>) -> Closest {
    let a = corners[0];
    var second = to_side(corners[1], corners[2], a);
    second.weights = second.weights.xwyz;
    var third = to_side(corners[2], a, corners[1]);
    third.weights = third.weights.xzwy;
    let on_rim = nearer(corners, nearer(corners, to_side(a, corners[1], corners[2]), second), third);

    let u = corners[1] - a;
    let v = corners[2] - a;
    let normal = cross(u, v);
    let s = share_along(cross(v, a), normal);
    let t = min(share_along(cross(a, u), normal), 1.0 - s);
    return nearer(corners, on_rim, Closest(vec4(-1.0, 1.0 - s - t, s, t), on_rim.along, on_rim.across));
}

// How far each corner of the second element is beyond each of the first, along an axis.
fn gaps_along(axis: vec3<f32>, corners: mat3x3<f32>, has_triangle: bool) -> vec4<f32> {
    let heights = axis * corners;
    return select(vec4(heights.yz, heights.yz - heights.x), heights.xyzz, has_triangle);
}

fn least(values: vec4<f32>) -> f32 {
    return min(min(values.x, values.y), min(values.z, values.w));
}

fn square_to(v: vec3<f32>, direction: vec3<f32>) -> vec3<f32> {
    return v - direction * (dot(v, direction) / max(squared(direction), TINY));
}

// The axis along `direction` with the gap along it, or `best` if its gap is wider. No axis is longer than 1.
fn wider(best: vec4<f32>, direction: vec3<f32>, corners: mat3x3<f32>, has_triangle: bool) -> vec4<f32> {
    let axis = direction * inverseSqrt(max(squared(direction), TINY));
    let gap = least(gaps_along(axis, corners, has_triangle));
    return select(best, vec4(axis, gap), gap > best.w);
}

struct Separation {
    weights: vec4<f32>,
    axis: vec3<f32>,
    // Along the axis, so it is never more than the distance.
    gap: f32,
}

// In single precision, the direction between two close points of large elements is too inexact to separate them.
// So the axis is also tried perpendicular to each direction that the elements span.
fn separation_of(corners: mat3x3<f32>, has_triangle: bool) -> Separation {
    var closest: Closest;
    if has_triangle {
        closest = to_triangle(corners);
    } else {
        closest = between_edges(corners);
    }
    let between = corners * closest.weights.yzw;
    let off_line = square_to(between, closest.along);
    let in_plane = square_to(square_to(closest.across, closest.along), closest.along);
    var best = wider(vec4(0.0), between, corners, has_triangle);
    best = wider(best, off_line, corners, has_triangle);
    best = wider(best, square_to(between, closest.across), corners, has_triangle);
    best = wider(best, square_to(off_line, in_plane), corners, has_triangle);
    return Separation(closest.weights, best.xyz, best.w);
}
