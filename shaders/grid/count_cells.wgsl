// Gives each body its rank in its bucket, or lists it for the BVH.
// #use grid/place grid/images

var<storage, read_write> starts: array<atomic<u32>>;
var<storage, read_write> ranks: array<u32>;
var<storage, read_write> keys: array<vec4<u32>>;
var<storage, read_write> sorted: array<Body>;
var<storage, read_write> counts: array<atomic<u32>, 8>;

// Bodies that arrive in a full bucket go to the BVH, which bounds the work of a search for pairs. Targets have no limit.
const BUCKET_CAPACITY: u32 = 32u;

fn list_for_bvh(index: u32, depth: f32) {
    keys[atomicAdd(&counts[LEAVES], 1u)].w = index;
    // Floats that are not negative order as their bits do.
    if WRAPS && atomicLoad(&counts[SEAM_DEPTH]) < bitcast<u32>(depth) {
        atomicMax(&counts[SEAM_DEPTH], bitcast<u32>(depth));
    }
}

fn take_rank(index: u32, body: Body) -> u32 {
    let place = place_of(body);
    let rank = atomicAdd(&starts[place.bucket], 1u);
    if (rank >= BUCKET_CAPACITY) & !is_set(ARE_TARGETS) {
        // The count never drops below BUCKET_CAPACITY again, so no rank is given twice.
        atomicSub(&starts[place.bucket], 1u);
        list_for_bvh(index, NO_RADIUS);
        return NONE;
    }
    let is_shared = HAS_SPACES && space_of(body) == NONE;
    let bits = select(0u, 1u << place.level, place.level > 0u) | select(0u, SHARED_TARGETS, is_shared);
    if bits != 0u && (atomicLoad(&counts[LEVELS]) & bits) != bits {
        atomicOr(&counts[LEVELS], bits);
    }
    return rank;
}

// `grid_pairs` finds an image's level from its stored box, so this kernel must test that same box, rounded alike.
fn shifted(body: Body, shift: vec3<f32>) -> Body {
    let low = rounded_vector(bitcast<vec3<f32>>(body.low.xyz) + shift);
    let high = rounded_vector(bitcast<vec3<f32>>(body.high.xyz) + select(shift, vec3(0.0), has(body, CENTERED)));
    return Body(vec4(bitcast<vec3<u32>>(low), body.low.w), vec4(bitcast<vec3<u32>>(high), body.high.w));
}

fn is_on_lowest_level(body: Body) -> bool {
    let aabb = aabb_of(body);
    return all(fixed(aabb.hi) - fixed(aabb.lo) <= vec3(CELL_STEPS));
}

// A set of axes is a number from 0 to 7. This has a bit for each set that is made of these axes.
fn subsets(axes: vec3<bool>) -> u32 {
    let factors = select(vec3(1u), vec3(3u, 5u, 17u), axes);
    return factors.x * factors.y * factors.z;
}

// As `take_rank`, and lists the body's images.
fn take_rank_with_images(index: u32, body: Body) -> u32 {
    // How far the grid's bodies may stick out of the box. With fewer than four cells, one could be near both seams.
    let overhang = select(vec3(0.0), 9.0 / scale.xyz, period() * scale.xyz >= vec3(4.0 * f32(CELL_STEPS)));
    let aabb = aabb_of(body);
    let reach = max(-aabb.lo, aabb.hi);
    let crosses = reaches_seam(reach);
    let is_near = select(crosses, reaches_seam(reach + overhang), is_on_lowest_level(body));
    let shift = select(vec3(0.0), select(period(), -period(), aabb.hi > -aabb.lo), is_near);
    var stays = is_on_lowest_level(body) & is_on_lowest_level(shifted(body, shift));
    stays = !any(is_near) | (stays & all((reach < 0.5 * period() + overhang) | !is_near));

    // Of two opposite shifts, the one that starts with a positive axis finds the lowest level's pairs. No larger
    // body in the grid crosses a seam, so an image meets one only if it does so itself.
    let positive = dot(select(vec3(0u), vec3(0xaau, 0x44u, 0x10u), shift > vec3(0.0)), vec3(1u));
    var images = select(0u, subsets(is_near) & (positive | subsets(crosses)) & 0xfeu, stays);
    var at = 0u;
    if images != 0u {
        at = atomicAdd(&counts[IMAGES], countOneBits(images));
        stays = at + countOneBits(images) <= image_capacity();
    }
    var rank = NONE;
    if stays {
        rank = take_rank(index, body);
    } else {
        let depths = max(0.5 * period() - max(aabb.lo, -aabb.hi), IMAGE_PADDING * period());
        list_for_bvh(index, largest(select(vec3(0.0), depths, is_near)));
    }
    if images != 0u {
        loop {
            let axes = firstTrailingBit(images);
            var image = shifted(body, select(vec3(0.0), shift, (vec3(axes) & vec3(1u, 2u, 4u)) != vec3(0u)));
            image.low.w = select(body.low.w | (((~positive >> axes) & 1u) * ABOVE_ONLY), 0u, rank == NONE);
            if at < image_capacity() {
                sorted[params.bodies + at] = image;
            }
            at++;
            images &= images - 1u;
            if images == 0u {
                break;
            }
        }
    }
    return rank;
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let index = thread_index(thread);
    if index >= params.bodies {
        return;
    }
    let body = bodies[index];
    var rank = NONE;
    if belongs_in_grid(body) | is_set(ARE_TARGETS) {
        if HAS_SPACES && !is_set(ARE_TARGETS) && space_of(body) == NONE {
            // A body with no space can meet bodies of every space, which lie all over the grid.
            list_for_bvh(index, NO_RADIUS);
        } else if WRAPS && !is_set(ARE_TARGETS) {
            rank = take_rank_with_images(index, body);
        } else {
            rank = take_rank(index, body);
        }
    }
    ranks[index] = rank;
}
