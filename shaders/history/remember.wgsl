// Enters each contact and each pair of bodies in this step's table, which has been cleared.
// #use shared/host output/counter history/table

struct History {
    memory: Memory,
    words: array<atomic<u32>>,
}

var<storage, read> contacts: array<JostleContact>;
var<storage, read_write> own_history: History;

// Returns false if the entry is for a pair that has one already.
fn enter(entry: u32, hash: u32, pair: vec2<u32>, slots: u32) -> bool {
    var slot = hash % slots;
    for (var tries = 0u; tries < 2u * slots; tries++) {
        let outcome = atomicCompareExchangeWeak(&own_history.words[slot], 0u, entry);
        if outcome.exchanged {
            break;
        }
        let held = outcome.old_value;
        if (held & entry & OF_PAIR) != 0u && all(vec2(contacts[held - OF_PAIR - 1u].a, contacts[held - OF_PAIR - 1u].b) == pair) {
            return false;
        }
        // The exchange may fail though the slot is empty.
        slot = select(next_slot(slot, slots), slot, held == 0u);
    }
    return true;
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let index = thread_index(thread);
    let count = min(atomicLoad(&pair_counts[CONTACTS]) + atomicLoad(&pair_counts[LEVEL_CONTACTS]), params.contact_capacity);
    let slots = SLOTS_PER_CONTACT * params.contact_capacity;
    if index == 0u {
        own_history.memory = Memory(folded(div_ceil(count, GROUP)), count, slots);
    }
    if index >= count {
        return;
    }
    let pair = vec2(contacts[index].a, contacts[index].b);
    let point = vec3(contacts[index].part_a, contacts[index].part_b, contacts[index].id);
    enter(index + 1u, hash_of_contact(pair, point), pair, slots);
    let stands_for_pair = enter(index + 1u + OF_PAIR, hash_of_pair(pair), pair, slots);
    let key = slots + KEY_WORDS * index;
    atomicStore(&own_history.words[key], pair.x);
    atomicStore(&own_history.words[key + 1u], pair.y);
    atomicStore(&own_history.words[key + 2u], point.x);
    atomicStore(&own_history.words[key + 3u], point.y);
    atomicStore(&own_history.words[key + 4u], point.z);
    atomicStore(&own_history.words[key + 5u], u32(stands_for_pair));
    report_cut_loops();
}
