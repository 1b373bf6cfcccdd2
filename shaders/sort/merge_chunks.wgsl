// The early rounds of the merge sort, in one dispatch: each workgroup keeps to a chunk of its own.
// The round's number says how many are left to `merge_runs`.
// #use shared/round sort/merge

@compute @workgroup_size(TILE)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let rounds = max(merge_rounds(), this_round()) - this_round();
    let share = 1u << rounds;
    for (var done = 0u; done < rounds; done++) {
        merge(done, (group.x * TILE + lane) * share, share);
        storageBarrier();
    }
}
