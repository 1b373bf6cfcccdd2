// Writes the stored contacts of whole convex shapes, or their manifolds. Round 1 is for those with the level.
// #use shared/round output/claims narrow/manifold narrow/output

// The id of a contact's own point, where it is no corner of the patch.
const DEEPEST: u32 = 4u;

fn find_points() {
    if needs_manifold() {
        find_manifold(stored().normal, vec3(0.0));
        let replaced = finish_manifold(stored(), pair_size(), pair_scale());
        manifold.ids = select(manifold.ids, vec4(DEEPEST), replaced);
    } else {
        start_manifold(stored().normal, mat2x3<f32>(), 0u);
        put_point(vec4(true, false, false, false), stored());
    }
    report_cut_loops();
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    begin_claims(thread.lane);
    manifold.distances = vec4(FAR);
    if take_pair(UNWRITTEN + this_round(), thread) && stored().distance <= contact_reach() {
        find_points();
    }
    let list = CONTACTS + this_round();
    let ticket = claim(list, point_count());
    settle_claims(thread.lane, NONE);
    var next = first_place(list, ticket);
    for (var place = 0u; place < 4u; place++) {
        if manifold.distances[place] < FAR {
            put_contact(contact_place(list, next), pair_index, in_world(pair_index, point_at(place)), manifold.ids[place]);
            next++;
        }
    }
}
