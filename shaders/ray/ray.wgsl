// A checked ray, whose direction has unit length.
// #use shape/frame

struct Ray {
    origin: vec3<f32>,
    reach: f32,
    direction: vec3<f32>,
    mask: u32,
    // A body that it passes through, or NONE.
    excluded: u32,
    space: u32,
}
