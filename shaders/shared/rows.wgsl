// Searching rows of the grid, as ranges of `slots`. The buckets form a ring, so a range may run past
// the last slot and go on at the first. The kernel numbers its candidates and supplies `slot_at`,
// `row_at` and `tag_passes`. Needs `census`, `starts` and `slots`.

// The probe's box, in fixed point.
var<private> lo: vec3<i32>;
var<private> hi: vec3<i32>;

fn take_grid_probe(body: u32) {
    take_probe(body);
    lo = fixed(probe_item.lo);
    hi = fixed(probe_item.hi);
}

fn row_start(cell: vec3<i32>) -> u32 {
    return starts[bucket_of(cell)];
}

// The end of the range from `cell` to the probe's last cell along x.
fn row_end(cell: vec3<i32>) -> u32 {
    let last = bucket_of(vec3(cell_of(hi).x, cell.yz));
    return starts[last + 1u] + select(0u, census[IN_GRID], last < bucket_of(cell));
}

fn ring_slot(place: u32) -> u32 {
    let slot = slot_at(place);
    return select(slot, slot - census[IN_GRID], slot >= census[IN_GRID]);
}

fn test_candidate(place: u32) {
    let other = slots[ring_slot(place)].y;
    let item = items[other];
    // Rows can share buckets, so a body counts only in the row that it really lies in.
    if meet(probe_item, item) & all(cell_of(fixed(item.lo)).yz == row_at(place)) {
        test_rest(other);
    }
}

fn search_candidates(first: u32, end: u32) {
    var place = first;
    loop {
        var waiting = 0u;
        loop {
            if place < end {
                let tag = slots[ring_slot(place)].x;
                queue[waiting] = place;
                waiting += u32(tag_passes(tag) & ((tag & (probe_flags << 30u) & TAG_STATIC) == 0u));
            }
            place++;
            if (place >= end) | (waiting == QUEUE) {
                break;
            }
        }
        loop {
            if waiting > 0u {
                waiting--;
                test_candidate(queue[waiting]);
            }
            if waiting == 0u {
                break;
            }
        }
        if place >= end {
            break;
        }
    }
}
