// Reading a host's buffers. The columns share three bindings. If they lie in more buffers than that,
// `pack_columns` has copied some of them into the last.
// #use shared/bits

var<storage, read> column_0: array<u32>;
var<storage, read> column_1: array<u32>;
var<storage, read> column_2: array<u32>;

// What each column holds. The first two are positions and the like, and may be vectors.
const FIRST: u32 = 0u;
const SECOND: u32 = 1u;
const SPACES: u32 = 2u;
const MASKS: u32 = 3u;
const LAYERS: u32 = 4u;
// For bodies.
const SHAPES: u32 = 5u;
const SCALES: u32 = 6u;
const MARGINS: u32 = 7u;
const OWNERS: u32 = 8u;
// For agents and queries.
const REACHES: u32 = 5u;
const RADII: u32 = 6u;
const EXCLUDED: u32 = 7u;

fn word_of(column: u32, row: u32, word: u32) -> u32 {
    let at = params.columns[column].offset + row * params.columns[column].stride + word;
    let slot = params.columns[column].slot;
    var bits = params.columns[column].uniform_value;
    if slot == 0u {
        bits = column_0[at];
    } else if slot == 1u {
        bits = column_1[at];
    } else if slot == 2u {
        bits = column_2[at];
    }
    return bits;
}

fn value_of(column: u32, row: u32) -> u32 {
    return word_of(column, row, 0u);
}

fn vector_of(column: u32, row: u32) -> vec3<u32> {
    return in_space(vec3(word_of(column, row, 0u), word_of(column, row, 1u), word_of(column, row, params.dim - 1u)));
}

fn is_live(row: u32) -> bool {
    return row < params.live;
}
