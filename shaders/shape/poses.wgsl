// The poses of the moving bodies and the level's. Each has two rows: (position, shape) (rotation). With
// HAS_SIZES a moving body has a row of its scale and margin too, which lies apart.
// #use shared/host shape/part

var<storage, read> poses: array<vec4<u32>>;

struct Placed {
    frame: Frame,
    // The index of its shape in the table of the moving bodies' shapes, or of the level's.
    shape: u32,
    is_level: bool,
}

fn sizes_of(body: u32) -> vec2<f32> {
    if HAS_SIZES && body < JOSTLE_LEVEL {
        return bitcast<vec2<f32>>(poses[params.first_size + body].xy);
    }
    return vec2(1.0, 0.0);
}

fn pose_of(body: u32) -> Placed {
    let is_level = body >= JOSTLE_LEVEL;
    let row = 2u * (body % JOSTLE_LEVEL) + select(0u, params.first_level_pose, is_level);
    let frame = Frame(bitcast<vec3<f32>>(poses[row].xyz), bitcast<vec4<f32>>(poses[row + 1u]), sizes_of(body).x);
    return Placed(frame, poses[row].w, is_level);
}

// The distance up to which two bodies have contacts.
fn margin_between(a: u32, b: u32) -> f32 {
    return select(params.margin, params.margin + sizes_of(a).y + sizes_of(b).y, HAS_SIZES);
}

fn root_of(body: Placed) -> u32 {
    return record_of(body.shape, body.is_level);
}

// From a body's position to the middle of its bounds.
fn to_middle(body: Placed) -> vec3<f32> {
    return rotate(body.frame.rotation, row_vector(root_of(body)) * body.frame.scale);
}
