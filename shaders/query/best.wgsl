// The first hit of a cast, or the least signed distance from a point. A tie goes to the body with the lowest number.
// #use shared/bits query/search query/intersect shape/interior

// A part, or 0, and how far away it is.
struct Found {
    record: u32,
    distance: f32,
}

// There is no margin behind a one-sided triangle. From inside a solid, only the backs of its triangles count.
fn distance_to_part(record: u32, point: vec3<f32>, is_inside: bool) -> f32 {
    let part = load_part(record, IDENTITY);
    if kind_of(part) != TRIANGLE {
        return select(from_surface(part, point).w, FAR, is_inside);
    }
    let way = from_triangle(part, point - part.frame.position);
    let facing = dot(way.xyz, front_of(part));
    if is_inside {
        return select(FAR, way.w, (part.tag & BOUNDS_INSIDE) != 0u && facing <= FACE_LEAN);
    }
    let is_behind = (part.tag & ONE_SIDED) != 0u && facing < -FACE_LEAN && way.w > TOUCH * (part.size + largest(abs(point)));
    return select(way.w, FAR, is_behind);
}

// The probe is in the shape's own coordinates.
fn best_in_shape(root: u32, given: Probe, stops_at_any: bool) -> Found {
    let over = triangle_over(root, given.origin);
    if over != 0u && given.is_cast {
        return Found(over, 0.0);
    }
    var probe = given;
    probe.reach = select(probe.reach, NO_RADIUS, over != 0u);
    var best = 0u;
    begin_descent(root);
    loop {
        let record = next_part(probe);
        if record == 0u {
            break;
        }
        var distance: f32;
        if probe.is_cast {
            distance = enter_part(record, probe);
        } else {
            distance = distance_to_part(record, probe.origin, over != 0u);
        }
        if distance < probe.reach || (distance == probe.reach && best == 0u) {
            probe.reach = distance;
            best = record;
            if stops_at_any {
                break;
            }
        }
    }
    return Found(best, select(probe.reach, -probe.reach, over != 0u));
}

// A part of the body at a place, in one image. A record of 0 means that nothing was found.
struct Best {
    place: u32,
    image: u32,
    record: u32,
}

// The search's reach shrinks to the distance of the best.
fn find_best(stops_at_any: bool) -> Best {
    var best: Best;
    loop {
        let place = next_body();
        if place == 0u {
            break;
        }
        let found = best_in_shape(root_at(place), probe_in(frame_at(place), search.image), stops_at_any);
        let distance = found.distance * frame_at(place).scale;
        let is_first = best.record == 0u || body_at(place) < body_at(best.place);
        if found.record != 0u && (distance < search.probe.reach || (distance == search.probe.reach && is_first)) {
            search.probe.reach = distance;
            best = Best(place, search.image, found.record);
            if stops_at_any {
                break;
            }
        }
    }
    return best;
}

fn can_start_at(point: vec3<u32>) -> bool {
    return at_most(point, MAX_LENGTH) && (!WRAPS || can_wrap(bitcast<vec3<f32>>(point)));
}

// Returns whether the query is valid. Its values are given by their bits.
fn begin_near(point: vec3<u32>, reach: u32, scope: JostleScope) -> bool {
    let is_valid = can_start_at(point) && is_length(reach, INFINITY);
    let origin = bitcast<vec3<f32>>(select(vec3(0u), point, is_valid));
    begin_search(Probe(origin, 0.0, vec3(0.0), select(0.0, finite_length(reach), is_valid), false), scope, is_valid);
    return is_valid;
}

// The surface of a part that is at a signed `distance` from the search's point.
fn describe(best: Best, distance: f32, point: vec3<f32>, status: u32) -> JostleNearest {
    if best.record == 0u {
        return JostleNearest(vec3(0.0), distance, vec3(0.0), JOSTLE_NO_BODY, vec3(0.0), 0u, 0u, status);
    }
    let frame = frame_at(best.place);
    let local = probe_in(frame, best.image).origin;
    let part = load_part(best.record, IDENTITY);
    let way = from_surface(part, local);
    let is_triangle = kind_of(part) == TRIANGLE;
    let normal = rotate(frame.rotation, select(way.xyz, -way.xyz, is_triangle && distance < 0.0));
    let weights = select(vec3(0.0), barycentrics_of(part, local - way.xyz * way.w), is_triangle);
    return JostleNearest(point - normal * distance, distance, normal, body_at(best.place), weights, part_index_of(best.record), subpart_index_of(best.record), status);
}

fn find_nearest(point: vec3<u32>, reach: u32, scope: JostleScope) -> JostleNearest {
    let is_valid = begin_near(point, reach, scope);
    let best = find_best(false);
    return describe(best, search.probe.reach, bitcast<vec3<f32>>(point), status_of(is_valid));
}

fn normal_at_hit(best: Best) -> vec3<f32> {
    let frame = frame_at(best.place);
    let probe = probe_in(frame, best.image);
    let time = search.probe.reach / frame.scale;
    let part = load_part(best.record, Frame(-probe.origin, UNTURNED, 1.0));
    let is_triangle = kind_of(part) == TRIANGLE;
    var normal = front_of(part);
    if !is_triangle || probe.radius > 0.0 {
        normal = from_surface(part, probe.direction * time).xyz;
    }
    // A shape with no thickness has two faces there.
    let is_turned = dot(normal, probe.direction) > 0.0 && probe.radius == 0.0 && (time > 0.0 || is_triangle);
    return rotate(frame.rotation, select(normal, -normal, is_turned));
}

// A ray is a sphere of no radius. The values are given by their bits.
fn find_hit(origin: vec3<u32>, radius: u32, along: vec3<u32>, reach: u32, scope: JostleScope, stops_at_any: bool) -> JostleHit {
    let has_direction = at_most(along, MAX_LENGTH) && largest(abs(bitcast<vec3<f32>>(along))) > TINY;
    let is_valid = can_start_at(origin) && has_direction && is_length(radius, MAX_LENGTH) && is_length(reach, INFINITY);
    var probe = Probe(vec3(0.0), 0.0, X, 0.0, true);
    if is_valid {
        probe = Probe(bitcast<vec3<f32>>(origin), finite_length(radius), direction_or(bitcast<vec3<f32>>(along), X), finite_length(reach), true);
    }
    begin_search(probe, scope, is_valid);
    let best = find_best(stops_at_any);
    let status = status_of(is_valid);
    if best.record == 0u {
        return JostleHit(vec3(0.0), search.probe.reach, JOSTLE_NO_BODY, 0u, 0u, status);
    }
    return JostleHit(normal_at_hit(best), search.probe.reach, body_at(best.place), part_index_of(best.record), subpart_index_of(best.record), status);
}
