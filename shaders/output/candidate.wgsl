// The exact test of a probe against another body. The kernel supplies `PROBES_WRAP`, which says whether a probe meets the
// images of other bodies.
// #use output/ignored

var<storage, read> leaf_filters: array<Filter>;

// More than the rounding of the test, so that spheres that touch always pass.
const SPHERE_SLACK: f32 = 1.000001;
// A quantized sphere that did not fit its bytes.
const UNKNOWN: u32 = 0xffffffffu;

const APART: u32 = 0u;
const SURE: u32 = 1u;
const UNCERTAIN: u32 = 2u;

// The true sphere's surface is within `error` of this one's.
struct Sphere {
    center: vec3<f32>,
    radius: f32,
    error: f32,
}

// The four bytes are the offset from the box's centre, in half units, and the radius in units.
fn sphere_of(body: Body) -> Sphere {
    if has(body, CENTERED) {
        return Sphere(bitcast<vec3<f32>>(body.low.xyz), bitcast<f32>(body.high.w), 0.0);
    }
    if !has(body, QUANTIZED) {
        return Sphere(vec3(0.0), NO_RADIUS, 0.0);
    }
    if body.high.w == UNKNOWN {
        return Sphere(vec3(0.0), 0.0, NO_RADIUS);
    }
    let aabb = aabb_of(body);
    let unit = largest(half_extents(aabb)) / 128.0;
    let bytes = vec4<f32>((vec4(body.high.w) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u));
    let center = center_of(aabb) + (bytes.xyz - 128.0) * (0.5 * unit);
    return Sphere(center, bytes.w * unit, unit + largest(abs(center)) * 4e-7);
}

// The middles of both are in the primary box. So an image one period on ends after the other box starts,
// and only its start is compared.
fn overlap(a: Aabb, b: Aabb) -> bool {
    var meets = (a.lo <= b.hi) & (b.lo <= a.hi);
    if WRAPS && PROBES_WRAP {
        meets |= ((a.lo <= b.hi - period()) | (b.lo <= a.hi - period())) & repeats();
    }
    return all(meets);
}

// These take a body's index and flags.
fn filter_of(probe: u32) -> Filter {
    if (probe & FILTERED) != 0u {
        return filters[probe & INDEX];
    }
    return PLAIN;
}

fn filters_allow(probe: u32, other: u32) -> bool {
    let ours = filter_of(probe);
    var theirs = PLAIN;
    if (other & FILTERED) != 0u {
        theirs = leaf_filters[other & INDEX];
    }
    let share_owner = ((probe & other & OWNED) != 0u) & (ours.owner == theirs.owner);
    return ((ours.layers & theirs.mask) != 0u) & ((theirs.layers & ours.mask) != 0u) & !share_owner & is_in_range(ours.space, range_of(theirs.space));
}

// All but the filters.
fn test_candidate(probe: Body, other: Body) -> u32 {
    if !overlap(aabb_of(probe), aabb_of(other)) | has(other, probe.low.w & STATIC) {
        return APART;
    }
    let a = sphere_of(probe);
    let b = sphere_of(other);
    var apart = a.center - b.center;
    if WRAPS && PROBES_WRAP {
        apart -= whole_periods(apart);
    }
    let reach = a.radius + b.radius;
    let error = a.error + b.error;
    let is_sure = (reach >= NO_RADIUS) | (dot(apart, apart) <= (reach - error) * abs(reach - error) * SPHERE_SLACK);
    let passes = (reach + error >= NO_RADIUS) | (dot(apart, apart) <= (reach + error) * (reach + error) * SPHERE_SLACK);
    return select(APART, select(UNCERTAIN, SURE, is_sure), passes);
}
