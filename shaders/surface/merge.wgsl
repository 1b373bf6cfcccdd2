// Writes the contacts of surfaces. With manifolds, the deepest touch along each normal of each pair of bodies
// writes one for all that share that normal. Round 1 is for those with the level.
// #use shared/round output/claims surface/touch surface/patch narrow/output

// Normals are the same if they round to one multiple of this, which is 0.9°.
const NORMAL_STEP: f32 = 1.0 / 64.0;

fn is_deeper(first: u32, second: u32) -> bool {
    let gaps = vec2(verdicts[first].gap, verdicts[second].gap);
    return gaps.x < gaps.y || (gaps.x == gaps.y && has_lower_parts(first, second));
}

fn share_a_manifold(first: u32, second: u32) -> bool {
    let is_same_normal = all(round(verdicts[first].aim / NORMAL_STEP) == round(verdicts[second].aim / NORMAL_STEP));
    return (verdicts[second].state & HAS_POINTS) != 0u && part_pairs[first].b == part_pairs[second].b && is_same_normal;
}

// Whether this touch is the one that writes its manifold. A spare touch writes only if no other contact is as near.
fn leads(touch: u32) -> bool {
    let is_spare = (verdicts[touch].state & IS_SPARE) != 0u;
    let distance = part_pairs[touch].distance;
    let horizon = max(distance, 0.0) * (1.0 + MANIFOLD_SLACK) + MANIFOLD_SLACK * size_of_a(touch);
    var is_beaten = false;
    for (var cursor = list_of(touch); is_in_list(cursor) & !is_beaten; cursor = next_in_list(cursor)) {
        let rival = cursor.touch;
        let state = verdicts[rival].state;
        if is_spare {
            let theirs = part_pairs[rival].distance;
            var is_better = theirs < distance || (theirs == distance && has_lower_parts(rival, touch));
            // Of two that both overlap, one that is not backward is better.
            if max(theirs, distance) <= 0.0 && ((state ^ verdicts[touch].state) & BACKWARD) != 0u {
                is_better = (state & BACKWARD) == 0u;
            }
            is_beaten = select((state & IS_SPARE) != 0u && is_better, verdicts[rival].gap <= horizon, (state & HAS_POINTS) != 0u);
        } else {
            is_beaten = is_set(FINDS_MANIFOLDS) && share_a_manifold(touch, rival) && is_deeper(rival, touch);
        }
    }
    return !is_beaten;
}

fn size_of_a(touch: u32) -> f32 {
    return load_stored_part(part_pairs[touch].record_a, pose_of(part_pairs[touch].a).frame).size;
}

// Offers the points of one touch. The id of each is its place in `patches`.
fn offer_patch(touch: u32) {
    for (var place = 0u; place < 4u; place++) {
        let point = patches[touch][place];
        if point.w < FAR {
            offer_in_order(Closest(manifold.normal, point.w, point.xyz), touch, place);
        }
    }
}

// Of points that reach equally far, that of the lowest parts is kept, so the result does not depend on the order of a list.
fn offer_in_order(point: Closest, touch: u32, place: u32) {
    let reaches = reaches_of(point.point_a);
    var places = reaches > manifold.reaches;
    let ties = reaches == manifold.reaches;
    if any(ties) {
        let holders = manifold.ids / 4u;
        places |= ties & vec4(has_lower_parts(touch, holders.x), has_lower_parts(touch, holders.y), has_lower_parts(touch, holders.z), has_lower_parts(touch, holders.w));
    }
    put_point(places, point);
    manifold.reaches = max(manifold.reaches, reaches);
    manifold.ids = select(manifold.ids, vec4(4u * touch + place), places);
}

// Fills the manifold that the touch leads.
fn merge_patches(touch: u32) {
    let normal = verdicts[touch].axis;
    start_manifold(normal, skewed(patch_directions(normal, pose_of(part_pairs[touch].a).frame.rotation)), 0u);
    let merges = is_set(FINDS_MANIFOLDS) && (verdicts[touch].state & HAS_POINTS) != 0u;
    var cursor = Cursor(select(LINK, list_of(touch).touch, merges), MAX_SCANNED);
    for (var member = touch; member != LINK; ) {
        offer_patch(member);
        while is_in_list(cursor) && (cursor.touch == touch || !share_a_manifold(touch, cursor.touch)) {
            cursor = next_in_list(cursor);
        }
        member = LINK;
        if is_in_list(cursor) {
            member = cursor.touch;
            cursor = next_in_list(cursor);
        }
    }
    var deepest = 0u;
    for (var place = 1u; place < 4u; place++) {
        deepest = select(deepest, place, patches[touch][place].w < patches[touch][deepest].w);
    }
    let point = patches[touch][deepest];
    let size = size_of_a(touch);
    let replaced = finish_manifold(Closest(normal, point.w, point.xyz), size, size + largest(abs(point.xyz)));
    manifold.ids = select(manifold.ids, vec4(4u * touch + deepest), replaced);
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    begin_claims(thread.lane);
    manifold.distances = vec4(FAR);
    if thread_index(thread) < queue_length(SURFACES) {
        let touch = queued(SURFACES, thread);
        let is_due = is_with_level(touch) == (this_round() == 1u) && (verdicts[touch].state & (HAS_POINTS | IS_SPARE)) != 0u;
        if is_due && leads(touch) {
            merge_patches(touch);
        }
    }
    let list = CONTACTS + this_round();
    let ticket = claim(list, point_count());
    settle_claims(thread.lane, NONE);
    var next = first_place(list, ticket);
    for (var place = 0u; place < 4u; place++) {
        if manifold.distances[place] < FAR {
            let source = manifold.ids[place] / 4u;
            var found = point_at(place);
            found.point_a += pose_of(part_pairs[source].a).frame.position;
            put_contact(contact_place(list, next), source, found, (verdicts[source].state & ~7u) + manifold.ids[place] % 4u);
            next++;
        }
    }
    report_cut_loops();
}
