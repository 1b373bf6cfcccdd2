// Every target that each agent sees, as pairs (agent, target).
// #use output emit tree walk spill sight

fn wanted(node: Item, leaf: u32) -> bool {
    return in_reach(node);
}

fn pair_with(body: u32) -> vec2<u32> {
    return vec2(probe, body);
}

fn visit_queue() {
    let count = start_sifting();
    var at = 0u;
    loop {
        let body = keys[queue[at]].w;
        offer(body, (sight_of(body) >= 0.0) & in_this_part(pair_with(body)));
        at++;
        if at >= count {
            break;
        }
    }
    emit_queue();
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    open_output(thread);
    if thread_index(thread) < params.agents {
        walk_or_spill(agent_for(thread_index(thread)), 0u);
    }
    close_output(thread);
}
