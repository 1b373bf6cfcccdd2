// A pair of leaves on its way through the narrow phase, and the queues that take it from one algorithm
// to the next.
// #use output/counter

struct PartPair {
    a: u32,
    b: u32,
    leaf_a: u32,
    leaf_b: u32,
    // Their contact, in the pair's coordinates.
    normal: vec3<f32>,
    distance: f32,
    point_a: vec3<f32>,
    // The index of the bodies' pair. Above it is the first queue.
    candidate: u32,
}

// The normal is from a to b, and the point on b is `point_a + normal * distance`.
struct Closest {
    normal: vec3<f32>,
    distance: f32,
    point_a: vec3<f32>,
}

var<storage, read_write> part_pairs: array<PartPair>;

const STATE_SHIFT: u32 = 28u;
const CANDIDATE: u32 = (1u << STATE_SHIFT) - 1u;

// Each queue has room for every pair. A pair starts in one of the first four.
const SPHERES: u32 = 0u;
const CLOSED_FORMS: u32 = 1u;
const GJK: u32 = 2u;
const SUNKEN: u32 = 3u;
const SAT: u32 = 4u;
const EPA: u32 = 5u;
const SURFACES: u32 = 6u;
const UNWRITTEN: u32 = 7u;
