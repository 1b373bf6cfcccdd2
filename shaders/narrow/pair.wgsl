// The pair of leaves that a thread works on, and where its result goes.
// #use shared/host narrow/bodies narrow/part_pair

var<storage, read_write> queues: array<u32>;
var<storage, read_write> contacts: array<JostleContact>;

// The normal is from a to b, and the point on b is `point_a + normal * distance`.
struct Closest {
    normal: vec3<f32>,
    distance: f32,
    point_a: vec3<f32>,
}

var<private> pair_index: u32;
var<private> leaf_a: Leaf;
var<private> leaf_b: Leaf;

// Returns false if the queue has nothing for this thread.
fn take_pair(queue: u32, thread: Thread) -> bool {
    if thread_index(thread) >= atomicLoad(&pair_counts[QUEUES + queue]) {
        return false;
    }
    pair_index = queues[queue * params.part_pair_capacity + thread_index(thread)];
    load_bodies(part_pairs[pair_index].a, part_pairs[pair_index].b);
    leaf_a = load_leaf(part_pairs[pair_index].leaf_a, body_a.frame);
    leaf_b = load_leaf(part_pairs[pair_index].leaf_b, body_b.frame);
    return true;
}

fn enqueue(queue: u32) {
    queues[queue * params.part_pair_capacity + atomicAdd(&pair_counts[QUEUES + queue], 1u)] = pair_index;
}

fn kinds() -> vec2<u32> {
    return vec2(kind_of(leaf_a), kind_of(leaf_b));
}

// A half-space has no size of its own.
fn pair_size() -> f32 {
    return select(min(leaf_a.size, leaf_b.size), leaf_a.size, kind_of(leaf_b) == HALF_SPACE);
}

fn pair_scale() -> f32 {
    return leaf_a.size + leaf_b.size + largest(abs(leaf_a.frame.position) + abs(leaf_b.frame.position)) + TINY;
}

// How near their bounds must be for GJK and EPA to stop, in units of the scale.
fn converged() -> f32 {
    let is_curved = any((kinds() == vec2(CYLINDER)) | (kinds() == vec2(CONE)));
    return select(CONVERGED_FLAT, CONVERGED_CURVED, is_curved) * pair_size() / pair_scale() + TOUCH;
}

// The greatest distance that makes a contact.
fn contact_reach() -> f32 {
    return params.margin + TOUCH * pair_scale();
}

fn radii() -> f32 {
    return leaf_a.radius + leaf_b.radius;
}

// The same for the whole shapes as `cores` is for their cores.
fn with_radii(cores: Closest) -> Closest {
    return Closest(cores.normal, cores.distance - radii(), cores.point_a + cores.normal * leaf_a.radius);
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

fn write_contact(place: u32, closest: Closest, id: u32) {
    if place < params.contact_capacity {
        contacts[place] = JostleContact(
            part_pairs[pair_index].a,
            part_pairs[pair_index].b,
            part_of(leaf_a.record),
            part_of(leaf_b.record),
            rotate(pair_frame.rotation, closest.normal),
            min(closest.distance, params.margin),
            pair_frame.position + rotate(pair_frame.rotation, closest.point_a),
            id + (leaf_a.tag & PATH) + scramble(leaf_b.tag & PATH),
        );
    }
}

fn has_part() -> bool {
    return ((leaf_a.tag | leaf_b.tag) & IS_PART) != 0u;
}

fn needs_manifold() -> bool {
    return is_set(FINDS_MANIFOLDS) && all(kinds() != vec2(POINT));
}

// Later kernels will read the stored contact, if one is stored by then.
fn enqueue_for_writing() {
    if has_part() {
        enqueue(SURFACES);
    }
    enqueue(UNWRITTEN);
}

fn conclude(closest: Closest) {
    if closest.distance > contact_reach() {
        return;
    }
    if has_part() || needs_manifold() {
        store(closest);
        enqueue_for_writing();
    } else {
        write_contact(atomicAdd(&pair_counts[CONTACTS], 1u), closest, 0u);
    }
}

// For a pair whose cores overlap.
fn enqueue_for_depth() {
    let has_few_edges = (kinds() <= vec2(BOX)) | (kinds() == vec2(TRIANGLE));
    if params.dim == 2u || all(has_few_edges) || any(kinds() == vec2(POINT)) {
        enqueue(SAT);
    } else {
        enqueue(EPA);
    }
    enqueue_for_writing();
}
