// Copies rays out of the host's buffers. One that is dead or invalid gets no mask.
// #use shared/period input/columns ray/ray

var<storage, read> column_5: array<u32>;
var<storage, read_write> rays: array<Ray>;
var<storage, read_write> counts: array<atomic<u32>, 8>;

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let index = thread_index(thread);
    if index >= params.agents {
        return;
    }
    let origin = first_vector(index);
    let along = second_vector(index);
    let reach = or_uniform(2u, column_2[word_of(2u, index)]);
    var ray: Ray;
    let can_start = at_most(origin, MAX_LENGTH) && (!WRAPS || can_wrap(bitcast<vec3<f32>>(origin)));
    if can_start && at_most(along, MAX_LENGTH) && is_length(reach, FINITE + 1u) && largest(abs(bitcast<vec3<f32>>(along))) > TINY {
        ray.origin = bitcast<vec3<f32>>(origin);
        ray.direction = direction_or(bitcast<vec3<f32>>(along), X);
        ray.reach = bitcast<f32>(min(reach & MAGNITUDE, bitcast<u32>(NO_RADIUS)));
        ray.mask = select(0u, or_uniform(3u, column_3[word_of(3u, index)]), is_live(index));
        ray.excluded = or_uniform(5u, column_5[word_of(5u, index)]);
    } else if is_live(index) {
        atomicAdd(&counts[INVALID], 1u);
    }
    rays[index] = ray;
}
