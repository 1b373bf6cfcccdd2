// Which of its runs this is, for a kernel that runs more than once. A uniform binding starts at a
// multiple of 256 bytes, which in the table of numbers is every 64th.

var<uniform> round_number: vec4<u32>;

fn this_round() -> u32 {
    return round_number.x / 64u;
}
