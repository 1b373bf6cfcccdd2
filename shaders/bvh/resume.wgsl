// Reading the lists of `defer`.
// #use shared/round bvh/search

struct Deferred {
    headers: array<vec4<u32>, 2>,
    entries: array<vec2<u32>>,
}

var<storage, read> deferred: Deferred;

// The entry of a workgroup. Past the end of the list, its searcher is NONE.
fn deferred_entry(group: vec3<u32>, groups_each: u32) -> vec2<u32> {
    let place = group_index(group) / groups_each;
    if place < deferred.headers[this_round()].w {
        return deferred.entries[2u * place + this_round()];
    }
    return vec2(NONE);
}

// The thread's share of the leaves from `reached` on.
fn own_slice(thread: Thread, reached: u32) -> vec2<u32> {
    let first = (group_index(thread.group) % groups_per_traversal() * GROUP + thread.lane) * SLICE;
    return vec2(max(first, reached), min(first + SLICE, tree.leaves));
}
