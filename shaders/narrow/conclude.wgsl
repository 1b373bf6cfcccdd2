// Where the contact of a pair of leaves goes.
// #use narrow/link narrow/write

// Later kernels will read the stored contact, which may be stored after this.
fn enqueue_for_writing() {
    if is_with_surface() {
        link(0u);
    } else {
        enqueue(UNWRITTEN);
    }
}

fn conclude(closest: Closest) {
    if closest.distance > contact_reach() {
        return;
    }
    if is_with_surface() || needs_manifold() {
        store(closest);
        enqueue_for_writing();
    } else {
        write_contact(atomicAdd(&pair_counts[CONTACTS], 1u), closest, 0u);
    }
}

// For a pair whose cores overlap.
fn enqueue_for_depth() {
    let has_few_edges = (kinds() <= vec2(BOX)) | (kinds() == vec2(TRIANGLE));
    if params.dim == 2u || all(has_few_edges) || any(kinds() == vec2(POINT)) {
        enqueue(SAT);
    } else {
        enqueue(EPA);
    }
    enqueue_for_writing();
}
