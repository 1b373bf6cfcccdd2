// Makes each spark a small ball that cools as it ages.

struct Spark {
    position: vec3<f32>,
    age: f32,
    velocity: vec3<f32>,
    lives: u32,
}

struct Instance {
    position: vec3<f32>,
    scale: f32,
    rotation: vec4<f32>,
    colour: vec3<f32>,
    gloss: f32,
}

@group(0) @binding(0) var<storage, read> sparks: array<Spark>;
@group(0) @binding(1) var<storage, read_write> instances: array<Instance>;

@compute @workgroup_size(64)
fn dress(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < arrayLength(&sparks) {
        let spark = sparks[id.x];
        let colour = vec3(6.0, 4.0, 1.6) * exp(-max(spark.age, 0.0) * vec3(0.012, 0.026, 0.05));
        instances[id.x] = Instance(spark.position, select(0.0, 0.015, spark.age > 0.0), vec4(0.0, 0.0, 0.0, 1.0), colour, 0.0);
    }
}
