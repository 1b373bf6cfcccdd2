// Keeps a body on one side of a thin surface, as `src/query/surface/sides.rs` does.
// #use surface/site

// Whether following the contact of a part with a triangle would leave the body's middle behind it, and no
// room for the surface between this part and one that is pushed the other way.
fn splits_body(contact: Closest) -> bool {
    if kind_of(part_b) != TRIANGLE || (part_a.tag & IS_PART) == 0u || dot(body_middle() - contact.point_a, contact.normal) <= 0.0 {
        return false;
    }
    // The surface would have to lie here, at the end of this part.
    let level = -dot(contact.point_a, contact.normal) - 2.0 * weld();
    var is_split = false;
    for (var cursor = list_of(pair_index); is_in_list(cursor) & !is_split; cursor = next_in_list(cursor)) {
        let push = part_pairs[cursor.touch];
        let is_opposed = dot(push.normal, contact.normal) < OPPOSED && dot(body_middle() - push.point_a, push.normal) <= 0.0;
        // One thin part that lies through a bump is pushed both ways by itself.
        let is_in_reach = select(min(push.distance, contact.distance), push.distance + contact.distance, push.record_a == part_a.record) < 0.0;
        if is_opposed && is_in_reach && push.b == part_pairs[pair_index].b {
            is_split = top(load_stored_part(push.record_a, body_a.frame), -contact.normal) >= level;
        }
    }
    return is_split;
}
