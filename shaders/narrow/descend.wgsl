// Breaks pairs of bodies into pairs of leaves. Round 0 takes the broad phase's pairs. Each round walks
// one tree with the other side's box, and leaves to the next round what is not yet two leaves. A walk
// that spends its budget leaves the rest of its tree too, in slices. So four rounds are enough.
// #use shared/round narrow/bodies narrow/part_pair shape/ground

// Each side is a range of a tree, or a leaf's record and 0.
struct Walk {
    a: u32,
    b: u32,
    side_a: vec2<u32>,
    side_b: vec2<u32>,
    candidate: u32,
}

var<storage, read> pairs: array<vec2<u32>>;
// Rounds write to its two halves in turn.
var<storage, read_write> walks: array<Walk>;

// In nodes.
const WALK_BUDGET: u32 = 2048u;

fn first_queue(tag_a: u32, tag_b: u32) -> u32 {
    let kinds = vec2(tag_a, tag_b) & vec2(KIND);
    if kinds.y == COMPOSITE {
        return SUNKEN;
    }
    if any(kinds == vec2(POINT)) && all(kinds != vec2(HULL)) {
        return SPHERES;
    }
    let is_closed = kinds.y == HALF_SPACE || all(kinds == vec2(SEGMENT)) || (tag_a & tag_b & UPRIGHT) != 0u;
    return select(GJK, CLOSED_FORMS, is_closed);
}

fn hand_on(walk: Walk) {
    if (walk.side_a.y | walk.side_b.y) != 0u {
        let place = reserve(WALKS + this_round(), 1u);
        if place < params.part_pair_capacity / 2u {
            walks[2u * place + this_round() % 2u] = walk;
        }
        return;
    }
    let place = reserve(PART_PAIRS, 1u);
    if place < params.part_pair_capacity {
        let queue = first_queue(geometry[walk.side_a.x].w, geometry[walk.side_b.x].w);
        let candidate = walk.candidate | (queue << STATE_SHIFT);
        part_pairs[place] = PartPair(walk.a, walk.b, walk.side_a.x, walk.side_b.x, vec3(0.0), FAR, vec3(0.0), candidate);
    }
}

// Everything within `reach` of an oriented box, in the frame of the tree.
struct Probe {
    center: vec3<f32>,
    axes: mat3x3<f32>,
    half: vec3<f32>,
    reach: f32,
}

fn probe_of(other: Leaf, opened: Frame) -> Probe {
    let center = to_local(opened, other.frame.position);
    let scale = largest(abs(opened.position)) + largest(abs(center)) + other.size + params.margin;
    let reach = select(other.radius + params.margin + PADDING * scale, NO_RADIUS, kind_of(other) == HALF_SPACE);
    return Probe(center, axes_of(compose(reversed(opened.rotation), other.frame.rotation)), other.half, reach);
}

fn meets_box(probe: Probe, node: TreeNode) -> bool {
    let half = 0.5 * (node.hi - node.lo);
    let offset = 0.5 * (node.hi + node.lo) - probe.center;
    let reach = probe.reach + PADDING * largest(half);
    let apart = max(abs(offset) - half - extents_of(probe.axes, probe.half), vec3(0.0));
    let across = abs(offset * probe.axes) - extents_of(transpose(probe.axes), half) - probe.half;
    return (dot(apart, apart) <= reach * reach) & (largest(across) <= reach);
}

// A sloping triangle's box holds much that its plane rules out.
fn meets_leaf(probe: Probe, record: u32) -> bool {
    if (geometry[record].w & KIND) != TRIANGLE {
        return true;
    }
    let triangle = load_leaf(record, Frame(-probe.center, UNTURNED));
    let front = front_of(triangle);
    let corners = vec3(0.0, dot(triangle.half, front), dot(triangle.third, front)) + dot(triangle.frame.position, front);
    let reach = dot(abs(front * probe.axes), probe.half) + probe.reach + PADDING * triangle.size;
    return (largest(corners) >= -reach) & (largest(-corners) >= -reach);
}

fn open_tree(walk: Walk) {
    let opens_a = walk.side_a.y != 0u;
    var opened = body_b.frame;
    var other = body_a;
    if opens_a {
        opened = body_a.frame;
        other = body_b;
    }
    let closed = select(walk.side_a, walk.side_b, opens_a);
    let probe = probe_of(load_leaf(select(root_of(other), closed.x, closed.y == 0u), other.frame), opened);
    let rows = select(walk.side_b, walk.side_a, opens_a);
    var row = rows.x;
    for (var spent = 0u; (row < rows.y) & !over_limit; spent++) {
        var side = vec2(row, min(row + 2u * WALK_BUDGET, rows.y));
        if spent < WALK_BUDGET {
            let node = load_node(row);
            let is_near = meets_box(probe, node);
            row = select(node.after, row + 2u, is_near);
            side = vec2(select(0u, node.leaf, is_near && node.leaf != 0u && meets_leaf(probe, node.leaf)), 0u);
        } else {
            row = side.y;
        }
        if side.x != 0u {
            hand_on(Walk(walk.a, walk.b, select(closed, side, opens_a), select(side, closed, opens_a), walk.candidate));
        }
    }
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let index = thread_index(thread);
    var walk: Walk;
    if this_round() == 0u {
        if index >= min(atomicLoad(&pair_counts[FOUND]), params.capacity) {
            return;
        }
        walk = Walk(pairs[index].x, pairs[index].y, vec2(0u), vec2(0u), index);
    } else {
        if index >= min(atomicLoad(&pair_counts[WALKS + this_round() - 1u]), params.part_pair_capacity / 2u) {
            return;
        }
        walk = walks[2u * index + (this_round() + 1u) % 2u];
    }
    load_bodies(walk.a, walk.b);
    if this_round() == 0u {
        walk.side_a = tree_of(root_of(body_a));
        walk.side_b = tree_of(root_of(body_b));
    }
    if (walk.side_a.y | walk.side_b.y) == 0u {
        hand_on(walk);
    } else {
        let root = root_of(body_b);
        if walk.side_a.y == 0u && ground_depth(root) != 0.0 && all(walk.side_b == tree_of(root)) {
            hand_on(Walk(walk.a, walk.b, walk.side_a, vec2(root, 0u), walk.candidate));
        }
        over_limit = atomicLoad(&pair_counts[CUT_SHORT]) != 0u;
        open_tree(walk);
        report_cut_loops();
    }
}
