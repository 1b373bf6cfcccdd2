// Gives posed shapes their boxes and spheres. In round 1 they are the level's.
// #use shared/body shared/round shape/leaf

var<storage, read_write> poses: array<Pose>;
var<storage, read> filters: array<Filter>;
var<storage, read_write> bodies: array<Body>;
var<storage, read_write> counts: array<atomic<u32>, 8>;

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let index = thread_index(thread);
    if index >= params.bodies {
        return;
    }
    var pose = poses[index];
    let rules = filters[index];
    if pose.shape == INVALID_POSE {
        atomicAdd(&counts[INVALID], 1u);
    }
    if pose.shape >= INVALID_POSE || rules.layers == 0u {
        bodies[index] = Body(vec4(vec3(0u), index), vec4(0u));
        return;
    }
    let record = record_of(pose.shape, this_round() == 1u);
    if (geometry[record].w & UPRIGHT) != 0u {
        pose.rotation = UNTURNED;
        poses[index].rotation = UNTURNED;
    }
    let leaf = load_leaf(record, Frame(pose.position, pose.rotation));
    // The level is bounded once, with no margin, so beside one a moving body takes it all.
    let margin = params.margin * select(0.5, 1.0, stamp_of(params.kept) != 0u);
    let reach = leaf.size + largest(abs(row_vector(record)));
    let padding = margin + PADDING * (reach + margin) + TOUCH * largest(abs(leaf.frame.position));
    var extents = vec4(min(extents_of(axes_of(leaf.frame.rotation), leaf.half) + leaf.radius, vec3(leaf.size)), leaf.size) + padding;
    extents = select(extents, vec4(NO_RADIUS), kind_of(leaf) == HALF_SPACE);
    extents.z *= f32(params.dim == 3u);

    var center = leaf.frame.position;
    var flags = PRESENT | CENTERED | select(0u, STATIC, is_set(ARE_STATIC));
    flags |= select(0u, FILTERED, rules.layers != PLAIN.layers || rules.mask != PLAIN.mask || rules.space != NONE);
    if WRAPS {
        let shift = whole_periods(center);
        let spare = image_padding(abs(shift) + reach);
        center -= shift;
        extents += vec4(spare, dot(spare, vec3(1.0)));
        if !fits_period(extents.xyz) && kind_of(leaf) != HALF_SPACE {
            atomicAdd(&counts[INVALID], 1u);
            flags = 0u;
        }
        // Contacts are given at the first body, which is never static. Rays want poses beside their bounds.
        if is_set(ARE_STATIC) {
            poses[index].position -= shift;
        }
    }
    bodies[index] = Body(vec4(bitcast<vec3<u32>>(center), index | flags), bitcast<vec4<u32>>(extents));
}
