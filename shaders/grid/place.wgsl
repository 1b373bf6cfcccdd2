// Where a body goes in the grid.
// #use shared/space grid/cells

var<storage, read> bodies: array<Body>;

struct Place {
    level: u32,
    bucket: u32,
    tag: u32,
}

// Absent targets are spread over the upper buckets, which hold nothing else. All targets then have
// a slot, so the slots give an order for agents.
fn place_of(body: Body) -> Place {
    let aabb = aabb_of(body);
    let offset = space_offset(space_of(body));
    let lo = fixed(aabb.lo) + offset;
    let hi = fixed(aabb.hi) + offset;
    let level = select(1u, level_of(lo, hi), has(body, PRESENT));
    let cell = select(vec3(i32(index_of(body)), 0, 0), cell_of(lo >> vec3(level)), has(body, PRESENT));
    return Place(level, bucket_of(cell, level), tag_of(lo >> vec3(level), hi >> vec3(level), level));
}
