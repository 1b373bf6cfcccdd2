// Whether a neighbour of the own part *covers* a point, by touching it and reaching farther along a normal,
// or *hides* it, by standing between it and a viewpoint. Neighbours are found in the trees, so vertices need not be
// welded. Those of a level's part are in all the level's bodies that the moving one touches.
// #use surface/site shape/distance_field

struct Witness {
    point: vec3<f32>,
    // A neighbour must come this near the point, and reach past `level` along `outward`.
    radius: f32,
    outward: vec3<f32>,
    level: f32,
    // The point itself, if nothing is to hide it.
    viewpoint: vec3<f32>,
    // Whether the own part has no face that looks nearly along `outward`.
    is_on_edge: bool,
}

// By separating axes, for a segment that is `along` to each side of `middle`.
fn segment_meets(middle: vec3<f32>, along: vec3<f32>, node: TreeNode, padding: f32) -> bool {
    let half = 0.5 * (node.hi - node.lo) * (1.0 + PADDING) + padding;
    let offset = middle - 0.5 * (node.hi + node.lo);
    let reach = abs(along);
    return all(abs(offset) <= half + reach) & all(abs(cross(offset, along)) <= half.yzx * reach.zxy + half.zxy * reach.yzx);
}

fn buries(neighbour: Part, witness: Witness, rounding: f32) -> bool {
    let near = rounding + WELD * neighbour.size;
    var probe = witness.point;
    var hides = false;
    var least_rise = near;
    if kind_of(neighbour) == TRIANGLE {
        let front = front_of(neighbour);
        let heights = vec2(dot(front, witness.point), dot(front, witness.viewpoint)) - dot(front, neighbour.frame.position);
        hides = heights.x * sign(heights.y) < -near && (heights.y > 0.0 || !is_one_sided(neighbour));
        // An edge that ends in a triangle's face, as a wall's does in a floor, is no edge of the surface.
        least_rise = select(near, -near, witness.is_on_edge && abs(dot(front, witness.outward)) > COPLANAR);
        probe = mix(witness.point, witness.viewpoint, select(0.0, heights.x / (heights.x - heights.y), hides));
    }
    let distance = from_core(neighbour, probe).w - neighbour.radius;
    let rises = kind_of(neighbour) == HALF_SPACE || top(neighbour, witness.outward) > witness.level + least_rise;
    let covers = rises && distance <= witness.radius + near && (kind_of(neighbour) != HALF_SPACE || distance < -near);
    return covers || (hides && distance <= 2.0 * near);
}

// Tests each part of one body, except the one whose record is `skipped`.
fn is_buried_in(body: Placed, witness: Witness, skipped: u32) -> bool {
    let outward = unrotate(body.frame.rotation, witness.outward);
    let level = witness.level - dot(witness.outward, body.frame.position);
    let local = Witness(to_local(body.frame, witness.point), witness.radius, outward, level, to_local(body.frame, witness.viewpoint), witness.is_on_edge);
    let along = 0.5 * (local.viewpoint - local.point);
    let rounding = weld();
    // A shape with no tree is walked as one that is only its part.
    let root = root_of(body);
    let cursors = tree_of(root);
    var record = select(0u, root, cursors.y == 0u);
    var is_found = false;
    for (var at = cursors.x; ((record != 0u) | (at < cursors.y)) & !is_found; record = 0u) {
        while (record == 0u) & (at < cursors.y) {
            let node = load_scaled_node(root, at, body.frame.scale);
            let is_near = segment_meets(local.point + along, along, node, 4.0 * rounding + witness.radius);
            at = select(node.after, node.below, is_near);
            record = select(0u, node.record, is_near);
        }
        if record != 0u && record != skipped {
            is_found = buries(load_part(record, Frame(vec3(0.0), UNTURNED, body.frame.scale)), local, rounding);
        }
    }
    return is_found;
}

// `list` is the touch's list. The own part is tested too only if `asks_own` is set.
fn is_buried(witness: Witness, list: Cursor, asks_own: bool) -> bool {
    var body = body_b;
    if own_is_a {
        body = body_a;
    }
    var skipped = select(own.record, 0u, asks_own);
    var cursor = Cursor(select(LINK, list.touch, !own_is_a && is_in_joined_level()), list.left);
    loop {
        if is_buried_in(body, witness, skipped) {
            return true;
        }
        while is_in_list(cursor) && ((link_of(cursor.touch) & FIRST_OF_BODY) == 0u || part_pairs[cursor.touch].b == part_pairs[pair_index].b) {
            cursor = next_in_list(cursor);
        }
        if !is_in_list(cursor) {
            break;
        }
        body = placed_beside(pose_of(part_pairs[pair_index].a), pose_of(part_pairs[cursor.touch].b));
        skipped = 0u;
        cursor = next_in_list(cursor);
    }
    return false;
}
