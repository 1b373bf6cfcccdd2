// Ends a pass that fills `counts`. In round 0 the bodies may be changes to an earlier upload, and
// are right only if that one was.
// #use shared/round

var<storage, read_write> counts: Counts;

@compute @workgroup_size(1)
fn main() {
    let follows = this_round() == 1u || params.base == 0u || counts.stamp == params.base;
    counts.stamp = select(0u, stamp_of(params.serial), follows);
}
