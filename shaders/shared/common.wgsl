// Declarations that every kernel gets. A kernel names the other shared files that it uses in
// a `#use` comment, and supplies what those say that they need.

const GROUP: u32 = 64u;
// Threads of a workgroup that share one task.
const TEAM: u32 = 8u;
// The most workgroups along one dimension of a dispatch.
const MAX_GROUPS: u32 = 65535u;
const NONE: u32 = 0xffffffffu;
// Later arrivals in a grid bucket go to the tree, which bounds every search of the grid.
const BUCKET_ROOM: u32 = 32u;

// A box with its filter. In a tree node the filter is the OR of those below. A body with no layer
// is absent, and its other fields mean nothing.
struct Item {
    lo: vec3<f32>,
    layers: u32,
    hi: vec3<f32>,
    mask: u32,
}

// An `Item` as the searches read it: in two loads, not four.
struct Packed {
    low: vec4<u32>,
    high: vec4<u32>,
}

fn unpack(item: Packed) -> Item {
    return Item(bitcast<vec3<f32>>(item.low.xyz), item.low.w, bitcast<vec3<f32>>(item.high.xyz), item.high.w);
}

const STATIC: u32 = 1u;
const OWNED: u32 = 2u;
// A sphere this large is not tested, as its square would overflow.
const NO_RADIUS: f32 = 1e18;

// The rest of a body. Its sphere is in two halves, which keeps it at 24 bytes.
struct Ball {
    xy: vec2<f32>,
    z_and_radius: vec2<f32>,
    owner: u32,
    flags: u32,
}

struct Agent {
    position: vec3<f32>,
    radius: f32,
    heading: vec3<f32>,
    // The cosine of half the field of view times its own magnitude; -2 sees all round.
    cone: f32,
    mask: u32,
    excluded: u32,
}

// One field of a host's buffer, in words, or one value for all.
struct Column {
    offset: u32,
    stride: u32,
    uniform_value: u32,
    is_uniform: u32,
}

struct Params {
    columns: array<Column, 5>,
    dim: u32,
    bodies: u32,
    // The grid has 2^cell_bits buckets.
    cell_bits: u32,
    // What the host's columns hold.
    source: u32,
    agents: u32,
    cone: f32,
    excludes_self: u32,
    // Neighbours wanted of each agent; 0 for all within its radius.
    nearest: u32,
    // Room in `pairs`, and the count at which a search gives up.
    capacity: u32,
    limit: u32,
    // Output too large for one binding comes in several runs, each keeping one part.
    part: u32,
    parts: u32,
    // Whether a pair goes into both its bodies' lists.
    mutual: u32,
    host_group: u32,
    host_vertices: u32,
    // Echoed in the header, so that a stale readback can't pass for this one.
    serial: u32,
}

@group(0) @binding(0) var<uniform> params: Params;

// Words of `census`, which counts the bodies by where they went.
const IN_GRID: u32 = 0u;
const IN_TREE: u32 = 1u;
const HUGE: u32 = 2u;
const INVALID: u32 = 3u;

// Words of `tally`, which follows one search.
const FOUND: u32 = 0u;
const SPILLED: u32 = 1u;
const CUT_SHORT: u32 = 2u;
const LEFT_OUT: u32 = 3u;

// A word of both, set by the last dispatch of the pass that fills them: Metal can abandon a pass
// and report no error.
const PASS_ENDED: u32 = 4u;

// A search queues candidates, then sifts the queue with one test at a time. Threads that share an
// instruction stream so run each test together, and only as often as one of them needs it. These
// loops test at the end, since a software adapter runs the rest of a body after all have left it.
const QUEUE: u32 = 32u;
var<private> queue: array<u32, QUEUE>;
var<private> queued: u32;

// Queues `entry` if `keep` is true. The queue must have room even if it is not.
fn offer(entry: u32, keep: bool) {
    queue[queued] = entry;
    queued += u32(keep);
}

// Empties the queue, so that its entries can be offered again, and returns how many there were.
fn start_sifting() -> u32 {
    let count = queued;
    queued = 0u;
    return count;
}

struct Thread {
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
}

// Large dispatches are folded into rows of MAX_GROUPS.
fn group_index(thread: Thread) -> u32 {
    return thread.group.y * MAX_GROUPS + thread.group.x;
}

fn thread_index(thread: Thread) -> u32 {
    return group_index(thread) * GROUP + thread.lane;
}

fn folded(groups: u32) -> vec3<u32> {
    return vec3(min(groups, MAX_GROUPS), max((groups + MAX_GROUPS - 1u) / MAX_GROUPS, 1u), 1u);
}

fn scramble(value: u32) -> u32 {
    let mixed = (value ^ (value >> 16u)) * 0x9e3779b1u;
    return mixed ^ (mixed >> 15u);
}

fn largest(v: vec3<f32>) -> f32 {
    return max(v.x, max(v.y, v.z));
}

// Halved first, so that the widest finite box does not overflow.
fn half_extents(item: Item) -> vec3<f32> {
    return item.hi * 0.5 - item.lo * 0.5;
}

fn meet(a: Item, b: Item) -> bool {
    return all((a.lo <= b.hi) & (b.lo <= a.hi)) & ((a.layers & b.mask) != 0u) & ((b.layers & a.mask) != 0u);
}
