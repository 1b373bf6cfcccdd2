// Waves a square sheet, as skinning would move a character.

struct Vertex {
    position: array<f32, 3>,
    normal: array<f32, 3>,
}

@group(0) @binding(0) var<storage, read_write> vertices: array<Vertex>;
// How far each vertex is through its wave. Each counts its own, so that no thread reads what another writes.
@group(0) @binding(1) var<storage, read_write> clocks: array<f32>;

// No point rises faster than half a spark's radius in a step, so none passes through one.
const HEIGHT = 0.2;
const PACE = 0.06;
const WAVE_NUMBERS = vec2(2.6, 1.2);
const SLOPE = -0.2;

@compute @workgroup_size(64)
fn wave(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= arrayLength(&clocks) {
        return;
    }
    clocks[id.x] = (clocks[id.x] + PACE) % 6.2831853;
    let place = vec2(vertices[id.x].position[0], vertices[id.x].position[2]);
    let phase = dot(place, WAVE_NUMBERS) - clocks[id.x];
    let rise = vec2(SLOPE, 0.0) + HEIGHT * cos(phase) * WAVE_NUMBERS;
    let normal = normalize(vec3(-rise.x, 1.0, -rise.y));
    vertices[id.x].position[1] = SLOPE * place.x + HEIGHT * sin(phase);
    vertices[id.x].normal = array(normal.x, normal.y, normal.z);
}
