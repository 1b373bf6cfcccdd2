// Decides from a sample how large a body in the grid may be, along each axis.

@group(0) @binding(1) var<storage, read> items: array<Item>;
// The grid's scale, then the largest half extents allowed.
@group(0) @binding(2) var<storage, read_write> plan: array<f32, 8>;

const SAMPLES: u32 = 128u;
// The grid takes bodies up to this many times the ninth decile.
const HEADROOM: f32 = 1.4;
const FINEST_SCALE: f32 = 1e27;

var<workgroup> wg_sizes: array<vec3<f32>, SAMPLES>;

@compute @workgroup_size(SAMPLES)
fn main(thread: Thread) {
    var size = vec3(-1.0);
    // Ever shorter prefixes find the live bodies of an emitter that is nearly empty.
    for (var attempt = 0u; attempt < 16u && size.x < 0.0; attempt++) {
        let item = items[scramble(thread.lane * 16u + attempt + 1u) % max(params.bodies >> attempt, 1u)];
        if item.layers != 0u {
            size = min(half_extents(item), vec3(NO_RADIUS));
        }
    }
    wg_sizes[thread.lane] = size;
    workgroupBarrier();
    var missing = 0u;
    var rank = vec3(0u);
    for (var other = 0u; other < SAMPLES; other++) {
        let theirs = wg_sizes[other];
        missing += u32(theirs.x < 0.0);
        rank += vec3<u32>((theirs < size) | ((theirs == size) & vec3(other < thread.lane)));
    }
    for (var axis = 0u; axis < 3u; axis++) {
        if rank[axis] == SAMPLES - 1u - (SAMPLES - missing) / 10u {
            plan[axis] = FINEST_SCALE;
            plan[4u + axis] = size[axis] * HEADROOM;
        }
    }
}
