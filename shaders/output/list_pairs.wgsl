// Turns pairs into one list a body: round 0 counts, and after a scan round 1 fills.
//
// A list's length is counted one place late. The scan then leaves its start there, and filling
// moves that to its end, which is the next list's start.
// #use shared/round

var<uniform> pair_counts: vec4<u32>;
var<storage, read> pairs: array<vec2<u32>>;
var<storage, read_write> offsets: array<atomic<u32>>;
var<storage, read_write> partners: array<u32>;

// Static bodies that were given apart have no lists.
fn add(body: u32, partner: u32) {
    if body < params.bodies {
        let at = atomicAdd(&offsets[body + 1u], 1u);
        if this_round() == 1u {
            partners[at] = partner;
        }
    }
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    if thread_index(thread) < min(pair_counts[FOUND], params.capacity) {
        let pair = pairs[thread_index(thread)];
        add(pair.x, pair.y);
        add(pair.y, pair.x);
    }
}
