// Sorts each tile of keys in workgroup memory. In every round a key finds its place in the merged
// run by a binary search of the other half.
// #use precedes

@group(0) @binding(1) var<uniform> census: vec4<u32>;
@group(0) @binding(2) var<storage, read_write> keys: array<vec4<u32>>;

var<workgroup> wg_keys: array<vec4<u32>, TILE>;

// The early return must be uniform, and to WGSL no part of a `Thread` with a lane in it is.
@compute @workgroup_size(TILE)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let first = group_index(Thread(group, 0u)) * TILE;
    let count = min(census[IN_TREE], params.bodies);
    if first >= count {
        return;
    }
    // Padding is unique too, and sorts last.
    var key = vec4(NONE, 0u, 0u, lane);
    if first + lane < count {
        key = keys[first + lane];
    }
    var place = lane;
    for (var width = 1u; width < TILE; width *= 2u) {
        wg_keys[place] = key;
        workgroupBarrier();
        let other = (place ^ width) & ~(width - 1u);
        var before = 0u;
        for (var stride = width / 2u; stride > 0u; stride /= 2u) {
            before += select(0u, stride, precedes(wg_keys[other + before + stride - 1u], key));
        }
        before += u32(precedes(wg_keys[other + before], key));
        place = (place & ~width) + before;
        workgroupBarrier();
    }
    // The place was another thread's to read.
    storageBarrier();
    if first + place < count {
        keys[first + place] = key;
    }
}
