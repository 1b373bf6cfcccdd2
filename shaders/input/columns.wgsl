// Reading a host's buffers. Values are checked by their bits, since a compiler may assume that no
// float is NaN or infinite.

var<storage, read> column_0: array<u32>;
var<storage, read> column_1: array<u32>;
var<storage, read> column_2: array<u32>;
var<storage, read> column_3: array<u32>;
var<storage, read> column_4: array<u32>;

const MAGNITUDE: u32 = 0x7fffffffu;
// The bits of the largest finite value, and of the largest coordinate of a point or sphere (1e17).
const FINITE: u32 = 0x7f7fffffu;
const MAX_LENGTH: u32 = 0x5bb1a2bcu;

fn word_of(column: u32, row: u32) -> u32 {
    return params.columns[column].offset + row * params.columns[column].stride;
}

fn or_uniform(column: u32, read: u32) -> u32 {
    return select(read, params.columns[column].uniform_value, params.columns[column].is_uniform != 0u);
}

fn in_space(bits: vec3<u32>) -> vec3<u32> {
    return vec3(bits.xy, select(0u, bits.z, params.dim == 3u));
}

fn first_vector(row: u32) -> vec3<u32> {
    let at = word_of(0u, row);
    return in_space(vec3(column_0[at], column_0[at + 1u], column_0[at + params.dim - 1u]));
}

fn second_vector(row: u32) -> vec3<u32> {
    let at = word_of(1u, row);
    return in_space(vec3(column_1[at], column_1[at + 1u], column_1[at + params.dim - 1u]));
}

fn is_live(row: u32) -> bool {
    return row < or_uniform(4u, column_4[word_of(4u, 0u)]);
}

fn at_most(bits: vec3<u32>, most: u32) -> bool {
    return all((bits & vec3(MAGNITUDE)) <= vec3(most));
}

fn is_length(bits: u32, most: u32) -> bool {
    return bits <= most || bits == ~MAGNITUDE;
}
