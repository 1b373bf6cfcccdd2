// The signed distance from a core to a point, in closed form. Each function gives the outward normal at
// the nearest point of the surface, and then the distance.
// #use shape/part

fn from_box(half: vec3<f32>, point: vec3<f32>) -> vec4<f32> {
    let excess = abs(point) - half;
    let outside = max(excess, vec3(0.0));
    let outward = direction_or(outside, axis_vector(greatest_axis(excess)));
    return vec4(outward * signs(point), dot(outward, excess));
}

// These two work in the half-plane through the axis, where x is the distance from it.
fn from_cylinder(half: vec2<f32>, point: vec2<f32>) -> vec3<f32> {
    return from_box(vec3(half, FAR), vec3(point, 0.0)).xyw;
}

fn from_cone(half: vec2<f32>, point: vec2<f32>) -> vec3<f32> {
    let from_rim = vec3(point - vec2(half.x, -half.y), 0.0);
    let side = vec3(-half.x, 2.0 * half.y, 0.0);
    let slant = direction_or(cross(side, Z), Y);
    let is_below = -from_rim.y > dot(from_rim, slant);
    let face = select(slant, -Y, is_below);
    let from_side = from_rim - side * share_along(side, from_rim);
    let over_base = (from_rim.x <= 0.0) & (from_rim.y <= 0.0);
    let over_side = (dot(from_rim, side) > 0.0) & (dot(from_rim - side, side) < 0.0);
    let is_inside = (dot(from_rim, face) <= 0.0) & (from_rim.x <= 0.0) & (point.y <= half.y);
    if is_inside | over_base | over_side {
        let normal = select(select(slant, -Y, over_base), face, is_inside);
        return vec3(normal.xy, dot(from_rim, normal));
    }
    return vec3(direction_or(from_side, face).xy, length(from_side));
}

// It has no inside, so the distance is never negative.
fn from_triangle(part: Part, point: vec3<f32>) -> vec4<f32> {
    let front = front_of(part);
    let b = part.half;
    let c = part.third;
    var offset = point - b * share_along(b, point);
    var is_over = (dot(point, b) > 0.0) & (dot(point - b, b) < 0.0);
    if params.dim == 3u {
        let second = point - c * share_along(c, point);
        let third = point - b - (c - b) * share_along(c - b, point - b);
        offset = select(offset, second, dot(second, second) < dot(offset, offset));
        offset = select(offset, third, dot(third, third) < dot(offset, offset));
        let within = vec3(dot(cross(b, point), front), dot(cross(c - b, point - b), front), dot(cross(point, c), front));
        is_over = all(within > vec3(TOUCH * part.size * (part.size + largest(abs(point)))));
    }
    let facing = front * select(1.0, -1.0, dot(point, front) < 0.0);
    let is_on = dot(offset, offset) <= TOUCH * TOUCH * part.size * part.size;
    let outward = select(direction_or(offset, facing), facing, is_over | is_on);
    return vec4(outward, select(length(offset), dot(point, facing), is_over));
}

// Outside the hull this is only a lower bound.
fn from_hull(hull: Hull, point: vec3<f32>) -> vec4<f32> {
    var nearest = vec4(Y, -FAR);
    for (var face = 0u; face < hull.face_count; face++) {
        let plane = bitcast<vec4<f32>>(geometry[hull.planes + face]);
        let height = dot(plane.xyz, point) - plane.w;
        nearest = select(nearest, vec4(plane.xyz, height), height > nearest.w);
    }
    return nearest;
}

fn from_core(part: Part, point: vec3<f32>) -> vec4<f32> {
    let kind = kind_of(part);
    let local = to_local(part.frame, point);
    var nearest = vec4(Y, local.y);
    if kind <= BOX {
        nearest = from_box(part.half, local);
    } else if kind == TRIANGLE {
        nearest = from_triangle(part, local);
    } else if kind == HULL {
        nearest = from_hull(hull_of(part), local / part.frame.scale) * vec4(vec3(1.0), part.frame.scale);
    } else if kind != HALF_SPACE {
        let outward = direction_or(local * (X + Z), X);
        let in_profile = vec2(dot(outward, local), local.y);
        let found = select(from_cylinder(part.half.xy, in_profile), from_cone(part.half.xy, in_profile), kind == CONE);
        nearest = vec4(outward * found.x + Y * found.y, found.z);
    }
    return vec4(rotate(part.frame.rotation, nearest.xyz), nearest.w);
}
