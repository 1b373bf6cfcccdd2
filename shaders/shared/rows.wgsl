// Searching rows of the grid, as ranges of `slots`. The buckets form a ring, so a range may run past
// the last slot and go on at the first. The kernel numbers its candidates and supplies `slot_at`,
// `row_at` and `tag_passes`.

@group(0) @binding(3) var<uniform> scale: vec4<f32>;
@group(0) @binding(4) var<uniform> census: vec4<u32>;
@group(0) @binding(5) var<storage, read> items: array<Packed>;
@group(0) @binding(6) var<storage, read> balls: array<Ball>;
@group(0) @binding(7) var<storage, read> starts: array<u32>;
@group(0) @binding(8) var<storage, read> slots: array<vec2<u32>>;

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

fn body_at(place: u32) -> u32 {
    return slots[ring_slot(place)].y;
}

// Rows can share buckets, so a body counts only in the row that it really lies in.
fn counts_here(place: u32, item: Item) -> bool {
    return all(cell_of(fixed(item.lo)).yz == row_at(place));
}

fn may_count(place: u32) -> bool {
    let tag = slots[ring_slot(place)].x;
    let row = bitcast<vec2<i32>>(vec2(tag) >> (TAG_FIELDS.yz + CELL_SHIFT));
    let both_static = (tag & (probe_flags << 30u) & TAG_STATIC) != 0u;
    return tag_passes(tag) & all(((row ^ row_at(place)) & vec2(3)) == vec2(0)) & !both_static;
}

fn search_candidates(first: u32, end: u32) {
    var place = first;
    if place >= end {
        return;
    }
    loop {
        loop {
            offer(place, may_count(place));
            place++;
            if (place >= end) | (queued == QUEUE) {
                break;
            }
        }
        visit_queue();
        if (place >= end) | over_limit {
            break;
        }
    }
}
