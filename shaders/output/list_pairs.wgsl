// Lists each body's partners.
// #use output/lists

var<storage, read> pairs: array<vec2<u32>>;

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    if thread_index(thread) < min(counted(FOUND), params.capacity) {
        let pair = pairs[thread_index(thread)];
        add(pair.x, pair.y);
        add(pair.y, pair.x);
    }
}
