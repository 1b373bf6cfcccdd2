// Finds the exposed face of each buried touch's part by which the other part's way out is shortest.
// #use surface/neighbours surface/sides

// Of a solid part's faces, this many are tried.
const MAX_FACES_TRIED: u32 = 6u;

struct Face {
    outward: vec3<f32>,
    // Of its plane, and how far the other part is above that.
    level: f32,
    gap: f32,
    index: u32,
}

const BEFORE_ALL: Face = Face(Y, 0.0, FAR, 0u);

// The face with the shortest way out of those that come after the `last`. A triangle has only the face that
// looks toward the viewpoint. With none left, the index is NONE.
fn next_face(last: Face, viewpoint: vec3<f32>) -> Face {
    var best = Face(Y, 0.0, -FAR, NONE);
    for (var index = 0u; index < select(face_count(own), 1u, is_one_sided(own)); index++) {
        let plane = face_plane(own, index) + vec4(0.0, 0.0, 0.0, own.radius);
        let gap = -top(other, -plane.xyz) - plane.w;
        let comes_later = gap < last.gap || (gap == last.gap && index > last.index);
        let is_seen = kind_of(own) != TRIANGLE || is_one_sided(own) || dot(plane.xyz, viewpoint) >= plane.w;
        if comes_later && is_seen && gap > best.gap {
            best = Face(plane.xyz, plane.w, gap, index);
        }
    }
    return best;
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    if !take_index(SURFACES, thread) || verdicts[pair_index].state == 0u {
        return;
    }
    var state = verdicts[pair_index].state;
    var face = BEFORE_ALL;
    for (var tried = 0u; tried < MAX_FACES_TRIED; tried++) {
        // The parts are loaded for each try, so that no register holds them while trees are searched.
        load_pair();
        choose_site((state & ON_A) != 0u);
        let viewpoint = select(other.frame.position, body_middle(), (state & BACKWARD) != 0u);
        let needs_face = (state & (BURIED | BACKWARD)) != 0u && kind_of(own) > SEGMENT && !is_redundant(state);
        if needs_face {
            face = next_face(face, viewpoint);
        }
        // A one-sided surface knows its own side, and needs this only for parts that are wholly through.
        if tried == 0u && (!is_one_sided(part_b) || state == BEHIND) {
            // A buried contact is judged along the face that it would be turned to.
            var contact = stored();
            if state == BURIED && needs_face {
                contact = Closest(-face.outward, face.gap, face.outward * (face.level + face.gap));
            }
            if splits_body(contact) {
                let is_on_sharp_edge = abs(dot(front_of(part_b), contact.normal)) < BLUNT_EDGE;
                state = BACKWARD | select(0u, MAY_HOOK, is_on_sharp_edge && state == EXPOSED);
                face = BEFORE_ALL;
                continue;
            }
        }
        if !needs_face || face.index == NONE {
            break;
        }
        let witness = bare().point_a;
        let foot = witness + face.outward * (face.level - dot(witness, face.outward));
        if !is_buried(Witness(inset(foot, face.outward), 0.0, face.outward, face.level, viewpoint, false), list_of(pair_index), false) {
            state |= HAS_FACE;
            verdicts[pair_index].axis = rotate(pair_frame.rotation, from_a_to_b(face.outward));
            verdicts[pair_index].gap = face.gap;
            break;
        }
    }
    verdicts[pair_index].state = state;
    report_cut_loops();
}
