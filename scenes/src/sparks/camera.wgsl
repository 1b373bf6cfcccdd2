// A picture of the sparks. The scenery is drawn by two rays a pixel, and each spark adds its light to the pixel that
// sees it.

struct Pixel {
    colour: vec3<f32>,
    // Of the scenery, along the view.
    depth: f32,
    // In 256ths of a spark's: all of it, and the share of young sparks.
    light: atomic<u32>,
    heat: atomic<u32>,
}

@group(0) @binding(1) var<storage, read_write> film: array<Pixel>;
// Every other vector is a spark's position and age.
@group(0) @binding(2) var<storage, read> sparks: array<vec4<f32>>;
@group(0) @binding(3) var<storage, read_write> pixels: array<u32>;

const LAMP = vec3(-1.6, 5.2, 1.5);
const NIGHT = vec3(0.004, 0.006, 0.014);
const STONE = vec3(0.3, 0.3, 0.34);
const CLOTH = vec3(0.08, 0.3, 0.62);
const LIFE = 150.0;

@compute @workgroup_size(64)
fn draw_scenery(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= arrayLength(&film) {
        return;
    }
    let direction = direction_of(id.x);
    let hit = jostle_cast_ray(view.eye, direction, 60.0, jostle_everything());
    var colour = NIGHT;
    if hit.body != JOSTLE_NO_BODY {
        let point = view.eye + normalize(direction) * hit.distance + hit.normal * 0.01;
        let to_lamp = LAMP - point;
        let is_lit = jostle_cast_ray_any(point, to_lamp, length(to_lamp), jostle_everything()).body == JOSTLE_NO_BODY;
        let light = (0.12 + f32(is_lit) * max(dot(hit.normal, normalize(to_lamp)), 0.0)) * 9.0 / (3.0 + dot(to_lamp, to_lamp));
        colour += select(CLOTH, STONE, hit.body >= JOSTLE_LEVEL) * light * smoothstep(0.0, 6.0, 12.0 - length(point.xz));
    }
    film[id.x].colour = colour;
    film[id.x].depth = hit.distance / length(direction);
    atomicStore(&film[id.x].light, 0u);
    atomicStore(&film[id.x].heat, 0u);
}

@compute @workgroup_size(64)
fn draw_sparks(@builtin(global_invocation_id) id: vec3<u32>) {
    if 2u * id.x >= arrayLength(&sparks) || sparks[2u * id.x].w <= 0.0 {
        return;
    }
    let offset = sparks[2u * id.x].xyz - view.eye;
    let depth = dot(offset, normalize(cross(view.right, view.down)));
    let on_picture = offset / max(depth, 1e-3) - view.corner;
    let place = vec2(dot(on_picture, view.right), dot(on_picture, view.down)) / dot(view.right, view.right);
    let size = vec2<f32>(vec2(view.width, arrayLength(&film) / view.width));
    if depth > 0.0 && all(place >= vec2(0.0)) && all(place < size) {
        let pixel = u32(place.y) * view.width + u32(place.x);
        if depth < film[pixel].depth {
            atomicAdd(&film[pixel].light, 256u);
            atomicAdd(&film[pixel].heat, u32(256.0 * saturate(1.0 - sparks[2u * id.x].w / LIFE)));
        }
    }
}

@compute @workgroup_size(64)
fn develop(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < arrayLength(&pixels) {
        let light = f32(atomicLoad(&film[id.x].light)) / 256.0;
        let heat = f32(atomicLoad(&film[id.x].heat)) / 256.0;
        let colour = film[id.x].colour + light * vec3(0.3, 0.035, 0.002) + heat * vec3(0.3, 0.16, 0.025);
        pixels[id.x] = pack4x8unorm(vec4(pow(1.0 - exp(-colour), vec3(1.0 / 2.2)), 1.0));
    }
}
