// Whether the grid and the kept BVH are those that this recording means to search.

var<storage, read> counts: Counts;
var<storage, read> kept: Counts;

fn is_current() -> bool {
    let has_kept = (stamp_of(params.kept) == 0u) | (kept.stamp == stamp_of(params.kept));
    return (counts.stamp == stamp_of(params.serial)) & has_kept;
}
