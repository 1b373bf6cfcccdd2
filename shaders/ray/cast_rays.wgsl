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
// Where the ray starts, as it stands to the image that it hits.
var<private> hit_origin: vec3<f32>;

// In periods: how far bodies reach from the middle of the primary box, and how far a ray goes.
const IMAGE_REACH: f32 = 0.76;
const LONGEST_PATH: f32 = 64.0;

fn first_body() -> u32 {
    return select(0u, params.bodies, this_round() == 1u);
}

fn reaches_box(lo: vec3<f32>, hi: vec3<f32>, origin: vec3<f32>, direction: vec3<f32>) -> bool {
    let times = times_in_box(lo, hi, origin, direction, TOUCH * largest(abs(origin)));
    return times.x <= min(times.y, ray.reach * (1.0 + PADDING));
}

fn may_hold(node: u32) -> bool {
    let aabb = aabb_from(nodes[node].low, nodes[node].high);
    return ((nodes[node].low.w & ray.mask) != 0u) & is_in_range(ray.space, nodes[node].kin.zw) & reaches_box(aabb.lo, aabb.hi, ray.origin, ray.direction);
}

fn offer(distance: f32, body: u32, record: u32) {
    if distance < ray.reach || (distance == ray.reach && body < hit_body) {
        ray.reach = distance;
        hit_body = body;
        hit_record = record;
        hit_origin = ray.origin;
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
    var rules = PLAIN;
    if has(body, FILTERED) {
        rules = leaf_filters[index_of(body)];
    }
    let index = first_body() + index_of(body);
    if (rules.layers & ray.mask) != 0u && is_in_range(ray.space, range_of(rules.space)) && index != ray.excluded && reaches_box(aabb.lo, aabb.hi, ray.origin, ray.direction) {
        cast_at_shape(index);
    }
    return true;
}

fn cast_at_tree() {
    begin_traversal(0u, tree.leaves, NO_BUDGET);
    traverse();
}

// These three follow one axis, in periods and the ray's way along it. `path` is its start and its speed.
fn first_image(path: vec2<f32>, times: vec2<f32>) -> f32 {
    return ceil(path.x + path.y * times.x - IMAGE_REACH);
}

fn reaches_image(image: f32, path: vec2<f32>, times: vec2<f32>) -> bool {
    return image <= path.x + path.y * min(times.y, ray.reach) + IMAGE_REACH;
}

fn times_at_image(image: f32, path: vec2<f32>, times: vec2<f32>) -> vec2<f32> {
    return clamp((image - path.x + vec2(-IMAGE_REACH, IMAGE_REACH)) / max(path.y, TINY), times.xx, times.yy);
}

// The first image on the ray's way from `least` on, in the order of x, y and z, or FAR if there is none.
// It works from the start each time, so that no register holds its state while the tree is searched.
fn next_image(origin: vec3<f32>, least: vec3<f32>) -> vec3<f32> {
    let starts = origin * signs(ray.direction) * params.inverse_period.xyz;
    let speeds = abs(ray.direction) * params.inverse_period.xyz;
    let paths = transpose(mat2x3(starts, speeds));
    let whole = vec2(0.0, min(ray.reach, LONGEST_PATH / max(largest(speeds), TINY)));
    var image = vec3(max(least.x, first_image(paths[0], whole)), least.yz);
    while reaches_image(image.x, paths[0], whole) {
        let in_x = times_at_image(image.x, paths[0], whole);
        image.y = max(image.y, first_image(paths[1], in_x));
        let in_y = times_at_image(image.y, paths[1], in_x);
        image.z = max(image.z, first_image(paths[2], in_y));
        if !reaches_image(image.y, paths[1], in_x) {
            image = vec3(image.x + 1.0, -FAR, -FAR);
        } else if !reaches_image(image.z, paths[2], in_y) {
            image = vec3(image.x, image.y + 1.0, -FAR);
        } else {
            return image;
        }
    }
    return vec3(FAR);
}

fn cast_at_images() {
    let origin = wrapped(ray.origin);
    for (var image = vec3(-FAR); ; image.z += 1.0) {
        image = next_image(origin, image);
        if image.x == FAR {
            break;
        }
        ray.origin = origin - image * signs(ray.direction) * period();
        cast_at_tree();
    }
}

fn normal_at_hit() -> vec3<f32> {
    let pose = poses[hit_body - first_body()];
    let leaf = load_leaf(hit_record, Frame(pose.position - select(ray.origin, hit_origin, WRAPS), pose.rotation));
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
    if WRAPS {
        cast_at_images();
    } else {
        cast_at_tree();
    }
    if hit_record != 0u {
        hits[index] = JostleHit(normal_at_hit(), ray.reach, hit_body, part_of(hit_record), subpart_of(hit_record));
    } else if this_round() == 0u {
        hits[index] = JostleHit(vec3(0.0), ray.reach, JOSTLE_NO_BODY, 0u, 0u);
    }
    report_cut_loops();
}
