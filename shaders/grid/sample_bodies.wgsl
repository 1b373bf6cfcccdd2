// Sizes the cells for the broad phase.
// #use shared/body grid/sample

var<storage, read> bodies: array<Body>;

fn population() -> u32 {
    return params.bodies;
}

fn half_size(index: u32) -> vec3<f32> {
    return select(vec3(-1.0), half_extents(aabb_of(bodies[index])), belongs_in_grid(bodies[index]));
}
