// Copies the bodies into cell order, so that threads side by side read them side by side.
// #use grid/place bvh/plan

var<storage, read> ranks: array<u32>;
var<storage, read> starts: array<u32>;
var<storage, read_write> sorted: array<Body>;
var<storage, read_write> tags: array<u32>;
var<storage, read_write> counts: Counts;

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let index = thread_index(thread);
    if index < params.bodies && ranks[index] != NONE {
        let body = bodies[index];
        let place = place_of(body);
        let slot = starts[place.bucket] + ranks[index];
        sorted[slot] = body;
        tags[slot] = place.tag;
    }
    if index == 0u {
        counts.in_lowest_level = starts[1u << params.cell_bits];
        counts.in_grid = starts[bucket_count()];
        plan_bvh(counts.leaves, select(0u, counts.in_grid + counts.leaves, counts.leaves > 0u));
    }
}
