// One list a body: round 0 counts, and after a scan round 1 fills.
//
// The length of list `i` is counted in `offsets[i + 1]`. The exclusive scan turns that word into the list's start, and
// filling advances it to the list's end, which is the start of list `i + 1`.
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
