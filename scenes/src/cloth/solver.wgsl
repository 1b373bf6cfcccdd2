// A square of cloth, by position-based dynamics (Müller and others, 2007). Contacts keep its layers a thickness
// apart, and no vertex leaves its safe radius in a step, so nothing can pass through anything.
//
// The host declares SIDE, EDGE, THICKNESS and TIME_STEP. The cloth's vertices come first, row by row, and the rest
// never move.

struct Vertex {
    position: array<f32, 3>,
    normal: array<f32, 3>,
}

@group(0) @binding(0) var<storage, read_write> vertices: array<Vertex>;
@group(0) @binding(1) var<storage, read_write> velocities: array<vec3<f32>>;
// Where the vertices are to be at the end of the step: the last guess, and the next.
@group(0) @binding(2) var<storage, read> guesses: array<vec3<f32>>;
@group(0) @binding(3) var<storage, read_write> next_guesses: array<vec3<f32>>;
@group(0) @binding(4) var<storage, read> contacts: array<JostleSoftContact>;
@group(0) @binding(5) var<storage, read> offsets: array<u32>;
@group(0) @binding(6) var<storage, read> lists: array<u32>;
@group(0) @binding(7) var<storage, read> safe: JostleSafeMotion;

const COUNT = u32(SIDE * SIDE);
const GRAVITY = vec3(0.0, -9.81, 0.0);
const DRAG = 0.6;
const FRICTION = 0.5;
// More than the rounding of a position, which would otherwise carry a vertex out of its radius.
const ROUNDING = 1e-6;

fn position_of(vertex: u32) -> vec3<f32> {
    let position = vertices[vertex].position;
    return vec3(position[0], position[1], position[2]);
}

fn place_of(vertex: u32) -> vec2<i32> {
    return vec2(i32(vertex) % SIDE, i32(vertex) / SIDE);
}

// At the rim, a place outside the cloth stands for the nearest one in it.
fn guess_at(place: vec2<i32>) -> vec3<f32> {
    let inside = clamp(place, vec2(0), vec2(SIDE - 1));
    return guesses[inside.y * SIDE + inside.x];
}

fn at_most(way: vec3<f32>, most: f32) -> vec3<f32> {
    return way * min(1.0, most / max(length(way), 1e-12));
}

fn spring(place: vec2<i32>, offset: vec2<i32>) -> vec3<f32> {
    let way = guess_at(place + offset) - guess_at(place);
    let exists = all((place + offset >= vec2(0)) & (place + offset < vec2(SIDE)));
    return select(vec3(0.0), way * (1.0 - EDGE * length(vec2<f32>(offset)) / max(length(way), 1e-12)), exists);
}

// The pull of the four vertices that are at this offset, turned by quarters.
fn springs(place: vec2<i32>, offset: vec2<i32>) -> vec3<f32> {
    let turned = vec2(-offset.y, offset.x);
    return spring(place, offset) + spring(place, -offset) + spring(place, turned) + spring(place, -turned);
}

// Moves the vertex by its share of what the contact lacks of the thickness, and lets friction hold it.
fn resolve(contact: JostleSoftContact, vertex: u32, guess: vec3<f32>) -> vec3<f32> {
    let ids = contact.vertices;
    let own_weight = dot(contact.weights, vec4<f32>(ids == vec4(vertex)));
    let between = mat4x3(guesses[ids.x], guesses[ids.y], guesses[ids.z], guesses[ids.w]) * contact.weights;
    let gap = dot(contact.normal, between + own_weight * (guess - guesses[vertex]));
    let mobility = dot(contact.weights * contact.weights, vec4<f32>(ids < vec4(COUNT)));
    let push = own_weight * max(THICKNESS - gap, 0.0) / max(mobility, 1e-6);
    let moved = guess - position_of(vertex);
    let slip = moved - contact.normal * dot(moved, contact.normal);
    return guess + contact.normal * push - at_most(slip, FRICTION * abs(push));
}

@compute @workgroup_size(64)
fn predict(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < COUNT {
        next_guesses[id.x] = position_of(id.x) + (velocities[id.x] + GRAVITY * TIME_STEP) * TIME_STEP;
    }
}

@compute @workgroup_size(64)
fn relax(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= COUNT {
        return;
    }
    // These three resist stretching, shearing and bending.
    let place = place_of(id.x);
    var guess = guesses[id.x] + 0.36 * springs(place, vec2(1, 0)) + 0.03 * springs(place, vec2(1, 1)) + 0.02 * springs(place, vec2(2, 0));
    for (var entry = offsets[id.x]; entry < offsets[id.x + 1u]; entry++) {
        guess = resolve(contacts[lists[entry]], id.x, guess);
    }
    let start = position_of(id.x);
    next_guesses[id.x] = start + at_most(guess - start, select(0.0, safe.by_vertex[id.x] - ROUNDING, safe.by_vertex[id.x] > ROUNDING));
}

@compute @workgroup_size(64)
fn finish(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < COUNT {
        let end = guesses[id.x];
        let place = place_of(id.x);
        let along_x = guess_at(place + vec2(1, 0)) - guess_at(place - vec2(1, 0));
        let along_z = guess_at(place + vec2(0, 1)) - guess_at(place - vec2(0, 1));
        let normal = normalize(cross(along_z, along_x));
        velocities[id.x] = (end - position_of(id.x)) * (1.0 / TIME_STEP - DRAG);
        vertices[id.x] = Vertex(array(end.x, end.y, end.z), array(normal.x, normal.y, normal.z));
    }
}
