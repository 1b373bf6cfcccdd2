// Checks of a host's values by their bits, since a compiler may assume that no float is NaN or infinite.

const MAGNITUDE: u32 = 0x7fffffffu;
// The bits of the largest finite value, and of the largest coordinate of a point or sphere (1e17).
const FINITE: u32 = 0x7f7fffffu;
const MAX_LENGTH: u32 = 0x5bb1a2bcu;
const INFINITY: u32 = FINITE + 1u;

fn at_most(bits: vec3<u32>, most: u32) -> bool {
    return all((bits & vec3(MAGNITUDE)) <= vec3(most));
}

fn is_length(bits: u32, most: u32) -> bool {
    return bits <= most || bits == ~MAGNITUDE;
}

// Clamps a length that may be infinite, so that its square is finite.
fn finite_length(bits: u32) -> f32 {
    return bitcast<f32>(min(bits & MAGNITUDE, bitcast<u32>(NO_RADIUS)));
}

// Sets z to 0 in 2D.
fn in_space(bits: vec3<u32>) -> vec3<u32> {
    return vec3(bits.xy, select(0u, bits.z, params.dim == 3u));
}
