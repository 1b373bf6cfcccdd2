// The host's list of contacts.
//
// Those with the level are written last, by a dispatch that writes no others. If they find the list full they
// start again at its front, so that it is never the floor that a body loses.
// #use shared/period narrow/part_pair shape/poses

var<storage, read_write> contacts: array<JostleContact>;

// The place of the contact that has this number in `list`, which is CONTACTS or LEVEL_CONTACTS.
fn contact_place(list: u32, number: u32) -> u32 {
    if list == CONTACTS || number >= params.contact_capacity {
        return number;
    }
    let place = min(atomicLoad(&pair_counts[CONTACTS]), params.contact_capacity) + number;
    return select(place, place - params.contact_capacity, place >= params.contact_capacity);
}

// The pair's frame is read again, so that no register has held it.
fn in_world(part_pair: u32, closest: Closest) -> Closest {
    let rotation = pose_of(part_pairs[part_pair].b).frame.rotation;
    let point = pose_of(part_pairs[part_pair].a).frame.position + rotate(rotation, closest.point_a);
    return Closest(rotate(rotation, closest.normal), closest.distance, point);
}

// `closest` is in the world's coordinates. The host gets it from the side of the lower body.
fn put_contact(place: u32, part_pair: u32, closest: Closest, id: u32) {
    if place >= params.contact_capacity {
        return;
    }
    let bodies = vec2(part_pairs[part_pair].a, part_pairs[part_pair].b);
    let first = stored_rows(part_pairs[part_pair].record_a);
    let second = rows_of(part_pairs[part_pair].record_b);
    let distance = min(closest.distance, margin_between(bodies.x, bodies.y));
    let whole_id = id + (first.first.w & PATH) + scramble(second.first.w & PATH);
    var contact = JostleContact(bodies.x, bodies.y, first.second.w, second.second.w, closest.normal, distance, closest.point_a, whole_id);
    if bodies.x > bodies.y {
        var point = closest.point_a + closest.normal * distance;
        if WRAPS {
            let lower = pose_of(bodies.y);
            point -= whole_periods(point - lower.frame.position - to_middle(lower));
        }
        contact = JostleContact(bodies.y, bodies.x, contact.part_b, contact.part_a, -closest.normal, distance, point, whole_id);
    }
    contacts[place] = contact;
}
