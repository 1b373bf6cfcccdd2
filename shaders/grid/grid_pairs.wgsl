// Pairs within the grid. On its own level a body searches the half of its neighbourhood that comes
// after it, and on each higher level both halves. An image has no place in that order, so it searches both
// on every level. The search reads only tags.
//
// The loops test at the end, since a software adapter runs the rest of a loop's body after all
// threads have left it.
// #use grid/rows grid/images output/emit

var<storage, read> tags: array<u32>;

const PROBES_WRAP: bool = false;

// Where the search has come to: a half of a level, and a candidate in it.
var<private> half_reached: u32;
var<private> next_place: u32;

// The probe's box on the level that is being searched, and which half: 1 for after, -1 for before.
struct Half {
    level: u32,
    side: i32,
    lo: vec3<i32>,
    hi: vec3<i32>,
}

fn row_beside(half: Half, y: i32, z: i32) -> vec2<u32> {
    let cell = cell_of(half.lo) + vec3(-1, y * half.side, z * half.side);
    if all(cell <= cell_of(half.hi)) & ((z == 0) | (params.dim == 3u)) {
        return row_from(cell, cell_of(half.hi).x, half.level);
    }
    return vec2(0u);
}

// A half's candidates are numbered: those of the probe's own row, then those of the rows at `side`
// times the (y, z) offsets (1, 0), (-1, 1), (0, 1) and (1, 1).
struct Rows {
    // Where the four start.
    begins: vec4<u32>,
    // A candidate's number plus its row's shift is its slot.
    own_shift: u32,
    shifts: vec4<u32>,
}

fn slot_at(rows: Rows, level: u32, place: u32) -> u32 {
    let past = vec4(place) >= rows.begins;
    let early = select(select(rows.own_shift, rows.shifts.x, past.x), rows.shifts.y, past.y);
    return on_ring(place + select(select(early, rows.shifts.z, past.z), rows.shifts.w, past.w), level);
}

fn may_touch(half: Half, rows: Rows, place: u32) -> bool {
    let past = select(vec4(0), vec4(half.side), vec4(place) >= rows.begins);
    let offset = vec2(past.x - 2 * past.y + past.z + past.w, past.y);
    return tag_meets(tags[slot_at(rows, half.level, place)], half.lo, half.hi, half.level, offset);
}

// Returns false if the queue is full.
fn search_half(half: Half, own_row: vec2<u32>) -> bool {
    let a = row_beside(half, 1, 0);
    let b = row_beside(half, -1, 1);
    let c = row_beside(half, 0, 1);
    let d = row_beside(half, 1, 1);
    let begins = own_row.y + vec4(0u, a.y, a.y + b.y, a.y + b.y + c.y);
    let rows = Rows(begins, own_row.x, vec4(a.x, b.x, c.x, d.x) - begins);
    let end = begins.w + d.y;
    // A bit for each candidate from `next_place` on whose tag passes.
    var passed = 0u;
    if next_place < end {
        loop {
            for (var bit = 0u; ; ) {
                passed |= u32(may_touch(half, rows, next_place + bit)) << bit;
                bit++;
                if (bit == 32u) | (next_place + bit == end) {
                    break;
                }
            }
            if passed != 0u {
                for (var place = claim(countOneBits(passed)); ; ) {
                    let has_room = offer(place, slot_at(rows, half.level, next_place + firstTrailingBit(passed)));
                    passed &= passed - u32(has_room);
                    place++;
                    if (passed == 0u) | !has_room {
                        break;
                    }
                }
            }
            next_place += min(firstTrailingBit(passed), 32u);
            if (next_place >= end) | (passed != 0u) {
                break;
            }
        }
    }
    next_place = select(next_place, 0u, passed == 0u);
    return passed == 0u;
}

fn is_image(slot: u32) -> bool {
    return WRAPS && slot >= params.bodies;
}

// Few threads reach the second half of a level far above their own.
fn search_level(slot: u32, own_level: u32, first: Half) -> bool {
    var half = first;
    let is_own = (half.level == own_level) & !is_image(slot);
    let reaches_after = is_own | any(cell_of(half.hi).yz > cell_of(half.lo).yz);
    var has_room = true;
    loop {
        let number = 2u * half.level + u32(half.side > 0);
        if (number >= half_reached) & (!is_own | (half.side > 0)) {
            var own_row = vec2(0u);
            if is_own | (half.side < 0) {
                own_row = row_from(cell_of(half.lo) - vec3(i32(!is_own), 0, 0), cell_of(half.hi).x, half.level);
            }
            has_room = search_half(half, select(own_row, vec2(slot + 1u, own_row.x + own_row.y - slot - 1u), is_own));
            half_reached = number;
        }
        half.side += 2;
        if (half.side > 1) | !reaches_after | !has_room {
            break;
        }
    }
    return has_room;
}

// All threads take the levels in step, so what depends on the level alone is worked out once a wave.
fn search(slot: u32) -> bool {
    let aabb = aabb_of(sorted[slot]);
    var offset = vec3(0);
    if HAS_SPACES {
        offset = space_offset(filters[index_of(sorted[slot])].space);
    }
    var half = Half(0u, select(1, -1, is_image(slot)), fixed(aabb.lo) + offset, fixed(aabb.hi) + offset);
    let own_level = level_of(half.lo, half.hi) + u32(WRAPS && has(sorted[slot], ABOVE_ONLY));
    var levels = counts.levels;
    var has_room = true;
    loop {
        if half.level >= own_level {
            has_room = search_level(slot, own_level, half);
        }
        let up = firstTrailingBit(levels) - half.level;
        half = Half(half.level + up, -1, half.lo >> vec3(up), half.hi >> vec3(up));
        let was_last = levels == 0u;
        levels &= levels - 1u;
        if was_last | !has_room {
            break;
        }
    }
    return has_room;
}

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    // WGSL takes no member of a `Thread` for uniform, and barriers follow the return.
    let first = group_index(group) * GROUP;
    let index = first + lane;
    var slot = select(NONE, index, index < counts.in_grid);
    if WRAPS {
        let probes = counts.in_grid + min(counts.images, image_capacity());
        if first >= probes {
            return;
        }
        let image = params.bodies + index - counts.in_grid;
        if slot == NONE && index < probes && has(sorted[image], PRESENT) {
            slot = image;
        }
    }
    find_pairs(lane, slot);
}
