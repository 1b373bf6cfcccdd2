// Gives each body its rank in its bucket, or lists it for the BVH.
// #use grid/place

var<storage, read_write> starts: array<atomic<u32>>;
var<storage, read_write> ranks: array<u32>;
var<storage, read_write> keys: array<vec4<u32>>;
var<storage, read_write> counts: array<atomic<u32>, 8>;

// Later arrivals in a bucket go to the BVH, which bounds every search for pairs. Targets all stay.
const BUCKET_ROOM: u32 = 32u;

// How far from a seam a body reaches, if it lies across one, and otherwise 0. It then meets bodies from
// the far side of the grid, as one in every space meets them all over it.
fn depth_from_seam(body: Body) -> f32 {
    if HAS_SPACES && space_of(body) == NONE {
        return NO_RADIUS;
    }
    let aabb = aabb_of(body);
    let depths = max(0.5 * period() - max(aabb.lo, -aabb.hi), IMAGE_PADDING * period());
    return largest(select(vec3(0.0), depths, reaches_seam(max(-aabb.lo, aabb.hi)) & vec3(WRAPS)));
}

fn list_for_bvh(index: u32, depth: f32) {
    keys[atomicAdd(&counts[LEAVES], 1u)].w = index;
    // Floats that are not negative order as their bits do.
    if WRAPS && atomicLoad(&counts[SEAM_DEPTH]) < bitcast<u32>(depth) {
        atomicMax(&counts[SEAM_DEPTH], bitcast<u32>(depth));
    }
}

fn take_rank(index: u32, body: Body) -> u32 {
    let place = place_of(body);
    let rank = atomicAdd(&starts[place.bucket], 1u);
    if (rank >= BUCKET_ROOM) & !is_set(ARE_TARGETS) {
        // The count never drops below BUCKET_ROOM again, so no rank is given twice.
        atomicSub(&starts[place.bucket], 1u);
        list_for_bvh(index, NO_RADIUS);
        return NONE;
    }
    let is_shared = HAS_SPACES && space_of(body) == NONE;
    let bits = select(0u, 1u << place.level, place.level > 0u) | select(0u, SHARED_TARGETS, is_shared);
    if bits != 0u && (atomicLoad(&counts[LEVELS]) & bits) != bits {
        atomicOr(&counts[LEVELS], bits);
    }
    return rank;
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let index = thread_index(thread);
    if index >= params.bodies {
        return;
    }
    let body = bodies[index];
    var rank = NONE;
    if belongs_in_grid(body) | is_set(ARE_TARGETS) {
        var depth = 0.0;
        if (WRAPS || HAS_SPACES) && !is_set(ARE_TARGETS) {
            depth = depth_from_seam(body);
        }
        if depth > 0.0 {
            list_for_bvh(index, depth);
        } else {
            rank = take_rank(index, body);
        }
    }
    ranks[index] = rank;
}
