// Copies bodies out of the host's buffers. One that is dead or invalid becomes absent.
// #use columns

@group(0) @binding(6) var<storage, read_write> items: array<Item>;
@group(0) @binding(7) var<storage, read_write> balls: array<Ball>;
@group(0) @binding(8) var<storage, read_write> census: array<atomic<u32>, 4>;

// Bits of `params.source`.
const BOXES: u32 = 1u;
const CENTERS_ONLY: u32 = 2u;

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let body = thread_index(thread);
    if body >= params.bodies {
        return;
    }
    let first = first_vector(body);
    var item: Item;
    var center: vec3<f32>;
    var radius = NO_RADIUS;
    var valid = false;
    if (params.source & BOXES) != 0u {
        let second = second_vector(body);
        if at_most(first, FINITE) && at_most(second, FINITE) {
            item.lo = bitcast<vec3<f32>>(first);
            item.hi = bitcast<vec3<f32>>(second);
            center = item.lo * 0.5 + item.hi * 0.5;
            valid = all(item.lo <= item.hi);
        }
    } else {
        let bits = or_uniform(1u, column_1[word_of(1u, body)]);
        valid = at_most(first, MAX_LENGTH) && is_length(bits, MAX_LENGTH);
        if valid {
            center = bitcast<vec3<f32>>(first);
            radius = bitcast<f32>(bits);
            let reach = vec3(radius, radius, select(0.0, radius, params.dim == 3u));
            item.lo = center - reach;
            item.hi = center + reach;
        }
    }
    if (params.source & CENTERS_ONLY) != 0u {
        valid = valid && at_most(bitcast<vec3<u32>>(center), MAX_LENGTH);
        item.lo = center;
        item.hi = center;
    } else {
        balls[body] = Ball(center.xy, vec2(center.z, radius), 0u, 0u);
    }
    if is_live(body) {
        if valid {
            item.layers = or_uniform(2u, column_2[word_of(2u, body)]);
            item.mask = or_uniform(3u, column_3[word_of(3u, body)]);
        } else {
            atomicAdd(&census[INVALID], 1u);
        }
    }
    items[body] = item;
}
