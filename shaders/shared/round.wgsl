// The number of the current round, for a kernel that is dispatched several times. The host binds the table of numbers
// at an offset. That must be a multiple of 256 bytes, so the first number seen is 64 times the round.

var<uniform> round_number: vec4<u32>;

fn this_round() -> u32 {
    return round_number.x / 64u;
}
