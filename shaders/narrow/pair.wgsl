// The pair of parts that a thread works on.
// #use narrow/bodies narrow/queues

var<private> pair_index: u32;
var<private> part_a: Part;
var<private> part_b: Part;

// Returns false if the queue has nothing for this thread.
fn take_index(queue: u32, thread: Thread) -> bool {
    if thread_index(thread) >= queue_length(queue) {
        return false;
    }
    pair_index = queued(queue, thread);
    return true;
}

fn load_pair() {
    load_bodies(part_pairs[pair_index].a, part_pairs[pair_index].b);
    part_a = load_stored_part(part_pairs[pair_index].record_a, body_a.frame);
    part_b = load_part(part_pairs[pair_index].record_b, body_b.frame);
}

// The same as `take_index`, but it loads the pair too.
fn take_pair(queue: u32, thread: Thread) -> bool {
    if !take_index(queue, thread) {
        return false;
    }
    load_pair();
    return true;
}

fn pair_margin() -> f32 {
    return margin_between(part_pairs[pair_index].a, part_pairs[pair_index].b);
}

fn kinds() -> vec2<u32> {
    return vec2(kind_of(part_a), kind_of(part_b));
}

// A half-space has no size of its own.
fn pair_size() -> f32 {
    return select(min(part_a.size, part_b.size), part_a.size, kind_of(part_b) == HALF_SPACE);
}

fn pair_scale() -> f32 {
    return part_a.size + part_b.size + largest(abs(part_a.frame.position) + abs(part_b.frame.position)) + TINY;
}

// How near their bounds must be for GJK and EPA to stop, in units of the scale.
fn converged() -> f32 {
    let is_curved = any((kinds() == vec2(CYLINDER)) | (kinds() == vec2(CONE)));
    return select(CONVERGED_FLAT, CONVERGED_CURVED, is_curved) * pair_size() / pair_scale() + TOUCH;
}

// The greatest distance that makes a contact.
fn contact_reach() -> f32 {
    return pair_margin() + TOUCH * pair_scale();
}

fn radii() -> f32 {
    return part_a.radius + part_b.radius;
}

// Turns the contact of two cores into that of the rounded shapes around them.
fn with_radii(cores: Closest) -> Closest {
    return Closest(cores.normal, cores.distance - radii(), cores.point_a + cores.normal * part_a.radius);
}

fn flipped(closest: Closest) -> Closest {
    return Closest(-closest.normal, closest.distance, closest.point_a + closest.normal * closest.distance);
}

fn stored() -> Closest {
    return Closest(part_pairs[pair_index].normal, part_pairs[pair_index].distance, part_pairs[pair_index].point_a);
}

fn store(closest: Closest) {
    part_pairs[pair_index].normal = closest.normal;
    part_pairs[pair_index].distance = closest.distance;
    part_pairs[pair_index].point_a = closest.point_a;
}

// Whether b is one of several bodies of a level, which act as one surface.
fn is_in_joined_level() -> bool {
    return body_b.is_level && is_set(JOINS_LEVEL);
}

fn is_with_surface() -> bool {
    return ((part_a.tag | part_b.tag) & IS_PART) != 0u || ((body_a.is_level || body_b.is_level) && is_set(HAS_SURFACES));
}

fn needs_manifold() -> bool {
    return is_set(FINDS_MANIFOLDS) && all(kinds() != vec2(POINT));
}
