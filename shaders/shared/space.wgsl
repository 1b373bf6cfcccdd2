// The space of a body or target, for the kernels that order them.
// #use shared/body

var<storage, read> leaf_filters: array<Filter>;

fn space_of(body: Body) -> u32 {
    if HAS_SPACES && is_set(ARE_TARGETS) {
        return body.high.x;
    }
    if HAS_SPACES && has(body, FILTERED) {
        return leaf_filters[index_of(body)].space;
    }
    return NONE;
}
