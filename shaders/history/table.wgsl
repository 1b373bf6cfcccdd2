// What is remembered of one step's contacts: a hash table with open addressing, and after it each contact's key.
// The table has an entry for each contact, and one for each pair of bodies. An entry is one more than the index of
// a contact, with the bit OF_PAIR if it stands for that one's pair.

struct Memory {
    // A thread for each contact.
    dispatch: vec3<u32>,
    count: u32,
    slots: u32,
}

const OF_PAIR: u32 = 1u << 31u;
const SLOTS_PER_CONTACT: u32 = 3u;
// A key is the bodies, the parts, the id, and whether the contact stands for its pair.
const KEY_WORDS: u32 = 6u;

fn hash_of_pair(pair: vec2<u32>) -> u32 {
    return scramble(scramble(pair.x) + pair.y);
}

fn hash_of_contact(pair: vec2<u32>, point: vec3<u32>) -> u32 {
    return scramble(scramble(scramble(hash_of_pair(pair) + point.x + 1u) + point.y) + point.z);
}

fn next_slot(slot: u32, slots: u32) -> u32 {
    return select(slot + 1u, 0u, slot + 1u == slots);
}
