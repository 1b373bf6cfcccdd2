// Puts uploaded bodies and filters in their places.
// #use shared/body

struct FilterChange {
    rules: Filter,
    body: u32,
}

var<storage, read> changes: array<Body>;
var<storage, read> filter_changes: array<FilterChange>;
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
        filters[change.body] = change.rules;
    }
}
