// The host's list of contacts.
// #use shared/host narrow/part_pair shape/leaf

var<storage, read_write> contacts: array<JostleContact>;

// `closest` is in the world's coordinates.
fn put_contact(place: u32, part_pair: u32, closest: Closest, id: u32) {
    if place < params.contact_capacity {
        let records = vec2(part_pairs[part_pair].leaf_a, part_pairs[part_pair].leaf_b);
        contacts[place] = JostleContact(
            part_pairs[part_pair].a,
            part_pairs[part_pair].b,
            part_of(records.x),
            part_of(records.y),
            closest.normal,
            min(closest.distance, params.margin),
            closest.point_a,
            id + (geometry[records.x].w & PATH) + scramble(geometry[records.y].w & PATH),
        );
    }
}
