// The hashed grid. Each level has cells twice as wide as the one below. A body is on the lowest
// level whose cells are as wide as itself, in the cell of its lowest corner.
//
// Every decision is made on fixed-point coordinates. They never decrease as the true ones grow, so
// rounding can cost time but can't lose a pair.

// Fixed-point steps per unit, on the lowest level.
var<uniform> scale: vec4<f32>;

const CELL_SHIFT: u32 = 4u;
const CELL_STEPS: i32 = 16;
// A third of the way into a cell on every level, so that a floor at 0 is not on an edge of them all.
const ORIGIN: i32 = 0x5555555;

fn fixed(point: vec3<f32>) -> vec3<i32> {
    // The power of two that keeps the product below 2^29.
    let edge = bitcast<vec3<f32>>((vec3(282u) - (bitcast<vec3<u32>>(scale.xyz) >> vec3(23u))) << vec3(23u));
    return vec3<i32>(floor(clamp(point, -edge, edge) * scale.xyz)) + vec3(ORIGIN);
}

// Each space has the grid to itself, at an offset from the others' that is as good as random.
fn space_offset(space: u32) -> vec3<i32> {
    let hash = scramble(scramble(space));
    let steps = (vec3(hash) * vec3(1u, 0x85ebca6bu, 0xc2b2ae35u)) >> vec3(5u);
    return select(vec3(0), bitcast<vec3<i32>>(steps), HAS_SPACES && space != NONE);
}

fn cell_of(steps: vec3<i32>) -> vec3<i32> {
    return steps >> vec3(CELL_SHIFT);
}

fn level_of(lo: vec3<i32>, hi: vec3<i32>) -> u32 {
    let size = hi - lo;
    let level = firstLeadingBit(u32(size.x | size.y | size.z | CELL_STEPS)) - CELL_SHIFT;
    return level + u32(any((hi >> vec3(level)) - (lo >> vec3(level)) > vec3(CELL_STEPS)));
}

// The upper levels share a quarter as many buckets again, after those of the lowest. They are mostly
// empty, so a search for larger bodies meets few bodies of other cells.
fn bucket_bits(level: u32) -> u32 {
    return params.cell_bits - select(0u, 2u, level > 0u);
}

fn bucket_count() -> u32 {
    return 5u << bucket_bits(1u);
}

// Cells that follow each other along x get buckets that do too, so a row is one range of bodies.
// The other strides come from the R2 sequence (Roberts, 2018), which spreads rows evenly.
fn bucket_of(cell: vec3<i32>, level: u32) -> u32 {
    let bits = bucket_bits(level);
    let strides = (vec3(0xc13fa9a9u, 0x91e10da5u, 0x9e3779b9u) >> vec3(32u - bits)) | vec3(1u);
    let at = bitcast<vec3<u32>>(cell);
    let hash = at.x + at.y * strides.x + at.z * strides.y + level * strides.z;
    return (hash & ((1u << bits) - 1u)) + (u32(level > 0u) << params.cell_bits);
}

// A box in one word. An axis has 6 bits of position, which repeat every four cells, and 3 of size.
// The level comes last.
const TAG_FIELDS: vec3<u32> = vec3(0u, 9u, 18u);
const TAG_LEVEL: u32 = 27u;

fn tag_of(lo: vec3<i32>, hi: vec3<i32>, level: u32) -> u32 {
    let size = max(hi - lo - vec3(1), vec3(0)) >> vec3(1u);
    let fields = bitcast<vec3<u32>>((lo & vec3(63)) | (size << vec3(6u))) << TAG_FIELDS;
    return fields.x | fields.y | fields.z | (level << TAG_LEVEL);
}

// Whether a tagged box may touch the one from `lo` to `hi`. If it does touch, its row is at `offset` from
// that of `lo`: rows can share buckets, and a body must count only once.
fn tag_meets(tag: u32, lo: vec3<i32>, hi: vec3<i32>, level: u32, offset: vec2<i32>) -> bool {
    let fields = bitcast<vec3<i32>>(vec3(tag) >> TAG_FIELDS);
    let start = lo + (((fields - lo) << vec3(26u)) >> vec3(26u));
    let end = start + ((fields >> vec3(5u)) & vec3(14)) + vec3(2);
    return all((start <= hi) & (lo <= end)) & all(cell_of(start).yz == cell_of(lo).yz + offset) & ((tag >> TAG_LEVEL) == level);
}
