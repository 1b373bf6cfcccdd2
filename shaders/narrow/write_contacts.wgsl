// Writes the stored contacts of whole convex shapes, or their manifolds.
// #use narrow/manifold narrow/write

// The id of a contact's own point, where it is no corner of the patch.
const DEEPEST: u32 = 4u;

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    if !take_pair(UNWRITTEN, thread) || stored().distance > contact_reach() {
        return;
    }
    if !needs_manifold() {
        write_contact(atomicAdd(&pair_counts[CONTACTS], 1u), stored(), 0u);
        return;
    }
    find_manifold(stored().normal, vec3(0.0));
    let replaced = finish_manifold(stored(), pair_size(), pair_scale());
    manifold.ids = select(manifold.ids, vec4(DEEPEST), replaced);
    var next = atomicAdd(&pair_counts[CONTACTS], point_count());
    for (var place = 0u; place < 4u; place++) {
        if manifold.distances[place] < FAR {
            write_contact(next, point_at(place), manifold.ids[place]);
            next++;
        }
    }
    report_cut_loops();
}
