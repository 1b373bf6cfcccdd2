// The straight way of a vertex.

struct Path {
    start: vec3<f32>,
    is_valid: u32,
    end: vec3<f32>,
}
