// Each ray's first hit. Round 0 searches the BVH of the moving bodies, and round 1 that of the level for
// something nearer. Of equal hits the lowest body has it.
// #use shared/host shared/round bvh/traverse ray/ray ray/intersect shape/distance_field shape/ground

var<storage, read> leaves: array<Body>;
var<storage, read> leaf_filters: array<Filter>;
var<storage, read> poses: array<Pose>;
var<storage, read> rays: array<Ray>;
var<storage, read_write> hits: array<JostleHit>;

// Its reach shrinks to the nearest hit.
var<private> ray: Ray;
var<private> hit_body: u32;
var<private> hit_record: u32;

fn first_body() -> u32 {
    return select(0u, params.bodies, this_round() == 1u);
}

fn reaches_box(lo: vec3<f32>, hi: vec3<f32>, origin: vec3<f32>, direction: vec3<f32>) -> bool {
    let times = times_in_box(lo, hi, origin, direction, TOUCH * largest(abs(origin)));
    return times.x <= min(times.y, ray.reach * (1.0 + PADDING));
}

fn may_hold(node: u32) -> bool {
    let aabb = aabb_from(nodes[node].low, nodes[node].high);
    return ((nodes[node].low.w & ray.mask) != 0u) & reaches_box(aabb.lo, aabb.hi, ray.origin, ray.direction);
}

fn offer(distance: f32, body: u32, record: u32) {
    if distance < ray.reach || (distance == ray.reach && body < hit_body) {
        ray.reach = distance;
        hit_body = body;
        hit_record = record;
    }
}

// A shape with no tree is walked as one that is only its leaf.
fn cast_at_shape(body: u32) {
    let pose = poses[body - first_body()];
    let origin = to_local(Frame(pose.position, pose.rotation), ray.origin);
    let direction = unrotate(pose.rotation, ray.direction);
    let root = record_of(pose.shape, this_round() == 1u);
    let over = triangle_over(root, origin);
    if over != 0u {
        offer(0.0, body, over);
    }
    let rows = tree_of(root);
    var record = select(0u, rows.x, rows.y == 0u);
    for (var row = rows.x; (record != 0u) | (row < rows.y); record = 0u) {
        while (record == 0u) & (row < rows.y) {
            let node = load_node(row);
            let is_reached = reaches_box(node.lo, node.hi, origin, direction);
            row = select(node.after, row + 2u, is_reached);
            record = select(0u, node.leaf, is_reached);
        }
        var distance = FAR;
        if record != 0u && (geometry[record].w & KIND) == TRIANGLE {
            distance = enter_triangle(record, origin, direction);
        } else if record != 0u {
            distance = enter_solid(load_leaf(record, Frame(vec3(0.0), UNTURNED)), origin, direction);
        }
        offer(distance, body, record);
    }
}

fn visit(leaf: u32) -> bool {
    let body = leaves[leaf];
    let aabb = aabb_of(body);
    var layers = PLAIN.layers;
    if has(body, FILTERED) {
        layers = leaf_filters[index_of(body)].layers;
    }
    let index = first_body() + index_of(body);
    if (layers & ray.mask) != 0u && index != ray.excluded && reaches_box(aabb.lo, aabb.hi, ray.origin, ray.direction) {
        cast_at_shape(index);
    }
    return true;
}

fn normal_at_hit() -> vec3<f32> {
    let pose = poses[hit_body - first_body()];
    let leaf = load_leaf(hit_record, Frame(pose.position - ray.origin, pose.rotation));
    var normal = rotate(pose.rotation, front_of(leaf));
    if kind_of(leaf) != TRIANGLE {
        normal = from_core(leaf, ray.direction * ray.reach).xyz;
    }
    // A shape with no thickness has two faces there.
    return select(normal, -normal, dot(normal, ray.direction) > 0.0 && (ray.reach > 0.0 || kind_of(leaf) == TRIANGLE));
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let index = thread_index(thread);
    if index >= params.agents {
        return;
    }
    ray = rays[index];
    hit_body = JOSTLE_NO_BODY;
    if this_round() == 1u {
        ray.reach = hits[index].distance;
        hit_body = hits[index].body;
    }
    begin_traversal(0u, tree.leaves, NO_BUDGET);
    traverse();
    if hit_record != 0u {
        hits[index] = JostleHit(normal_at_hit(), ray.reach, hit_body, part_of(hit_record), subpart_of(hit_record));
    } else if this_round() == 0u {
        hits[index] = JostleHit(vec3(0.0), ray.reach, JOSTLE_NO_BODY, 0u, 0u);
    }
    report_cut_loops();
}
