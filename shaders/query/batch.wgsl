// Queries whose values lie in the host's buffers.
// #use output/counter input/columns query/best

// A query past the live count gets an empty mask, and so sees nothing.
fn scope_of(row: u32) -> JostleScope {
    return JostleScope(select(0u, value_of(MASKS, row), is_live(row)), value_of(SPACES, row), value_of(EXCLUDED, row), NONE);
}

fn report_status(row: u32, status: u32) {
    if status == JOSTLE_INVALID && is_live(row) {
        atomicAdd(&pair_counts[INVALID_QUERIES], 1u);
    }
    if status == JOSTLE_UNFINISHED || status == JOSTLE_OVER_LIMIT {
        atomicStore(&pair_counts[CUT_SHORT], 1u);
    }
}
