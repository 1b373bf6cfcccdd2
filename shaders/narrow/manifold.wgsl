// The patch that two features share, seen along the contact's normal: the edges of one are clipped to the
// other (Cyrus and Beck, 1978), and the other's corners are added where they lie within the first.
//
// The points that reach farthest in four directions are kept. Those are fixed to the smaller shape and
// skew to its edges, and a point is named by its direction, so ids survive noise with no history.
// #use narrow/pair narrow/feature

const SKEW: vec2<f32> = vec2(0.847, 0.531);
// The id of a contact's own point, where it is no corner of the patch.
const DEEPEST: u32 = 4u;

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

fn put_point(places: vec4<bool>, point: Closest) {
    manifold.x = select(manifold.x, vec4(point.point_a.x), places);
    manifold.y = select(manifold.y, vec4(point.point_a.y), places);
    manifold.z = select(manifold.z, vec4(point.point_a.z), places);
    manifold.distances = select(manifold.distances, vec4(point.distance), places);
}

fn offer_point(point: Closest) {
    if point.distance <= contact_reach() {
        let along = point.point_a * manifold.directions;
        let reaches = vec4(along.x, -along.x, along.y, -along.y);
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

const EITHER: u32 = 2u;

// With `only_corners_on` 0 or 1, it takes only the corners that lie over the face of a or b.
fn find_manifold(normal: vec3<f32>, only_corners_on: u32) {
    var face: Feature;
    var other: Feature;
    var own_leaf = leaf_b;
    var other_leaf = leaf_a;
    for (var side = -1.0; side <= 1.0; side += 2.0) {
        other = face;
        face = feature_of(own_leaf, normal * side, other_leaf);
        own_leaf = leaf_a;
        other_leaf = leaf_b;
    }
    let a_is_smaller = pair_size() == leaf_a.size;
    let u = direction_or(reject(select(other.u, face.u, a_is_smaller), normal), perpendicular(normal));
    let v = cross(normal, u);
    let directions = mat2x3(u * SKEW.x + v * SKEW.y, v * SKEW.x - u * SKEW.y);
    let ids = vec4(0u, 1u, 2u, 3u) + 8u * select(other.id, face.id, a_is_smaller);
    let none = vec4(0.0);
    manifold = Manifold(normal, directions, vec4(-FAR), none, none, none, vec4(FAR), ids, Closest(normal, FAR, vec3(0.0)));

    let facings = vec2(facing_of(face, other), facing_of(other, face));
    var face_is_a = select(only_corners_on == 0u, facings.x > facings.y, only_corners_on == EITHER);
    var are_swapped = false;
    for (var turn = 0u; turn <= u32(only_corners_on == EITHER); turn++) {
        if face_is_a == are_swapped {
            let first = face;
            face = other;
            other = first;
            are_swapped = !are_swapped;
        }
        if select(facings.y, facings.x, face_is_a) > 0.0 {
            clip_edges(face, other, face_is_a, turn == 1u || only_corners_on != EITHER);
        }
        face_is_a = !face_is_a;
    }
}

fn point_at(place: u32) -> Closest {
    return Closest(manifold.normal, manifold.distances[place], vec3(manifold.x[place], manifold.y[place], manifold.z[place]));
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

// Writes the manifold's distinct points, with `deepest` among them unless one is as deep.
fn write_manifold(deepest: Closest) {
    let places = vec4(0u, 1u, 2u, 3u);
    let spacing = MANIFOLD_SPACING * pair_size() + 8.0 * WELD * pair_scale();
    for (var place = 0u; place < 3u; place++) {
        let point = point_at(place);
        let repeats = (places > vec4(place)) & (distances_from(point.point_a) <= vec4(spacing)) & vec4(point.distance < FAR);
        manifold.distances = select(manifold.distances, vec4(FAR), repeats);
    }
    if least_of(manifold.distances) > deepest.distance + MANIFOLD_SLACK * pair_size() + TOUCH * pair_scale() {
        // It takes an empty place, or else that of the nearest point.
        let is_spare = (manifold.distances == vec4(FAR)) & (places < vec4(2u * params.dim - 2u));
        let costs = select(select(distances_from(deepest.point_a), vec4(FAR), manifold.distances == vec4(FAR)), -vec4<f32>(places) - 1.0, is_spare);
        let chosen = costs == vec4(least_of(costs));
        let first = places == vec4(firstTrailingBit(dot(vec4<u32>(chosen), vec4(1u, 2u, 4u, 8u))));
        put_point(first, deepest);
        manifold.ids = select(manifold.ids, vec4(DEEPEST), first);
    }
    var next = atomicAdd(&pair_counts[CONTACTS], dot(vec4<u32>(manifold.distances < vec4(FAR)), vec4(1u)));
    for (var place = 0u; place < 4u; place++) {
        if manifold.distances[place] < FAR {
            write_contact(next, point_at(place), manifold.ids[place]);
            next++;
        }
    }
}
