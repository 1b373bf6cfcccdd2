// One of the two parts of a touch, which is called the *own* part, and its partner, the *other*.
// #use surface/touch narrow/pair shape/support

var<private> own: Part;
var<private> other: Part;
var<private> own_is_a: bool;

fn choose_site(is_a: bool) {
    own_is_a = is_a;
    own = part_b;
    other = part_a;
    if is_a {
        own = part_a;
        other = part_b;
    }
}

// Turns the own part's outward normal into one from a to b, or back again.
fn from_a_to_b(normal: vec3<f32>) -> vec3<f32> {
    return select(-normal, normal, own_is_a);
}

// The bare contact, with its normal and point those of the own part.
fn bare() -> Closest {
    let closest = stored();
    let point = closest.point_a + closest.normal * select(closest.distance, 0.0, own_is_a);
    return Closest(from_a_to_b(closest.normal), closest.distance, point);
}

// The most that rounding may have moved a part from its neighbours.
fn weld() -> f32 {
    return WELD * (pair_scale() + largest(abs(body_b.frame.position)));
}

// How far from the truth the bare contact may be. A sphere's has a closed form.
fn tolerance() -> f32 {
    return select(WITNESS_ERROR * converged() * pair_scale(), 0.0, any(kinds() == vec2(POINT)));
}

fn slack() -> f32 {
    return 2.0 * weld() + tolerance();
}

// How far a part reaches along a unit vector.
fn top(part: Part, direction: vec3<f32>) -> f32 {
    return dot(support(part, direction), direction) + part.radius;
}

fn is_one_sided(part: Part) -> bool {
    return (part.tag & ONE_SIDED) != 0u;
}

// The middle of the whole of body a.
fn body_middle() -> vec3<f32> {
    return to_middle(body_a);
}

// Whether the touch is buried and with a sphere whose middle is outside the own part. Such a sphere is nearer to
// the neighbour that buries the touch, so the touch can be dropped.
fn is_redundant(state: u32) -> bool {
    return (state & BURIED) != 0u && kind_of(other) == POINT && stored().distance > -other.radius;
}

// The normal of a part's face that looks most nearly along `direction`, or zero if it has none.
fn face_toward(part: Part, direction: vec3<f32>) -> vec3<f32> {
    let kind = kind_of(part);
    let local = unrotate(part.frame.rotation, direction);
    var normal = Y * select(signs(local).y, -1.0, kind == CONE) * f32(kind > SEGMENT);
    if kind == BOX {
        normal = axis_vector(greatest_axis(abs(local))) * signs(local);
    } else if kind == TRIANGLE {
        normal = front_of(part);
        normal = select(normal, -normal, dot(normal, local) < 0.0 && !is_one_sided(part));
    } else if kind == HULL {
        let hull = hull_of(part);
        normal = row_vector(hull.planes);
        for (var face = 1u; face < hull.face_count; face++) {
            let next = row_vector(hull.planes + face);
            normal = select(normal, next, dot(next - normal, local) > 0.0);
        }
    }
    return rotate(part.frame.rotation, normal);
}

// A point of the own part's face, moved in from the edges, where a neighbour may rise without covering it.
fn inset(point: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    var center = own.frame.position;
    var inradius = -largest(-select(own.half, own.half.xyy, params.dim == 2u));
    if kind_of(own) == TRIANGLE {
        // The incentre weighs each corner by the side opposite. In 2D it is the end, so the middle is taken.
        let sides = vec3(distance(own.half, own.third), length(own.third), length(own.half));
        let girth = max(sides.x + sides.y + sides.z, TINY);
        let incenter = (own.half * sides.y + own.third * sides.z) / girth;
        center += rotate(own.frame.rotation, select(incenter, 0.5 * own.half, params.dim == 2u));
        inradius = select(length(cross(own.half, own.third)) / girth, 0.5 * sides.z, params.dim == 2u);
    }
    return point + reject(center - point, normal) * saturate((FACE_INSET * weld() + 2.0 * tolerance()) / max(inradius, TINY));
}
