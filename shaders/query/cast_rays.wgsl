// The first hit of each ray or sphere.
// #use query/batch

var<storage, read_write> answers: array<JostleHit>;

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let row = thread_index(thread);
    if row < params.agents {
        let hit = find_hit(vector_of(FIRST, row), value_of(RADII, row), vector_of(SECOND, row), value_of(REACHES, row), scope_of(row), is_set(STOPS_AT_ANY));
        answers[row] = hit;
        report_status(row, hit.status);
    }
}
