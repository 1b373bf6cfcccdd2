// The BVH: sorted leaves grouped by fours, level upon level, with no pointers. Node `i` of height `h`
// covers the leaves from `i * 4^h` on. Its leaves follow the bodies of its grid, if it has one.
// Needs `tree`.
// #use shared/body

// A box with the OR of the layers and of the masks below it. With no layer it is empty.
struct Node {
    low: vec4<u32>,
    high: vec4<u32>,
    // Their least index, with the flags STATIC and OWNED if all below have them; their one owner; and the
    // range of their spaces.
    kin: vec4<u32>,
}

// One node of this height covers 2^26 leaves.
const MAX_HEIGHT: u32 = 13u;

fn aabb_from(low: vec4<u32>, high: vec4<u32>) -> Aabb {
    return Aabb(bitcast<vec3<f32>>(low.xyz), bitcast<vec3<f32>>(high.xyz));
}

fn nodes_of_height(height: u32) -> u32 {
    return (tree.leaves + (1u << (2u * height)) - 1u) >> (2u * height);
}

// Where the nodes of a height, from 1 up, start in `nodes`. Two spare places a level allow for
// rounding.
fn level_start(height: u32) -> u32 {
    return (tree.leaves - (tree.leaves >> (2u * height - 2u))) / 3u + 2u * height;
}

// The lowest height, from 1 up, whose nodes cover so many leaves.
fn height_for(count: u32) -> u32 {
    return (firstLeadingBit((max(count, 1u) - 1u) | 3u) + 2u) / 2u;
}
