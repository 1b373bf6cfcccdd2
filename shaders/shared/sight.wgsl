// What an agent sees. Targets are points, kept as boxes of no size.

@group(0) @binding(4) var<uniform> census: vec4<u32>;
@group(0) @binding(5) var<storage, read> items: array<Packed>;
@group(0) @binding(6) var<storage, read> agents: array<Agent>;
@group(0) @binding(7) var<storage, read> keys: array<vec4<u32>>;
@group(0) @binding(8) var<storage, read> nodes: array<Packed>;

// Keeps a node whose distance was rounded differently from its target's.
const NODE_SLACK: f32 = 0.999999;

var<private> probe: u32;
var<private> agent: Agent;
// The square of the distance past which nothing is of use.
var<private> horizon: f32;

// Agents are often the targets themselves. Taking them in the tree's order then keeps neighbouring
// threads on the same nodes, and otherwise does no harm.
fn agent_for(thread: u32) -> u32 {
    if params.agents == params.bodies {
        return keys[thread].w;
    }
    return thread;
}

fn take_probe(index: u32) {
    probe = index;
    agent = agents[index];
    horizon = agent.radius * agent.radius;
}

fn in_reach(node: Item) -> bool {
    let gap = clamp(max(node.lo - agent.position, agent.position - node.hi), vec3(0.0), vec3(NO_RADIUS));
    return ((node.layers & agent.mask) != 0u) & (dot(gap, gap) * NODE_SLACK <= horizon);
}

// The square of the distance to a target, or -1 if the agent does not see it.
fn sight_of(body: u32) -> f32 {
    let low = items[body].low;
    let offset = bitcast<vec3<f32>>(low.xyz) - agent.position;
    let squared = dot(offset, offset);
    let ahead = dot(offset, agent.heading);
    let in_view = ahead * abs(ahead) >= agent.cone * squared * dot(agent.heading, agent.heading);
    let allowed = ((low.w & agent.mask) != 0u) & (body != agent.excluded);
    return select(-1.0, squared, allowed & in_view & (squared <= horizon));
}
