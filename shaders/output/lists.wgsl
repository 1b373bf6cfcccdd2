// One list a body: round 0 counts, and after a scan round 1 fills.
//
// A list's length is counted one place late. The scan then leaves its start there, and filling
// moves that to its end, which is the next list's start.
// #use shared/round

var<uniform> pair_counts: array<vec4<u32>, 8>;
var<storage, read_write> offsets: array<atomic<u32>>;
var<storage, read_write> partners: array<u32>;

// Static bodies that were given apart have no lists.
fn add(body: u32, entry: u32) {
    if body < params.bodies {
        let at = atomicAdd(&offsets[body + 1u], 1u);
        if this_round() == 1u {
            partners[at] = entry;
        }
    }
}

fn counted(counter: u32) -> u32 {
    return pair_counts[counter / 4u][counter % 4u];
}
