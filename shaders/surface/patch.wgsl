// The points that `clip` leaves to `merge`.
// #use narrow/points

// For each touch, four points on a from that body's position, each with its distance or FAR.
var<storage, read_write> patches: array<array<vec4<f32>, 4>>;

// The directions along which a patch keeps its farthest points. They are fixed to body a, whose rotation is
// given. All parts use the same ones, so the farthest of their points are those of the whole patch.
fn patch_directions(normal: vec3<f32>, rotation: vec4<f32>) -> mat2x3<f32> {
    let own_x = rotate(rotation, X);
    let edge = select(own_x, rotate(rotation, Y), abs(dot(own_x, normal)) > END_ON);
    let u = direction_or(reject(edge, normal), perpendicular(normal));
    return mat2x3(u, cross(normal, u));
}
