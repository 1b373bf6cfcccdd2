// Pairs with no closed form. Those whose cores overlap go on to find their depth.
// #use narrow/gjk narrow/conclude

fn test_pair() {
    var start = direction_or(part_b.frame.position - part_a.frame.position, X);
    if kind_of(part_b) == TRIANGLE {
        let front = front_of(part_b);
        start = select(front, -front, dot(front, start) < 0.0);
    }
    let reach = contact_reach() + radii();
    var found = gjk(start, vec3(0.0), reach);
    if found.least <= 0.0 {
        leave_for_depth();
    } else if found.least <= reach {
        // Bounds that lie on both sides of the margin make a contact, never a miss.
        found.closest.distance = min(found.closest.distance, pair_margin() + radii());
        conclude(with_radii(found.closest));
    }
    report_cut_loops();
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    begin_claims(thread.lane);
    if take_pair(GJK, thread) {
        test_pair();
    }
    hand_over(thread.lane);
}
