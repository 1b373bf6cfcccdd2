// Sizes the lowest cells from a sample, so that they just hold the *bulk*: the members of about the median size. The
// kernel supplies `population`, and `half_size`, which is negative for a member that does not count.

var<storage, read_write> scale: vec3<f32>;

const SAMPLES: u32 = 128u;
// The bulk goes up to this many times the median.
const HEADROOM: f32 = 2.0;
// Cells are no smaller than this share of the ninth decile, or points would make them vanish.
const MIN_SHARE: f32 = 1.0 / 64.0;
// The fixed-point steps in the bulk's largest half extent. Half a cell is 8 steps, so a body can be a little larger.
const HALF_STEPS: f32 = 7.375;
// Cells are no flatter than this, or a slight tilt would take a plate up many levels.
const FLATTEST: f32 = 0.125;

var<workgroup> wg_sizes: array<vec3<f32>, SAMPLES>;
var<workgroup> wg_admitted: array<f32, 3>;
// Floats that are not negative order as their bits do.
var<workgroup> wg_largest: array<atomic<u32>, 3>;

@compute @workgroup_size(SAMPLES)
fn main(@builtin(local_invocation_index) lane: u32) {
    var size = vec3(-1.0);
    // Each attempt samples a prefix half as long, to find the live bodies of a particle buffer that is nearly empty.
    for (var attempt = 0u; attempt < 16u && size.x < 0.0; attempt++) {
        let found = half_size(scramble(lane * 16u + attempt + 1u) % max(population() >> attempt, 1u));
        size = select(clamp(found, vec3(1e-25), vec3(NO_RADIUS)), size, found.x < 0.0);
    }
    wg_sizes[lane] = size;
    if lane < 3u {
        atomicStore(&wg_largest[lane], 0u);
    }
    workgroupBarrier();
    var missing = 0u;
    var rank = vec3(0u);
    for (var other = 0u; other < SAMPLES; other++) {
        let theirs = wg_sizes[other];
        missing += u32(theirs.x < 0.0);
        rank += vec3<u32>((theirs < size) | ((theirs == size) & vec3(other < lane)));
    }
    for (var axis = 0u; axis < 3u; axis++) {
        if rank[axis] == SAMPLES - 1u - (SAMPLES - missing) / 2u {
            wg_admitted[axis] = size[axis] * HEADROOM;
            atomicMax(&wg_largest[axis], bitcast<u32>(abs(size[axis])));
        }
        if rank[axis] == SAMPLES - 1u - (SAMPLES - missing) / 10u {
            atomicMax(&wg_largest[axis], bitcast<u32>(abs(size[axis]) * MIN_SHARE));
        }
    }
    workgroupBarrier();
    if size.x > 0.0 && all(size <= vec3(wg_admitted[0], wg_admitted[1], wg_admitted[2])) {
        for (var axis = 0u; axis < 3u; axis++) {
            atomicMax(&wg_largest[axis], bitcast<u32>(size[axis]));
        }
    }
    workgroupBarrier();
    if lane == 0u {
        let bits = vec3(atomicLoad(&wg_largest[0]), atomicLoad(&wg_largest[1]), atomicLoad(&wg_largest[2]));
        let half = bitcast<vec3<f32>>(bits);
        scale = HALF_STEPS / max(half, vec3(largest(half) * FLATTEST));
    }
}
