// Traversals that spend their budget are listed, and a later dispatch finishes each with many
// threads. A kernel's two rounds have a list each, and the two lists are interleaved.
// #use shared/round bvh/search

struct Deferred {
    // For each round: the arguments of that dispatch, and the length of the list.
    headers: array<atomic<u32>, 8>,
    // The index of the body or agent that was searching, and the leaf that it had reached.
    entries: array<vec2<u32>>,
}

var<storage, read_write> deferred: Deferred;

fn defer(searcher: u32, leaf: u32, groups_each: u32) {
    let header = 4u * this_round();
    let place = atomicAdd(&deferred.headers[header + 3u], 1u);
    deferred.entries[2u * place + this_round()] = vec2(searcher, leaf);
    if place < (1u << 31u) / groups_each {
        let groups = folded((place + 1u) * groups_each);
        atomicMax(&deferred.headers[header], groups.x);
        atomicMax(&deferred.headers[header + 1u], groups.y);
    } else {
        atomicStore(&pair_counts[CUT_SHORT], 1u);
    }
}
