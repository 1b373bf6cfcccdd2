// A sphere with anything but a hull, two capsules, two boxes that ignore their rotations, or a shape with a
// half-space, which is b.
// #use narrow/conclude shape/support shape/distance_field

// The nearest point of the one line is clamped, and then each segment's to the other's (Ericson,
// "Real-Time Collision Detection", 2005, 5.1.9).
fn between_segments() -> Closest {
    let along_a = rotate(part_a.frame.rotation, Y);
    let along_b = rotate(part_b.frame.rotation, Y);
    let offset = part_b.frame.position - part_a.frame.position;
    let across = cross(along_a, along_b);
    var s = clamp(dot(cross(offset, along_b), across) / max(dot(across, across), 1e-14), -part_a.half.y, part_a.half.y);
    let t = clamp(dot(along_a * s - offset, along_b), -part_b.half.y, part_b.half.y);
    let on_b = offset + along_b * t;
    s = clamp(dot(on_b, along_a), -part_a.half.y, part_a.half.y);
    let gap = on_b - along_a * s;
    // As the gap closes it is mostly rounding, which must not tilt the normal along a segment.
    let inside_a = abs(s) < part_a.half.y;
    let inside_b = abs(t) < part_b.half.y;
    var normal = select(gap, reject(gap, select(along_b, along_a, inside_a)), inside_a || inside_b);
    normal = select(normal, across * dot(across, gap), inside_a && inside_b && params.dim == 3u && dot(across, across) > CORES_MEET);
    return Closest(direction_or(normal, X), length(gap), part_a.frame.position + along_a * s);
}

fn between_upright_boxes() -> Closest {
    let offset = part_b.frame.position - part_a.frame.position;
    let nearest = from_box(part_a.half + part_b.half, offset);
    let middle = 0.5 * (max(-part_a.half, offset - part_b.half) + min(part_a.half, offset + part_b.half));
    let on_a = select(middle, part_a.half * signs(offset), nearest.xyz != vec3(0.0));
    // Nothing is turned, so each axis has only its own rounding, however thin the boxes are along it.
    let gaps = abs(offset) * (1.0 - TOUCH) - (part_a.half + part_b.half + radii() + pair_margin()) * (1.0 + TOUCH);
    return Closest(nearest.xyz, select(nearest.w, FAR, largest(gaps) > 0.0), part_a.frame.position + on_a);
}

fn above_half_space() -> Closest {
    let up = rotate(part_b.frame.rotation, Y);
    let lowest = support(part_a, -up);
    return Closest(-up, dot(lowest - part_b.frame.position, up), lowest);
}

fn with_sphere() -> Closest {
    let a_is_sphere = kind_of(part_a) == POINT;
    let center = select(part_b.frame.position, part_a.frame.position, a_is_sphere);
    var other = part_a;
    if a_is_sphere {
        other = part_b;
    }
    let nearest = from_core(other, center);
    let cores = Closest(-nearest.xyz, nearest.w, center);
    if a_is_sphere {
        return cores;
    }
    return flipped(cores);
}

fn test_pair() {
    var cores: Closest;
    if kind_of(part_b) == HALF_SPACE {
        cores = above_half_space();
    } else if any(kinds() == vec2(POINT)) {
        cores = with_sphere();
    } else if kind_of(part_b) == SEGMENT {
        cores = between_segments();
    } else {
        cores = between_upright_boxes();
    }
    if all(kinds() == vec2(SEGMENT)) && cores.distance < CORES_MEET * pair_scale() {
        leave_for_depth();
    } else {
        conclude(with_radii(cores));
    }
    report_cut_loops();
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    begin_claims(thread.lane);
    if take_pair(CLOSED_FORMS, thread) {
        test_pair();
    }
    hand_over(thread.lane);
}
