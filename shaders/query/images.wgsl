// The images of space that repeats which a probe meets. An image is named by its whole periods along each axis,
// counted the probe's way, in ten bits each.
// #use shared/period shape/descent

// In periods: how far bodies reach from the middle of the primary box, how far a cast goes, and how wide it is.
const IMAGE_REACH: f32 = 0.76;
const LONGEST_PATH: f32 = 64.0;
const WIDEST_PROBE: f32 = 2.0;

const IMAGE_SHIFTS: vec3<u32> = vec3(20u, 10u, 0u);
const IMAGE_BIAS: f32 = 512.0;
const PRIMARY_IMAGE: u32 = 0x20080200u;

fn periods_of(image: u32) -> vec3<f32> {
    return vec3<f32>((vec3(image) >> IMAGE_SHIFTS) & vec3(1023u)) - IMAGE_BIAS;
}

// The probe, shifted by whole periods so that testing it against the primary box tests it against the image.
fn towards_image(probe: Probe, image: u32) -> Probe {
    var shifted = probe;
    if WRAPS {
        shifted.origin -= periods_of(image) * signs(probe.direction) * period();
    }
    return shifted;
}

// These three follow one axis, in periods. `path` is the probe's start, its speed, and how far from the middle of
// an image it meets that.
fn first_image(path: vec3<f32>, times: vec2<f32>) -> f32 {
    return ceil(path.x + path.y * times.x - path.z);
}

fn reaches_image(image: f32, path: vec3<f32>, times: vec2<f32>) -> bool {
    return image <= path.x + path.y * times.y + path.z;
}

fn times_at_image(image: f32, path: vec3<f32>, times: vec2<f32>) -> vec2<f32> {
    return clamp((image - path.x + vec2(-path.z, path.z)) / max(path.y, TINY), times.xx, times.yy);
}

// The first image on the probe's way that comes after `last` in the order of x, y and z, or NONE. It works from the
// start each time, so that no register holds its state while the trees are searched.
fn next_image(probe: Probe, last: u32) -> u32 {
    if !WRAPS || !any(repeats()) {
        return select(NONE, PRIMARY_IMAGE, last == 0u);
    }
    let inverse = params.inverse_period.xyz;
    let reach = max(probe.reach, 0.0);
    let speeds = abs(probe.direction) * inverse;
    // Every body has an image within half a period of a point.
    let widths = select(min(reach * inverse, vec3(0.5)), min(probe.radius * inverse, vec3(WIDEST_PROBE)), probe.is_cast);
    let paths = transpose(mat3x3(probe.origin * signs(probe.direction) * inverse, speeds, widths + IMAGE_REACH));
    let whole = vec2(0.0, min(reach, LONGEST_PATH / max(largest(speeds), TINY)));
    var image = periods_of(last) + Z;
    if image.x < first_image(paths[0], whole) {
        image = vec3(first_image(paths[0], whole), -FAR, -FAR);
    }
    while reaches_image(image.x, paths[0], whole) {
        let in_x = times_at_image(image.x, paths[0], whole);
        if image.y < first_image(paths[1], in_x) {
            image = vec3(image.x, first_image(paths[1], in_x), -FAR);
        }
        let in_y = times_at_image(image.y, paths[1], in_x);
        image.z = max(image.z, first_image(paths[2], in_y));
        if !reaches_image(image.y, paths[1], in_x) {
            image = vec3(image.x + 1.0, -FAR, -FAR);
        } else if !reaches_image(image.z, paths[2], in_y) {
            image = vec3(image.x, image.y + 1.0, -FAR);
        } else {
            return dot(vec3<u32>(image + IMAGE_BIAS) << IMAGE_SHIFTS, vec3(1u));
        }
    }
    return NONE;
}
