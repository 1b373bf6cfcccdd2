// jostle: declarations for shaders that read its results.

// The search did not run to its end, and pairs may be missing.
const JOSTLE_UNFINISHED: u32 = 0u;
// Every pair is there.
const JOSTLE_COMPLETE: u32 = 1u;
// `count` pairs are there, out of `needed`.
const JOSTLE_OUT_OF_ROOM: u32 = 2u;
// The search stopped at the pair limit, so even `needed` is too low.
const JOSTLE_OVER_LIMIT: u32 = 3u;

// Later releases may add statuses, and members at the end.
struct JostleHeader {
    // Pairs in the pair buffer.
    count: u32,
    status: u32,
    // The capacity that would hold every pair.
    needed: u32,
    // Bodies and agents left out for a value that is not finite, too large or a negative size.
    invalid: u32,
    // For dispatch_workgroups_indirect: a thread for each pair.
    dispatch: vec3<u32>,
    // For jostle's own use.
    reserved: u32,
    // For draw_indirect: an instance for each pair.
    draw: vec4<u32>,
}

// Two bodies with a < b, or an agent and a target that it sees.
struct JostlePair {
    a: u32,
    b: u32,
}

// The pair of one thread of the indirect dispatch. Compare it with `count` before use.
fn jostle_pair_index(workgroup_id: vec3<u32>, local_index: u32, workgroup_size: u32) -> u32 {
    return (workgroup_id.y * 65535u + workgroup_id.x) * workgroup_size + local_index;
}
