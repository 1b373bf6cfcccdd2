// Asks every kind of query, for the tests.

struct Question {
    point: vec3<f32>,
    reach: f32,
    direction: vec3<f32>,
    radius: f32,
    mask: u32,
    space: u32,
    excluded: u32,
    budget: u32,
}

// What a loop found.
struct Tally {
    count: u32,
    // Of the bodies, or of the parts.
    sum_of_numbers: u32,
    // The most by which a triangle's corners and weights miss its nearest point.
    error: f32,
    status: u32,
}

@group(0) @binding(0) var<storage, read> questions: array<Question>;
@group(0) @binding(1) var<storage, read_write> nearest: array<JostleNearest>;
@group(0) @binding(1) var<storage, read_write> hits: array<JostleHit>;
@group(0) @binding(1) var<storage, read_write> tallies: array<Tally>;

// A host may use any name that does not start with jostle.
const X = 1u;
struct Frame { params: u32 }

fn scope_of(question: Question) -> JostleScope {
    var scope = jostle_scope(question.mask, question.space);
    scope.excluded = question.excluded;
    scope.budget = select(question.budget, scope.budget, question.budget == 0u);
    return scope;
}

@compute @workgroup_size(64)
fn ask_nearest(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < arrayLength(&questions) {
        let question = questions[id.x];
        nearest[id.x] = jostle_nearest(question.point, question.reach, scope_of(question));
    }
}

// In place of the subpart, it gives the work that the ray took.
@compute @workgroup_size(64)
fn ask_ray(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < arrayLength(&questions) {
        let question = questions[id.x];
        hits[id.x] = jostle_cast_ray(question.point, question.direction, question.reach, scope_of(question));
        hits[id.x].subpart = scope_of(question).budget - jostle_own_steps_left;
    }
}

@compute @workgroup_size(64)
fn ask_any(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < arrayLength(&questions) {
        let question = questions[id.x];
        hits[id.x] = jostle_cast_ray_any(question.point, question.direction, question.reach, scope_of(question));
    }
}

@compute @workgroup_size(64)
fn ask_sphere(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < arrayLength(&questions) {
        let question = questions[id.x];
        hits[id.x] = jostle_cast_sphere(question.point, question.radius, question.direction, question.reach, scope_of(question));
    }
}

@compute @workgroup_size(64)
fn ask_bodies(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < arrayLength(&questions) {
        let question = questions[id.x];
        var tally: Tally;
        var near = jostle_near(question.point, question.radius, scope_of(question));
        while jostle_next_body(&near) {
            tally.count += X;
            tally.sum_of_numbers += near.found.body % JOSTLE_LEVEL;
        }
        tally.status = near.found.status;
        tallies[id.x] = tally;
    }
}

@compute @workgroup_size(64)
fn ask_parts(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < arrayLength(&questions) {
        let question = questions[id.x];
        var tally: Tally;
        var near = jostle_near(question.point, question.radius, scope_of(question));
        while jostle_next_part(&near) {
            tally.count++;
            tally.sum_of_numbers += near.found.part;
            tally.error = max(tally.error, distance(near.corners * near.found.barycentrics, near.found.point));
            // Another query must not disturb the loop.
            let other = jostle_near(-question.point, 1.0, jostle_everything());
        }
        tally.status = near.found.status;
        tallies[id.x] = tally;
    }
}
