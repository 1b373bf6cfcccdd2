// The queries of a host's own shader. In 2D each vector's z is ignored, and is 0 in the answers. A direction
// may have any length but zero.
// #use query/best

// Sees the bodies that are on a layer of `mask`, and in `space` or in none. Its members can be changed:
//
//   excluded   a body that the query passes over; at first JOSTLE_NO_BODY
//   budget     how many nodes, parts and faces it may test before it gives up with JOSTLE_OVER_LIMIT; at first 20,000
fn jostle_scope(mask: u32, space: u32) -> JostleScope {
    return JostleScope(mask, space, JOSTLE_NO_BODY, 20000u);
}

fn jostle_everything() -> JostleScope {
    return jostle_scope(0xffffffffu, JOSTLE_NO_SPACE);
}

// The body with the least signed distance from a point, if that is at most `max_distance`.
fn jostle_nearest(point: vec3<f32>, max_distance: f32, scope: JostleScope) -> JostleNearest {
    return find_nearest(bits_of(point), bitcast<u32>(max_distance), scope);
}

fn jostle_cast_ray(origin: vec3<f32>, direction: vec3<f32>, max_distance: f32, scope: JostleScope) -> JostleHit {
    return find_hit(bits_of(origin), 0u, bits_of(direction), bitcast<u32>(max_distance), scope, false);
}

// Some hit, which need not be the first. It is quicker, for shadows and lines of sight.
fn jostle_cast_ray_any(origin: vec3<f32>, direction: vec3<f32>, max_distance: f32, scope: JostleScope) -> JostleHit {
    return find_hit(bits_of(origin), 0u, bits_of(direction), bitcast<u32>(max_distance), scope, true);
}

// The distance is how far the centre goes before the sphere touches. It is 0 for one that starts in touch.
fn jostle_cast_sphere(center: vec3<f32>, radius: f32, direction: vec3<f32>, max_distance: f32, scope: JostleScope) -> JostleHit {
    return find_hit(bits_of(center), bitcast<u32>(radius), bits_of(direction), bitcast<u32>(max_distance), scope, false);
}

// A loop over what is within a sphere. Other queries can be made inside it:
//
//   var near = jostle_near(center, radius, scope);
//   while jostle_next_body(&near) { push += near.found.normal * (radius - near.found.distance); }
struct JostleNear {
    // The nearest point of the body or part that the loop has come to. Afterwards, its status is the whole loop's.
    found: JostleNearest,
    // For a part that is a triangle, its vertices; for a segment, its ends with the second twice. Otherwise zero.
    corners: mat3x3<f32>,
    // For jostle's own use.
    center: vec3<f32>,
    place: u32,
    steps: u32,
    of_bodies: Search,
    of_parts: Descent,
}

fn jostle_near(center: vec3<f32>, radius: f32, scope: JostleScope) -> JostleNear {
    var near: JostleNear;
    let is_valid = begin_near(bits_of(center), bitcast<u32>(radius), scope);
    near.found.status = status_of(is_valid);
    near.center = bitcast<vec3<f32>>(bits_of(center));
    near.steps = steps_left;
    near.of_bodies = search;
    return near;
}

// Goes on to the next body whose signed distance is at most the radius. Returns false at the end.
fn jostle_next_body(near: ptr<function, JostleNear>) -> bool {
    resume(near);
    var found: Found;
    var place = 0u;
    loop {
        place = next_body();
        if place != 0u {
            found = best_in_shape(root_at(place), probe_in(frame_at(place), search.image), false);
        }
        if place == 0u || found.record != 0u {
            break;
        }
    }
    return pause(near, place, found);
}

// The same for each triangle, segment or convex part, from whichever side.
fn jostle_next_part(near: ptr<function, JostleNear>) -> bool {
    resume(near);
    var found: Found;
    var place = (*near).place;
    loop {
        var probe: Probe;
        var record = 0u;
        if place != 0u {
            probe = probe_in(frame_at(place), search.image);
            record = next_part(probe);
        }
        if record != 0u {
            let distance = from_surface(load_part(record, IDENTITY), probe.origin).w;
            found = Found(select(0u, record, distance <= probe.reach), distance);
        } else {
            place = next_body();
            if place != 0u {
                begin_descent(root_at(place));
            }
        }
        if place == 0u || found.record != 0u {
            break;
        }
    }
    return pause(near, place, found);
}

fn bits_of(vector: vec3<f32>) -> vec3<u32> {
    return in_space(bitcast<vec3<u32>>(vector));
}

fn resume(near: ptr<function, JostleNear>) {
    search = (*near).of_bodies;
    descent = (*near).of_parts;
    steps_left = (*near).steps;
}

// Returns whether something was found.
fn pause(near: ptr<function, JostleNear>, place: u32, found: Found) -> bool {
    var distance = search.probe.reach;
    (*near).corners = mat3x3<f32>();
    if found.record != 0u {
        let frame = frame_at(place);
        let rows = rows_of(found.record);
        distance = found.distance * frame.scale;
        if (rows.first.w & KIND) == TRIANGLE {
            let offsets = axes_of(frame.rotation) * corners_from(rows, probe_in(frame, search.image).origin) * frame.scale;
            let center = (*near).center;
            (*near).corners = in_given_order(offsets + mat3x3(center, center, center), rows.first.w);
        }
    }
    let status = status_of((*near).found.status != JOSTLE_INVALID);
    (*near).found = describe(Best(place, search.image, found.record), distance, (*near).center, status);
    (*near).place = place;
    (*near).steps = steps_left;
    (*near).of_bodies = search;
    (*near).of_parts = descent;
    return found.record != 0u;
}

fn in_given_order(corners: mat3x3<f32>, tag: u32) -> mat3x3<f32> {
    if (tag & FLIPPED) == 0u {
        return corners;
    }
    if params.dim == 2u {
        return mat3x3(corners[1], corners[0], corners[0]);
    }
    return mat3x3(corners[0], corners[2], corners[1]);
}
