// A workgroup for each agent that `bvh_nearest` deferred. Every thread finds the best of its own
// subtree, and the winners are then drawn from those one by one.
// #use neighbours/nearest bvh/resume

// A thread for each node four levels below the root.
const RESUMING_GROUP: u32 = 256u;
const MAX_DRAWS: u32 = 32u;

var<workgroup> wg_distances: array<atomic<u32>, MAX_DRAWS>;
var<workgroup> wg_targets: array<atomic<u32>, MAX_DRAWS>;

@compute @workgroup_size(RESUMING_GROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    if lane < MAX_DRAWS {
        atomicStore(&wg_distances[lane], NONE);
        atomicStore(&wg_targets[lane], NONE);
    }
    workgroupBarrier();
    let entry = deferred_entry(group, 1u);
    let is_writer = entry.x != NONE && lane == 0u;
    var end = 0u;
    if entry.x != NONE {
        take_viewer(entry.x);
    }
    if is_writer {
        end = list_start();
    }
    for (var batch = 0u; batch < params.nearest; batch += BATCH) {
        begin_batch(batch);
        if entry.x != NONE && after.x != NONE {
            search_subtree(max(height_for(tree.leaves), 4u) - 4u, lane, NO_BUDGET);
        }
        for (var draw = batch; draw < batch + BATCH; draw++) {
            atomicMin(&wg_distances[draw], best().x);
            workgroupBarrier();
            if best().x == atomicLoad(&wg_distances[draw]) {
                atomicMin(&wg_targets[draw], best().y);
            }
            workgroupBarrier();
            after = vec2(atomicLoad(&wg_distances[draw]), atomicLoad(&wg_targets[draw]));
            if all(best() == after) {
                drop_best();
            }
            if is_writer && is_target(after) {
                store(end, after.y);
                end++;
            }
        }
    }
    if is_writer {
        end_list(end);
    }
    report_cut_loops();
}
