// Fills the lists of the nearest targets in the grid.
// #use neighbours/cells neighbours/best

var<storage, read> agents: array<Agent>;

fn visit(point: Body) {
    offer(point);
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    if thread_index(thread) >= params.agents {
        return;
    }
    check_limit();
    take_thread(thread_index(thread));
    let start = list_start();
    var found = 0u;
    if agent.route == BY_GRID && !over_limit {
        loop {
            begin_batch(found);
            search_cells();
            found += store_batch(start + found);
            if !wants_more(found) {
                break;
            }
        }
    }
    end_list(start + found);
    report_cut_loops();
}
