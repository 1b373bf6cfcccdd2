// Marks each of a lidar's hits with a short line along its normal.

struct Span {
    start: vec3<f32>,
    end: vec3<f32>,
}

// The lidar's place, and then the direction of each beam.
@group(0) @binding(0) var<storage, read> lidar: array<vec3<f32>>;
@group(0) @binding(1) var<storage, read> hits: array<JostleHit>;
@group(0) @binding(2) var<storage, read_write> marks: array<Span>;

// A beam that hits nothing has no normal, so its mark has no length.
@compute @workgroup_size(64)
fn mark_hits(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x + 1u < arrayLength(&lidar) {
        let point = lidar[0] + lidar[id.x + 1u] * hits[id.x].distance;
        marks[id.x] = Span(point, point + hits[id.x].normal * 0.06);
    }
}
