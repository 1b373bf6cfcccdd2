// The body that a thread finds pairs for, and the true tests of its candidates. The kernel supplies
// `body_at` and `counts_here` for the entries that it queues. Needs `items` and `balls`.

// More than the rounding of the test, so that spheres that touch always pass.
const SPHERE_SLACK: f32 = 1.000001;

var<private> probe: u32;
var<private> probe_item: Item;
var<private> probe_sphere: vec4<f32>;
var<private> probe_flags: u32;

fn sphere_of(body: u32) -> vec4<f32> {
    return vec4(balls[body].xy, balls[body].z_and_radius);
}

fn take_probe(body: u32) {
    probe = body;
    probe_item = unpack(items[body]);
    probe_sphere = sphere_of(body);
    probe_flags = balls[body].flags;
}

fn sift_spheres() {
    let count = start_sifting();
    var at = 0u;
    loop {
        let sphere = sphere_of(body_at(queue[at]));
        let reach = probe_sphere.w + sphere.w;
        let apart = min(abs(probe_sphere.xyz - sphere.xyz), vec3(NO_RADIUS));
        offer(queue[at], (reach >= NO_RADIUS) | (dot(apart, apart) <= reach * reach * SPHERE_SLACK));
        at++;
        if at >= count {
            break;
        }
    }
}

// From here on the entries are bodies.
fn sift_boxes() {
    let count = start_sifting();
    var at = 0u;
    loop {
        let body = body_at(queue[at]);
        let item = unpack(items[body]);
        offer(body, meet(probe_item, item) & counts_here(queue[at], item) & in_this_part(pair_with(body)));
        at++;
        if at >= count {
            break;
        }
    }
}

fn sift_relatives() {
    let count = start_sifting();
    let owner = balls[probe].owner;
    var at = 0u;
    loop {
        let body = queue[at];
        let binding = select(STATIC, STATIC | OWNED, balls[body].owner == owner);
        offer(body, (probe_flags & balls[body].flags & binding) == 0u);
        at++;
        if at >= count {
            break;
        }
    }
}

fn pair_with(body: u32) -> vec2<u32> {
    return vec2(min(probe, body), max(probe, body));
}

fn visit_queue() {
    if (queued > 0u) & (probe_sphere.w < NO_RADIUS) {
        sift_spheres();
    }
    if queued > 0u {
        sift_boxes();
    }
    if (queued > 0u) & (probe_flags != 0u) {
        sift_relatives();
    }
    emit_queue();
}
