// jostle: declarations for shaders that read its results.

// The search did not run to its end, and pairs may be missing.
const JOSTLE_UNFINISHED: u32 = 0u;
// Every pair is there.
const JOSTLE_COMPLETE: u32 = 1u;
// `count` pairs are there, out of `needed`.
const JOSTLE_OUT_OF_ROOM: u32 = 2u;
// The search stopped at the pair limit, so even `needed` is too low. Or one query spent its budget.
const JOSTLE_OVER_LIMIT: u32 = 3u;
// Of one query: it has a value that is not finite, too large or a negative size, or no direction.
const JOSTLE_INVALID: u32 = 4u;

// Body `i` of a GpuWorld's level has the number `JOSTLE_LEVEL + i`.
const JOSTLE_LEVEL: u32 = 1u << 30u;

// Later releases may add statuses, and members at the end.
struct JostleHeader {
    // The pairs, contacts or answers in their buffer.
    count: u32,
    status: u32,
    // The capacity that would hold them all.
    needed: u32,
    // Bodies, vertices, agents and queries left out for a value that is not finite, too large or a negative size,
    // or for being too wide for the period.
    invalid: u32,
    // For dispatch_workgroups_indirect: a thread for each of `count`.
    dispatch: vec3<u32>,
    // For jostle's own use.
    reserved: u32,
    // For draw_indirect: an instance for each.
    draw: vec4<u32>,
    // The room that the stages before contacts need. After one that ran out, the needs are estimates.
    needed_pairs: u32,
    needed_part_pairs: u32,
    // For contacts with a history: the pairs that began and ended.
    began: u32,
    ended: u32,
}

// Two bodies with a < b, or an agent and a target that it sees.
struct JostlePair {
    a: u32,
    b: u32,
}

// Where a part of body a touches one of body b, with a < b. A manifold is up to four of these in a row.
struct JostleContact {
    a: u32,
    b: u32,
    part_a: u32,
    part_b: u32,
    // From a to b.
    normal: vec3<f32>,
    // Negative by the depth of an overlap.
    distance: f32,
    // The point on b is `point_a + normal * distance`.
    point_a: vec3<f32>,
    // With the bodies and parts, it names the point from one step to the next.
    id: u32,
}

const JOSTLE_NO_BODY: u32 = 0xffffffffu;

// In place of the last step's index, for a contact that is new.
const JOSTLE_NEW: u32 = 0xffffffffu;

// What a ray or a sphere met first. If that is JOSTLE_NO_BODY, the distance is the ray's length, up to 1e18.
struct JostleHit {
    normal: vec3<f32>,
    distance: f32,
    body: u32,
    part: u32,
    subpart: u32,
    status: u32,
}

// The surface that is nearest to a point. With JOSTLE_NO_BODY, the distance is the greatest that was allowed.
struct JostleNearest {
    point: vec3<f32>,
    // Negative inside the body.
    distance: f32,
    // Out of the body.
    normal: vec3<f32>,
    body: u32,
    // On a triangle or a segment, the weights of its vertices. Otherwise zero.
    barycentrics: vec3<f32>,
    part: u32,
    subpart: u32,
    status: u32,
}

const JOSTLE_NO_TRIANGLE: u32 = 0xffffffffu;

// Two elements of a soft mesh that are near, collide or cross. A crossing has only its vertices and its triangle.
struct JostleSoftContact {
    // A vertex and then its triangle's three, or else two edges' two each. A vertex that meets an edge or a vertex
    // is given twice. So is an edge that crosses a triangle.
    vertices: vec4<u32>,
    // The barycentric weights of the closest points, of which the first element's are negative. So the weighted sum
    // of the four positions is `normal * distance`.
    weights: vec4<f32>,
    // From the first to the second, or zero if they touch.
    normal: vec3<f32>,
    distance: f32,
    // The share of the motion at which all this holds, and before which they do not collide.
    time: f32,
    // The second element's index if it is a triangle, or else JOSTLE_NO_TRIANGLE.
    triangle: u32,
}

// How far a soft mesh may move: as radii after a proximity query, and as shares of the motion after one for collisions.
struct JostleSafeMotion {
    least: f32,
    by_vertex: array<f32>,
}

// The pair or contact of one thread of the indirect dispatch. Compare it with `count` before use.
fn jostle_pair_index(workgroup_id: vec3<u32>, local_index: u32, workgroup_size: u32) -> u32 {
    return (workgroup_id.y * 65535u + workgroup_id.x) * workgroup_size + local_index;
}

// In a column of spaces: it is in them all.
const JOSTLE_NO_SPACE: u32 = 0xffffffffu;
// In a column of owners.
const JOSTLE_NO_OWNER: u32 = 0xffffffffu;

// The whole periods to add to `other` for its image that is nearest to `own`. An open axis has 0.
fn jostle_image_offset(own: vec3<f32>, other: vec3<f32>, lengths: vec3<f32>) -> vec3<f32> {
    return round((own - other) / select(vec3(1.0), lengths, lengths > vec3(0.0))) * lengths;
}
