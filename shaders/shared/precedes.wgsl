// The order of keys, and the length of the runs that `sort_tiles` leaves.

const TILE: u32 = 256u;

fn precedes(a: vec4<u32>, b: vec4<u32>) -> bool {
    let less = a < b;
    let same = a == b;
    return less.x | (same.x & (less.y | (same.y & (less.z | (same.z & less.w)))));
}
