// Lists the static bodies for their BVH.
// #use shared/body

var<storage, read> bodies: array<Body>;
var<storage, read_write> keys: array<vec4<u32>>;
var<storage, read_write> counts: array<atomic<u32>, 8>;

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let index = thread_index(thread);
    if index < params.bodies && (bodies[index].low.w & (PRESENT | STATIC)) == (PRESENT | STATIC) {
        keys[atomicAdd(&counts[LEAVES], 1u)].w = index;
    }
}
