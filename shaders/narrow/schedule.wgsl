// Which round of `descend` takes which of the broad phase's pairs.
//
// Those with the level are taken first, and are all pairs of parts after `params.level_rounds`. No other pair
// of parts is stored before then, so if room runs out, it is not the level's that are dropped.

// The range of the pairs that a round looks at.
fn fresh_pairs(round_at: u32, level_pairs: u32, found: u32) -> vec2<u32> {
    let takes_others = (round_at == params.first_composite_round) | (round_at == params.level_rounds);
    return vec2(select(level_pairs, 0u, round_at == 0u), select(level_pairs, min(found, params.capacity), takes_others));
}

fn groups_for(range: vec2<u32>) -> u32 {
    return div_ceil(range.y - range.x, GROUP);
}
