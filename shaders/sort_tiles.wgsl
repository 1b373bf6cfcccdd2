// Sorts each tile of keys in workgroup memory. In every round a key finds its place in the merged
// run by a binary search of the other half.
// #use precedes

@group(0) @binding(1) var<uniform> census: vec4<u32>;
@group(0) @binding(2) var<storage, read_write> keys: array<vec4<u32>>;

var<workgroup> wg_keys: array<vec4<u32>, TILE>;

@compute @workgroup_size(TILE)
fn main(thread: Thread) {
    let first = group_index(thread) * TILE;
    let count = min(census[IN_TREE], params.bodies);
    if first >= count {
        return;
    }
    // Padding is unique too, and sorts last.
    var key = vec4(NONE, 0u, 0u, thread.lane);
    if first + thread.lane < count {
        key = keys[first + thread.lane];
    }
    var place = thread.lane;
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
    if first + place < count {
        keys[first + place] = key;
    }
}
