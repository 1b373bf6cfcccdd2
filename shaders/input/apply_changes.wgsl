// Puts uploaded bodies and filters in their places.
// #use shared/body

var<storage, read> changes: array<Body>;
// A `Filter`, then the body's index.
var<storage, read> filter_changes: array<vec4<u32>>;
var<storage, read_write> bodies: array<Body>;
var<storage, read_write> filters: array<Filter>;

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let at = thread_index(thread);
    if at < params.changes {
        let body = changes[at];
        bodies[index_of(body)] = body;
    }
    if at < params.filter_changes {
        let change = filter_changes[at];
        filters[change.w] = Filter(change.x, change.y, change.z);
    }
}
