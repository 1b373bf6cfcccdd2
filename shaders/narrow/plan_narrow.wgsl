// Sizes a dispatch for each of the narrow phase's lists, as far as they are filled.

var<storage, read> pair_counts: array<u32, 32>;
var<storage, read_write> narrow_dispatches: array<vec3<u32>, 16>;

@compute @workgroup_size(16)
fn main(@builtin(local_invocation_index) lane: u32) {
    narrow_dispatches[lane] = folded(div_ceil(min(pair_counts[PART_PAIRS + lane], params.part_pair_capacity), GROUP));
}
