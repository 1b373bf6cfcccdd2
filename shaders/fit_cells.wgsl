// Makes the cells just large enough for every body that the sample admits.

@group(0) @binding(1) var<storage, read> items: array<Item>;
// Positive floats order as their bits do.
@group(0) @binding(2) var<storage, read_write> plan: array<atomic<u32>, 8>;

const BODIES_PER_THREAD: u32 = 8u;
// Fixed-point steps across half a body: a little under half a cell, to allow for rounding.
const HALF_STEPS: f32 = 15.25;
// Cells are no flatter than this, or a stack of plates would need endless rows.
const FLATTEST: f32 = 0.125;

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let admitted = bitcast<vec3<f32>>(vec3(atomicLoad(&plan[4]), atomicLoad(&plan[5]), atomicLoad(&plan[6])));
    var size = vec3(1e-25);
    let first = group_index(thread) * GROUP * BODIES_PER_THREAD;
    for (var body = first + thread.lane; body < min(first + GROUP * BODIES_PER_THREAD, params.bodies); body += GROUP) {
        let item = items[body];
        let own = half_extents(item);
        size = select(size, max(size, own), (item.layers != 0u) & all(own <= admitted));
    }
    let scale = bitcast<vec3<u32>>(HALF_STEPS / max(size, vec3(largest(size) * FLATTEST)));
    for (var axis = 0u; axis < 3u; axis++) {
        if scale[axis] < atomicLoad(&plan[axis]) {
            atomicMin(&plan[axis], scale[axis]);
        }
    }
}
