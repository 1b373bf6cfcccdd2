// Every target that each agent sees, as pairs (agent, target).
// #use output emit tree walk spill sight

fn visit(body: u32) {
    if sight_of(body) >= 0.0 {
        emit(vec2(probe, body));
    }
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    open_output(thread);
    if thread_index(thread) < params.agents {
        walk_or_spill(agent_for(thread_index(thread)), 0u);
    }
    close_output(thread);
}

@compute @workgroup_size(GROUP)
fn resume(thread: Thread) {
    open_output(thread);
    resume_spill(thread);
    close_output(thread);
}
