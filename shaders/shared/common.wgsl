// Declarations that every kernel gets. A file names the others that it uses in a `#use` comment, and
// supplies what those say that they need. Buffers are bound by name, so they have no binding numbers.

// Whether a workgroup reserves the output for all its pairs with one atomic. That is quicker on hardware, where
// thousands of threads contend for one counter. On a software adapter the barriers cost more than they save.
override GATHERS: bool = true;
// Each of these features is compiled in only for the recordings that use it. `params.variant` has a bit for each.
override HAS_SPACES: bool = false;
override WRAPS: bool = false;
override IGNORES: bool = false;
// Moving bodies have scales or margins of their own.
override HAS_SIZES: bool = false;
// The level has a height field.
override HAS_FIELDS: bool = false;
// The kernels count the nodes that they visit and the atomics that they use, for the tests.
override COUNTS_WORK: bool = false;

const GROUP: u32 = 64u;
// The most workgroups along one dimension of a dispatch.
const MAX_GROUPS: u32 = 65535u;
// The values that one workgroup scans.
const SCAN_TILE: u32 = 2048u;
const NONE: u32 = 0xffffffffu;
// A sphere this large is not tested, as its square would overflow.
const NO_RADIUS: f32 = 1e18;

// One field of a host's buffer, in words, or one value for all.
struct Column {
    offset: u32,
    stride: u32,
    uniform_value: u32,
    // The binding that holds it, or UNIFORM.
    slot: u32,
    // If it is packed first: in which round, from 1 up, where it is read from, and its width.
    round_packed: u32,
    source_offset: u32,
    source_stride: u32,
    words: u32,
}

const UNIFORM: u32 = 3u;
const COLUMNS: u32 = 9u;

struct Params {
    // The stamp of this recording, and that of the kept BVH that it searches, or 0. A *stamp* is a number that names one
    // recording; see `stamp_of`. The *kept* BVH is that of the static bodies or targets, which many searches share.
    serial: vec2<u32>,
    kept: vec2<u32>,
    // The stamp of an earlier recording whose moving bodies this one uses, or 0.
    earlier: vec2<u32>,
    // How many of the host's rows are live. With FOLLOWS_LIVE, `bodies` and `cell_bits` are for the live rows alone.
    live: u32,
    bodies: u32,
    // The grid's lowest level has 2^cell_bits buckets. With 0 there is no grid.
    cell_bits: u32,
    // The number of bodies, live or not.
    rows: u32,
    // The word of the host's live count.
    live_offset: u32,
    flags: u32,
    columns: array<Column, COLUMNS>,
    dim: u32,
    // How many uploaded bodies and filters wait to be put in place, and the stamp of the upload that they change.
    changes: u32,
    filter_changes: u32,
    base: u32,
    // Added to the indices in the static BVH.
    first_static: u32,
    // The number of agents, rays, points or vertices.
    agents: u32,
    cone: f32,
    // Neighbours wanted of each agent; 0 for all within its radius.
    nearest: u32,
    // The capacity of the buffer of pairs, and the count at which a search gives up.
    capacity: u32,
    limit: u32,
    // Output that is too large for one binding comes in `shares` runs. This run keeps the pairs that hash to `share`.
    share: u32,
    shares: u32,
    // The workgroup size of the host's indirect dispatch, and the vertices of an instance in its indirect draw.
    host_group: u32,
    host_vertices: u32,
    // How many shapes moving bodies can have, and the rows of the two tables of shapes.
    shapes: u32,
    moving_table: u32,
    level_table: u32,
    // The moving shape whose vertices change.
    refitted_shape: u32,
    // The rows of `poses` at which the level's poses start, and at which the scales and margins start.
    first_level_pose: u32,
    first_size: u32,
    // The schedule of `descend`.
    level_rounds: u32,
    first_composite_round: u32,
    last_round: u32,
    // The margin of contacts, or the distance or thickness within which the elements of a soft mesh meet.
    margin: f32,
    // Where three groups of those elements start; see `soft/elements.wgsl`. Its triangles start at `agents`.
    first_loose_point: u32,
    first_loose_edge: u32,
    first_side: u32,
    part_pair_capacity: u32,
    contact_capacity: u32,
    // Always 0, which the compiler can't know; see `rounded`.
    zero: u32,
    // The slots of the table of pairs to ignore.
    ignored: u32,
    variant: u32,
    // The lengths after which space repeats, and their inverses. Both are 0 on an open axis.
    period: vec4<f32>,
    inverse_period: vec4<f32>,
}

var<uniform> params: Params;

// Bits of `params.flags`.
const ARE_BOXES: u32 = 1u;
const ARE_STATIC: u32 = 2u;
const ARE_TARGETS: u32 = 4u;
const EXCLUDES_SELF: u32 = 8u;
const LISTS_ONLY: u32 = 16u;
const FINDS_CONTACTS: u32 = 32u;
const FINDS_MANIFOLDS: u32 = 64u;
const ANSWERS_QUERIES: u32 = 128u;
const SORTS_LISTS: u32 = 256u;
// The level has several bodies.
const JOINS_LEVEL: u32 = 512u;
// The level has several bodies, or some shape has parts.
const HAS_SURFACES: u32 = 1024u;
const FOLLOWS_LIVE: u32 = 2048u;
const STOPS_AT_ANY: u32 = 4096u;
// The bodies are the elements of a soft mesh. With neither of the next two flags, the query is for proximity.
const ARE_ELEMENTS: u32 = 8192u;
const FINDS_COLLISIONS: u32 = 16384u;
const FINDS_CROSSINGS: u32 = 32768u;

fn is_set(flag: u32) -> bool {
    return (params.flags & flag) != 0u;
}

// Makes the compiler round a value here, so that it can't fuse or reorder the operations on either side. Two kernels
// that must decide alike need this, above all on Metal, where fast math is on.
fn rounded(value: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(value) | params.zero);
}

fn rounded_vector(value: vec3<f32>) -> vec3<f32> {
    return bitcast<vec3<f32>>(bitcast<vec3<u32>>(value) | vec3(params.zero));
}

// A stamp comes as two digits, each copied from a table of 2,048 numbers.
fn stamp_of(digits: vec2<u32>) -> u32 {
    return digits.x | (digits.y << 11u);
}

// What a grid and a BVH hold.
struct Counts {
    // A bit for each of the grid's upper levels that has a body, and SHARED_TARGETS.
    levels: u32,
    in_lowest_level: u32,
    in_grid: u32,
    leaves: u32,
    invalid: u32,
    // How far from a seam the bodies that were left out of the grid reach.
    seam_depth: f32,
    // The number of images, including those for which `sorted` had no room.
    images: u32,
    is_built: u32,
    // Set by the last dispatch of the pass that fills them: a driver can abandon a pass, and a host
    // can drop an encoder, with no error.
    stamp: u32,
}

// Words of `Counts`, for kernels that change them at the same time.
const LEVELS: u32 = 0u;
const LEAVES: u32 = 3u;
const INVALID: u32 = 4u;
const SEAM_DEPTH: u32 = 5u;
const IMAGES: u32 = 6u;
// A bit of `levels`, which says that some target is in every space.
const SHARED_TARGETS: u32 = 1u;

// Words of `pair_counts`, which holds the counters of one search.
const FOUND: u32 = 0u;
const UNSURE: u32 = 1u;
const CUT_SHORT: u32 = 2u;
const ROUTED: u32 = 3u;
const NODES: u32 = 4u;
const PASSES_ENDED: u32 = 5u;
const ATOMICS: u32 = 6u;
const INVALID_QUERIES: u32 = 7u;
// The pairs with the level, which come first.
const LEVEL_PAIRS: u32 = 8u;
const PART_PAIRS: u32 = 9u;
// The contacts between moving bodies, and those with the level.
const CONTACTS: u32 = 10u;
const LEVEL_CONTACTS: u32 = 11u;
const BEGAN: u32 = 12u;
const ENDED: u32 = 13u;
// One for each round of `descend`, and then one for each queue of the narrow phase.
const WALKS: u32 = 14u;
const QUEUES: u32 = 19u;
// The bits of a soft mesh's mean edge.
const MEAN_EDGE: u32 = 31u;
const COUNTERS: u32 = 32u;

// The host may reject every unsure pair, so the pair limit does not apply to them. This keeps their counter in range.
const MAX_UNSURE: u32 = 1u << 30u;

struct Thread {
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_index) lane: u32,
}

// Large dispatches are folded into rows of MAX_GROUPS.
fn group_index(group: vec3<u32>) -> u32 {
    return group.y * MAX_GROUPS + group.x;
}

fn thread_index(thread: Thread) -> u32 {
    return group_index(thread.group) * GROUP + thread.lane;
}

fn folded(groups: u32) -> vec3<u32> {
    return vec3(min(groups, MAX_GROUPS), max(div_ceil(groups, MAX_GROUPS), 1u), 1u);
}

fn div_ceil(count: u32, each: u32) -> u32 {
    return (count + each - 1u) / each;
}

// Some drivers allow a thread 65,535 loop iterations in all, and from then on leave every loop
// after its first. The kernels stay below that; if one did not, this short loop would show it.
fn are_loops_cut() -> bool {
    var rounds = 0u;
    while rounds * rounds < params.dim {
        rounds++;
    }
    return rounds < 2u;
}

fn scramble(value: u32) -> u32 {
    let mixed = (value ^ (value >> 16u)) * 0x9e3779b1u;
    return mixed ^ (mixed >> 15u);
}

fn largest(v: vec3<f32>) -> f32 {
    return max(v.x, max(v.y, v.z));
}

fn precedes(a: vec4<u32>, b: vec4<u32>) -> bool {
    let less = a < b;
    let same = a == b;
    return less.x | (same.x & (less.y | (same.y & (less.z | (same.z & less.w)))));
}
