// Space that repeats, as `src/math/period.rs` has it. Searches keep everything in the primary box, which is
// centred on the origin. Its sides are the seams.

// Of the coordinates involved: more than the rounding of moving something by whole periods.
const IMAGE_PADDING: f32 = 4.8e-7;

fn period() -> vec3<f32> {
    return params.period.xyz;
}

fn repeats() -> vec3<bool> {
    return period() > vec3(0.0);
}

fn whole_periods(v: vec3<f32>) -> vec3<f32> {
    return round(v * params.inverse_period.xyz) * period();
}

// The second step is exact, and takes in what the rounding of the first left outside.
fn wrapped(point: vec3<f32>) -> vec3<f32> {
    let near = point - whole_periods(point);
    return near - whole_periods(near);
}

fn image_padding(magnitude: vec3<f32>) -> vec3<f32> {
    return select(vec3(0.0), (magnitude + period()) * IMAGE_PADDING, repeats());
}

// Whether two boxes with these half extents can meet in only one way.
fn fits_period(half: vec3<f32>) -> bool {
    return all((half < 0.25 * period()) | !repeats());
}

// Whether a point is near enough to keep its place in the box.
fn can_wrap(point: vec3<f32>) -> bool {
    return fits_period(image_padding(abs(point)));
}

// Whether a radius reaches only one image of anything.
fn is_under_half_period(radius: f32) -> bool {
    return fits_period(vec3(0.5 * radius));
}

// The axes on which something that reaches so far from the middle of the box touches a seam.
fn reaches_seam(reach: vec3<f32>) -> vec3<bool> {
    return (reach >= (0.5 - 2.0 * IMAGE_PADDING) * period()) & repeats();
}
