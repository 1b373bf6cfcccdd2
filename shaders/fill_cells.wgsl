// Writes each grid body's tag and index into its slot.

@group(0) @binding(1) var<storage, read> places: array<vec2<u32>>;
@group(0) @binding(2) var<storage, read> starts: array<u32>;
@group(0) @binding(3) var<storage, read_write> slots: array<vec2<u32>>;

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let body = thread_index(thread);
    if body < params.bodies {
        let place = places[body];
        if place.y != NONE {
            slots[starts[place.y / BUCKET_ROOM] + place.y % BUCKET_ROOM] = vec2(place.x, body);
        }
    }
}
