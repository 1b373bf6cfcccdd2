// Lists the pairs of one step that the other lacks. In round 0 the own step is this one, and each contact also
// finds its index in the last. In round 1 the own step is the last.
// #use shared/round output/claims history/table

struct History {
    memory: Memory,
    words: array<u32>,
}

var<storage, read> own_history: History;
var<storage, read> other_history: History;
var<storage, read_write> previous: array<u32>;
var<storage, read_write> changed_pairs: array<vec2<u32>>;

// The index of the other step's contact with this key, or NONE. An entry OF_PAIR is matched by its bodies alone.
fn look_up(kind: u32, hash: u32, pair: vec2<u32>, point: vec3<u32>) -> u32 {
    let slots = other_history.memory.slots;
    var slot = hash % max(slots, 1u);
    while slots > 0u && other_history.words[slot] != 0u {
        let entry = other_history.words[slot];
        let index = (entry & ~OF_PAIR) - 1u;
        let key = slots + KEY_WORDS * index;
        let their_pair = vec2(other_history.words[key], other_history.words[key + 1u]);
        let their_point = vec3(other_history.words[key + 2u], other_history.words[key + 3u], other_history.words[key + 4u]);
        if (entry & OF_PAIR) == kind && all(their_pair == pair) && (kind == OF_PAIR || all(their_point == point)) {
            return index;
        }
        slot = next_slot(slot, slots);
    }
    return NONE;
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    begin_claims(thread.lane);
    let index = thread_index(thread);
    var pair: vec2<u32>;
    var has_changed = false;
    if index < own_history.memory.count {
        let key = own_history.memory.slots + KEY_WORDS * index;
        pair = vec2(own_history.words[key], own_history.words[key + 1u]);
        let point = vec3(own_history.words[key + 2u], own_history.words[key + 3u], own_history.words[key + 4u]);
        if this_round() == 0u {
            previous[index] = look_up(0u, hash_of_contact(pair, point), pair, point);
        }
        has_changed = own_history.words[key + 5u] != 0u && look_up(OF_PAIR, hash_of_pair(pair), pair, point) == NONE;
    }
    let list = BEGAN + this_round();
    let ticket = claim(list, u32(has_changed));
    settle_claims(thread.lane, NONE);
    if has_changed {
        changed_pairs[first_place(list, ticket)] = pair;
    }
    report_cut_loops();
}
