// An exclusive prefix sum in place: `reduce` sums each tile, the sums are scanned in turn, and
// `apply` scans each tile from its sum. Workgroups never wait for each other.
//
// Buffers hold whole tiles. Values past the wanted length affect nothing before them.

@group(0) @binding(1) var<storage, read_write> values: array<vec4<u32>>;
@group(0) @binding(2) var<storage, read_write> sums: array<u32>;

const VECTORS_PER_THREAD: u32 = 8u;

var<workgroup> wg_threads: array<u32, GROUP>;
var<workgroup> wg_teams: array<u32, GROUP / TEAM>;

// The sum of the tile's values before this thread's, and the sum of its own.
fn tile_prefix(thread: Thread) -> vec2<u32> {
    var lanes = vec4(0u);
    for (var step = 0u; step < VECTORS_PER_THREAD; step++) {
        lanes += values[thread_index(thread) * VECTORS_PER_THREAD + step];
    }
    let own = lanes.x + lanes.y + lanes.z + lanes.w;
    wg_threads[thread.lane] = own;
    workgroupBarrier();
    var before = 0u;
    for (var other = thread.lane & ~(TEAM - 1u); other < thread.lane; other++) {
        before += wg_threads[other];
    }
    if thread.lane % TEAM == TEAM - 1u {
        wg_teams[thread.lane / TEAM] = before + own;
    }
    workgroupBarrier();
    for (var team = 0u; team < thread.lane / TEAM; team++) {
        before += wg_teams[team];
    }
    return vec2(before, own);
}

fn scan_tile(thread: Thread, base: u32) {
    var running = base + tile_prefix(thread).x;
    for (var step = 0u; step < VECTORS_PER_THREAD; step++) {
        let at = thread_index(thread) * VECTORS_PER_THREAD + step;
        let v = values[at];
        values[at] = running + vec4(0u, v.x, v.x + v.y, v.x + v.y + v.z);
        running += v.x + v.y + v.z + v.w;
    }
}

@compute @workgroup_size(GROUP)
fn reduce(thread: Thread) {
    let prefix = tile_prefix(thread);
    if thread.lane == GROUP - 1u {
        sums[group_index(thread)] = prefix.x + prefix.y;
    }
}

@compute @workgroup_size(GROUP)
fn apply(thread: Thread) {
    scan_tile(thread, sums[group_index(thread)]);
}

@compute @workgroup_size(GROUP)
fn single(thread: Thread) {
    scan_tile(thread, 0u);
}
