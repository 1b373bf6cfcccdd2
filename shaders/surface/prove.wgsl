// Marks the touches whose other part has no short way out from behind the exposed face. A sharp corner that has
// pierced a seam can leave each part sideways, so that no bare contact shows how deep it is. But it can't leave
// the surface so, if that goes on all round it for as far as it is deep.
// #use surface/neighbours

// How many points are probed round a corner in 3D. Solids need the diagonals too, since two thin walls that
// cross can hold all of the other four.
const SHEET_RING: u32 = 4u;
const SOLID_RING: u32 = 8u;
// In a solid the rings have this many radii, each twice the one before. The small ones find a narrow hole that
// the body stands in.
const SOLID_RADII: u32 = 5u;

// The unit vector at a share of a whole turn round `normal`.
fn direction_around(normal: vec3<f32>, share: f32) -> vec3<f32> {
    let across = select(perpendicular(normal), cross(Z, normal), params.dim == 2u);
    // WGSL bounds the error of a sine only from −π to π.
    let angle = radians(360.0) * (share - 0.5);
    return across * cos(angle) + cross(normal, across) * select(sin(angle), 0.0, params.dim == 2u);
}

// All the probes go through one loop, so that the search is compiled once. In order, they ask that:
//
// 1. A sheet reaches each point of a ring about the corner's foot. A face of a solid may be far from the body, as
//    the top of a wall is, so a solid must hold rings inside it, halfway from the corner to the face. A part that
//    does not reach the face might leave by the back, so for that there are also rings as far below its top.
// 2. The surface lies over the corner. For a body that has sunk past a one-sided face, it need only lie over
//    the body's middle, and no ring is probed.
// 3. Nothing stands between that corner or middle and its foot, as the far side of a thin ridge would.
fn is_trapped(outward: vec3<f32>, depth: f32, is_backward: bool) -> bool {
    let corner = support(other, -outward) - outward * other.radius;
    let middle = select(body_middle(), other.frame.position, own_is_a);
    let height = dot(middle - corner, outward) - depth;
    let has_sunk_past_front = is_backward && is_one_sided(own) && height <= weld();
    let behind = select(corner, middle, has_sunk_past_front);
    let rise = select(depth, -height, has_sunk_past_front);

    let is_sheet = kind_of(own) == TRIANGLE;
    let summit = support(other, outward) + outward * other.radius;
    let centers = select(1u, 2u, dot(summit - corner, outward) < depth);
    let ring = select(select(SOLID_RING, SHEET_RING, is_sheet), 2u, params.dim == 2u);
    let ring_probes = select(centers * SOLID_RADII * ring, ring, is_sheet);
    var is_proven = true;
    for (var probe = select(0u, ring_probes, has_sunk_past_front); (probe <= ring_probes + 1u) & is_proven; probe++) {
        let foot = behind + outward * rise;
        let offset = direction_around(outward, f32(probe % ring) / f32(ring)) * depth;
        var witness = Witness(foot + offset, RING_SLACK * depth, outward, -FAR, foot + offset, false);
        if probe > ring_probes {
            witness = Witness(foot, 0.0, outward, FAR, behind, false);
        } else if probe == ring_probes {
            witness = Witness(select(behind, foot, has_sunk_past_front), 0.0, outward, -FAR, select(middle, foot, has_sunk_past_front), false);
        } else if !is_sheet {
            let center = select(summit - outward * (0.5 * depth), mix(behind, foot, 0.5), probe < SOLID_RADII * ring);
            let halvings = SOLID_RADII - 1u - probe / ring % SOLID_RADII;
            witness = Witness(center + offset * WIDEST_RING / f32(1u << halvings), 0.0, outward, -FAR, middle, false);
        }
        is_proven = is_buried(witness, list_of(pair_index), true) == (probe <= ring_probes);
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
