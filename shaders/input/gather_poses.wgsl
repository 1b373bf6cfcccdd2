// Copies bodies with shapes out of the host's buffers.
// #use shared/body shape/frame input/columns

var<storage, read> column_5: array<u32>;
var<storage, read_write> poses: array<Pose>;
var<storage, read_write> filters: array<Filter>;

// The bits of the largest angle, 100,000 radians.
const MAX_ANGLE: u32 = 0x47c35000u;

// WGSL's own sine may be off by 2^-11. Whole turns are taken off in two parts, of which the first is
// exact, and the rest is a Taylor series.
fn rotation_by(angle: f32) -> vec4<f32> {
    let turns = round(angle * 0.15915494);
    let exact = bitcast<f32>(bitcast<u32>(angle - turns * 6.28125) | params.zero);
    let x = 0.5 * (exact - turns * 1.9353072e-3);
    let square = x * x;
    var series = vec2(1.0);
    for (var term = 12.0; term > 0.0; term -= 2.0) {
        series = 1.0 - series * square / (term * vec2(term + 1.0, term - 1.0));
    }
    return vec4(0.0, 0.0, x * series.x, series.y);
}

// Zero if it is invalid.
fn rotation_of(row: u32) -> vec4<f32> {
    let at = word_of(1u, row);
    if params.columns[1].is_uniform != 0u {
        return UNTURNED;
    }
    if params.dim == 2u {
        let is_valid = at_most(vec3(column_1[at]), MAX_ANGLE);
        return rotation_by(bitcast<f32>(select(0u, column_1[at], is_valid))) * f32(is_valid);
    }
    let bits = vec4(column_1[at], column_1[at + 1u], column_1[at + 2u], column_1[at + 3u]);
    let is_valid = at_most(bits.xyz, MAX_LENGTH) && at_most(bits.www, MAX_LENGTH);
    let given = bitcast<vec4<f32>>(select(vec4(0u), bits, is_valid));
    let most = max(largest(abs(given.xyz)), abs(given.w));
    if most < TINY {
        return vec4(0.0);
    }
    return normalize(given / most);
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let index = thread_index(thread);
    if index >= params.bodies {
        return;
    }
    let position = first_vector(index);
    let rotation = rotation_of(index);
    let shape = or_uniform(5u, column_5[word_of(5u, index)]);
    let is_valid = at_most(position, MAX_LENGTH) && any(rotation != vec4(0.0)) && shape < params.shapes;
    let marked = select(NONE, select(INVALID_POSE, shape, is_valid), is_live(index));
    poses[index] = Pose(bitcast<vec3<f32>>(select(vec3(0u), position, is_valid)), marked, rotation);
    filters[index] = Filter(or_uniform(2u, column_2[word_of(2u, index)]), or_uniform(3u, column_3[word_of(3u, index)]), 0u, NONE);
}
