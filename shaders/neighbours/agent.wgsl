// One query of a neighbour search.

struct Agent {
    position: vec3<f32>,
    radius: f32,
    heading: vec3<f32>,
    // The cosine of half the field of view times its own magnitude; -2 sees all round.
    cone: f32,
    mask: u32,
    excluded: u32,
    // Set by `grid_within`.
    route: u32,
    space: u32,
}

const NO_SEARCH: u32 = 0u;
const BY_GRID: u32 = 1u;
const BY_BVH: u32 = 2u;
