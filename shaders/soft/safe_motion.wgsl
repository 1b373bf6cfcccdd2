// How far the vertices may move: a `JostleSafeMotion`. Its values are not negative, so their bits are in order.

var<storage, read_write> safe_motion: array<atomic<u32>>;

// A share of the gap between two elements. Both may move by this much, and still leave a tenth of the gap.
const SAFE_SHARE: f32 = 0.45;

// The load spares most threads a write to a word that many share.
fn lower_word(word: u32, value: f32) {
    let bits = bitcast<u32>(value) & 0x7fffffffu;
    if bits < atomicLoad(&safe_motion[word]) {
        atomicMin(&safe_motion[word], bits);
    }
}

// The first element is no triangle, so it has two vertices at most.
fn hold_back(first: vec3<u32>, second: vec3<u32>, value: f32) {
    lower_word(0u, value);
    lower_word(1u + first.x, value);
    lower_word(1u + first.y, value);
    lower_word(1u + second.x, value);
    lower_word(1u + second.y, value);
    lower_word(1u + second.z, value);
}
