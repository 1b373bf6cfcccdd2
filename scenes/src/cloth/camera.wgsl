// A picture of the cloth, by a ray from the eye and one to the sun. The host declares SIDE.

@group(0) @binding(1) var<storage, read_write> pixels: array<u32>;
// A position and a normal for each vertex, and three vertices for each triangle.
@group(0) @binding(2) var<storage, read> vertices: array<array<f32, 6>>;
@group(0) @binding(3) var<storage, read> triangles: array<array<u32, 3>>;

const TOWARDS_SUN = vec3(-0.35, 0.8, 0.49);
const HAZE = vec3(0.012, 0.016, 0.03);
const STONE = vec3(0.16, 0.17, 0.21);
const RED = vec3(0.75, 0.1, 0.04);
const CREAM = vec3(0.85, 0.78, 0.62);
// Along each side of the cloth.
const SQUARES = 10.0;

fn vector_at(vertex: u32, first: u32) -> vec3<f32> {
    return vec3(vertices[vertex][first], vertices[vertex][first + 1u], vertices[vertex][first + 2u]);
}

fn vectors_at(corners: vec3<u32>, first: u32) -> mat3x3<f32> {
    return mat3x3(vector_at(corners.x, first), vector_at(corners.y, first), vector_at(corners.z, first));
}

fn barycentrics(corners: mat3x3<f32>, point: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    let to = mat3x3(corners[0] - point, corners[1] - point, corners[2] - point);
    let areas = normal * mat3x3(cross(to[1], to[2]), cross(to[2], to[0]), cross(to[0], to[1]));
    return areas / (areas.x + areas.y + areas.z);
}

fn paint(corners: vec3<u32>, weights: vec3<f32>) -> vec3<f32> {
    let place = vec2(dot(vec3<f32>(corners % SIDE), weights), dot(vec3<f32>(corners / SIDE), weights));
    let stripes = floor(place * (SQUARES / f32(SIDE - 1u))) % 2.0;
    return select(STONE, mix(CREAM, RED, sqrt(0.5 * saturate(stripes.x) + 0.5 * saturate(stripes.y))), corners.x < SIDE * SIDE);
}

@compute @workgroup_size(64)
fn draw(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= arrayLength(&pixels) {
        return;
    }
    let direction = normalize(direction_of(id.x));
    let hit = jostle_cast_ray(view.eye, direction, 20.0, jostle_everything());
    var colour = HAZE;
    if hit.body != JOSTLE_NO_BODY {
        let point = view.eye + direction * hit.distance;
        let corners = vec3(triangles[hit.part][0], triangles[hit.part][1], triangles[hit.part][2]);
        let weights = barycentrics(vectors_at(corners, 0u), point, hit.normal);
        let smooth_normal = normalize(vectors_at(corners, 3u) * weights);
        let normal = smooth_normal * sign(dot(smooth_normal, hit.normal));
        let is_lit = jostle_cast_ray_any(point + hit.normal * 0.006, TOWARDS_SUN, 20.0, jostle_everything()).body == JOSTLE_NO_BODY;
        let light = 0.14 + 0.08 * normal.y - 0.14 * dot(normal, direction) + 0.8 * f32(is_lit) * saturate(dot(normal, TOWARDS_SUN));
        colour = mix(paint(corners, weights) * light, HAZE, smoothstep(1.0, 5.0, length(point.xz)));
    }
    pixels[id.x] = pack4x8unorm(vec4(pow(colour, vec3(1.0 / 2.2)), 1.0));
}
