// Merges sorted runs two by two. Each thread finds where its share of the output starts in both
// (Odeh et al., "Merge Path", 2012), so threads have equal work whatever the keys.
// #use precedes

@group(0) @binding(1) var<uniform> round: u32;
@group(0) @binding(2) var<uniform> census: vec4<u32>;
@group(0) @binding(3) var<storage, read> keys: array<vec4<u32>>;
@group(0) @binding(4) var<storage, read_write> merged: array<vec4<u32>>;

const KEYS_PER_THREAD: u32 = 16u;

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let count = min(census[IN_TREE], params.bodies);
    let first = thread_index(thread) * KEYS_PER_THREAD;
    if first >= count {
        return;
    }
    let width = TILE << round;
    let start = first & ~(2u * width - 1u);
    let middle = min(start + width, count);
    let end = min(middle + width, count);
    // Taking `left` keys up to there leaves the other run at `both - left`.
    let both = first + middle;
    var left = max(start + end, both) - end;
    var most = min(first, middle);
    while left < most {
        let guess = (left + most) / 2u;
        if precedes(keys[guess], keys[both - guess - 1u]) {
            left = guess + 1u;
        } else {
            most = guess;
        }
    }
    var right = both - left;
    var a = keys[min(left, count - 1u)];
    var b = keys[min(right, count - 1u)];
    for (var at = first; at < min(first + KEYS_PER_THREAD, count); at++) {
        let from_left = (right == end) | ((left < middle) & precedes(a, b));
        merged[at] = select(b, a, from_left);
        left += u32(from_left);
        right += u32(!from_left);
        let next = keys[min(select(right, left, from_left), count - 1u)];
        a = select(a, next, from_left);
        b = select(next, b, from_left);
    }
}
