// Makes the cells as wide as the agents' usual radius.
// #use neighbours/agent grid/sample

var<storage, read> agents: array<Agent>;

fn population() -> u32 {
    return params.agents;
}

fn half_size(index: u32) -> vec3<f32> {
    return vec3(select(-1.0, agents[index].radius * 0.5, agents[index].mask != 0u));
}
