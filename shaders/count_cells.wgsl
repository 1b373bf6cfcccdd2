// Gives each body a place in its bucket, or a key in the tree.
//
// The tree orders its bodies by size, in steps of sixteen, and a pair belongs to the earlier of its
// two. Huge bodies come last, where the grid's bodies look for them. So the ground never walks the
// whole scene.
// #use grid key

@group(0) @binding(1) var<uniform> scale: vec4<f32>;
@group(0) @binding(2) var<storage, read> items: array<Packed>;
@group(0) @binding(3) var<storage, read_write> counts: array<atomic<u32>>;
// A body's tag, and its bucket with its rank there.
@group(0) @binding(4) var<storage, read_write> places: array<vec2<u32>>;
@group(0) @binding(5) var<storage, read_write> keys: array<vec4<u32>>;
@group(0) @binding(6) var<storage, read_write> census: array<atomic<u32>, 4>;
@group(0) @binding(7) var<storage, read> balls: array<Ball>;

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let body = thread_index(thread);
    if body >= params.bodies {
        return;
    }
    let item = unpack(items[body]);
    var place = vec2(NONE);
    if item.layers != 0u && item.mask != 0u {
        let lo = fixed(item.lo);
        let hi = fixed(item.hi);
        if all(hi - lo < vec3(CELL_STEPS)) {
            let bucket = bucket_of(cell_of(lo));
            let rank = atomicAdd(&counts[bucket], 1u);
            if rank < BUCKET_ROOM {
                place = vec2(tag_of(lo, hi, balls[body].flags), bucket * BUCKET_ROOM + rank);
            } else {
                // The count never drops below BUCKET_ROOM again, so no rank is given twice.
                atomicSub(&counts[bucket], 1u);
            }
        }
        if place.y == NONE {
            var group = ((bitcast<u32>(largest(half_extents(item))) >> 23u) & 255u) / 4u;
            if is_huge(lo, hi) {
                group = 128u;
                atomicAdd(&census[HUGE], 1u);
            }
            keys[atomicAdd(&census[IN_TREE], 1u)] = key_of(group, item.lo * 0.5 + item.hi * 0.5, body);
        }
    }
    places[body] = place;
}
