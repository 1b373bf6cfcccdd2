// A short impulse solver on jostle's contact lists. Each body works out its own share of every impulse,
// so no thread writes to another's body. All have a mass of 1. Lengths are in metres and times in steps.

struct Piece {
    position: vec3<f32>,
    scale: f32,
    rotation: vec4<f32>,
    colour: vec3<f32>,
    gloss: f32,
}

struct Motion {
    velocity: vec3<f32>,
    shape: u32,
    spin: vec3<f32>,
    // How far it may be from the middle along x and z.
    range: f32,
}

@group(0) @binding(0) var<storage, read_write> pieces: array<Piece>;
@group(0) @binding(1) var<storage, read_write> motions: array<Motion>;
@group(0) @binding(2) var<storage, read_write> solved: array<Motion>;
@group(0) @binding(3) var<storage, read> contacts: array<JostleContact>;
@group(0) @binding(4) var<storage, read> offsets: array<u32>;
@group(0) @binding(5) var<storage, read> lists: array<u32>;

const GRAVITY = vec3(0.0, -9.81 / 3600.0, 0.0);
// Together these move no point farther than the margin in a step, so every touch is seen coming.
const TOP_SPEED = 0.07;
const TOP_SPIN = 0.08;
const INVERSE_INERTIA = 16.0;
const FRICTION = 0.6;
// An overlap beyond the slop is undone by this share in each step.
const SLOP = 0.002;
const RECOVERY = 0.2;

fn at_most(v: vec3<f32>, most: f32) -> vec3<f32> {
    return v * min(most / max(length(v), 1e-9), 1.0);
}

// The change in a point's speed along a unit vector, for a unit impulse there.
fn response(arm: vec3<f32>, along: vec3<f32>) -> f32 {
    return 1.0 + INVERSE_INERTIA * dot(cross(arm, along), cross(arm, along));
}

// The level's contacts come last in a sorted list, so it has the last word.
@compute @workgroup_size(64)
fn solve(@builtin(global_invocation_id) id: vec3<u32>) {
    let me = id.x;
    if me >= arrayLength(&pieces) {
        return;
    }
    var own = motions[me];
    for (var entry = offsets[me]; entry < offsets[me + 1u]; entry++) {
        let contact = contacts[lists[entry]];
        let other = select(contact.a, contact.b, contact.a == me);
        let away = select(contact.normal, -contact.normal, contact.a == me);
        let arm = contact.point_a - pieces[me].position;
        var relative = own.velocity + cross(own.spin, arm);
        var theirs = 0.0;
        if other < arrayLength(&pieces) {
            let their_arm = contact.point_a - pieces[other].position;
            relative -= motions[other].velocity + cross(motions[other].spin, their_arm);
            theirs = response(their_arm, away);
        }
        let wanted = select(-contact.distance, RECOVERY * max(-contact.distance - SLOP, 0.0), contact.distance < 0.0);
        let push = max(wanted - dot(relative, away), 0.0) / (response(arm, away) + theirs);
        let sliding = relative - away * dot(relative, away);
        let grip = sliding / (1.0 + INVERSE_INERTIA * dot(arm, arm) + theirs);
        let impulse = away * push - at_most(grip, FRICTION * push);
        own.velocity += impulse;
        own.spin += INVERSE_INERTIA * cross(arm, impulse);
    }
    solved[me] = own;
}

@compute @workgroup_size(64)
fn advance(@builtin(global_invocation_id) id: vec3<u32>) {
    let me = id.x;
    if me >= arrayLength(&pieces) {
        return;
    }
    let motion = motions[me];
    let spin = at_most(motion.spin * 0.98, TOP_SPIN);
    let before = pieces[me];
    let limits = vec3(motion.range, 1e9, motion.range);
    let position = clamp(before.position + at_most(motion.velocity, TOP_SPEED), -limits, limits);
    let turn = vec4(spin * before.rotation.w + cross(spin, before.rotation.xyz), -dot(spin, before.rotation.xyz));
    pieces[me].position = position;
    pieces[me].rotation = normalize(before.rotation + 0.5 * turn);
    motions[me].velocity = at_most(position - before.position + GRAVITY, TOP_SPEED);
    motions[me].spin = spin;
}
