// Finds the bodies that a probe may meet, from near to far: for each image of space, the level's and then the
// moving ones. As in `shape/descent`, a trail says which children are still to come, here in four bits a node.
// #use shared/host query/tree query/images

var<storage, read> level_tree: array<vec4<u32>>;
var<storage, read> moving_tree: array<vec4<u32>>;

// What a query sees.
struct JostleScope {
    // The layers that it meets.
    mask: u32,
    // JOSTLE_NO_SPACE for them all.
    space: u32,
    // A body that it passes over, or JOSTLE_NO_BODY.
    excluded: u32,
    // How many nodes, parts and faces it may test before it gives up with JOSTLE_OVER_LIMIT.
    budget: u32,
}

// A row of the moving bodies' tree, or with this bit of the level's, is a *place*.
const IN_LEVEL: u32 = 1u << 31u;

struct Search {
    probe: Probe,
    scope: JostleScope,
    // NONE at the end.
    image: u32,
    // IN_LEVEL or 0, and the height and first index of the four siblings that are open.
    tree: u32,
    height: u32,
    first: u32,
    trail: vec2<u32>,
}

var<private> search: Search;

fn row_at(place: u32) -> vec4<u32> {
    if place >= IN_LEVEL {
        return level_tree[place - IN_LEVEL];
    }
    return moving_tree[place];
}

// A tree is not searched unless it is the one that was meant, as its shapes may be gone.
fn are_trees_current() -> bool {
    let level = stamp_of(params.kept);
    return moving_tree[0].y == stamp_of(params.earlier) && (level == 0u || level_tree[0].y == level);
}

fn leaf_count_of(tree: u32) -> u32 {
    return select(row_at(tree).x, 0u, tree == IN_LEVEL && stamp_of(params.kept) == 0u);
}

fn begin_search(probe: Probe, scope: JostleScope, is_valid: bool) {
    search = Search(probe, scope, select(NONE, 0u, is_valid && are_trees_current()), 0u, 0u, 0u, vec2(0u));
    if WRAPS {
        search.probe.origin = wrapped(probe.origin);
    }
    steps_left = scope.budget;
}

fn open_next_tree() {
    if search.tree == 0u {
        search.image = next_image(search.probe, search.image);
    }
    search.tree ^= IN_LEVEL;
    let leaf_count = leaf_count_of(search.tree);
    search.height = height_for(leaf_count);
    search.first = 0u;
    search.trail = vec2(u32(leaf_count > 0u), 0u);
}

// How far the probe must reach to meet an entry, or FAR.
fn cost_of_entry(probe: Probe, place: u32, is_leaf: bool) -> f32 {
    let low = row_at(place);
    let kin = row_at(place + 2u);
    let corner = bitcast<vec3<f32>>(low.xyz);
    let reach = select(0.0, bitcast<f32>(kin.x), is_leaf);
    let far_corner = select(bitcast<vec3<f32>>(row_at(place + 1u).xyz), corner + reach, is_leaf);
    let spaces = select(kin.zw, vec2(select(kin.z, 0u, kin.z == NONE), kin.z), is_leaf);
    let space = search.scope.space;
    let is_seen = (low.w & search.scope.mask) != 0u && (space == NONE || (spaces.x <= space && space <= spaces.y));
    // A half-space is its own image.
    let is_repeat = WRAPS && reach >= NO_RADIUS && search.image != PRIMARY_IMAGE;
    return select(FAR, cost_of(probe, corner - reach, far_corner), is_seen && !is_repeat);
}

// Tests the open siblings that are still to come, and takes the nearest out of the trail. Returns its index, or NONE.
fn take_nearest(leaf_count: u32) -> u32 {
    let probe = towards_image(search.probe, search.image);
    let present = min(nodes_over(leaf_count, search.height) - search.first, 4u);
    let first_place = search.tree + entry_row(leaf_count, search.height, search.first);
    var rank = NONE;
    var met = 0u;
    for (var left = search.trail.x & ((1u << present) - 1u); left != 0u; left &= left - 1u) {
        let child = firstTrailingBit(left);
        let cost = cost_of_entry(probe, first_place + ENTRY_ROWS * child, search.height == 0u);
        met |= u32(cost < FAR) << child;
        rank = min(rank, select(NONE, rank_of(cost, child), cost < FAR));
        spend(1u);
    }
    search.trail.x = (search.trail.x & ~15u) | (met & ~(1u << (rank % 4u)));
    return select(search.first + rank % 4u, NONE, rank == NONE);
}

// Goes back to the last siblings of which one is still to come.
fn climb() {
    let levels = min(firstTrailingBit(search.trail.x) / 4u, 7u);
    search.trail = vec2((search.trail.x >> (4u * levels)) | (search.trail.y << (32u - 4u * levels)), search.trail.y >> (4u * levels));
    search.height += levels;
    search.first = (search.first >> (2u * levels)) & ~3u;
}

fn body_at(place: u32) -> u32 {
    return row_at(place + 2u).w + select(0u, JOSTLE_LEVEL, place >= IN_LEVEL);
}

// The place of the next body's leaf, or 0 at the end.
fn next_body() -> u32 {
    var found = 0u;
    while (found == 0u) & (search.image != NONE) & (steps_left > 0u) {
        if all(search.trail == vec2(0u)) {
            open_next_tree();
        } else if (search.trail.x & 15u) == 0u {
            climb();
        } else {
            let leaf_count = leaf_count_of(search.tree);
            let nearest = take_nearest(leaf_count);
            if nearest != NONE && search.height == 0u {
                let place = search.tree + entry_row(leaf_count, 0u, nearest);
                found = select(place, 0u, body_at(place) == search.scope.excluded);
            } else if nearest != NONE {
                search.trail = (search.trail << vec2(4u)) | vec2(15u, search.trail.x >> 28u);
                search.height--;
                search.first = 4u * nearest;
            }
        }
    }
    return found;
}

fn frame_at(place: u32) -> Frame {
    let scaled = bitcast<vec4<f32>>(row_at(place + 1u));
    let scale = length(scaled);
    return Frame(bitcast<vec3<f32>>(row_at(place).xyz), scaled / scale, scale);
}

fn root_at(place: u32) -> u32 {
    return record_of(row_at(place + 2u).y, place >= IN_LEVEL);
}

// The search's probe in the unscaled coordinates of a body's shape, with a little more reach for the rounding.
fn probe_in(frame: Frame, image: u32) -> Probe {
    let probe = towards_image(search.probe, image);
    let reach = (probe.reach + PADDING * abs(probe.reach)) / frame.scale;
    let direction = unrotate(frame.rotation, probe.direction);
    return Probe(to_local(frame, probe.origin) / frame.scale, probe.radius / frame.scale, direction, min(reach, NO_RADIUS), probe.is_cast);
}

fn status_of(is_valid: bool) -> u32 {
    let status = select(JOSTLE_COMPLETE, JOSTLE_OVER_LIMIT, steps_left == 0u);
    return select(JOSTLE_INVALID, select(JOSTLE_UNFINISHED, status, are_trees_current() && !are_loops_cut()), is_valid);
}
