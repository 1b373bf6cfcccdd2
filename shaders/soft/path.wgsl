// The straight path of a vertex during a step.

struct Path {
    start: vec3<f32>,
    is_valid: u32,
    end: vec3<f32>,
}
