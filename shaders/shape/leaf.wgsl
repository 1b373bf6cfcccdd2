// Shapes as `src/gpu/geometry.rs` lays them out. Offsets are from the row that holds them.
//
// The first rows are a table, with the records of the moving bodies' shapes in x and of the level's in y.
//
//   A record      (centre, tag) (half extents of the core, part) (rotation) (radius, size, data, subpart)
//   A triangle    (corner, tag) (corner, part) (corner, subpart); in 2D it is the segment of its first two,
//                 and a fourth row has the fronts of its neighbours at convex corners
//   A composite   a record whose data is the length of the tree that follows it, and whose part is the
//                 depth of its ground
//   A tree        nodes in depth-first order: (least corner, offset past its descendants)
//                 (greatest corner, offset of its leaf or 0)
// #use shape/frame shape/tolerance

var<storage, read> geometry: array<vec4<u32>>;

// The first three are boxes of no, one and all dimensions. Every axis is y.
const POINT: u32 = 0u;
const SEGMENT: u32 = 1u;
const BOX: u32 = 2u;
const CYLINDER: u32 = 3u;
const CONE: u32 = 4u;
const HULL: u32 = 5u;
const TRIANGLE: u32 = 6u;
const HALF_SPACE: u32 = 7u;
const COMPOSITE: u32 = 8u;

// Bits of a tag.
const KIND: u32 = 15u;
const UPRIGHT: u32 = 16u;
const ONE_SIDED: u32 = 32u;
const IS_PART: u32 = 64u;
// A hash of its indices below the outermost composite, or 0.
const PATH: u32 = 0xffffff80u;
// A composite has no path. This says that the middle of its bounds is in one of its parts.
const HOLDS_MIDDLE: u32 = 128u;

// Everything within `radius` of a convex core. A composite is loaded as the box around it.
struct Leaf {
    frame: Frame,
    // A triangle's origin is its first corner, and these are the other two.
    half: vec3<f32>,
    third: vec3<f32>,
    radius: f32,
    size: f32,
    tag: u32,
    record: u32,
}

fn row_vector(row: u32) -> vec3<f32> {
    return bitcast<vec3<f32>>(geometry[row].xyz);
}

fn record_of(shape: u32, is_level: bool) -> u32 {
    let row = geometry[shape];
    return select(row.x, row.y, is_level);
}

fn kind_of(leaf: Leaf) -> u32 {
    return leaf.tag & KIND;
}

// `body` is the frame of the whole shape.
fn load_leaf(record: u32, body: Frame) -> Leaf {
    let head = geometry[record];
    let origin = bitcast<vec3<f32>>(head.xyz);
    let second = row_vector(record + 1u);
    let third = bitcast<vec4<f32>>(geometry[record + 2u]);
    let frame = Frame(body.position + rotate(body.rotation, origin), body.rotation);
    var leaf = Leaf(frame, second, vec3(0.0), 0.0, 0.0, head.w, record);
    if kind_of(leaf) == TRIANGLE {
        leaf.half = second - origin;
        leaf.third = third.xyz - origin;
        leaf.size = max(length(leaf.half), length(leaf.third));
    } else {
        let lengths = row_vector(record + 3u);
        leaf.frame.rotation = compose(body.rotation, third);
        leaf.radius = lengths.x;
        leaf.size = lengths.y;
    }
    return leaf;
}

// Its index in the outermost composite.
fn part_of(record: u32) -> u32 {
    return geometry[record + 1u].w;
}

// And in the innermost.
fn subpart_of(record: u32) -> u32 {
    return geometry[record + select(3u, 2u, (geometry[record].w & KIND) == TRIANGLE)].w;
}

// The rows of a composite's tree. For anything else they are its record, and 0.
fn tree_of(record: u32) -> vec2<u32> {
    if (geometry[record].w & KIND) == COMPOSITE {
        return record + 4u + vec2(0u, geometry[record + 3u].z);
    }
    return vec2(record, 0u);
}

struct TreeNode {
    lo: vec3<f32>,
    hi: vec3<f32>,
    // The node after its descendants, and its leaf's record or 0.
    after: u32,
    leaf: u32,
}

fn load_node(row: u32) -> TreeNode {
    let low = geometry[row];
    let high = geometry[row + 1u];
    return TreeNode(bitcast<vec3<f32>>(low.xyz), bitcast<vec3<f32>>(high.xyz), row + low.w, select(row + high.w, 0u, high.w == 0u));
}

// The unit normal of a triangle's front, in its own frame.
fn front_of(leaf: Leaf) -> vec3<f32> {
    return direction_or(select(area_of(vec3(0.0), leaf.half, leaf.third), cross(leaf.half, Z), params.dim == 2u), Y);
}

// The rows of a hull, which `src/gpu/hull.rs` describes.
struct Hull {
    vertices: u32,
    vertex_count: u32,
    planes: u32,
    face_count: u32,
}

fn hull_of(leaf: Leaf) -> Hull {
    let start = leaf.record + geometry[leaf.record + 3u].z;
    let counts = geometry[start];
    return Hull(start + 1u, counts.x, start + counts.z, counts.y);
}
