// Gives the listed bodies their keys, and sorts each tile in workgroup memory. In every round a key
// finds its place in the merged run by a binary search of the other half.
//
// Bodies are grouped by space, and then by size, in steps of sixteen. A pair of leaves belongs to the
// earlier of its two, so a large body does not traverse all the small ones.
// #use shared/space sort/keys sort/hilbert

var<storage, read> bodies: array<Body>;

var<workgroup> wg_keys: array<vec4<u32>, TILE>;

// The early return must be uniform. WGSL takes no member of a `Thread` for uniform, so the built-ins come separately.
@compute @workgroup_size(TILE)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let first = group_index(group) * TILE;
    let count = key_count();
    if first >= count {
        return;
    }
    // Padding is unique too, and sorts last.
    var key = vec4(NONE, NONE, 0u, lane);
    if first + lane < count {
        let index = select(keys[first + lane].w, first + lane, is_set(ARE_TARGETS | ANSWERS_QUERIES));
        let aabb = aabb_of(bodies[index]);
        let size = ((bitcast<u32>(largest(half_extents(aabb))) >> 23u) & 255u) / 4u;
        key = key_of(select(128u, size, has(bodies[index], PRESENT)), center_of(aabb), index);
        if HAS_SPACES {
            // The curve's finest ten levels are dropped, to make room in the key for the space.
            key = vec4(space_of(bodies[index]), key.xyw);
        }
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
    // Another thread read its index from this place, and the barrier orders the write after that.
    storageBarrier();
    if first + place < count {
        keys[first + place] = key;
    }
}
