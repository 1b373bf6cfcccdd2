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

// A box in one word. An axis has 7 bits of position, which repeat every four cells, and 3 of size.
const TAG_FIELDS: vec3<u32> = vec3(0u, 10u, 20u);

fn tag_of(lo: vec3<i32>, hi: vec3<i32>) -> u32 {
    let fields = bitcast<vec3<u32>>((lo & vec3(127)) | (((hi - lo) >> vec3(2u)) << vec3(7u))) << TAG_FIELDS;
    return fields.x | fields.y | fields.z;
}

// Whether a tagged box in a cell next to `lo`'s may touch the box from `lo` to `hi`.
fn tag_meets(tag: u32, lo: vec3<i32>, hi: vec3<i32>) -> bool {
    let fields = bitcast<vec3<i32>>(vec3(tag) >> TAG_FIELDS);
    let ahead = ((fields - lo) << vec3(25u)) >> vec3(25u);
    let size = ((fields >> vec3(5u)) & vec3(28)) | vec3(3);
    return all((ahead <= hi - lo) & (-ahead <= size));
}
