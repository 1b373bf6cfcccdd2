// Culling the BVH's nodes by an agent's radius and field of view.
// #use bvh/search neighbours/list

var<storage, read> agents: array<Agent>;
var<storage, read> leaves: array<Body>;

// More than the rounding of the test of a target's direction, and of the tests below.
const COSINE_SLACK: f32 = 4e-6;
const DISTANCE_SLACK: f32 = 1e-4;
const NEAR: f32 = 1e-15;

// The cosine of the angle from the heading to the side of the view. At -1 or less, the view culls nothing.
var<private> cosine: f32;

fn take_viewer(index: u32) {
    take_agent(index);
    cosine = select(-1.0, sign(agent.cone) * sqrt(abs(agent.cone)) - COSINE_SLACK, dot(agent.heading, agent.heading) > 0.25 && !any(sees_seam()));
}

// As `take_thread`, in the order of the leaves. Returns whether the agent was routed to the BVH.
fn take_routed(thread: u32) -> bool {
    check_limit();
    if thread >= params.agents {
        return false;
    }
    var index = thread;
    if params.agents == params.bodies {
        index = leaves[thread].low.w & INDEX;
    }
    take_viewer(index);
    return agent.route == BY_BVH && !over_limit;
}

// A view of up to 180° is convex, and lies behind the plane that touches its side nearest to the box's centre. For a wider
// view the blind cone is convex, and the box is culled only if that cone holds the sphere about it.
fn may_be_in_view(near: vec3<f32>, far: vec3<f32>) -> bool {
    let axis = normalize(agent.heading);
    let sine = sqrt(1.0 - cosine * cosine);
    let center = (near + far) * 0.5;
    let half = (far - near) * 0.5;
    let size = dot(abs(center) + half, vec3(1.0));
    let along = dot(center, axis);
    let aside = center - along * axis;
    var gap = length(aside) * cosine - along * sine - length(half);
    if cosine >= 0.0 {
        // Near the axis `aside` is mostly rounding, so there it is not scaled up to unit length.
        let normal = aside * (cosine / max(length(aside), size * 0.02 + NEAR)) - axis * sine;
        gap = max(dot(center, normal) - dot(half, abs(normal)), -along - dot(half, abs(axis)));
    }
    return gap <= size * DISTANCE_SLACK + NEAR;
}

// The square of the distance to a node, or -1 if the agent sees nothing in it. It is never more than
// that to a target inside, since it is rounded in the same steps.
fn reach_of(node: u32) -> f32 {
    let low = nodes[node].low;
    let aabb = aabb_from(low, nodes[node].high);
    let near = aabb.lo - agent.position;
    let far = aabb.hi - agent.position;
    var gap = max(near, -far);
    if WRAPS {
        gap = select(gap, min(gap, min(near, -far) + period()), repeats());
    }
    gap = max(gap, vec3(0.0));
    let squared = exact_dot(gap, gap);
    var may_see = ((low.w & agent.mask) != 0u) & (squared <= horizon);
    if HAS_SPACES && may_see {
        may_see = is_in_range(agent.space, nodes[node].kin.zw);
    }
    if may_see & (cosine > -1.0) {
        may_see = may_be_in_view(near, far);
    }
    return select(-1.0, squared, may_see);
}
