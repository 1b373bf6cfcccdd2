// Finds the points of each touch along its aim. From here on its normal and points have the world's axes.
// #use surface/touch surface/patch narrow/manifold

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    if !take_pair(SURFACES, thread) {
        return;
    }
    let aim = verdicts[pair_index].aim;
    let is_active = (verdicts[pair_index].state & (EXPOSED | BURIED | BACKWARD)) != 0u;
    let is_turned = any(aim != stored().normal);
    let is_dropped = !is_active || all(aim == vec3(0.0));
    let is_tangent = (link_of(pair_index) & TANGENT) != 0u;
    start_manifold(aim, mat2x3<f32>(), 0u);
    if !is_dropped && (is_turned || (needs_manifold() && !is_tangent)) {
        find_manifold(aim, patch_directions(aim, body_a.frame.rotation)[0]);
    }

    // These are read only now, so that no register holds them while the features are clipped.
    let verdict = verdicts[pair_index];
    let contact = stored();
    let rotation = pose_of(part_pairs[pair_index].b).frame.rotation;
    var deepest = contact;
    if is_turned {
        deepest = manifold.deepest;
    }
    // Parts that are apart stay apart when turned, unless one has passed through the surface.
    let is_apart = contact.distance > WELD * pair_scale() && (verdict.state & BACKWARD) == 0u;
    let has_points = !is_dropped && deepest.distance < FAR && !(is_apart && deepest.distance < -WELD * pair_scale());
    if !has_points {
        deepest = contact;
        // A backward touch's last resort is to leave by the front.
        if (verdict.state & (BACKWARD | HAS_FACE)) == (BACKWARD | HAS_FACE) {
            deepest = Closest(unrotate(rotation, verdict.axis), max(verdict.gap, DEPTH_BOUND * min(contact.distance, 0.0)), contact.point_a);
        }
    }
    if !has_points || !needs_manifold() {
        manifold.distances = vec4(FAR);
    }
    finish_manifold(deepest, pair_size(), pair_scale());
    for (var place = 0u; place < 4u; place++) {
        let point = point_at(place);
        patches[pair_index][place] = vec4(rotate(rotation, point.point_a), point.distance);
    }
    let outcome = select(select(0u, IS_SPARE | (verdict.state & BACKWARD), is_active), HAS_POINTS, has_points);
    verdicts[pair_index] = Verdict(rotate(rotation, deepest.normal), deepest.distance, deepest.normal, outcome + manifold.ids.x);
    report_cut_loops();
}
