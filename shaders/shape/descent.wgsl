// Walks a shape's tree from near to far, for a probe whose reach may shrink on the way.
//
// It has no stack. A node's children are tested in turn: leaves are returned at once, and of the others the
// nearest is opened. A *trail* holds a byte for each open node, with a bit for each child that is still to come.
// Those are tested again on the way back (compare Áfra and Szirmay-Kalos, "Stackless multi-BVH traversal", 2014).
// #use shape/part

// A sphere that moves along a unit vector, or a point that looks all round, as far as `reach`.
struct Probe {
    origin: vec3<f32>,
    radius: f32,
    direction: vec3<f32>,
    reach: f32,
    is_cast: bool,
}

struct Descent {
    root: u32,
    // The open node, or 0 for the whole tree, and the range of its children that is left. At the end that is 0.
    open: u32,
    cursor: u32,
    end: u32,
    // The number of the child at the cursor.
    child: u32,
    // The nearest child so far, and its cost, whose lowest bits are replaced by its number.
    nearest: u32,
    rank: u32,
    trail: vec4<u32>,
}

var<private> descent: Descent;
// How many more nodes and parts may be tested. A walk ends when this reaches 0.
var<private> steps_left: u32;

fn spend(steps: u32) {
    steps_left -= min(steps_left, steps);
}

// The times at which a ray enters and leaves a box, by Kay and Kajiya's slabs (1986). The box is widened
// by more than rounding, so that what grazes it passes.
fn times_in_box(lo: vec3<f32>, hi: vec3<f32>, origin: vec3<f32>, direction: vec3<f32>, padding: f32) -> vec2<f32> {
    let slowness = signs(direction) / max(abs(direction), vec3(1e-18));
    let widths = vec3(padding, padding, select(padding, 1.0, params.dim == 2u));
    let first = (lo - origin - widths) * slowness;
    let second = (hi - origin + widths) * slowness;
    return vec2(max(largest(min(first, second)), 0.0), -largest(-max(first, second)) * (1.0 + TOUCH));
}

// How far the probe must reach to meet a box, or FAR if it does not.
fn cost_of(probe: Probe, lo: vec3<f32>, hi: vec3<f32>) -> f32 {
    let rounding = TOUCH * largest(abs(probe.origin));
    let reach = max(probe.reach, 0.0) * (1.0 + PADDING);
    if probe.is_cast {
        let times = times_in_box(lo, hi, probe.origin, probe.direction, probe.radius + rounding);
        return select(FAR, times.x, times.x <= min(times.y, reach));
    }
    let gap = distance(clamp(probe.origin, lo, hi), probe.origin);
    return select(FAR, gap, gap <= reach + rounding);
}

// Orders children by cost. The cost's sign is left out, as it may be that of a zero.
fn rank_of(cost: f32, child: u32) -> u32 {
    return (bitcast<u32>(cost) & 0x7ffffff8u) | child;
}

fn children_of(root: u32, cursor: u32) -> vec2<u32> {
    let whole = tree_of(root);
    if cursor == 0u {
        return whole;
    }
    if is_field(root) {
        return vec2(cursor + 1u, min(after_cells(cursor), whole.y));
    }
    return cursor + vec2(NODE_ROWS, geometry[cursor].w);
}

fn parent_of(root: u32, cursor: u32) -> u32 {
    if is_field(root) {
        return select(field_parent(cursor), 0u, cursor == tree_of(root).x);
    }
    let back = geometry[cursor + 1u].w;
    return select(cursor - back, 0u, back == 0u);
}

fn begin_descent(root: u32) {
    let whole = tree_of(root);
    descent = Descent(root, 0u, whole.x, whole.y, 0u, 0u, NONE, vec4(255u, 0u, 0u, 0u));
}

// Tests the child at the cursor, and returns its part's record if it is a leaf that the probe meets.
fn test_child(probe: Probe) -> u32 {
    let node = load_node(descent.root, descent.cursor);
    // A child with no bit is not ranked, but walked in the tree's own order.
    let bit = select(0u, 1u << descent.child, descent.child < MAX_CHILDREN);
    let is_due = (descent.trail.x & bit) == bit;
    let cost = select(FAR, cost_of(probe, node.lo, node.hi), is_due);
    let is_open = cost < FAR && node.below != node.after;
    if is_open && bit != 0u {
        let rank = rank_of(cost, descent.child);
        descent.nearest = select(descent.nearest, descent.cursor, rank < descent.rank);
        descent.rank = min(descent.rank, rank);
    } else {
        descent.trail.x &= ~bit;
    }
    descent.cursor = select(node.after, node.below, is_open && bit == 0u);
    descent.child += u32(bit != 0u);
    return select(0u, node.record, cost < FAR);
}

// Once the children are tested, opens the nearest of them, or else goes back to the parent.
fn open_next() {
    // The bits from here up are of children that the node does not have.
    descent.trail.x &= ~(255u << descent.child) | ~255u;
    let trail = descent.trail;
    descent.child = 0u;
    if descent.rank != NONE {
        let left = vec4(trail.x & ~(1u << (descent.rank % MAX_CHILDREN)), trail.yzw);
        descent.trail = (left << vec4(8u)) | vec4(255u, left.xyz >> vec3(24u));
        descent.open = descent.nearest;
        descent.rank = NONE;
        // A full trail could not take another byte.
        descent.child = select(0u, MAX_CHILDREN, (descent.trail.w >> 24u) != 0u);
    } else {
        descent.trail = (trail >> vec4(8u)) | vec4(trail.yzw << vec3(24u), 0u);
        if all(descent.trail == vec4(0u)) {
            descent.cursor = 0u;
            descent.end = 0u;
            return;
        }
        descent.open = parent_of(descent.root, descent.open);
    }
    let children = children_of(descent.root, descent.open);
    descent.cursor = children.x;
    descent.end = children.y;
}

// The record of the next part whose box the probe meets, or 0 at the end. A shape with no tree is its only part.
fn next_part(probe: Probe) -> u32 {
    var record = 0u;
    if descent.end == 0u {
        record = descent.cursor;
        descent.cursor = 0u;
    }
    while (record == 0u) & (descent.end != 0u) & (steps_left > 0u) {
        let has_more = descent.child >= MAX_CHILDREN || ((descent.trail.x & 255u) >> descent.child) != 0u;
        if descent.cursor < descent.end && has_more {
            record = test_child(probe);
        } else {
            open_next();
        }
        steps_left--;
    }
    return record;
}
