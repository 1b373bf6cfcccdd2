// Lists the indices of each body's contacts.
// #use shared/host output/lists

var<storage, read> contacts: array<JostleContact>;

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let index = thread_index(thread);
    if index < min(counted(CONTACTS) + counted(LEVEL_CONTACTS), params.contact_capacity) {
        add(contacts[index].a, index);
        add(contacts[index].b, index);
    }
}
