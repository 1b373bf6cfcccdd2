// The last tests of a pair whose boxes and layers meet. Needs `balls`.

// More than the rounding of the test, so that spheres that touch always pass.
const SPHERE_SLACK: f32 = 1.000001;

fn test_balls(body: u32, a: Ball, other: u32) {
    let b = balls[other];
    let both = a.flags & b.flags;
    let related = ((both & STATIC) != 0u) | (((both & OWNED) != 0u) & (a.owner == b.owner));
    let reach = a.radius + b.radius;
    let apart = min(abs(vec3(a.x, a.y, a.z) - vec3(b.x, b.y, b.z)), vec3(NO_RADIUS));
    if !related & ((reach >= NO_RADIUS) | (dot(apart, apart) <= reach * reach * SPHERE_SLACK)) {
        emit(vec2(min(body, other), max(body, other)));
    }
}
