// Copies the vertices' paths out of the host's buffers, and starts each with all the motion that the query can allow.
// #use input/columns soft/path soft/safe_motion

var<storage, read_write> paths: array<Path>;
var<storage, read_write> counts: array<atomic<u32>, 8>;

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let vertex = thread_index(thread);
    let most = bitcast<u32>(select(SAFE_SHARE * params.margin, 1.0, is_set(FINDS_COLLISIONS | FINDS_CROSSINGS)));
    if vertex == 0u {
        atomicStore(&safe_motion[0], most);
    }
    if vertex >= params.agents {
        return;
    }
    let start = vector_of(FIRST, vertex);
    let end = vector_of(SECOND, vertex);
    var path: Path;
    if at_most(start, MAX_LENGTH) && at_most(end, MAX_LENGTH) {
        path = Path(bitcast<vec3<f32>>(start), 1u, bitcast<vec3<f32>>(end));
    } else {
        atomicAdd(&counts[INVALID], 1u);
    }
    paths[vertex] = path;
    atomicStore(&safe_motion[1u + vertex], most * path.is_valid);
}
