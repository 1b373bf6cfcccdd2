// Copies the columns of one of the host's buffers, for which no binding is left, into a buffer of ours.
// #use shared/round

var<storage, read> column_0: array<u32>;
var<storage, read_write> packed: array<u32>;

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let row = thread_index(thread);
    for (var place = 0u; place < COLUMNS; place++) {
        let column = params.columns[place];
        let is_due = (column.round_packed == this_round()) & (row < params.live);
        for (var word = 0u; word < select(0u, column.words, is_due); word++) {
            packed[column.offset + row * column.stride + word] = column_0[column.source_offset + row * column.source_stride + word];
        }
    }
}
