// Copies agents out of the host's buffers. One that is dead or invalid sees nothing.
// #use shared/period input/columns neighbours/agent

var<storage, read_write> agents: array<Agent>;
var<storage, read_write> counts: array<atomic<u32>, 8>;

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let index = thread_index(thread);
    if index >= params.agents {
        return;
    }
    var position = vector_of(FIRST, index);
    let heading = vector_of(SECOND, index);
    let radius = value_of(REACHES, index);
    var agent: Agent;
    if is_live(index) {
        let reach = finite_length(radius);
        var is_valid = at_most(position, MAX_LENGTH) && at_most(heading, MAX_LENGTH) && is_length(radius, INFINITY);
        if WRAPS && is_valid {
            is_valid = can_wrap(bitcast<vec3<f32>>(position)) && (is_under_half_period(reach) || (reach == NO_RADIUS && params.nearest > 0u));
            position = bitcast<vec3<u32>>(wrapped(bitcast<vec3<f32>>(position)));
        }
        if is_valid {
            let ahead = bitcast<vec3<f32>>(heading);
            agent.position = bitcast<vec3<f32>>(position);
            agent.radius = reach;
            // A power of two scales without rounding.
            agent.heading = ahead * bitcast<f32>((254u - (bitcast<u32>(largest(abs(ahead))) >> 23u)) << 23u);
            agent.cone = params.cone;
            agent.mask = value_of(MASKS, index);
            agent.space = value_of(SPACES, index);
            agent.excluded = select(NONE, index, is_set(EXCLUDES_SELF));
        } else {
            atomicAdd(&counts[INVALID], 1u);
        }
    }
    agents[index] = agent;
}
