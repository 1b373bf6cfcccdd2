// Links the touches of one surface with one body in a list; `surface/touch` says what a touch is, and how the lists are used.
// #use narrow/pair

// One more than the last touch of each list, or 0. First come those of the moving bodies with the level, and
// then one for each pair of bodies.
var<storage, read_write> list_heads: array<atomic<u32>>;

fn place_of_pair() -> u32 {
    return params.bodies + part_pairs[pair_index].candidate;
}

fn place_of_list() -> u32 {
    return select(place_of_pair(), part_pairs[pair_index].a, is_in_joined_level());
}

// The touch must also be put in the queue SURFACES.
fn link(flags: u32) {
    var word = flags | ((atomicExchange(&list_heads[place_of_list()], pair_index + 1u) - 1u) & LINK);
    if is_in_joined_level() && atomicExchange(&list_heads[place_of_pair()], 1u) == 0u {
        word |= FIRST_OF_BODY;
    }
    queues[LINKS * params.part_pair_capacity + pair_index] = word;
}

fn head_of_list() -> u32 {
    return atomicLoad(&list_heads[place_of_list()]) - 1u;
}
