// Lists the indices of each vertex's contacts.
// #use shared/host output/lists

var<storage, read> contacts: array<JostleSoftContact>;

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let index = thread_index(thread);
    if index < min(counted(CONTACTS), params.contact_capacity) {
        let vertices = contacts[index].vertices;
        add(vertices.x, index);
        add(select(vertices.y, NONE, vertices.y == vertices.x), index);
        add(select(vertices.z, NONE, any(vertices.zz == vertices.xy)), index);
        add(select(vertices.w, NONE, any(vertices.www == vertices.xyz)), index);
    }
}
