// The second half of a scan.
// #use sort/scan

var<storage, read> tile_sums: array<u32>;

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    var earlier = 0u;
    for (var tile = thread.lane; tile < group_index(thread.group); tile += GROUP) {
        earlier += tile_sums[tile];
    }
    var running = prefix(thread.lane, own_sum(thread), earlier);
    for (var step = 0u; step < VECTORS_PER_THREAD; step++) {
        let at = thread_index(thread) * VECTORS_PER_THREAD + step;
        let v = values[at];
        values[at] = running + vec4(0u, v.x, v.x + v.y, v.x + v.y + v.z);
        running += sum_of(v);
    }
}
