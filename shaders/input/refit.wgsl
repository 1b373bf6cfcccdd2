// Gives a mesh or a polyline the vertices in the host's buffer. Round 0 moves its triangles, each later round
// fits the nodes of one height to their children, and the last fits the shape's own record.
// #use shared/round shape/frame shape/rows shape/tolerance input/columns

var<storage, read_write> geometry: array<vec4<u32>>;
// A row for each round, with its first task and their number, and then the tasks. A task is a node's offset from
// the shape's record, or 0 for that record. For a triangle it also has the three vertices; for a segment, its
// first, the one before that and the one after its second.
var<storage, read> refit_tasks: array<vec4<u32>>;

fn set_vector(row: u32, vector: vec3<f32>) {
    geometry[row] = vec4(bitcast<vec3<u32>>(vector), geometry[row].w);
}

// The front of a segment's neighbour, which goes on from its `end`, or the segment's own unless their corner is
// convex. `side` is 1 at the first end and -1 at the second.
fn corner_front(front: vec3<f32>, end: vec3<f32>, beyond: u32, side: f32) -> vec2<f32> {
    let bits = vector_of(FIRST, beyond);
    let onward = select(end, bitcast<vec3<f32>>(bits), at_most(bits, MAX_LENGTH)) - end;
    return select(front, direction_or(cross(Z, onward), Y) * side, dot(onward, front) < 0.0).xy;
}

// A vertex that is not finite makes the box so large that every body of the shape is left out.
fn move_triangle(node: u32, listed: vec3<u32>) {
    let vertices = select(listed, vec3(listed.x, vec2((listed.x + 1u) % params.agents)), params.dim == 2u);
    let first = vector_of(FIRST, vertices.x);
    let second = vector_of(FIRST, vertices.y);
    let third = vector_of(FIRST, vertices.z);
    if !at_most(first, MAX_LENGTH) || !at_most(second, MAX_LENGTH) || !at_most(third, MAX_LENGTH) {
        set_vector(node, vec3(-NO_RADIUS));
        set_vector(node + 1u, vec3(NO_RADIUS));
        return;
    }
    let corners = mat3x3(bitcast<vec3<f32>>(first), bitcast<vec3<f32>>(second), bitcast<vec3<f32>>(third));
    let record = node + geometry[node + 1u].w;
    set_vector(record, corners[0]);
    set_vector(record + 1u, corners[1]);
    set_vector(record + 2u, corners[2]);
    if params.dim == 2u {
        let front = direction_or(cross(corners[1] - corners[0], Z), Y);
        let fronts = vec4(corner_front(front, corners[0], listed.y, 1.0), corner_front(front, corners[1], listed.z, -1.0));
        geometry[record + 3u] = bitcast<vec4<u32>>(fronts);
    }
    let lo = min(corners[0], min(corners[1], corners[2]));
    let hi = max(corners[0], max(corners[1], corners[2]));
    let padding = TOUCH * largest(max(-lo, hi));
    set_vector(node, lo - padding);
    set_vector(node + 1u, hi + padding);
}

fn fit_node(node: u32, is_root: bool) {
    let children = node + select(vec2(NODE_ROWS, geometry[node].w), RECORD_ROWS + vec2(0u, geometry[node + 3u].z), is_root);
    var lo = vec3(FAR);
    var hi = vec3(-FAR);
    for (var child = children.x; child < children.y; child += geometry[child].w) {
        lo = min(lo, row_vector(child));
        hi = max(hi, row_vector(child + 1u));
    }
    if !is_root {
        set_vector(node, lo);
        set_vector(node + 1u, hi);
        return;
    }
    let half = 0.5 * (hi - lo) * vec3(1.0, 1.0, f32(params.dim == 3u));
    let interior_depth = select(0.0, 4.0 * length(half) + TINY, geometry[node + 1u].w != 0u);
    set_vector(node, 0.5 * (hi + lo));
    geometry[node + 1u] = bitcast<vec4<u32>>(vec4(half, interior_depth));
    geometry[node + 3u].y = bitcast<u32>(length(half));
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let tasks = refit_tasks[this_round()];
    if thread_index(thread) >= tasks.y {
        return;
    }
    let task = refit_tasks[tasks.x + thread_index(thread)];
    let node = record_of(params.refitted_shape, false) + task.x;
    // This tests the node and not the round, as some drivers compile a kernel again for each branch on a uniform.
    if task.x != 0u && geometry[node].w == NODE_ROWS {
        move_triangle(node, task.yzw);
    } else {
        fit_node(node, task.x == 0u);
    }
}
