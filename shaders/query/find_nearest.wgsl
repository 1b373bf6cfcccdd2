// The surface that is nearest to each point.
// #use query/batch

var<storage, read_write> answers: array<JostleNearest>;

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let row = thread_index(thread);
    if row < params.agents {
        let nearest = find_nearest(vector_of(FIRST, row), value_of(REACHES, row), scope_of(row));
        answers[row] = nearest;
        report_status(row, nearest.status);
    }
}
