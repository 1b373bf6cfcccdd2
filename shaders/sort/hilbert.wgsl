// The order of a BVH's leaves: by group, then along a Hilbert curve (Skilling, "Programming the
// Hilbert curve", 2004).
//
// Space is cut into cubic shells about the origin, one for each power of two, and each shell has
// its own 24-bit curve. That is as fine as `f32` itself, so the key needs no scene bounds and no
// outlier can collapse it. The body's index comes last and makes every key unique.

fn spread(bits: vec3<u32>) -> u32 {
    var v = bits & vec3(0x3ffu);
    v = (v | (v << vec3(16u))) & vec3(0x030000ffu);
    v = (v | (v << vec3(8u))) & vec3(0x0300f00fu);
    v = (v | (v << vec3(4u))) & vec3(0x030c30c3u);
    v = (v | (v << vec3(2u))) & vec3(0x09249249u);
    return (v.x << 2u) | (v.y << 1u) | v.z;
}

// Reflects the first axis or exchanges it with another, below one bit.
fn untwist(first: u32, other: u32, bit: u32) -> vec2<u32> {
    let exchanged = (first ^ other) & (bit - 1u);
    return vec2(first, other) ^ select(vec2(exchanged), vec2(bit - 1u, 0u), (other & bit) != 0u);
}

fn key_of(group: u32, point: vec3<f32>, body: u32) -> vec4<u32> {
    let shell = clamp(bitcast<u32>(largest(abs(point))) >> 23u, 23u, 254u);
    var at = bitcast<vec3<u32>>(vec3<i32>(floor(point * bitcast<f32>((276u - shell) << 23u))) + vec3(1 << 23u));
    let solid = params.dim == 3u;
    for (var bit = 1u << 23u; bit > 1u; bit >>= 1u) {
        at.x = untwist(at.x, at.x, bit).x;
        at = vec3(untwist(at.x, at.y, bit), at.z);
        at = select(at, vec3(untwist(at.x, at.z, bit), at.y).xzy, solid);
    }
    at.y ^= at.x;
    at.z ^= at.y;
    var carry = select(at.y, at.z, solid) >> 1u;
    for (var shift = 1u; shift < 32u; shift *= 2u) {
        carry ^= carry >> shift;
    }
    at ^= vec3(carry);
    at.z = select(0u, at.z, solid);
    return vec4((group << 24u) | (shell << 16u) | spread(at >> vec3(20u)), spread(at >> vec3(10u)), spread(at), body);
}
