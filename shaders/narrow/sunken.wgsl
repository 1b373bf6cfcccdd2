// A part whose middle is inside a solid mesh, or in a height field's ground, meets the plane that touches the surface
// nearest that middle, as in `src/query/interior.rs`. `surface/expose` chooses between that and the triangles.
// #use narrow/enqueue narrow/link shape/descent shape/interior shape/distance_field shape/support

// The nodes that one search may test. If it runs out, it keeps the nearest triangle so far, which still leads outside.
const SEARCH_BUDGET: u32 = 4096u;

struct WayOut {
    // Into the solid.
    normal: vec3<f32>,
    length: f32,
    triangle: u32,
    // No wall of the ground that counts is nearer than this.
    clearance: f32,
}

// `middle` is in the solid's own coordinates. Across a hole, it may be in front of a triangle, which is then no
// way out.
fn way_out(root: u32, middle: vec3<f32>, minds_walls: bool) -> WayOut {
    var best = WayOut(Y, NO_RADIUS, 0u, NO_RADIUS);
    begin_descent(root);
    steps_left = SEARCH_BUDGET;
    loop {
        let record = next_part(Probe(middle, 0.0, vec3(0.0), best.length, false));
        if record == 0u {
            break;
        }
        let triangle = load_part(record, Frame(-middle, UNTURNED, 1.0));
        let way = from_triangle(triangle, -triangle.frame.position);
        if kind_of(triangle) == TRIANGLE && dot(triangle.frame.position, front_of(triangle)) > 0.0 {
            if (triangle.tag & BOUNDS_INSIDE) != 0u && way.w < best.length {
                best = WayOut(way.xyz, way.w, record, min(best.clearance, way.w));
            }
            best.clearance = min(best.clearance, select(FAR, way.w, minds_walls));
        }
    }
    return best;
}

// Returns whether the part has sunk.
fn test_pair() -> bool {
    let scale = body_b.frame.scale;
    let middle = to_local(body_b.frame, part_a.frame.position) / scale;
    if triangle_over(part_b.record, middle) == 0u {
        return false;
    }
    // A whole body whose middle is in the ground is pushed up, however near a wall it is.
    let way = way_out(part_b.record, middle, (part_a.tag & IS_PART) != 0u);
    if way.triangle == 0u {
        return false;
    }
    // The parts are loaded again, so that no register has held them while the tree was searched.
    part_pairs[pair_index].record_b = way.triangle;
    load_pair();
    let lowest = support(part_a, way.normal) + way.normal * part_a.radius;
    let depth = way.length * scale + dot(lowest - part_a.frame.position, way.normal);
    let proven_depth = way.clearance * scale + part_a.radius - min(from_core(part_a, part_a.frame.position).w, 0.0);
    store(Closest(way.normal, -depth, lowest));
    link(TANGENT | select(0u, IS_BOUNDED, depth <= DEPTH_BOUND * proven_depth + WELD * part_a.size));
    return true;
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    begin_claims(thread.lane);
    var queue = NONE;
    if take_pair(SUNKEN, thread) {
        queue = select(NONE, SURFACES, test_pair());
        report_cut_loops();
    }
    let ticket = claim_in_queue(queue);
    settle_claims(thread.lane, NONE);
    enqueue(queue, ticket);
}
