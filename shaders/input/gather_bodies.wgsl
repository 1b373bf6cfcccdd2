// Copies bodies or targets out of the host's buffers. One that is dead or invalid becomes absent.
// #use shared/body input/columns

var<storage, read_write> bodies: array<Body>;
var<storage, read_write> filters: array<Filter>;
var<storage, read_write> counts: array<atomic<u32>, 8>;

// In the primary box, and padded.
fn image_of(body: Body) -> Body {
    let aabb = aabb_of(body);
    let shift = whole_periods(center_of(aabb));
    let padding = image_padding(abs(shift));
    if has(body, CENTERED) {
        let center = bitcast<vec3<f32>>(body.low.xyz) - shift;
        let extents = bitcast<vec4<f32>>(body.high) + vec4(padding, dot(padding, vec3(1.0)));
        return Body(vec4(bitcast<vec3<u32>>(center), body.low.w), bitcast<vec4<u32>>(extents));
    }
    return Body(vec4(bitcast<vec3<u32>>(aabb.lo - shift - padding), body.low.w), vec4(bitcast<vec3<u32>>(aabb.hi - shift + padding), 0u));
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let index = thread_index(thread);
    if index >= params.bodies {
        return;
    }
    var first = vector_of(FIRST, index);
    var high = vec4(0u);
    var flags = select(0u, STATIC, is_set(ARE_STATIC));
    var valid = false;
    if is_set(ARE_BOXES) {
        high = vec4(vector_of(SECOND, index), 0u);
        if at_most(first, FINITE) && at_most(high.xyz, FINITE) {
            let aabb = Aabb(bitcast<vec3<f32>>(first), bitcast<vec3<f32>>(high.xyz));
            valid = all(aabb.lo <= aabb.hi);
            first = select(first, bitcast<vec3<u32>>(center_of(aabb)), is_set(ARE_TARGETS));
        }
    } else {
        let radius = value_of(SECOND, index);
        valid = at_most(first, MAX_LENGTH) && is_length(radius, MAX_LENGTH);
        high = vec4(in_space(vec3(radius)), radius);
        flags |= CENTERED;
    }
    let layers = value_of(LAYERS, index);
    let mask = value_of(MASKS, index);
    let space = value_of(SPACES, index);
    if is_set(ARE_TARGETS) {
        valid = valid && at_most(first, MAX_LENGTH);
        if WRAPS && valid {
            valid = can_wrap(bitcast<vec3<f32>>(first));
            first = bitcast<vec3<u32>>(wrapped(bitcast<vec3<f32>>(first)));
        }
        high = vec4(select(0u, space, HAS_SPACES), 0u, 0u, layers);
        flags = CENTERED | select(0u, PRESENT, layers != 0u);
    } else if layers != 0u && mask != 0u {
        flags |= PRESENT;
        if WRAPS && valid {
            let image = image_of(Body(vec4(first, flags), high));
            first = image.low.xyz;
            high = image.high;
            valid = fits_period(half_extents(aabb_of(image)));
        }
        if HAS_SPACES || layers != PLAIN.layers || mask != PLAIN.mask {
            flags |= FILTERED;
            filters[index] = Filter(layers, mask, 0u, space);
        }
    }
    if is_live(index) && !valid {
        atomicAdd(&counts[INVALID], 1u);
    }
    let keeps = is_live(index) && valid;
    bodies[index] = Body(select(vec4(vec3(0u), index), vec4(first, index | flags), keeps), select(vec4(0u), high, keeps));
}
