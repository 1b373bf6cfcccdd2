// Gathers a workgroup's pairs, so that one global atomic reserves room for all of them. Every
// thread calls `open_output` first and `close_output` last.

const GATHERED: u32 = 512u;

var<workgroup> wg_count: atomic<u32>;
var<workgroup> wg_first: u32;
var<workgroup> wg_pairs: array<vec2<u32>, GATHERED>;

fn open_output(thread: Thread) {
    if thread.lane == 0u {
        atomicStore(&wg_count, 0u);
    }
    over_limit = atomicLoad(&tally[FOUND]) > params.limit;
    workgroupBarrier();
}

fn emit(pair: vec2<u32>) {
    if in_this_part(pair.x * 0x01000193u + pair.y) {
        let at = atomicAdd(&wg_count, 1u);
        if at < GATHERED {
            wg_pairs[at] = pair;
        } else {
            store(reserve(1u), pair);
        }
    }
}

fn close_output(thread: Thread) {
    workgroupBarrier();
    let count = min(atomicLoad(&wg_count), GATHERED);
    if thread.lane == 0u && count > 0u {
        wg_first = reserve(count);
    }
    workgroupBarrier();
    let first = wg_first;
    for (var at = thread.lane; at < count; at += GROUP) {
        store(first + at, wg_pairs[at]);
    }
    report_cut_loops();
}
