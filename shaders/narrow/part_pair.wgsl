// A pair of parts on its way through the narrow phase.
// #use shared/host output/counter

struct PartPair {
    a: u32,
    b: u32,
    record_a: u32,
    record_b: u32,
    // Their contact, in the pair's coordinates.
    normal: vec3<f32>,
    distance: f32,
    point_a: vec3<f32>,
    // The index of the bodies' pair.
    candidate: u32,
}

// The normal is from a to b, and the point on b is `point_a + normal * distance`.
struct Closest {
    normal: vec3<f32>,
    distance: f32,
    point_a: vec3<f32>,
}

var<storage, read_write> part_pairs: array<PartPair>;

fn is_with_level(part_pair: u32) -> bool {
    return max(part_pairs[part_pair].a, part_pairs[part_pair].b) >= JOSTLE_LEVEL;
}
