// Rigid motions, and the vector helpers of the narrow phase.

struct Frame {
    position: vec3<f32>,
    rotation: vec4<f32>,
    // Of the shape that is placed there. The frame's own coordinates are not scaled.
    scale: f32,
}

const UNTURNED: vec4<f32> = vec4(0.0, 0.0, 0.0, 1.0);
const IDENTITY: Frame = Frame(vec3(0.0), UNTURNED, 1.0);
const X: vec3<f32> = vec3(1.0, 0.0, 0.0);
const Y: vec3<f32> = vec3(0.0, 1.0, 0.0);
const Z: vec3<f32> = vec3(0.0, 0.0, 1.0);
// Beyond every length, since a shader may not rely on infinity.
const FAR: f32 = 1e30;
const TINY: f32 = 1e-30;

fn rotate(rotation: vec4<f32>, v: vec3<f32>) -> vec3<f32> {
    return v + 2.0 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v);
}

fn reversed(rotation: vec4<f32>) -> vec4<f32> {
    return vec4(-rotation.xyz, rotation.w);
}

fn unrotate(rotation: vec4<f32>, v: vec3<f32>) -> vec3<f32> {
    return rotate(reversed(rotation), v);
}

fn compose(outer: vec4<f32>, inner: vec4<f32>) -> vec4<f32> {
    let axis = outer.w * inner.xyz + inner.w * outer.xyz + cross(outer.xyz, inner.xyz);
    return vec4(axis, outer.w * inner.w - dot(outer.xyz, inner.xyz));
}

fn axes_of(rotation: vec4<f32>) -> mat3x3<f32> {
    return mat3x3(rotate(rotation, X), rotate(rotation, Y), rotate(rotation, Z));
}

// The half extents of the axis-aligned box around a turned one.
fn extents_of(axes: mat3x3<f32>, half: vec3<f32>) -> vec3<f32> {
    return abs(axes[0]) * half.x + abs(axes[1]) * half.y + abs(axes[2]) * half.z;
}

fn to_local(frame: Frame, point: vec3<f32>) -> vec3<f32> {
    return unrotate(frame.rotation, point - frame.position);
}

// A unit vector along `v`, whose square need not be in range.
fn direction_or(v: vec3<f32>, otherwise: vec3<f32>) -> vec3<f32> {
    let most = largest(abs(v));
    return normalize(select(otherwise, v / max(most, TINY), most > TINY));
}

fn reject(v: vec3<f32>, unit: vec3<f32>) -> vec3<f32> {
    return v - unit * dot(v, unit);
}

fn perpendicular(unit: vec3<f32>) -> vec3<f32> {
    return normalize(cross(unit, select(X, Z, abs(unit.z) < 0.7)));
}

// 1 for zero too.
fn signs(v: vec3<f32>) -> vec3<f32> {
    return select(vec3(1.0), vec3(-1.0), v < vec3(0.0));
}

fn axis_vector(axis: u32) -> vec3<f32> {
    return vec3<f32>(vec3(axis) == vec3(0u, 1u, 2u));
}

// The first of equals. In 2D it is never z.
fn greatest_axis(v: vec3<f32>) -> u32 {
    return select(u32(v.y > v.x), 2u, (v.z > max(v.x, v.y)) & (params.dim == 3u));
}

// Twice a triangle's area along its normal, from its two shorter sides, which lose the least.
fn area_of(p: vec3<f32>, q: vec3<f32>, r: vec3<f32>) -> vec3<f32> {
    let lengths = vec3(dot(q - p, q - p), dot(r - q, r - q), dot(p - r, p - r));
    let longest = largest(lengths);
    let apex = select(select(q, p, lengths.y == longest), r, lengths.x == longest);
    let next = select(select(r, q, lengths.y == longest), p, lengths.x == longest);
    let last = select(select(p, r, lengths.y == longest), q, lengths.x == longest);
    return cross(next - apex, last - apex);
}

// How far along a segment, from 0 to 1, it is nearest to a point that is `offset` from its start.
fn share_along(segment: vec3<f32>, offset: vec3<f32>) -> f32 {
    return saturate(dot(offset, segment) / max(dot(segment, segment), TINY));
}
