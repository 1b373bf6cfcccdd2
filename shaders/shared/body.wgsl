// A body in 32 bytes: `low` is a vector with the body's index and flags, and `high` is a vector with
// its sphere. A target is a point, with its layers in place of the sphere, and with HAS_SPACES its space in
// `high.x`.
// #use shared/period

struct Body {
    low: vec4<u32>,
    high: vec4<u32>,
}

const INDEX: u32 = 0x1ffffffu;
// Without it the body pairs with nothing, and only its index has a meaning.
const PRESENT: u32 = 1u << 25u;
const STATIC: u32 = 1u << 26u;
const OWNED: u32 = 1u << 27u;
// It has a `Filter` other than `PLAIN`, which is kept apart as it seldom changes.
const FILTERED: u32 = 1u << 28u;
// The vectors are the centre and half extents of the box, and the sphere is a radius about that
// centre. Otherwise they are the box's corners.
const CENTERED: u32 = 1u << 29u;
// The sphere is given in four bytes, relative to the box. With neither flag there is no sphere.
const QUANTIZED: u32 = 1u << 30u;

struct Filter {
    layers: u32,
    mask: u32,
    owner: u32,
    // NONE for every space.
    space: u32,
}

const PLAIN: Filter = Filter(1u, NONE, 0u, NONE);

struct Aabb {
    lo: vec3<f32>,
    hi: vec3<f32>,
}

fn has(body: Body, flag: u32) -> bool {
    return (body.low.w & flag) != 0u;
}

fn index_of(body: Body) -> u32 {
    return body.low.w & INDEX;
}

fn aabb_of(body: Body) -> Aabb {
    let first = bitcast<vec3<f32>>(body.low.xyz);
    let second = bitcast<vec3<f32>>(select(body.high.xyz, vec3(0u), HAS_SPACES && is_set(ARE_TARGETS)));
    let is_centered = has(body, CENTERED);
    return Aabb(select(first, first - second, is_centered), select(second, first + second, is_centered));
}

// Halved first, so that the widest finite box does not overflow.
fn half_extents(aabb: Aabb) -> vec3<f32> {
    return aabb.hi * 0.5 - aabb.lo * 0.5;
}

fn center_of(aabb: Aabb) -> vec3<f32> {
    return aabb.lo * 0.5 + aabb.hi * 0.5;
}

// Whether a space is among those from `range.x` to `range.y`, or is every space.
fn is_in_range(space: u32, range: vec2<u32>) -> bool {
    return !HAS_SPACES | (space == NONE) | ((range.x <= space) & (space <= range.y));
}

fn range_of(space: u32) -> vec2<u32> {
    return vec2(select(space, 0u, space == NONE), space);
}

// Static bodies stay out of the grid while they have a BVH of their own.
fn belongs_in_grid(body: Body) -> bool {
    return (body.low.w & (PRESENT | select(0u, STATIC, stamp_of(params.kept) != 0u))) == PRESENT;
}
