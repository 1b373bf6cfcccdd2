// The distance between two cores (Gilbert, Johnson and Keerthi, 1988), in units of the pair's scale.
//
// The simplex's nearest point is the best of those on the new vertex's edges and faces, so there are few
// branches, and its direction comes from cross products, which stay accurate as the gap closes.
// #use narrow/pair shape/support

const GJK_ITERATIONS: u32 = 48u;
// How many of those iterations may fail to reduce the distance.
const GJK_STALLS: u32 = 3u;

// A point of b less a point of a.
struct Vertex {
    offset: vec3<f32>,
    on_a: vec3<f32>,
}

// Up to three vertices, which repeat if there are fewer, and the nearest point among them.
struct Simplex {
    first: Vertex,
    second: Vertex,
    third: Vertex,
    nearest: Closest,
}

// The vertex that leaves the least gap along `normal`, with b moved by `shift`.
fn lowest_vertex(normal: vec3<f32>, shift: vec3<f32>) -> Vertex {
    let on_a = support(part_a, normal);
    return Vertex((support(part_b, -normal) - on_a + shift) / pair_scale(), on_a);
}

fn on_edge(p: Vertex, q: Vertex) -> Simplex {
    let along = q.offset - p.offset;
    let share = share_along(along, -p.offset);
    var nearest = select(p.offset, q.offset, share == 1.0);
    if share > 0.0 && share < 1.0 {
        nearest = cross(along, cross(p.offset, along)) / dot(along, along);
    }
    return Simplex(p, q, q, Closest(direction_or(nearest, X), length(nearest), mix(p.on_a, q.on_a, share)));
}

// The distance is FAR unless the origin projects to a point within the face.
fn on_face(p: Vertex, q: Vertex, r: Vertex) -> Simplex {
    let area = area_of(p.offset, q.offset, r.offset);
    let normal = direction_or(area, X);
    let height = dot(normal, p.offset);
    let foot = normal * height;
    let weights = vec3(
        dot(cross(q.offset - foot, r.offset - q.offset), normal),
        dot(cross(r.offset - foot, p.offset - r.offset), normal),
        dot(cross(p.offset - foot, q.offset - p.offset), normal),
    );
    let sum = weights.x + weights.y + weights.z;
    let is_within = all(weights >= vec3(0.0)) && sum > TINY && dot(area, area) > TINY;
    let on_a = mat3x3(p.on_a, q.on_a, r.on_a) * (weights / max(sum, TINY));
    return Simplex(p, q, r, Closest(select(normal, -normal, height < 0.0), select(FAR, abs(height), is_within), on_a));
}

// Whether the origin is in the tetrahedron. It is known to be on the new vertex's side of the old face.
fn encloses(old: Simplex, newest: Vertex) -> bool {
    let p = old.first.offset - newest.offset;
    let q = old.second.offset - newest.offset;
    let r = old.third.offset - newest.offset;
    let sides = -newest.offset * mat3x3(cross(p, q), cross(q, r), cross(r, p));
    let volume = dot(area_of(p, q, r), p);
    return abs(volume) > TINY && all(sides * sign(volume) >= vec3(0.0));
}

fn with_vertex(old: Simplex, newest: Vertex) -> Simplex {
    var best = Simplex(newest, newest, newest, Closest(X, FAR, newest.on_a));
    var least = FAR;
    var turned = old;
    for (var turn = 0u; turn < 3u; turn++) {
        let edge = on_edge(newest, turned.first);
        if edge.nearest.distance < least {
            best = edge;
            least = edge.nearest.distance;
        }
        // A face is never farther than its edges, whatever rounding says.
        let face = on_face(newest, turned.first, turned.second);
        if face.nearest.distance - TOUCH < least {
            best = face;
            least = face.nearest.distance - TOUCH;
        }
        turned = Simplex(turned.second, turned.third, turned.first, turned.nearest);
    }
    return best;
}

struct Separation {
    // The best that was found. Its distance is at least the true one.
    closest: Closest,
    // The true one is at least this.
    least: f32,
}

// It stops early once the cores are known to be more than `reach` apart, or to meet.
fn gjk(start: vec3<f32>, shift: vec3<f32>, reach: f32) -> Separation {
    let scale = pair_scale();
    var simplex: Simplex;
    simplex.nearest = Closest(start, FAR, part_a.frame.position);
    var found = Separation(simplex.nearest, -FAR);
    var least_error = FAR;
    var stalls = 0u;
    for (var iteration = 0u; iteration < GJK_ITERATIONS; iteration++) {
        let nearest = simplex.nearest;
        let newest = lowest_vertex(nearest.normal, shift);
        let gap = dot(newest.offset, nearest.normal);
        found.least = max(found.least, gap * scale);
        if nearest.distance - gap < least_error {
            least_error = nearest.distance - gap;
            found.closest = Closest(nearest.normal, nearest.distance * scale, nearest.point_a);
        }
        if found.least > reach || least_error <= converged() || stalls == GJK_STALLS {
            break;
        }
        if iteration == 0u {
            simplex = Simplex(newest, newest, newest, nearest);
        }
        let is_enclosed = found.least <= 0.0 && encloses(simplex, newest);
        simplex = with_vertex(simplex, newest);
        if is_enclosed || simplex.nearest.distance <= CORES_MEET {
            return Separation(simplex.nearest, min(found.least, 0.0));
        }
        stalls += u32(simplex.nearest.distance >= nearest.distance);
    }
    return found;
}

// Stores the contact of cores that overlap least along `normal`. Moved apart along it, they are nearest
// at their witness points.
fn store_overlap(normal: vec3<f32>, gap: f32) {
    let apart = WITNESS_GAP * pair_size() + 4.0 * CORES_MEET * pair_scale();
    let witness = gjk(normal, normal * (apart - gap), FAR);
    store(with_radii(Closest(normal, gap, witness.closest.point_a)));
}
