// Turns each buried touch to the normal that clears its part soonest, out of its own exposed face and the
// normals of the other touches. Its aim becomes zero if it is dropped, and stays as it is if it must stand.
// #use surface/site

// No motion that clears the shapes is shorter than this.
fn proven_depth() -> f32 {
    var proven = 0.0;
    for (var cursor = list_of(pair_index); is_in_list(cursor); cursor = next_in_list(cursor)) {
        let state = verdicts[cursor.touch].state;
        let bare_depth = select(0.0, -part_pairs[cursor.touch].distance, state != 0u);
        let trapped_depth = select(0.0, -verdicts[cursor.touch].gap * PROVEN_SHARE, (state & TRAPPED) != 0u);
        proven = max(proven, max(bare_depth, trapped_depth));
    }
    return proven;
}

// Whether the part has some exposed surface that can push along this normal from a to b.
fn faces_along(normal: vec3<f32>, state: u32, face: vec3<f32>) -> bool {
    let is_round = own.radius > 0.0 || kind_of(own) == CYLINDER || kind_of(own) == CONE;
    return ((state & HAS_FACE) != 0u && dot(face, normal) > EDGE_ON) || (is_round && dot(stored().normal, normal) > FACE_ON);
}

// By the gap in w, and among equals by the normal itself, so that the result does not depend on the order of a list.
fn is_better(next: vec4<f32>, best: vec4<f32>) -> bool {
    return next.w > best.w || (next.w == best.w && precedes(bitcast<vec4<u32>>(next), bitcast<vec4<u32>>(best)));
}

fn aim(state: u32) -> vec3<f32> {
    if is_redundant(state) {
        return vec3(0.0);
    }
    let greatest_depth = DEPTH_BOUND * proven_depth();
    let horizon = max(stored().distance, 0.0) + slack();
    let face = unrotate(pair_frame.rotation, verdicts[pair_index].axis);
    var best = vec4(vec3(0.0), -FAR);
    var last = vec4(0.0);
    for (var cursor = list_of(pair_index); is_in_list(cursor); cursor = next_in_list(cursor)) {
        let lender = cursor.touch;
        let lent_gap = verdicts[lender].gap;
        let has_axis = (verdicts[lender].state & (EXPOSED | HAS_FACE)) != 0u && lent_gap >= -greatest_depth - slack();
        if !has_axis || part_pairs[lender].distance > horizon {
            continue;
        }
        let normal = unrotate(pair_frame.rotation, verdicts[lender].axis);
        // On a flat floor nearly all lend the same normal.
        if any(normal != last.xyz) {
            last = vec4(normal, -top(part_a, normal) - top(part_b, -normal));
        }
        // A part that gives no contact must be cleared by following the one that lends the normal.
        let bound = select(min(greatest_depth, DEPTH_BOUND * max(-lent_gap, 0.0)), greatest_depth, faces_along(normal, state, face));
        best = select(best, last, last.w >= -bound - slack() && is_better(last, best));
    }
    if best.w == -FAR && (state & HAS_FACE) != 0u {
        // The other part's own face lifts a thin plate off the top of a bump, where the slope's normal would
        // measure to the plate's far corner.
        let normal = -from_a_to_b(face_toward(other, -from_a_to_b(face)));
        let gap = -top(part_a, normal) - top(part_b, -normal);
        best = select(best, vec4(normal, gap), gap >= -greatest_depth - slack() && faces_along(normal, state, face));
    }
    if best.w == -FAR {
        return select(stored().normal, vec3(0.0), (state & (BACKWARD | MAY_HOOK)) == BACKWARD);
    }
    return select(vec3(0.0), best.xyz, faces_along(best.xyz, state, face));
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    if take_pair(SURFACES, thread) && (verdicts[pair_index].state & (BURIED | BACKWARD)) != 0u {
        let state = verdicts[pair_index].state;
        choose_site((state & ON_A) != 0u);
        verdicts[pair_index].aim = aim(state);
        report_cut_loops();
    }
}
