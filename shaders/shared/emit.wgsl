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

// Empties the queue into the output, through the kernel's `pair_with`.
fn emit_queue() {
    let count = start_sifting();
    if count == 0u {
        return;
    }
    let first = atomicAdd(&wg_count, count);
    let gathered = min(GATHERED - min(first, GATHERED), count);
    var beyond = 0u;
    if gathered < count {
        beyond = reserve(count - gathered) - gathered;
    }
    var at = 0u;
    loop {
        if at < gathered {
            wg_pairs[first + at] = pair_with(queue[at]);
        } else {
            store(beyond + at, pair_with(queue[at]));
        }
        at++;
        if at >= count {
            break;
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
