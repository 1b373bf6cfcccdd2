// Where the contact of a pair of parts goes. A thread decides that alone, and then all call `hand_over`.
// #use narrow/enqueue narrow/link narrow/output

// The queues that find the pair's depth and that write its contact, or NONE.
var<private> depth_queue: u32 = NONE;
var<private> writing_queue: u32 = NONE;
// A contact that this kernel writes itself, if its distance is not FAR.
var<private> finished: Closest = Closest(X, FAR, X);

// Later kernels will read the stored contact, which may be stored after this.
fn leave_for_writing() {
    writing_queue = select(UNWRITTEN, SURFACES, is_with_surface() || is_with_level(pair_index));
    if is_with_surface() {
        link(0u);
    }
}

fn conclude(closest: Closest) {
    if closest.distance > contact_reach() {
        return;
    }
    if is_with_surface() || is_with_level(pair_index) || needs_manifold() {
        store(closest);
        leave_for_writing();
    } else {
        finished = closest;
    }
}

// For a pair whose cores overlap.
fn leave_for_depth() {
    let has_few_edges = (kinds() <= vec2(BOX)) | (kinds() == vec2(TRIANGLE));
    depth_queue = select(EPA, SAT, params.dim == 2u || all(has_few_edges) || any(kinds() == vec2(POINT)));
    leave_for_writing();
}

fn hand_over(lane: u32) {
    let tickets = vec3(claim_in_queue(depth_queue), claim_in_queue(writing_queue), claim(CONTACTS, u32(finished.distance < FAR)));
    settle_claims(lane, NONE);
    enqueue(depth_queue, tickets.x);
    enqueue(writing_queue, tickets.y);
    if finished.distance < FAR {
        put_contact(first_place(CONTACTS, tickets.z), pair_index, in_world(pair_index, finished), 0u);
    }
}
