// A picture from two rays a pixel: one from the eye, and one from what it hits towards the sun.

// The first vector is the eye, the second the way to the sun, and the rest are the pixels' directions.
@group(0) @binding(0) var<storage, read> view: array<vec4<f32>>;
@group(0) @binding(1) var<storage, read> seen: array<JostleHit>;
@group(0) @binding(2) var<storage, read_write> points: array<vec4<f32>>;
@group(0) @binding(3) var<storage, read> shadows: array<JostleHit>;
// Every third vector is a piece's colour.
@group(0) @binding(4) var<storage, read> pieces: array<vec4<f32>>;
@group(0) @binding(5) var<storage, read_write> pixels: array<u32>;

const GROUND = vec3(0.3, 0.27, 0.22);
const SKY = vec3(0.62, 0.74, 0.9);
const SUNLIGHT = vec3(1.5, 1.35, 1.15);

// A pixel that sees the sky gets a ray of no length.
@compute @workgroup_size(64)
fn leave_surface(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < arrayLength(&points) {
        let hit = seen[id.x];
        let point = view[0].xyz + view[id.x + 2u].xyz * hit.distance + hit.normal * 0.01;
        points[id.x] = select(vec4(point, 20.0), vec4(0.0), hit.body == JOSTLE_NO_BODY);
    }
}

@compute @workgroup_size(64)
fn shade(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < arrayLength(&pixels) {
        let hit = seen[id.x];
        var colour = GROUND;
        if hit.body < arrayLength(&pieces) / 3u {
            colour = pieces[3u * hit.body + 2u].rgb;
        }
        let sun = max(dot(hit.normal, view[1].xyz), 0.0) * f32(shadows[id.x].body == JOSTLE_NO_BODY);
        let lit = 1.0 - exp(-colour * (SUNLIGHT * sun + SKY * (0.45 + 0.3 * hit.normal.y)));
        let haze = select(1.0 - exp(-pow(hit.distance / 110.0, 2.0)), 1.0, hit.body == JOSTLE_NO_BODY);
        pixels[id.x] = pack4x8unorm(vec4(pow(mix(lit, SKY, haze), vec3(1.0 / 2.2)), 1.0));
    }
}
