// How far a ray or a sphere goes before it touches a part, or FAR. It is 0 for one that starts inside.
// #use shape/descent query/surface

const CAST_ITERATIONS: u32 = 32u;

// The first time from 0 on at which `a t² + 2 b t + c` is not positive.
fn first_root(a: f32, b: f32, c: f32) -> f32 {
    // Dividing by the larger keeps the products in range.
    let unit = max(max(abs(b), sqrt(abs(c))), 1e-18);
    let discriminant = (b / unit) * (b / unit) - a * (c / unit / unit);
    let divisor = sqrt(max(discriminant, 0.0)) * unit - b;
    let root = select(FAR, c / max(divisor, TINY), discriminant >= 0.0 && divisor > TINY);
    return select(min(root, FAR), 0.0, c <= 0.0);
}

// The side of a cylinder or cone, whose radius is `radius` at the ray's start and grows by `widening`.
fn enter_side(start: vec3<f32>, direction: vec3<f32>, radius: f32, widening: f32) -> f32 {
    let a = dot(direction.xz, direction.xz) - widening * widening;
    return first_root(a, dot(start.xz, direction.xz) - radius * widening, dot(start.xz, start.xz) - radius * radius);
}

fn enter_capsule(part: Part, start: vec3<f32>, direction: vec3<f32>, padding: f32) -> f32 {
    // A bare segment is hit wherever its box is.
    let radius = max(part.radius, 2.0 * padding);
    let to_side = enter_side(start, direction, radius, 0.0);
    let on_side = start + direction * min(to_side, NO_RADIUS);
    if abs(on_side.y) < part.half.y || to_side == FAR {
        return to_side;
    }
    let from_end = on_side - Y * clamp(on_side.y, -part.half.y, part.half.y);
    return to_side + first_root(1.0, dot(from_end, direction), dot(from_end, from_end) - radius * radius);
}

fn enter_hull(hull: Hull, start: vec3<f32>, direction: vec3<f32>, padding: f32) -> f32 {
    var times = vec2(0.0, NO_RADIUS);
    spend(hull.face_count);
    for (var face = 0u; face < hull.face_count; face++) {
        let plane = bitcast<vec4<f32>>(geometry[hull.planes + face]);
        let descent = -dot(plane.xyz, direction);
        let time = (dot(plane.xyz, start) - plane.w - padding) / max(abs(descent), 1e-18);
        times = select(vec2(times.x, min(times.y, -time)), vec2(max(times.x, time), times.y), descent > 0.0);
    }
    return select(FAR, times.x, times.x <= times.y);
}

// The ray is brought to the part's box first, so that nothing large is squared.
fn enter_solid(part: Part, origin: vec3<f32>, along: vec3<f32>) -> f32 {
    let kind = kind_of(part);
    let direction = unrotate(part.frame.rotation, along);
    var start = to_local(part.frame, origin);
    if kind == HALF_SPACE {
        return select(select(FAR, start.y / max(-direction.y, 1e-18), direction.y < 0.0), 0.0, start.y <= 0.0);
    }
    let padding = TOUCH * (part.size + largest(abs(start)));
    let times = times_in_box(-part.half - part.radius, part.half + part.radius, start, direction, padding);
    if times.x > times.y {
        return FAR;
    }
    start += direction * times.x;
    var further = 0.0;
    if kind <= SEGMENT {
        further = enter_capsule(part, start, direction, padding);
    } else if kind == HULL {
        further = enter_hull(hull_of(part), start, direction, padding);
    } else if kind != BOX {
        let slope = select(0.0, 0.5 * part.half.x / max(part.half.y, 1e-6 * part.half.x + TINY), kind == CONE);
        further = enter_side(start, direction, part.half.x - slope * clamp(start.y + part.half.y, 0.0, 2.0 * part.half.y), -slope * direction.y);
    }
    return select(FAR, times.x + further, times.x + further <= times.y);
}

// Where a ray in a triangle's plane first crosses one of its edges. The corners are as seen along the ray.
fn enter_edges(x: vec3<f32>, y: vec3<f32>, depths: vec3<f32>, rounding: f32) -> f32 {
    let along_x = x.yzx - x;
    let along_y = y.yzx - y;
    let lengths = along_x * along_x + along_y * along_y;
    let shares = select(saturate(-(x * along_x + y * along_y) / max(lengths, vec3(TINY))), vec3(0.0), lengths <= vec3(rounding * rounding));
    let meets = abs(x + along_x * shares) + abs(y + along_y * shares) <= vec3(2.0 * rounding);
    let crossings = mix(depths, depths.yzx, shares);
    let first = -largest(-select(vec3(FAR), crossings, meets));
    return select(FAR, max(first, 0.0), largest(select(vec3(-FAR), crossings, meets)) >= -rounding);
}

// The corners are seen from along the ray, as in Woop, Benthin and Wald, "Watertight ray/triangle
// intersection" (2013). A shader's compiler may fuse operations, so an edge's test need not be the exact
// opposite of its neighbour's: a ray within rounding of an edge passes on both sides instead.
fn enter_triangle(rows: Rows, origin: vec3<f32>, direction: vec3<f32>) -> f32 {
    let corners = corners_from(rows, origin);
    let across = perpendicular(direction);
    let x = across * corners;
    let y = cross(direction, across) * corners;
    let depths = direction * corners;
    let spans = abs(x.yzx - x.zxy) + abs(y.yzx - y.zxy);
    let rounding = TOUCH * largest(abs(depths) + abs(x) + abs(y));
    var weights = x.yzx * (y.zxy - y.yzx) - y.yzx * (x.zxy - x.yzx);
    var slack = rounding * spans;
    if params.dim == 2u {
        weights = vec3(-x.y, x.x, 0.0);
        slack = vec3(rounding);
    }
    // The sum is negative for a ray that meets the front.
    let sum = weights.x + weights.y + weights.z;
    weights *= sign(sum);
    let shares = max(weights, vec3(0.0));
    let depth = dot(shares / max(shares.x + shares.y + shares.z, TINY), depths);
    let is_open = (rows.first.w & ONE_SIDED) != 0u && sum > 0.0;
    // Seen edge on, a triangle's weights are all rounding, and say nothing of where the ray passes.
    let is_edge_on = abs(sum) <= select(slack.x + slack.y + slack.z, slack.x, params.dim == 2u);
    if is_edge_on {
        return enter_edges(x, y, depths, rounding);
    }
    return select(FAR, max(depth, 0.0), all(weights >= -slack) && depth >= -rounding && !is_open);
}

// From behind, a sphere passes a one-sided triangle unless it starts in it, and a segment even then.
fn passes_behind(part: Part, outward: vec3<f32>, direction: vec3<f32>, time: f32) -> bool {
    let front = front_of(part);
    let is_at_back = dot(outward, front) < -FACE_LEAN;
    return (part.tag & ONE_SIDED) != 0u && select(is_at_back || dot(direction, front) > 0.0, is_at_back && params.dim == 2u, time == 0.0);
}

// Newton's method on the distance, which is convex along the path: each step goes to the plane that touches the
// part at its nearest point, and so never passes the first touch. A cast that runs out of steps hits early.
//
// Each step loads the part again, which takes fewer registers than holding it.
fn advance_to(record: u32, probe: Probe) -> f32 {
    var time = 0.0;
    var passes = false;
    for (var iteration = 0u; iteration < CAST_ITERATIONS; iteration++) {
        let center = probe.origin + probe.direction * time;
        let part = load_part(record, IDENTITY);
        let rounding = TOUCH * (part.size + probe.radius + largest(abs(center)) + time);
        var way: vec4<f32>;
        if kind_of(part) == TRIANGLE {
            way = from_triangle(part, center - part.frame.position);
            passes = passes_behind(part, way.xyz, probe.direction, time);
        } else {
            way = from_surface(part, center);
        }
        let gap = way.w - probe.radius;
        if gap <= rounding {
            break;
        }
        let speed = -dot(way.xyz, probe.direction);
        if gap > speed * (probe.reach - time) {
            return FAR;
        }
        time += gap / speed;
    }
    return select(time, FAR, passes);
}

fn enter_part(record: u32, probe: Probe) -> f32 {
    if probe.radius == 0.0 {
        let rows = rows_of(record);
        if (rows.first.w & KIND) == TRIANGLE {
            return enter_triangle(rows, probe.origin, probe.direction);
        }
        let part = part_from(rows, record, IDENTITY);
        if part.radius == 0.0 || kind_of(part) <= SEGMENT {
            return enter_solid(part, probe.origin, probe.direction);
        }
    }
    return advance_to(record, probe);
}
