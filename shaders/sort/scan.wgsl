// An exclusive prefix sum in place: one dispatch sums each tile, and in the next each workgroup
// adds up the tiles before its own and scans that. Workgroups never wait for each other.
//
// Buffers hold whole tiles. Values past the wanted length affect nothing before them.

var<storage, read_write> values: array<vec4<u32>>;

const VECTORS_PER_THREAD: u32 = SCAN_TILE / GROUP / 4u;
const TEAM: u32 = 8u;

var<workgroup> wg_threads: array<vec2<u32>, GROUP>;
var<workgroup> wg_teams: array<vec2<u32>, GROUP / TEAM>;

fn sum_of(v: vec4<u32>) -> u32 {
    return v.x + v.y + v.z + v.w;
}

fn own_sum(thread: Thread) -> u32 {
    var lanes = vec4(0u);
    for (var step = 0u; step < VECTORS_PER_THREAD; step++) {
        lanes += values[thread_index(thread) * VECTORS_PER_THREAD + step];
    }
    return sum_of(lanes);
}

// The sum of `ordered` over the threads before this one, and of `shared_out` over them all.
fn prefix(lane: u32, ordered: u32, shared_out: u32) -> u32 {
    wg_threads[lane] = vec2(ordered, shared_out);
    workgroupBarrier();
    var before = 0u;
    var team = vec2(0u);
    for (var member = 0u; member < TEAM; member++) {
        before = select(before, team.x, member == lane % TEAM);
        team += wg_threads[(lane & ~(TEAM - 1u)) + member];
    }
    if lane % TEAM == 0u {
        wg_teams[lane / TEAM] = team;
    }
    workgroupBarrier();
    for (var other = 0u; other < GROUP / TEAM; other++) {
        let sums = wg_teams[other];
        before += select(0u, sums.x, other < lane / TEAM) + sums.y;
    }
    return before;
}
