// The hashed grid. A body belongs to the cell of its lowest corner and is at most a cell wide.
//
// Every decision is made on fixed-point coordinates. They never decrease as the true ones grow, so
// rounding can cost time but can't lose a pair. Needs `scale`, in fixed-point steps per unit.

const CELL_SHIFT: u32 = 5u;
const CELL_STEPS: i32 = 32;

fn fixed(point: vec3<f32>) -> vec3<i32> {
    // The power of two that keeps the product below 2^29.
    let edge = bitcast<vec3<f32>>((vec3(282u) - (bitcast<vec3<u32>>(scale.xyz) >> vec3(23u))) << vec3(23u));
    return vec3<i32>(floor(clamp(point, -edge, edge) * scale.xyz));
}

fn cell_of(steps: vec3<i32>) -> vec3<i32> {
    return steps >> vec3(CELL_SHIFT);
}

// Cells that follow each other along x get buckets that do too, so a row is one range of bodies.
// The other strides come from the R2 sequence (Roberts, 2018), which spreads rows evenly.
fn bucket_of(cell: vec3<i32>) -> u32 {
    let strides = (vec2(0xc13fa9a9u, 0x91e10da5u) >> vec2(32u - params.cell_bits)) | vec2(1u);
    let at = bitcast<vec3<u32>>(cell);
    return (at.x + at.y * strides.x + at.z * strides.y) & ((1u << params.cell_bits) - 1u);
}

// A body in one word. An axis has 7 bits of position, which repeat every four cells, and 3 of size;
// bit 30 says that it is static.
const TAG_FIELDS: vec3<u32> = vec3(0u, 10u, 20u);
const TAG_STATIC: u32 = STATIC << 30u;

fn tag_of(lo: vec3<i32>, hi: vec3<i32>, flags: u32) -> u32 {
    let fields = bitcast<vec3<u32>>((lo & vec3(127)) | (((hi - lo) >> vec3(2u)) << vec3(7u))) << TAG_FIELDS;
    return fields.x | fields.y | fields.z | ((flags << 30u) & TAG_STATIC);
}

// Along each axis, whether a tagged box may touch the one from `lo` to `hi`, if it lies within two
// cells of `near`.
fn tag_meets(tag: u32, near: vec3<i32>, lo: vec3<i32>, hi: vec3<i32>) -> vec3<bool> {
    let fields = bitcast<vec3<i32>>(vec3(tag) >> TAG_FIELDS);
    let start = near + (((fields - near) << vec3(25u)) >> vec3(25u));
    let size = ((fields >> vec3(5u)) & vec3(28)) | vec3(3);
    return (start <= hi) & (lo <= start + size);
}

// A body outside the grid searches it with a team of threads, which share out the rows. Even if
// every bucket is full, a thread's loops then run at most 5 * 32 times a cell.
const MOST_CELLS_PER_THREAD: i32 = 320;

// The first of the cells whose bodies can touch a box.
fn first_cell(lo: vec3<i32>) -> vec3<i32> {
    return cell_of(lo) - vec3(1, 1, i32(params.dim == 3u));
}

// Whether a box covers too much of the grid to search it. A row must not lap the ring either.
fn is_huge(lo: vec3<i32>, hi: vec3<i32>) -> bool {
    let span = min(cell_of(hi) - first_cell(lo), vec3(MOST_CELLS_PER_THREAD * i32(TEAM))) + vec3(1);
    let rows_each = (span.y * span.z + i32(TEAM) - 1) / i32(TEAM);
    return (rows_each > MOST_CELLS_PER_THREAD / span.x) | (span.x > i32(1u << params.cell_bits));
}
