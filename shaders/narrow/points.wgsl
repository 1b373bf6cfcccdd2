// The few points that stand for a patch.
//
// The points that reach farthest in four directions are kept. Those are fixed to a shape and skew to its edges,
// and a point is named by its direction, so ids survive noise with no history.
// #use narrow/part_pair shape/frame shape/tolerance

const SKEW: vec2<f32> = vec2(0.847, 0.531);

// A component for each direction. Where there is no point the distance is FAR.
struct Manifold {
    normal: vec3<f32>,
    directions: mat2x3<f32>,
    reaches: vec4<f32>,
    x: vec4<f32>,
    y: vec4<f32>,
    z: vec4<f32>,
    distances: vec4<f32>,
    ids: vec4<u32>,
    deepest: Closest,
}

var<private> manifold: Manifold;

// From two unit vectors along a shape's edges.
fn skewed(edges: mat2x3<f32>) -> mat2x3<f32> {
    return mat2x3(edges * SKEW, edges * vec2(-SKEW.y, SKEW.x));
}

fn start_manifold(normal: vec3<f32>, directions: mat2x3<f32>, first_id: u32) {
    let none = vec4(0.0);
    let ids = vec4(0u, 1u, 2u, 3u) + first_id;
    manifold = Manifold(normal, directions, vec4(-FAR), none, none, none, vec4(FAR), ids, Closest(normal, FAR, vec3(0.0)));
}

fn reaches_of(point: vec3<f32>) -> vec4<f32> {
    let along = point * manifold.directions;
    return vec4(along.x, -along.x, along.y, -along.y);
}

fn put_point(places: vec4<bool>, point: Closest) {
    manifold.x = select(manifold.x, vec4(point.point_a.x), places);
    manifold.y = select(manifold.y, vec4(point.point_a.y), places);
    manifold.z = select(manifold.z, vec4(point.point_a.z), places);
    manifold.distances = select(manifold.distances, vec4(point.distance), places);
}

fn point_at(place: u32) -> Closest {
    return Closest(manifold.normal, manifold.distances[place], vec3(manifold.x[place], manifold.y[place], manifold.z[place]));
}

fn point_count() -> u32 {
    return dot(vec4<u32>(manifold.distances < vec4(FAR)), vec4(1u));
}

fn distances_from(point: vec3<f32>) -> vec4<f32> {
    let x = manifold.x - point.x;
    let y = manifold.y - point.y;
    let z = manifold.z - point.z;
    return sqrt(x * x + y * y + z * z);
}

fn least_of(v: vec4<f32>) -> f32 {
    return min(min(v.x, v.y), min(v.z, v.w));
}

// Leaves the distinct points, with `deepest` among them unless one is as deep. Returns the place that it took.
fn finish_manifold(deepest: Closest, size: f32, scale: f32) -> vec4<bool> {
    let places = vec4(0u, 1u, 2u, 3u);
    let spacing = MANIFOLD_SPACING * size + 8.0 * WELD * scale;
    for (var place = 0u; place < 3u; place++) {
        let point = point_at(place);
        let repeats = (places > vec4(place)) & (distances_from(point.point_a) <= vec4(spacing)) & vec4(point.distance < FAR);
        manifold.distances = select(manifold.distances, vec4(FAR), repeats);
    }
    if least_of(manifold.distances) <= deepest.distance + MANIFOLD_SLACK * size + TOUCH * scale {
        return vec4(false);
    }
    // It takes an empty place, or else that of the nearest point.
    let is_empty = manifold.distances == vec4(FAR);
    let is_spare = is_empty & (places < vec4(2u * params.dim - 2u));
    let costs = select(select(distances_from(deepest.point_a), vec4(FAR), is_empty), -vec4<f32>(places) - 1.0, is_spare);
    let chosen = costs == vec4(least_of(costs));
    let first = places == vec4(firstTrailingBit(dot(vec4<u32>(chosen), vec4(1u, 2u, 4u, 8u))));
    put_point(first, deepest);
    return first;
}
