// Ends a pass that fills `counts`.

var<storage, read_write> counts: Counts;

@compute @workgroup_size(1)
fn main() {
    counts.stamp = stamp_of(params.serial);
}
