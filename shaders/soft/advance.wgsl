// One step of the conservative advancement that `src/soft/advance.rs` describes. Needs `paths`.
//
// Rounding can't lose a collision here either. A corner is a difference of two positions, so its error is a share of
// the pair's extent, wherever the pair is. The gaps along an axis, the length of that axis and the time each lose a
// few roundings of that extent, which come to under ROUNDING / 2. Every step stops with a gap of at least that much.
// #use soft/closest soft/elements soft/safe_motion

// A share of a pair's extent.
const ROUNDING: f32 = 1e-5;

struct Motion {
    // In units of `extent`, as `closest.wgsl` takes them.
    start: mat3x3<f32>,
    end: mat3x3<f32>,
    thickness: f32,
    extent: f32,
    has_triangle: bool,
}

fn corner_vertices(first: Simplex, second: Simplex) -> vec4<u32> {
    return select(vec4(first.vertices.xy, second.vertices.xy), vec4(first.vertices.x, second.vertices), is_triangle(second));
}

fn extent_of(corners: mat3x3<f32>) -> f32 {
    return largest(max(abs(corners[0]), max(abs(corners[1]), abs(corners[2]))));
}

fn motion_of(first: Simplex, second: Simplex) -> Motion {
    let vertices = corner_vertices(first, second);
    let origin = paths[vertices.x];
    let p = paths[vertices.y];
    let q = paths[vertices.z];
    let r = paths[vertices.w];
    let start = mat3x3(p.start - origin.start, q.start - origin.start, r.start - origin.start);
    let end = mat3x3(p.end - origin.end, q.end - origin.end, r.end - origin.end);
    let extent = max(max(extent_of(start), extent_of(end)), max(params.margin, TINY));
    let unit = 1.0 / extent;
    return Motion(start * unit, end * unit, params.margin * unit, extent, is_triangle(second));
}

fn separation_at(motion: Motion, time: f32) -> Separation {
    return separation_of(motion.start + (motion.end - motion.start) * time, motion.has_triangle);
}

// The time until which the gap along the axis stays over the thickness by half the tolerance. It is over 1 if that
// is so to the end. The gap must now be over the thickness by the whole tolerance.
fn advanced(motion: Motion, time: f32, axis: vec3<f32>, tolerance: f32) -> f32 {
    let least_gap = motion.thickness + 0.5 * tolerance;
    let last_room = gaps_along(axis, motion.end, motion.has_triangle) - least_gap;
    let room = mix(gaps_along(axis, motion.start, motion.has_triangle) - least_gap, last_room, time);
    let shares = select(vec4(2.0), room / max(room - last_room, vec4(TINY)), last_room < vec4(0.0));
    return time + (1.0 - time) * least(shares);
}

// The motion that a pair allows its vertices: a share of the step for collisions, and otherwise a radius.
fn allowed_motion(motion: Motion, time: f32, gap: f32) -> f32 {
    return select(SAFE_SHARE * max(gap - 0.5 * ROUNDING, 0.0) * motion.extent, time, is_set(FINDS_COLLISIONS));
}
