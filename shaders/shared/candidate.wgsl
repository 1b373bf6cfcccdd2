// The body that a thread finds pairs for, and the last tests of those. Needs `items` and `balls`.

// More than the rounding of the test, so that spheres that touch always pass.
const SPHERE_SLACK: f32 = 1.000001;

var<private> probe: u32;
var<private> probe_item: Item;
var<private> probe_sphere: vec4<f32>;
var<private> probe_flags: u32;

fn sphere_of(body: u32) -> vec4<f32> {
    return vec4(balls[body].x, balls[body].y, balls[body].z, balls[body].radius);
}

fn take_probe(body: u32) {
    probe = body;
    probe_item = items[body];
    probe_sphere = sphere_of(body);
    probe_flags = balls[body].flags;
}

// For a body whose box and layers meet the probe's. It reads only the fields that can matter.
fn test_rest(other: u32) {
    var passes = true;
    if probe_flags != 0u {
        let both = probe_flags & balls[other].flags;
        passes = (both & STATIC) == 0u && ((both & OWNED) == 0u || balls[probe].owner != balls[other].owner);
    }
    if passes & (probe_sphere.w < NO_RADIUS) {
        let sphere = sphere_of(other);
        let reach = probe_sphere.w + sphere.w;
        let apart = min(abs(probe_sphere.xyz - sphere.xyz), vec3(NO_RADIUS));
        passes = (reach >= NO_RADIUS) | (dot(apart, apart) <= reach * reach * SPHERE_SLACK);
    }
    if passes {
        emit(vec2(min(probe, other), max(probe, other)));
    }
}
