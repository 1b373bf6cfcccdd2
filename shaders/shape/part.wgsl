// The convex parts of shapes, and the trees over them.
// #use shape/frame shape/tolerance shape/rows shape/field

var<storage, read> geometry: array<vec4<u32>>;

// Everything within `radius` of a convex core. A composite is loaded as the box around it.
struct Part {
    frame: Frame,
    // The half extents of the core. A triangle's origin is its first corner, and `half` and `third` are its other two.
    half: vec3<f32>,
    third: vec3<f32>,
    radius: f32,
    size: f32,
    tag: u32,
    record: u32,
}

fn kind_of(part: Part) -> u32 {
    return part.tag & KIND;
}

fn stored_rows(record: u32) -> Rows {
    return Rows(geometry[record], geometry[record + 1u], geometry[record + 2u]);
}

fn rows_of(record: u32) -> Rows {
    if HAS_FIELDS && record >= IN_FIELD {
        return field_triangle(record);
    }
    return stored_rows(record);
}

// A triangle's corners, as seen from a point.
fn corners_from(rows: Rows, point: vec3<f32>) -> mat3x3<f32> {
    return mat3x3(bitcast<vec3<f32>>(rows.first.xyz) - point, bitcast<vec3<f32>>(rows.second.xyz) - point, bitcast<vec3<f32>>(rows.third.xyz) - point);
}

fn part_from(rows: Rows, record: u32, body: Frame) -> Part {
    let origin = bitcast<vec3<f32>>(rows.first.xyz) * body.scale;
    let second = bitcast<vec3<f32>>(rows.second.xyz) * body.scale;
    let third = bitcast<vec4<f32>>(rows.third);
    let frame = Frame(body.position + rotate(body.rotation, origin), body.rotation, body.scale);
    var part = Part(frame, second, vec3(0.0), 0.0, 0.0, rows.first.w, record);
    if kind_of(part) == TRIANGLE {
        part.half = second - origin;
        part.third = third.xyz * body.scale - origin;
        part.size = max(length(part.half), length(part.third));
    } else {
        let lengths = row_vector(record + 3u) * body.scale;
        part.frame.rotation = compose(body.rotation, third);
        part.radius = lengths.x;
        part.size = lengths.y;
    }
    return part;
}

// `body` is the frame of the whole shape.
fn load_part(record: u32, body: Frame) -> Part {
    return part_from(rows_of(record), record, body);
}

// The same in less code, for a record that is known to be in no height field.
fn load_stored_part(record: u32, body: Frame) -> Part {
    return part_from(stored_rows(record), record, body);
}

fn tag_of(record: u32) -> u32 {
    return rows_of(record).first.w;
}

// A part's index in the outermost composite.
fn part_index_of(record: u32) -> u32 {
    return rows_of(record).second.w;
}

// A part's index in the innermost composite.
fn subpart_index_of(record: u32) -> u32 {
    let rows = rows_of(record);
    if (rows.first.w & KIND) == TRIANGLE {
        return rows.third.w;
    }
    return geometry[record + 3u].w;
}

// `root` is the record of a composite.
fn is_field(root: u32) -> bool {
    return HAS_FIELDS && (geometry[root].w & IS_FIELD) != 0u;
}

// The cursors at which a composite's tree starts and ends. For anything else they are its record, and 0.
fn tree_of(root: u32) -> vec2<u32> {
    if (geometry[root].w & KIND) != COMPOSITE {
        return vec2(root, 0u);
    }
    return select(root + RECORD_ROWS + vec2(0u, geometry[root + 3u].z), geometry[root + 3u].wz, is_field(root));
}

// The node's box is not scaled.
fn load_node(root: u32, cursor: u32) -> TreeNode {
    if is_field(root) {
        return field_node(root, cursor);
    }
    let low = geometry[cursor];
    let high = geometry[cursor + 1u];
    let record = select(0u, cursor + high.w, low.w == NODE_ROWS);
    return TreeNode(bitcast<vec3<f32>>(low.xyz), bitcast<vec3<f32>>(high.xyz), cursor + NODE_ROWS, cursor + low.w, record);
}

fn load_scaled_node(root: u32, cursor: u32, scale: f32) -> TreeNode {
    let node = load_node(root, cursor);
    return TreeNode(node.lo * scale, node.hi * scale, node.below, node.after, node.record);
}

// The unit normal of a triangle's front, in its own frame.
fn front_of(part: Part) -> vec3<f32> {
    return direction_or(select(area_of(vec3(0.0), part.half, part.third), cross(part.half, Z), params.dim == 2u), Y);
}

// The rows of a hull, which `src/gpu/hull.rs` describes. They are not scaled.
struct Hull {
    vertices: u32,
    vertex_count: u32,
    planes: u32,
    face_count: u32,
}

fn hull_of(part: Part) -> Hull {
    let start = part.record + geometry[part.record + 3u].z;
    let counts = geometry[start];
    return Hull(start + 1u, counts.x, start + counts.z, counts.y);
}
