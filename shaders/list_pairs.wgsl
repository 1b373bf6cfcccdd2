// Turns pairs into one list a body: `count`, a scan, then `fill`.
//
// A list's length is counted one place late. The scan then leaves its start there, and filling
// moves that to its end, which is the next list's start.

@group(0) @binding(1) var<uniform> tally: vec4<u32>;
@group(0) @binding(2) var<storage, read> pairs: array<vec2<u32>>;
@group(0) @binding(3) var<storage, read_write> offsets: array<atomic<u32>>;
@group(0) @binding(4) var<storage, read_write> partners: array<u32>;

fn pair_count() -> u32 {
    return min(tally[FOUND], params.capacity);
}

@compute @workgroup_size(GROUP)
fn count(thread: Thread) {
    if thread_index(thread) < pair_count() {
        let pair = pairs[thread_index(thread)];
        atomicAdd(&offsets[pair.x + 1u], 1u);
        if params.mutual != 0u {
            atomicAdd(&offsets[pair.y + 1u], 1u);
        }
    }
}

@compute @workgroup_size(GROUP)
fn fill(thread: Thread) {
    let index = thread_index(thread);
    if index >= pair_count() {
        return;
    }
    let pair = pairs[index];
    // An agent's nearest stand together in order, which one thread keeps by copying them all.
    if params.nearest > 0u && index > 0u && pairs[index - 1u].x == pair.x {
        return;
    }
    let end = min(index + max(params.nearest, 1u), pair_count());
    for (var at = index; at < end && pairs[at].x == pair.x; at++) {
        partners[atomicAdd(&offsets[pair.x + 1u], 1u)] = pairs[at].y;
    }
    if params.mutual != 0u {
        partners[atomicAdd(&offsets[pair.y + 1u], 1u)] = pair.x;
    }
}
