// Makes each element a body whose box holds its whole path, and adds up the lengths of each workgroup's edges.
// #use shared/body soft/elements soft/path

var<storage, read> paths: array<Path>;
var<storage, read_write> bodies: array<Body>;
var<storage, read_write> keys: array<vec4<u32>>;
var<storage, read_write> counts: array<atomic<u32>, 8>;
var<storage, read_write> tile_sums: array<f32>;

// A share of a coordinate, which is more than the two roundings in growing a box.
const BOX_ROUNDING: f32 = 4e-7;

var<workgroup> wg_lengths: array<f32, GROUP>;

// An element with a vertex that is not valid gets a box that meets nothing.
fn body_of(element: u32, a: Path, b: Path, c: Path) -> Body {
    var lo = min(min(min(a.start, a.end), min(b.start, b.end)), min(c.start, c.end));
    var hi = max(max(max(a.start, a.end), max(b.start, b.end)), max(c.start, c.end));
    let growth = 0.5 * params.margin + BOX_ROUNDING * (max(-lo, hi) + params.margin) + 1e-37;
    let is_valid = (a.is_valid & b.is_valid & c.is_valid) != 0u;
    lo = select(vec3(NO_RADIUS), lo - growth, is_valid);
    hi = select(vec3(-NO_RADIUS), hi + growth, is_valid);
    let flags = FILTERED | select(0u, PRESENT, is_valid);
    return Body(vec4(bitcast<vec3<u32>>(lo), element | flags), vec4(bitcast<vec3<u32>>(hi), 0u));
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    let element = thread_index(thread);
    var edge_length = 0.0;
    if element < params.bodies {
        let vertices = simplex_of(element).vertices;
        let a = paths[vertices.x];
        let b = paths[vertices.y];
        let body = body_of(element, a, b, paths[vertices.z]);
        bodies[element] = body;
        keys[element].w = element;
        if element >= params.first_loose_edge && has(body, PRESENT) {
            edge_length = distance(a.start, b.start);
        }
    }
    wg_lengths[thread.lane] = edge_length;
    workgroupBarrier();
    if thread.lane == 0u && element < params.bodies {
        var sum = 0.0;
        for (var lane = 0u; lane < GROUP; lane++) {
            sum += wg_lengths[lane];
        }
        tile_sums[element / GROUP] = sum;
        atomicStore(&counts[LEAVES], params.bodies);
    }
}
