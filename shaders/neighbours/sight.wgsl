// What an agent sees. One kernel counts a list and another may fill it, so they must decide alike:
// every sum and product is rounded on its own, whatever a compiler would like to fuse. Needs `agents`.
// #use shared/body neighbours/agent

var<private> agent_index: u32;
var<private> agent: Agent;
// The square of the radius, and the cone scaled by the square of the heading.
var<private> horizon: f32;
var<private> cone: f32;

fn exact_dot(a: vec3<f32>, b: vec3<f32>) -> f32 {
    return rounded(rounded(rounded(a.x * b.x) + rounded(a.y * b.y)) + rounded(a.z * b.z));
}

fn take_agent(index: u32) {
    agent_index = index;
    agent = agents[index];
    horizon = rounded(agent.radius * agent.radius);
    cone = rounded(agent.cone * exact_dot(agent.heading, agent.heading));
}

// The axes on which the nearest image of a target is not the one in the primary box.
fn is_across_seam(point: Body) -> vec3<bool> {
    return (abs(bitcast<vec3<f32>>(point.low.xyz) - agent.position) > 0.5 * period()) & repeats() & vec3(WRAPS);
}

// The axes on which the agent's radius may reach a seam.
fn sees_seam() -> vec3<bool> {
    return reaches_seam(abs(agent.position) + agent.radius) & vec3(WRAPS);
}

// The square of the distance to a target, or -1 if the agent does not see it.
fn sight_of(point: Body) -> f32 {
    var offset = bitcast<vec3<f32>>(point.low.xyz) - agent.position;
    if WRAPS {
        let shift = select(vec3(0.0), sign(offset) * period(), is_across_seam(point));
        offset = rounded_vector(rounded_vector(offset) - shift);
    }
    let squared = exact_dot(offset, offset);
    let ahead = exact_dot(offset, agent.heading);
    let in_view = rounded(ahead * abs(ahead)) >= rounded(cone * squared);
    let allowed = ((point.high.w & agent.mask) != 0u) & (index_of(point) != agent.excluded) & is_in_range(agent.space, range_of(point.high.x));
    return select(-1.0, squared, allowed & in_view & (squared <= horizon));
}
