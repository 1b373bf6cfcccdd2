// Writes a contact of the thread's own pair of leaves.
// #use narrow/pair narrow/output

fn write_contact(place: u32, closest: Closest, id: u32) {
    // The pair's frame is read again, so that no register has held it.
    let rotation = pose_of(part_pairs[pair_index].b).rotation;
    let point = poses[part_pairs[pair_index].a].position + rotate(rotation, closest.point_a);
    put_contact(place, pair_index, Closest(rotate(rotation, closest.normal), closest.distance, point), id);
}
