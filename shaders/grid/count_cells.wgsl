// Gives each body its rank in its bucket, or lists it for the BVH.
// #use grid/place

var<storage, read_write> starts: array<atomic<u32>>;
var<storage, read_write> ranks: array<u32>;
var<storage, read_write> keys: array<vec4<u32>>;
var<storage, read_write> counts: array<atomic<u32>, 8>;

// Later arrivals in a bucket go to the BVH, which bounds every search for pairs. Targets all stay.
const BUCKET_ROOM: u32 = 32u;

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let index = thread_index(thread);
    if index >= params.bodies {
        return;
    }
    let body = bodies[index];
    var rank = NONE;
    if belongs_in_grid(body) | is_set(ARE_TARGETS) {
        let place = place_of(body);
        rank = atomicAdd(&starts[place.bucket], 1u);
        if (rank >= BUCKET_ROOM) & !is_set(ARE_TARGETS) {
            // The count never drops below BUCKET_ROOM again, so no rank is given twice.
            atomicSub(&starts[place.bucket], 1u);
            keys[atomicAdd(&counts[LEAVES], 1u)].w = index;
            rank = NONE;
        } else if place.level > 0u && (atomicLoad(&counts[LEVELS]) & (1u << place.level)) == 0u {
            atomicOr(&counts[LEVELS], 1u << place.level);
        }
    }
    ranks[index] = rank;
}
