// The first half of a scan.
// #use sort/scan

var<storage, read_write> tile_sums: array<u32>;

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let sum = prefix(thread.lane, 0u, own_sum(thread));
    if thread.lane == 0u {
        tile_sums[group_index(thread.group)] = sum;
    }
}
