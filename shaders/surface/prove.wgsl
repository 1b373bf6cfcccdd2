// Marks the touches whose other part has no short way out from behind the exposed face. A sharp corner that has
// pierced a seam can leave each part sideways, so that no bare contact shows how deep it is. But it can't leave
// the surface so, if that goes on all round it for as far as it is deep.
// #use surface/neighbours

fn is_trapped(outward: vec3<f32>, depth: f32, is_backward: bool) -> bool {
    let lowest = support(other, -outward) - outward * other.radius;
    let foot = lowest + outward * depth;
    let middle = select(body_middle(), other.frame.position, own_is_a);
    let height = dot(middle - foot, outward);
    let has_sunk_past_front = is_backward && is_one_sided(own) && height <= weld();
    let across = select(perpendicular(outward), cross(Z, outward), params.dim == 2u);
    let ring = 2u * params.dim - 2u;
    var is_proven = true;
    // The surface must reach each point of a ring about the foot, and lie over the corner itself. For a body
    // that has sunk past a one-sided face, it need only lie over the body's middle. Last, nothing may stand
    // between that corner or middle and its foot, as the far side of a thin ridge would.
    let behind = select(lowest, middle, has_sunk_past_front);
    let over = select(foot, middle - outward * height, has_sunk_past_front);
    for (var probe = select(0u, ring, has_sunk_past_front); (probe <= ring + 1u) & is_proven; probe++) {
        let direction = select(across, cross(outward, across), probe >= 2u) * select(1.0, -1.0, probe % 2u == 1u);
        let point = foot + direction * depth;
        var witness = Witness(point, RING_SLACK * depth, outward, -FAR, point, false);
        if probe == ring {
            witness = Witness(select(lowest, over, has_sunk_past_front), 0.0, outward, -FAR, select(middle, over, has_sunk_past_front), false);
        } else if probe > ring {
            witness = Witness(over, 0.0, outward, FAR, behind, false);
        }
        is_proven = is_buried(witness, list_of(pair_index), true) == (probe <= ring);
    }
    return is_proven;
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    if !take_pair(SURFACES, thread) || (verdicts[pair_index].state & HAS_FACE) == 0u {
        return;
    }
    let verdict = verdicts[pair_index];
    let is_backward = (verdict.state & BACKWARD) != 0u;
    let distance = part_pairs[pair_index].distance;
    choose_site((verdict.state & ON_A) != 0u);
    if verdict.gap < DEPTH_BOUND * min(distance, 0.0) - slack() && (is_backward || distance <= weld()) {
        let outward = from_a_to_b(unrotate(pair_frame.rotation, verdict.axis));
        verdicts[pair_index].state |= select(0u, TRAPPED, is_trapped(outward, -verdict.gap, is_backward));
        report_cut_loops();
    }
}
