// Breaks pairs of bodies into pairs of parts, and queues each for its first algorithm. Each round walks one tree with
// the other side's box, and defers to the next round whatever is not yet two parts. A walk that has spent its budget
// also defers the small subtrees that it meets, so each tree takes two rounds at most.
//
// A thread walks twice: to count what it finds, and once its workgroup has claimed the room, to store it.
// #use shared/round output/claims narrow/bodies narrow/queues narrow/schedule narrow/sizing shape/interior

// Each side is a range of a tree, or a part's record and 0.
struct Walk {
    a: u32,
    b: u32,
    side_a: vec2<u32>,
    side_b: vec2<u32>,
    candidate: u32,
}

var<storage, read> pairs: array<vec2<u32>>;
// Rounds write to its even and odd places in turn.
var<storage, read_write> walks: array<Walk>;

// In nodes.
const WALK_BUDGET: u32 = 2048u;
// In place of a queue: it goes to the next round.
const NEXT_ROUND: u32 = 3u;

// A component for each of the three first queues, and one for the next round. In the first walk it counts the thread's
// entries, and in the second it is the next place to store one.
var<private> places: vec4<u32>;
var<private> is_storing: bool;
// The next place in `part_pairs`, or NONE if there is no room for all of the thread's pairs.
var<private> next_part_pair: u32;

fn first_queue(tag_a: u32, tag_b: u32) -> u32 {
    let kinds = vec2(tag_a, tag_b) & vec2(KIND);
    let has_sphere = any(kinds == vec2(POINT)) && all(kinds != vec2(HULL));
    let are_upright = all(kinds == vec2(BOX)) && (tag_a & tag_b & UPRIGHT) != 0u;
    let is_closed = has_sphere || are_upright || kinds.y == HALF_SPACE || all(kinds == vec2(SEGMENT));
    return select(select(GJK, CLOSED_FORMS, is_closed), SUNKEN, kinds.y == COMPOSITE);
}

fn emit_walk(walk: Walk) {
    let waits_for_level = this_round() < params.level_rounds && max(walk.a, walk.b) < JOSTLE_LEVEL;
    var queue = NEXT_ROUND;
    if (walk.side_a.y | walk.side_b.y) == 0u && !waits_for_level {
        queue = first_queue(geometry[walk.side_a.x].w, tag_of(walk.side_b.x));
    }
    let is_chosen = vec4<u32>(vec4(queue) == vec4(CLOSED_FORMS, GJK, SUNKEN, NEXT_ROUND));
    let place = dot(places, is_chosen);
    places += is_chosen;
    if is_storing && queue == NEXT_ROUND && place < params.part_pair_capacity {
        walks[2u * place + this_round() % 2u] = walk;
    }
    if is_storing && queue != NEXT_ROUND && next_part_pair != NONE {
        part_pairs[next_part_pair] = PartPair(walk.a, walk.b, walk.side_a.x, walk.side_b.x, vec3(0.0), FAR, vec3(0.0), walk.candidate);
        queues[queue_word(queue, place)] = next_part_pair;
        next_part_pair++;
    }
}

// Everything within `reach` of an oriented box, in the frame of the tree.
struct BoxProbe {
    center: vec3<f32>,
    axes: mat3x3<f32>,
    half: vec3<f32>,
    reach: f32,
}

fn probe_of(part: Part, opened: Frame, margin: f32) -> BoxProbe {
    var other = part;
    if kind_of(part) == TRIANGLE {
        let lo = min(vec3(0.0), min(part.half, part.third));
        let hi = max(vec3(0.0), max(part.half, part.third));
        other.frame.position += rotate(part.frame.rotation, 0.5 * (hi + lo));
        other.half = 0.5 * (hi - lo);
    }
    let center = to_local(opened, other.frame.position);
    let scale = largest(abs(opened.position)) + largest(abs(center)) + other.size + margin;
    let reach = select(other.radius + margin + PADDING * scale, NO_RADIUS, kind_of(other) == HALF_SPACE);
    return BoxProbe(center, axes_of(compose(reversed(opened.rotation), other.frame.rotation)), other.half, reach);
}

fn meets_box(probe: BoxProbe, node: TreeNode) -> bool {
    let half = 0.5 * (node.hi - node.lo);
    let offset = 0.5 * (node.hi + node.lo) - probe.center;
    let reach = probe.reach + PADDING * largest(half);
    let apart = max(abs(offset) - half - extents_of(probe.axes, probe.half), vec3(0.0));
    let across = abs(offset * probe.axes) - extents_of(transpose(probe.axes), half) - probe.half;
    return (dot(apart, apart) <= reach * reach) & (largest(across) <= reach);
}

// The same for a half-space, whose probe has its origin and axes.
fn reaches_plane(probe: BoxProbe, node: TreeNode, margin: f32) -> bool {
    let half = 0.5 * (node.hi - node.lo);
    let middle = 0.5 * (node.hi + node.lo);
    let rounding = PADDING * (largest(abs(middle) + half) + largest(abs(probe.center)) + largest(abs(body_b.frame.position)) + margin);
    return dot(middle - probe.center, probe.axes[1]) - dot(half, abs(probe.axes[1])) <= margin + rounding;
}

// Tests the probe against a triangle's plane, which rules out much of a sloping triangle's box.
fn meets_part(probe: BoxProbe, record: u32, scale: f32) -> bool {
    let rows = rows_of(record);
    if (rows.first.w & KIND) != TRIANGLE {
        return true;
    }
    let triangle = part_from(rows, record, Frame(-probe.center, UNTURNED, scale));
    let front = front_of(triangle);
    let corners = vec3(0.0, dot(triangle.half, front), dot(triangle.third, front)) + dot(triangle.frame.position, front);
    let reach = dot(abs(front * probe.axes), probe.half) + probe.reach + PADDING * triangle.size;
    return (largest(corners) >= -reach) & (largest(-corners) >= -reach);
}

// Whether one thread can walk all of a subtree. In a height field that is a tile.
fn is_small(root: u32, cursor: u32, after: u32) -> bool {
    return select(after - cursor <= NODE_ROWS * WALK_BUDGET, height_of(cursor) <= FIELD_TILE_HEIGHT, is_field(root));
}

// A range of cursors, and the nodes that were spent before it.
struct Stretch {
    start: u32,
    end: u32,
    spent: u32,
}

// Walks a stretch of the first side that is a tree. Returns the stretch from its first find to its last.
fn open_tree(walk: Walk, stretch: Stretch) -> Stretch {
    let opens_a = walk.side_a.y != 0u;
    var opened = body_b;
    var other = body_a;
    if opens_a {
        opened = body_a;
        other = body_b;
    }
    let root = root_of(opened);
    let closed = select(walk.side_a, walk.side_b, opens_a);
    let margin = margin_between(walk.a, walk.b);
    let probe = probe_of(load_stored_part(select(root_of(other), closed.x, closed.y == 0u), other.frame), opened.frame, margin);
    let has_budget = all(select(walk.side_b, walk.side_a, opens_a) == tree_of(root));
    var found: Stretch;
    var spent = stretch.spent;
    for (var cursor = stretch.start; cursor < stretch.end; spent++) {
        let node = load_scaled_node(root, cursor, opened.frame.scale);
        let is_near = select(meets_box(probe, node), reaches_plane(probe, node, margin), probe.reach == NO_RADIUS);
        let is_deferred = has_budget && spent >= WALK_BUDGET && node.below != node.after && is_small(root, cursor, node.after);
        if is_near && (is_deferred || (node.record != 0u && meets_part(probe, node.record, opened.frame.scale))) {
            let side = select(vec2(node.record, 0u), vec2(cursor, node.after), is_deferred);
            emit_walk(Walk(walk.a, walk.b, select(closed, side, opens_a), select(side, closed, opens_a), walk.candidate));
            if found.end == 0u {
                found = Stretch(cursor, 0u, spent);
            }
            found.end = cursor + 1u;
        }
        cursor = select(node.after, node.below, is_near && !is_deferred);
    }
    return found;
}

// Its sides are both 0 if it is for another round.
fn fresh_walk(index: u32) -> Walk {
    let pair = pairs[index];
    let roots = vec2(root_of(pose_of(pair.x)), root_of(pose_of(pair.y)));
    let tags = vec2(geometry[roots.x].w, geometry[roots.y].w);
    let are_composite = (tags & vec2(KIND)) == vec2(COMPOSITE);
    let own_round = select(select(params.level_rounds, params.first_composite_round, any(are_composite)), 0u, pair.y >= JOSTLE_LEVEL);
    if own_round != this_round() {
        return Walk();
    }
    let have_triangles = are_composite & ((tags & vec2(HAS_TRIANGLES)) != vec2(0u));
    let is_swapped = have_triangles.x && !have_triangles.y && (tags.y & KIND) != HALF_SPACE;
    let bodies = select(pair, pair.yx, is_swapped);
    let ordered = select(roots, roots.yx, is_swapped);
    return Walk(bodies.x, bodies.y, tree_of(ordered.x), tree_of(ordered.y), index);
}

fn fresh_pairs_of(round_at: u32) -> vec2<u32> {
    return fresh_pairs(round_at, atomicLoad(&pair_counts[LEVEL_PAIRS]), atomicLoad(&pair_counts[FOUND]));
}

// The first workgroups take fresh pairs, and the rest what the last round left.
fn take_walk(index: u32) -> Walk {
    let fresh = fresh_pairs_of(this_round());
    let first_walker = groups_for(fresh) * GROUP;
    if index < fresh.y - fresh.x {
        return fresh_walk(fresh.x + index);
    }
    let waiting = min(atomicLoad(&pair_counts[WALKS + this_round()]), params.part_pair_capacity);
    if index >= first_walker && index - first_walker < waiting {
        return walks[2u * (index - first_walker) + (this_round() + 1u) % 2u];
    }
    return Walk();
}

// Turns the counts in `places` into places. Every thread calls it.
fn claim_capacity(lane: u32) {
    let next_walks = WALKS + this_round() + 1u;
    let pair_total = places.x + places.y + places.z;
    let tickets = vec2(claim(PART_PAIRS, pair_total), claim(next_walks, places.w));
    settle_claims(lane, (1u << QUEUES) - 1u);
    let firsts = vec2(first_place(PART_PAIRS, tickets.x), first_place(next_walks, tickets.y));
    if any((firsts > vec2(params.limit)) & (vec2(pair_total, places.w) > vec2(0u))) {
        atomicStore(&pair_counts[CUT_SHORT], 1u);
    }
    size_dispatch(next_walks, firsts.y, places.w, groups_for(fresh_pairs_of(this_round() + 1u)));

    let has_room = firsts.x <= params.part_pair_capacity && pair_total <= params.part_pair_capacity - firsts.x;
    next_part_pair = select(NONE, firsts.x, has_room);
    let counts = select(vec3(0u), places.xyz, has_room);
    let in_queues = vec3(claim(QUEUES + CLOSED_FORMS, counts.x), claim(QUEUES + GJK, counts.y), claim(QUEUES + SUNKEN, counts.z));
    settle_claims(lane, ~((1u << QUEUES) - 1u));
    places = vec4(first_place(QUEUES + CLOSED_FORMS, in_queues.x), first_place(QUEUES + GJK, in_queues.y), first_place(QUEUES + SUNKEN, in_queues.z), firsts.y);
    if this_round() == params.last_round {
        size_dispatch(QUEUES + CLOSED_FORMS, places.x, counts.x, 0u);
        size_dispatch(QUEUES + GJK, places.y, counts.y, 0u);
        size_dispatch(QUEUES + SUNKEN, places.z, counts.z, 0u);
    }
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    begin_claims(thread.lane);
    // The last round also sizes the dispatches for what earlier rounds have queued.
    if this_round() == params.last_round && thread_index(thread) <= SUNKEN {
        size_dispatch(QUEUES + thread.lane, 0u, queue_length(thread.lane), 0u);
    }
    let walk = take_walk(thread_index(thread));
    // Some pairs need no walk: two parts, or a part and the inside of a solid.
    var direct = walk.side_b;
    var stretch: Stretch;
    if (walk.side_a.y | walk.side_b.y) != 0u {
        load_bodies(walk.a, walk.b);
        let root = root_of(body_b);
        let may_be_inside = walk.side_a.y == 0u && interior_depth(root) != 0.0 && all(walk.side_b == tree_of(root));
        direct = vec2(select(0u, root, may_be_inside), 0u);
        let cursors = select(walk.side_b, walk.side_a, walk.side_a.y != 0u);
        stretch = Stretch(cursors.x, select(0u, cursors.y, atomicLoad(&pair_counts[CUT_SHORT]) == 0u), 0u);
    }
    for (var turn = 0u; turn < 2u; turn++) {
        is_storing = turn == 1u;
        if direct.x != 0u {
            emit_walk(Walk(walk.a, walk.b, walk.side_a, direct, walk.candidate));
        }
        if stretch.end != 0u {
            stretch = open_tree(walk, stretch);
        }
        if turn == 0u {
            claim_capacity(thread.lane);
        }
    }
    report_cut_loops();
}
