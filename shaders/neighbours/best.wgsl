// The nearest targets so far, in registers. A search for more than BATCH is repeated, each time for the targets that come
// after the last batch. A *rank* orders targets: it is the bits of the squared distance plus one, and then the index.
// #use neighbours/list

const BATCH: u32 = 8u;

// The ranks are kept in order. A short batch starts with ranks of 0, so that the last place always holds the one to beat.
var<private> early_distances: vec4<u32>;
var<private> late_distances: vec4<u32>;
var<private> early_targets: vec4<u32>;
var<private> late_targets: vec4<u32>;
// The last rank of the batches before.
var<private> after: vec2<u32>;

fn rank_of(squared: f32, index: u32) -> vec2<u32> {
    return vec2(bitcast<u32>(squared) + 1u, index);
}

fn closer(a: vec2<u32>, b: vec2<u32>) -> bool {
    return (a.x < b.x) | ((a.x == b.x) & (a.y < b.y));
}

fn worst() -> vec2<u32> {
    return vec2(late_distances.w, late_targets.w);
}

// `found` targets are in the list already.
fn begin_batch(found: u32) {
    let wanted = vec4(params.nearest - found);
    early_distances = select(vec4(0u), vec4(NONE), vec4(7u, 6u, 5u, 4u) < wanted);
    late_distances = select(vec4(0u), vec4(NONE), vec4(3u, 2u, 1u, 0u) < wanted);
    early_targets = early_distances;
    late_targets = late_distances;
}

fn offer(point: Body) {
    let squared = sight_of(point);
    let rank = rank_of(squared, index_of(point));
    if (squared >= 0.0) & closer(after, rank) & closer(rank, worst()) {
        let distance = vec4(rank.x);
        let index = vec4(rank.y);
        let early = (distance < early_distances) | ((distance == early_distances) & (index < early_targets));
        let late = (distance < late_distances) | ((distance == late_distances) & (index < late_targets));
        let early_moves = vec4(false, early.xyz);
        let late_moves = vec4(early.w, late.xyz);
        late_distances = select(select(late_distances, distance, late), vec4(early_distances.w, late_distances.xyz), late_moves);
        late_targets = select(select(late_targets, index, late), vec4(early_targets.w, late_targets.xyz), late_moves);
        early_distances = select(select(early_distances, distance, early), early_distances.xxyz, early_moves);
        early_targets = select(select(early_targets, index, early), early_targets.xxyz, early_moves);
    }
}

fn best() -> vec2<u32> {
    return vec2(early_distances.x, early_targets.x);
}

fn drop_best() {
    early_distances = vec4(early_distances.yzw, late_distances.x);
    early_targets = vec4(early_targets.yzw, late_targets.x);
    late_distances = vec4(late_distances.yzw, NONE);
    late_targets = vec4(late_targets.yzw, NONE);
}

fn is_target(rank: vec2<u32>) -> bool {
    return (rank.x != 0u) & (rank.x != NONE);
}

// Stores the batch from `first` on, and returns how many it had.
fn store_batch(first: u32) -> u32 {
    after = worst();
    var count = 0u;
    for (var place = 0u; place < BATCH; place++) {
        if is_target(best()) {
            store(first + count, best().y);
            count++;
        }
        drop_best();
    }
    return count;
}

fn wants_more(found: u32) -> bool {
    return (found < params.nearest) & (after.x != NONE);
}
