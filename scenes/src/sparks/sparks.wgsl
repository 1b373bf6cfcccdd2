// Sparks that bounce off whatever a world holds, by its queries. Lengths are in metres and times in steps.

struct Spark {
    position: vec3<f32>,
    // It waits to be struck while this is negative.
    age: f32,
    velocity: vec3<f32>,
    // How often it has been struck.
    lives: u32,
}

@group(0) @binding(0) var<storage, read_write> sparks: array<Spark>;

// `verify.rs` has these too.
const RADIUS = 0.03;
const SKIN = 0.002;
const GRAVITY = vec3(0.0, -9.81 / 3600.0, 0.0);
const BOUNCE = 0.55;
const LIFE = 150.0;

const NOZZLE = vec3(-1.6, 4.6, 0.0);

fn bounced(spark: Spark) -> Spark {
    var position = spark.position;
    var velocity = spark.velocity + GRAVITY;
    // The sheet may have moved into it.
    let nearest = jostle_nearest(position, RADIUS, jostle_everything());
    if nearest.body != JOSTLE_NO_BODY {
        position = nearest.point + nearest.normal * (RADIUS + SKIN);
    }
    // With no hit, the distance is the whole way and the normal is zero.
    let hit = jostle_cast_sphere(position, RADIUS, velocity, length(velocity), jostle_everything());
    position += velocity * (hit.distance / max(length(velocity), 1e-9)) + hit.normal * SKIN;
    velocity -= hit.normal * ((1.0 + BOUNCE) * min(dot(velocity, hit.normal), 0.0));
    return Spark(position, spark.age + 1.0, velocity, spark.lives);
}

// Three numbers from -1 to 1, by the hash of Jarzynski and Olano, "Hash functions for GPU rendering" (2020).
fn chance(seed: vec3<u32>) -> vec3<f32> {
    var bits = seed * 1664525u + 1013904223u;
    bits += bits.yzx * bits.zxy;
    bits ^= bits >> vec3(16u);
    bits += bits.yzx * bits.zxy;
    return vec3<f32>(bits >> vec3(8u)) / 8388608.0 - 1.0;
}

fn struck(index: u32, lives: u32) -> Spark {
    let spread = chance(vec3(index, lives, 1u)) + chance(vec3(index, lives, 2u));
    return Spark(NOZZLE, 1.0, vec3(0.022, 0.0, 0.0) + spread * vec3(0.016, 0.016, 0.02), lives + 1u);
}

@compute @workgroup_size(64)
fn fly(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= arrayLength(&sparks) {
        return;
    }
    let spark = sparks[id.x];
    if spark.age < 0.0 {
        sparks[id.x].age += 1.0;
    } else if spark.age == 0.0 || spark.age >= LIFE {
        sparks[id.x] = struck(id.x, spark.lives);
    } else {
        sparks[id.x] = bounced(spark);
    }
}
