// Shapes as `src/gpu/geometry.rs` lays them out. Offsets are from the row that holds them.
//
//   A table       the row of each shape's record, four to a row
//   A record      (centre, tag) (half extents of the core, part index) (rotation) (radius, size, data, subpart)
//   A triangle    (corner, tag) (corner, part) (corner, subpart); in 2D it is the segment of its first two,
//                 and a fourth row has the fronts of its neighbours at convex corners
//   A composite   a record whose data is the length of the tree that follows it, and whose part index is how far its
//                 surface can lie above a point inside it, or 0 if it has no inside
//   A tree        nodes in depth-first order: (least corner, offset past its descendants) (greatest corner,
//                 offset of its part's record, or if it has children the offset back to its parent or 0)
//
// `shape/field` has the layout of a height field. This file needs `geometry`.

// The kinds of core. A point and a segment are boxes with zero extents. The axis of a segment, cylinder or cone is y.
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
// On a triangle, the same bit says that its last two corners are exchanged, or the ends of a segment.
const FLIPPED: u32 = 16u;
const ONE_SIDED: u32 = 32u;
const IS_PART: u32 = 64u;
// It is a triangle of a solid mesh, or of the top of a height field.
const BOUNDS_INSIDE: u32 = 128u;
// A hash of its indices below the outermost composite, or 0.
const PATH: u32 = 0xffffff00u;
// A composite has these in place of a path. The first says that the middle of its bounds is in one of its parts.
const HOLDS_MIDDLE: u32 = 256u;
const HAS_TRIANGLES: u32 = 512u;
const IS_FIELD: u32 = 1024u;

const RECORD_ROWS: u32 = 4u;
const NODE_ROWS: u32 = 2u;
// No node has more children.
const MAX_CHILDREN: u32 = 8u;

// The first three rows of a record.
struct Rows {
    first: vec4<u32>,
    second: vec4<u32>,
    third: vec4<u32>,
}

// A place in a tree is a *cursor*. Cursors grow in depth-first order, so a range of them can cover a subtree.
struct TreeNode {
    lo: vec3<f32>,
    hi: vec3<f32>,
    // Its first child, and the node after its descendants. With no child they are equal.
    below: u32,
    after: u32,
    // For a leaf, the record of its part. Otherwise 0.
    record: u32,
}

fn row_vector(row: u32) -> vec3<f32> {
    return bitcast<vec3<f32>>(geometry[row].xyz);
}

fn record_of(shape: u32, is_level: bool) -> u32 {
    return geometry[select(params.moving_table, params.level_table, is_level) + shape / 4u][shape % 4u];
}
