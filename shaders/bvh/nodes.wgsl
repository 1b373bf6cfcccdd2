// The BVH of a search. Its leaves follow the bodies of its grid, if it has one. Needs `tree`.
// #use shared/body bvh/levels

// A box with the OR of the layers and of the masks below it. With no layer it is empty.
struct Node {
    low: vec4<u32>,
    high: vec4<u32>,
    // Of the bodies below: the least index, with the flags STATIC and OWNED if all have them; the owner that they share; and
    // the range of their spaces.
    kin: vec4<u32>,
}

fn aabb_from(low: vec4<u32>, high: vec4<u32>) -> Aabb {
    return Aabb(bitcast<vec3<f32>>(low.xyz), bitcast<vec3<f32>>(high.xyz));
}

fn nodes_of_height(height: u32) -> u32 {
    return nodes_over(tree.leaves, height);
}

fn level_start(height: u32) -> u32 {
    return start_over(tree.leaves, height);
}
