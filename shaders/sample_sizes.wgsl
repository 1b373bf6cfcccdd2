// Sizes the grid's cells from a sample of the bodies: just large enough for the like-sized bulk.

@group(0) @binding(1) var<storage, read> items: array<Item>;
// Fixed-point steps per unit, along each axis.
@group(0) @binding(2) var<storage, read_write> scale: vec3<f32>;

const SAMPLES: u32 = 128u;
// The bulk goes up to this many times the ninth decile.
const HEADROOM: f32 = 1.4;
// Steps across half of the bulk's largest sample. Half a cell is 16, so a body can be a little larger.
const HALF_STEPS: f32 = 14.75;
// Cells are no flatter than this, or a stack of plates would need endless rows.
const FLATTEST: f32 = 0.125;

var<workgroup> wg_sizes: array<vec3<f32>, SAMPLES>;
var<workgroup> wg_admitted: array<f32, 3>;
// Floats that are not negative order as their bits do.
var<workgroup> wg_largest: array<atomic<u32>, 3>;

@compute @workgroup_size(SAMPLES)
fn main(thread: Thread) {
    var size = vec3(-1.0);
    // Ever shorter prefixes find the live bodies of an emitter that is nearly empty.
    for (var attempt = 0u; attempt < 16u && size.x < 0.0; attempt++) {
        let item = items[scramble(thread.lane * 16u + attempt + 1u) % max(params.bodies >> attempt, 1u)];
        if item.layers != 0u {
            size = clamp(half_extents(item), vec3(1e-25), vec3(NO_RADIUS));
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
            wg_admitted[axis] = size[axis] * HEADROOM;
            atomicStore(&wg_largest[axis], bitcast<u32>(abs(size[axis])));
        }
    }
    workgroupBarrier();
    if size.x > 0.0 && all(size <= vec3(wg_admitted[0], wg_admitted[1], wg_admitted[2])) {
        for (var axis = 0u; axis < 3u; axis++) {
            atomicMax(&wg_largest[axis], bitcast<u32>(size[axis]));
        }
    }
    workgroupBarrier();
    if thread.lane == 0u {
        let bits = vec3(atomicLoad(&wg_largest[0]), atomicLoad(&wg_largest[1]), atomicLoad(&wg_largest[2]));
        let half = bitcast<vec3<f32>>(bits);
        scale = HALF_STEPS / max(half, vec3(largest(half) * FLATTEST));
    }
}
