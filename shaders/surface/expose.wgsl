// Says whether each bare contact is exposed, buried, or pushes to the back of a one-sided triangle.
// #use surface/neighbours narrow/link shape/interior

// Whether body a's part has sunk into the inside of b, so that its only touch with b is with the tangent plane.
fn has_sunk(list: Cursor) -> bool {
    var flags = 0u;
    var crosses_surface = false;
    for (var cursor = list; is_in_list(cursor); cursor = next_in_list(cursor)) {
        let touch = cursor.touch;
        if part_pairs[touch].b == part_pairs[pair_index].b {
            flags |= select(0u, link_of(touch), part_pairs[touch].record_a == part_a.record);
            crosses_surface |= (link_of(touch) & TANGENT) == 0u && part_pairs[touch].distance <= 0.0;
        }
    }
    return (flags & TANGENT) != 0u && ((flags & IS_BOUNDED) != 0u || !crosses_surface);
}

// Whether b is a one-sided segment with a's middle behind it, and behind its neighbours at convex corners.
fn is_behind_line() -> bool {
    if params.dim != 2u || !is_one_sided(part_b) {
        return false;
    }
    let front = front_of(part_b).xy;
    let corners = bitcast<vec4<f32>>(geometry[part_b.record + 3u]);
    let fronts = mat3x2(front, corners.xy, corners.zw);
    let levels = part_b.frame.position.xy * fronts + vec3(0.0, 0.0, dot(corners.zw, part_b.half.xy)) - weld();
    // The middle of an arch is in the air, and may be behind a spike that its leg touches in front.
    let is_part_behind = all(part_a.frame.position.xy * fronts < levels) || (geometry[root_of(body_a)].w & HOLDS_MIDDLE) != 0u;
    return all(body_middle().xy * fronts < levels) && is_part_behind;
}

// The verdict on the own part.
fn judge_site(list: Cursor) -> u32 {
    let contact = bare();
    let face = face_toward(own, contact.normal);
    if is_one_sided(own) && dot(face, contact.normal) < -FACE_LEAN {
        return select(BACKWARD, BEHIND, contact.distance > weld());
    }
    // An iteration finds the distance well, but its normal only roughly. If a face's normal gives that same
    // distance, it is the true one.
    let face_gap = -top(other, -face) - dot(contact.point_a, face);
    let is_on_face = dot(face, contact.normal) > FACE_ON && face_gap >= contact.distance - tolerance() / WITNESS_ERROR - TOUCH * pair_scale();
    let lean = distance(face, contact.normal);
    var witness = Witness(contact.point_a, weld() + slack() / clamp(lean, MIN_LEAN, 1.0), contact.normal, 0.0, other.frame.position, dot(face, contact.normal) <= COPLANAR);
    witness.radius = min(witness.radius, weld() + MAX_POINT_ERROR * other.size);
    if is_on_face {
        witness = Witness(inset(contact.point_a, face), 0.0, face, 0.0, other.frame.position, false);
        part_pairs[pair_index].normal = from_a_to_b(face);
    }
    witness.level = top(own, witness.outward);
    witness.point += witness.outward * select(0.0, witness.level - dot(witness.point, witness.outward), is_on_face);
    return select(EXPOSED, BURIED, is_buried(witness, list, false));
}

fn size_of(body: Placed) -> f32 {
    return row_vector(root_of(body) + 3u).y * body.frame.scale;
}

// The verdict on the part of the larger shape, or in the second turn on that of the smaller.
fn judge(list: Cursor, turn: u32) -> u32 {
    let is_tangent = (link_of(pair_index) & TANGENT) != 0u;
    if turn == 0u && ((interior_depth(root_of(body_b)) != 0.0 && is_tangent != has_sunk(list)) || is_behind_line()) {
        return 0u;
    }
    let is_a_larger = size_of(body_a) > size_of(body_b) && !body_b.is_level;
    choose_site(is_a_larger == (turn == 0u));
    let has_neighbours = (own.tag & IS_PART) != 0u || (!own_is_a && is_in_joined_level());
    // A plane's normal is the only one that it can push along.
    if !has_neighbours || is_tangent || kind_of(part_b) == HALF_SPACE {
        return EXPOSED;
    }
    let state = judge_site(list);
    return state | select(0u, ON_A, own_is_a && state != EXPOSED);
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    if !take_index(SURFACES, thread) {
        return;
    }
    var state = EXPOSED;
    var head: u32;
    for (var turn = 0u; (turn < 2u) & (state == EXPOSED); turn++) {
        // The parts are loaded for each turn, so that no register holds them while trees are searched.
        load_pair();
        head = head_of_list();
        state = judge(Cursor(head, MAX_SCANNED), turn);
    }
    let contact = stored();
    part_pairs[pair_index].candidate = head;
    verdicts[pair_index] = Verdict(rotate(pair_frame.rotation, contact.normal), contact.distance, contact.normal, state);
    report_cut_loops();
}
