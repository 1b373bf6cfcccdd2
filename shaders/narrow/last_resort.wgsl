// Finds the deepest buried contact of a pair of bodies that has no other.
// #use narrow/pair

// For each pair of bodies, the highest rank of its contacts. Real ones have the highest of all.
var<storage, read_write> pairs: array<atomic<u32>>;

fn rank_place() -> u32 {
    return 2u * (part_pairs[pair_index].candidate & CANDIDATE);
}

// The bits of the stored depth, in the order of the numbers.
fn own_rank() -> u32 {
    let bits = bitcast<u32>(part_pairs[pair_index].distance);
    return select(bits ^ 0x7fffffffu, bits, bits >= 0x80000000u);
}

fn note_contact() {
    atomicMax(&pairs[rank_place()], NONE);
}

fn note_buried() {
    part_pairs[pair_index].candidate |= BURIED;
    atomicMax(&pairs[rank_place()], own_rank());
}

fn is_marked() -> bool {
    return (part_pairs[pair_index].candidate & BURIED) != 0u;
}

fn is_last_resort() -> bool {
    return atomicLoad(&pairs[rank_place()]) == own_rank();
}
