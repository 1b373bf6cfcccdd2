// Makes a composite act as one surface, by the rules of `src/query/surface`. A contact with a part is
// *buried* if a neighbour goes on past its point along its normal, or stands between that point and the
// other shape. Neighbours are found in the tree, so vertices need not be welded.
//
// A buried contact is found anew along one of the part's faces, or else marked. `write_contacts` keeps the
// deepest of the marked if the bodies have no other, so that no pair is lost.
// #use narrow/manifold narrow/last_resort shape/distance_field

// The faces of a solid part that are tried, by the shortest way out.
const FACES_TRIED: u32 = 4u;

// The part that is being judged, its body, and the leaf that touches it.
var<private> host: Leaf;
var<private> host_body: Placed;
var<private> guest: Leaf;
var<private> host_is_a: bool;

fn choose_host(is_a: bool) {
    host_is_a = is_a;
    host = leaf_b;
    host_body = body_b;
    guest = leaf_a;
    if is_a {
        host = leaf_a;
        host_body = body_a;
        guest = leaf_b;
    }
}

fn weld() -> f32 {
    return WELD * (pair_scale() + largest(abs(host_body.frame.position)));
}

// How far a contact's point may be from the host's true edge. A sphere's is exact.
fn witness_error() -> f32 {
    return select(WITNESS_ERROR * converged() * pair_scale(), 0.0, kind_of(guest) == POINT);
}

fn seen_from_host(closest: Closest) -> Closest {
    if host_is_a {
        return closest;
    }
    return flipped(closest);
}

fn is_one_sided(leaf: Leaf) -> bool {
    return (leaf.tag & ONE_SIDED) != 0u;
}

fn is_backward(leaf: Leaf, outward: vec3<f32>) -> bool {
    return is_one_sided(leaf) && dot(outward, rotate(leaf.frame.rotation, front_of(leaf))) < -CONVERGED_CURVED;
}

// By separating axes, for a segment that is `along` to each side of `middle`.
fn segment_meets(middle: vec3<f32>, along: vec3<f32>, node: TreeNode, padding: f32) -> bool {
    let half = 0.5 * (node.hi - node.lo) * (1.0 + PADDING) + padding;
    let offset = middle - 0.5 * (node.hi + node.lo);
    let reach = abs(along);
    return all(abs(offset) <= half + reach) & all(abs(cross(offset, along)) <= half.yzx * reach.zxy + half.zxy * reach.yzx);
}

// Whether a neighbour covers the host's `point`, or if it is a triangle, stands between that and `eye`.
fn covers(neighbour: Leaf, point: vec3<f32>, outward: vec3<f32>, eye: vec3<f32>, top: f32) -> bool {
    let near = weld() + WELD * neighbour.size;
    var probe = point;
    var hides = false;
    if kind_of(neighbour) == TRIANGLE {
        let front = face_plane(neighbour, 0u);
        let heights = vec2(dot(front.xyz, point), dot(front.xyz, eye)) - front.w;
        hides = heights.x * sign(heights.y) < -2.0 * near && (heights.y > 0.0 || !is_one_sided(neighbour));
        probe = mix(point, eye, select(0.0, heights.x / (heights.x - heights.y), hides));
    }
    if from_core(neighbour, probe).w - neighbour.radius > 2.0 * near + witness_error() {
        return false;
    }
    let rise = dot(support(neighbour, outward), outward) + neighbour.radius - top;
    // A sphere touches the parts that share a point in the same way, so the first that faces it speaks for
    // them all.
    let is_twin = kind_of(guest) == POINT && neighbour.record < host.record && rise >= -near && !is_backward(neighbour, outward);
    return hides || rise > near || is_twin;
}

fn is_buried(point: vec3<f32>, outward: vec3<f32>, may_be_hidden: bool) -> bool {
    let eye = select(point, guest.frame.position, may_be_hidden && kind_of(host) == TRIANGLE);
    let start = to_local(host_body.frame, point);
    let along = 0.5 * unrotate(host_body.frame.rotation, eye - point);
    let top = dot(support(host, outward), outward) + host.radius;
    let rows = tree_of(root_of(host_body));
    var is_covered = false;
    for (var row = rows.x; (row < rows.y) & !is_covered; ) {
        let node = load_node(row);
        let is_near = segment_meets(start + along, along, node, 4.0 * weld() + witness_error());
        row = select(node.after, row + 2u, is_near);
        if is_near && node.leaf != 0u && node.leaf != host.record {
            is_covered = covers(load_leaf(node.leaf, host_body.frame), point, outward, eye, top);
        }
    }
    return is_covered;
}

// A sphere's contact with such a side is all in one point.
fn has_round_side() -> bool {
    return any(vec3(kind_of(host)) == vec3(SEGMENT, CYLINDER, CONE)) && kind_of(guest) != POINT;
}

fn is_real(closest: Closest) -> bool {
    let own = seen_from_host(closest);
    // A half-space's normal is the only one that it can push along.
    if (host.tag & IS_PART) == 0u || kind_of(guest) == HALF_SPACE {
        return true;
    }
    var point = own.point_a;
    let axis = rotate(host.frame.rotation, Y);
    if has_round_side() && abs(dot(axis, own.normal)) < EDGE_ON {
        // The overlap reaches along the side, and may come out from under a neighbour that covers its point.
        point += axis * sign(dot(guest.frame.position - point, axis)) * max(-0.5 * own.distance, 0.0);
    }
    return !is_backward(host, own.normal) && !is_buried(point, own.normal, closest.distance < 0.0);
}

// The face with the shortest way out, of those that come after the `last`: its index and the gap above it.
// Unless the guest's middle is in the host, it must be in front of the face.
fn next_face(last: vec2<f32>, is_sunken: bool) -> vec2<f32> {
    var best = vec2(-1.0, -FAR);
    for (var face = 0u; face < select(face_count(host), 1u, is_one_sided(host)); face++) {
        let plane = face_plane(host, face);
        if is_sunken || dot(plane.xyz, guest.frame.position) >= plane.w {
            let gap = gap_above(plane, guest);
            let comes_later = gap < last.y || (gap == last.y && f32(face) > last.x);
            best = select(best, vec2(f32(face), gap), comes_later && gap > best.y);
        }
    }
    return best;
}

// Looks for a manifold with an exposed face of the host, or first with its own normal if the host is
// round. Far from that normal it takes only the guest's corners, as the rest would stop a shape that
// slides over a ridge.
fn correct(closest: Closest) -> bool {
    let is_sunken = is_one_sided(host) || from_core(host, guest.frame.position).w < 0.0;
    var face = vec2(-1.0, FAR);
    for (var tried = u32(!has_round_side()); tried <= select(FACES_TRIED, 0u, kind_of(host) <= SEGMENT); tried++) {
        var outward = seen_from_host(closest).normal;
        if tried > 0u {
            face = next_face(face, is_sunken);
            if face.x < 0.0 {
                break;
            }
            outward = face_plane(host, u32(face.x)).xyz;
        }
        let normal = select(-outward, outward, host_is_a);
        let is_near_own = dot(normal, closest.normal) > FACE_ON && kind_of(guest) != POINT;
        find_manifold(normal, select(u32(!host_is_a), EITHER, is_near_own));
        // What is clear of a part and yet below one of its faces has that face behind it.
        let deepest = manifold.deepest.distance;
        if deepest < FAR && (closest.distance <= weld() || deepest > -weld()) {
            let shares = vec4<f32>(manifold.distances < vec4(FAR));
            let sums = shares * mat4x4(manifold.x, manifold.y, manifold.z, select(vec4(0.0), manifold.distances, shares > vec4(0.0)));
            let mean = sums / dot(shares, vec4(1.0));
            if !is_buried(seen_from_host(Closest(normal, mean.w, mean.xyz)).point_a, outward, true) {
                return true;
            }
        }
        if kind_of(host) == TRIANGLE && closest.distance <= weld() && (kind_of(guest) != POINT || is_one_sided(host)) {
            // Better as a last resort than a normal that leads along the surface.
            let lowest = support(guest, -outward) - outward * guest.radius;
            let gap = face.y - guest.radius;
            store(seen_from_host(Closest(outward, gap, lowest - outward * gap)));
        }
    }
    return false;
}

fn judge(closest: Closest) {
    var is_sound = true;
    for (var side = 0u; side < 2u && is_sound; side++) {
        choose_host(side == 1u);
        is_sound = is_real(closest);
    }
    if is_sound {
        note_contact();
    } else if closest.distance > weld() && is_backward(host, seen_from_host(closest).normal) {
        // There is no margin behind a one-sided triangle.
        part_pairs[pair_index].distance = FAR;
    } else if correct(closest) {
        note_contact();
        part_pairs[pair_index].distance = FAR;
        if needs_manifold() {
            write_manifold(manifold.deepest);
        } else {
            write_contact(atomicAdd(&pair_counts[CONTACTS], 1u), manifold.deepest, 0u);
        }
    } else {
        note_buried();
    }
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    if take_pair(SURFACES, thread) && stored().distance <= contact_reach() {
        judge(stored());
        report_cut_loops();
    }
}
