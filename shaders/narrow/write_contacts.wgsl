// Writes the stored contacts that still stand, or their manifolds.
// #use narrow/manifold narrow/last_resort

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    if !take_pair(UNWRITTEN, thread) || stored().distance > contact_reach() || (is_marked() && !is_last_resort()) {
        return;
    }
    if needs_manifold() && !is_marked() {
        find_manifold(stored().normal, EITHER);
        write_manifold(stored());
        report_cut_loops();
    } else {
        write_contact(atomicAdd(&pair_counts[CONTACTS], 1u), stored(), 0u);
    }
}
