// Copies bodies with shapes out of the host's buffers, and gives them their boxes and spheres.
// #use shared/body shape/part input/columns

// `shape/poses` reads them.
var<storage, read_write> poses: array<vec4<u32>>;
var<storage, read_write> filters: array<Filter>;
var<storage, read_write> bodies: array<Body>;
var<storage, read_write> counts: array<atomic<u32>, 8>;

// The bits of the largest angle, 100,000 radians, and of the least and greatest scales, 1e-9 and 1e9.
const MAX_ANGLE: u32 = 0x47c35000u;
const MIN_SCALE: u32 = 0x3089705fu;
const MAX_SCALE: u32 = 0x4e6e6b28u;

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
    if params.columns[SECOND].slot == UNIFORM {
        return UNTURNED;
    }
    let first = value_of(SECOND, row);
    if params.dim == 2u {
        let is_valid = at_most(vec3(first), MAX_ANGLE);
        return rotation_by(bitcast<f32>(select(0u, first, is_valid))) * f32(is_valid);
    }
    let bits = vec4(first, word_of(SECOND, row, 1u), word_of(SECOND, row, 2u), word_of(SECOND, row, 3u));
    let is_valid = at_most(bits.xyz, MAX_LENGTH) && at_most(bits.www, MAX_LENGTH);
    let given = bitcast<vec4<f32>>(select(vec4(0u), bits, is_valid));
    let most = max(largest(abs(given.xyz)), abs(given.w));
    if most < TINY {
        return vec4(0.0);
    }
    return normalize(given / most);
}

// The bounds of a whole shape, with no index. They are absent if it is too large, or too wide for the period.
// `src/gpu/level.rs` bounds the level's bodies alike.
fn bounds_of(root: u32, frame: Frame, own_margin: f32) -> Body {
    let part = load_stored_part(root, frame);
    // Two moving bodies take half the margin each. The level's bounds have none, so with a level a moving body takes it all.
    let margin = own_margin + params.margin * select(0.5, 1.0, stamp_of(params.kept) != 0u);
    let reach = part.size + largest(abs(row_vector(root))) * frame.scale;
    let padding = margin + PADDING * (reach + margin) + TOUCH * largest(abs(part.frame.position));
    var extents = vec4(min(extents_of(axes_of(part.frame.rotation), part.half) + part.radius, vec3(part.size)), part.size) + padding;
    extents.z *= f32(params.dim == 3u);
    var center = part.frame.position;
    var fits = reach < NO_RADIUS;
    if WRAPS {
        let shift = whole_periods(center);
        let spare = image_padding(abs(shift) + reach);
        center -= shift;
        extents += vec4(spare, dot(spare, vec3(1.0)));
        fits &= fits_period(extents.xyz);
    }
    return Body(vec4(bitcast<vec3<u32>>(center), select(0u, PRESENT | CENTERED, fits)), bitcast<vec4<u32>>(extents));
}

// Stores the body's pose, and returns its bounds. They are absent if it is invalid.
fn place(index: u32) -> Body {
    let position = vector_of(FIRST, index);
    let rotation = rotation_of(index);
    let shape = value_of(SHAPES, index);
    var sizes = bitcast<vec2<u32>>(vec2(1.0, 0.0));
    if HAS_SIZES {
        sizes = vec2(value_of(SCALES, index), value_of(MARGINS, index));
    }
    let has_sizes = sizes.x >= MIN_SCALE && sizes.x <= MAX_SCALE && is_length(sizes.y, MAX_LENGTH);
    if !at_most(position, MAX_LENGTH) || all(rotation == vec4(0.0)) || shape >= params.shapes || !has_sizes {
        return Body();
    }
    let root = record_of(shape, false);
    let frame = Frame(bitcast<vec3<f32>>(position), select(rotation, UNTURNED, (geometry[root].w & UPRIGHT) != 0u), bitcast<f32>(sizes.x));
    poses[2u * index] = vec4(position, shape);
    poses[2u * index + 1u] = bitcast<vec4<u32>>(frame.rotation);
    if HAS_SIZES {
        poses[params.first_size + index] = vec4(sizes, 0u, 0u);
    }
    return bounds_of(root, frame, bitcast<f32>(sizes.y));
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let index = thread_index(thread);
    if index >= params.bodies {
        return;
    }
    var body = place(index);
    if !has(body, PRESENT) {
        atomicAdd(&counts[INVALID], 1u);
    }
    let rules = Filter(value_of(LAYERS, index), value_of(MASKS, index), value_of(OWNERS, index), value_of(SPACES, index));
    if !has(body, PRESENT) || rules.layers == 0u {
        body = Body();
    } else if rules.layers != PLAIN.layers || rules.mask != PLAIN.mask || rules.owner != NONE || rules.space != NONE {
        body.low.w |= FILTERED | select(0u, OWNED, rules.owner != NONE);
        filters[index] = rules;
    }
    body.low.w |= index;
    bodies[index] = body;
}
