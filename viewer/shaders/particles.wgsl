// Position-based particles (Müller and others, 2007) in a round tank with a fountain. Each sums
// its own push from jostle's list of its partners, so no thread writes to another's particle.
// Lengths are in metres and times in steps.

struct Tank {
    count: u32,
    // The spheres below this index are driven, and never pushed.
    ploughs: u32,
    radius: f32,
    steps: f32,
}

struct Instance {
    position: vec3<f32>,
    scale: f32,
    rotation: vec4<f32>,
    colour: vec3<f32>,
    gloss: f32,
}

struct Motion {
    velocity: vec3<f32>,
    // A running mean of the number of partners.
    crowding: f32,
    push: vec3<f32>,
}

struct Span {
    start: vec3<f32>,
    end: vec3<f32>,
}

@group(0) @binding(0) var<uniform> tank: Tank;
@group(0) @binding(1) var<storage, read_write> particles: array<Instance>;
@group(0) @binding(2) var<storage, read_write> motions: array<Motion>;
@group(0) @binding(3) var<uniform> header: JostleHeader;
@group(0) @binding(4) var<storage, read> pairs: array<JostlePair>;
@group(0) @binding(5) var<storage, read> offsets: array<u32>;
@group(0) @binding(6) var<storage, read> partners: array<u32>;
@group(0) @binding(7) var<storage, read_write> bounds: array<Span>;
@group(0) @binding(8) var<storage, read_write> normals: array<Span>;

const WORKGROUP = 64u;
const GRAVITY = 9.81 / 3600.0;
const TOP_SPEED = 0.3;
const PLOUGH_SPEED = 0.085;

const FREE = vec3(0.08, 0.36, 0.9);
const GRAZED = vec3(1.4, 0.42, 0.04);
const CRUSHED = vec3(0.9, 0.05, 0.02);
const STEEL = vec3(0.34, 0.38, 0.46);
// Shows that pairs are missing, with no readback.
const INCOMPLETE = vec3(1.0, 0.0, 1.0);

fn direction(offset: vec3<f32>) -> vec3<f32> {
    return select(vec3(0.0, 1.0, 0.0), normalize(offset), dot(offset, offset) > 1e-12);
}

fn in_tank(position: vec3<f32>, radius: f32) -> vec3<f32> {
    let across = position.xz * min((tank.radius - radius) / max(length(position.xz), 1e-6), 1.0);
    return vec3(across.x, max(position.y, radius), across.y);
}

@compute @workgroup_size(WORKGROUP)
fn fly(@builtin(global_invocation_id) id: vec3<u32>) {
    let me = id.x;
    if me >= tank.count {
        return;
    }
    let particle = particles[me];
    if me < tank.ploughs {
        let orbit = 0.66 * tank.radius;
        let angle = tank.steps * PLOUGH_SPEED / orbit + radians(360.0) * f32(me) / f32(tank.ploughs);
        particles[me].position = vec3(orbit * cos(angle), 0.8 * particle.scale, orbit * sin(angle));
        particles[me].colour = STEEL;
        return;
    }
    var velocity = motions[me].velocity * 0.997 - vec3(0.0, GRAVITY, 0.0);
    let from_axis = particle.position.xz / (0.13 * tank.radius);
    if length(from_axis) < 1.0 && particle.position.y < 1.5 {
        let spray = from_axis * 0.007;
        velocity += vec3(spray.x, 0.03, spray.y);
    }
    velocity *= min(TOP_SPEED / max(length(velocity), 1e-6), 1.0);
    particles[me].position = in_tank(particle.position + velocity, particle.scale);
    motions[me].velocity = particles[me].position - particle.position;
}

@compute @workgroup_size(WORKGROUP)
fn push(@builtin(global_invocation_id) id: vec3<u32>) {
    let me = id.x;
    if me < tank.ploughs || me >= tank.count {
        return;
    }
    let center = particles[me].position;
    var sum = vec3(0.0);
    for (var entry = offsets[me]; entry < offsets[me + 1u]; entry++) {
        let other = partners[entry];
        let offset = center - particles[other].position;
        let depth = max(particles[me].scale + particles[other].scale - length(offset), 0.0);
        // A little under half each, as several pushes are summed.
        sum += direction(offset) * depth * select(0.35, 0.7, other < tank.ploughs);
    }
    let crowding = mix(motions[me].crowding, f32(offsets[me + 1u] - offsets[me]), 0.08);
    let touching = mix(GRAZED, CRUSHED, smoothstep(1.0, 4.5, crowding));
    let colour = select(FREE, touching, crowding > 0.5);
    particles[me].colour = select(INCOMPLETE, colour, header.status == JOSTLE_COMPLETE);
    motions[me].crowding = crowding;
    motions[me].push = sum;
}

// A dispatch of its own, since `push` reads the positions that this writes.
@compute @workgroup_size(WORKGROUP)
fn give_way(@builtin(global_invocation_id) id: vec3<u32>) {
    let me = id.x;
    if me < tank.ploughs || me >= tank.count {
        return;
    }
    let before = particles[me].position;
    particles[me].position = in_tank(before + motions[me].push, particles[me].scale);
    motions[me].velocity += particles[me].position - before;
}

@compute @workgroup_size(WORKGROUP)
fn trace_bounds(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < tank.count {
        let particle = particles[id.x];
        bounds[id.x] = Span(particle.position - particle.scale, particle.position + particle.scale);
    }
}

@compute @workgroup_size(WORKGROUP)
fn trace_normals(
    @builtin(workgroup_id) workgroup: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    let index = jostle_pair_index(workgroup, thread, WORKGROUP);
    if index < header.count {
        let a = particles[pairs[index].a];
        let normal = direction(particles[pairs[index].b].position - a.position);
        let touch = a.position + normal * a.scale;
        normals[index] = Span(touch - normal * 0.12, touch + normal * 0.12);
    }
}
