// Copies spaces out of the host's buffer, as the kernels that gather the rest have no binding to spare.
// Rounds 0 to 3 are for the rows of filters, targets, agents and rays.
// #use shared/round input/columns

var<storage, read> column_6: array<u32>;
var<storage, read_write> rows: array<u32>;

const ROW_WORDS: vec4<u32> = vec4(4u, 8u, 12u, 12u);
const SPACE_WORDS: vec4<u32> = vec4(3u, 4u, 11u, 9u);

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let index = thread_index(thread);
    if index < select(params.bodies, params.agents, this_round() >= 2u) {
        rows[index * ROW_WORDS[this_round()] + SPACE_WORDS[this_round()]] = or_uniform(6u, column_6[word_of(6u, index)]);
    }
}
