// Support functions and face planes.
// #use shape/part

// A hull with more vertices is climbed from the highest of these, which are spread over it.
const SAMPLED: u32 = 32u;

fn higher(best: vec4<u32>, other: vec4<u32>, direction: vec3<f32>) -> vec4<u32> {
    return select(best, other, dot(bitcast<vec3<f32>>(other.xyz), direction) > dot(bitcast<vec3<f32>>(best.xyz), direction));
}

fn hull_support(hull: Hull, direction: vec3<f32>) -> vec3<f32> {
    var best = geometry[hull.vertices];
    for (var row = hull.vertices; row < hull.vertices + min(hull.vertex_count, SAMPLED); row += 4u) {
        best = higher(higher(best, geometry[row], direction), geometry[row + 1u], direction);
        best = higher(higher(best, geometry[row + 2u], direction), geometry[row + 3u], direction);
    }
    if hull.vertex_count > SAMPLED {
        for (var steps = 0u; steps < hull.vertex_count; steps++) {
            let list = best.w;
            let count = geometry[hull.vertices + list].x;
            for (var neighbour = 1u; neighbour <= count; neighbour++) {
                best = higher(best, geometry[hull.vertices + list + neighbour], direction);
            }
            if best.w == list {
                break;
            }
        }
    }
    return bitcast<vec3<f32>>(best.xyz);
}

fn local_support(part: Part, direction: vec3<f32>) -> vec3<f32> {
    let kind = kind_of(part);
    if kind <= BOX {
        return part.half * signs(direction);
    }
    if kind == HULL {
        return hull_support(hull_of(part), direction) * part.frame.scale;
    }
    if kind == TRIANGLE {
        let other = select(part.half, part.third, dot(part.third - part.half, direction) > 0.0);
        return select(vec3(0.0), other, dot(other, direction) > 0.0);
    }
    let rim = direction_or(direction * (X + Z), X) * part.half.x;
    let base = rim - Y * part.half.y;
    let top = select(rim, vec3(0.0), kind == CONE) + Y * part.half.y;
    return select(top, base, dot(base - top, direction) > 0.0);
}

// A point of the core that is farthest along `direction`.
fn support(part: Part, direction: vec3<f32>) -> vec3<f32> {
    return part.frame.position + rotate(part.frame.rotation, local_support(part, unrotate(part.frame.rotation, direction)));
}

// A point and a segment count as boxes, and a triangle's front comes first.
fn face_count(part: Part) -> u32 {
    let kind = kind_of(part);
    if kind == HULL {
        return hull_of(part).face_count;
    }
    return select(select(2u, 1u, kind == CONE), 2u * params.dim, kind <= BOX);
}

// The outward normal of one of the core's faces, and its height along that.
fn face_plane(part: Part, face: u32) -> vec4<f32> {
    let kind = kind_of(part);
    let side = select(1.0, -1.0, (face & 1u) == 1u);
    var plane = vec4(-side * Y, part.half.y);
    if kind <= BOX {
        plane = vec4(side * axis_vector(face / 2u), dot(part.half, axis_vector(face / 2u)));
    } else if kind == TRIANGLE {
        plane = vec4(side * front_of(part), 0.0);
    } else if kind == HULL {
        plane = bitcast<vec4<f32>>(geometry[hull_of(part).planes + face]) * vec4(vec3(1.0), part.frame.scale);
    }
    let normal = rotate(part.frame.rotation, plane.xyz);
    return vec4(normal, plane.w + dot(normal, part.frame.position));
}

// How far a core lies above a plane.
fn gap_above(plane: vec4<f32>, part: Part) -> f32 {
    return dot(support(part, -plane.xyz), plane.xyz) - plane.w;
}
