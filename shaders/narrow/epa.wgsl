// The depth of any two cores in 3D, by the expanding polytope (van den Bergen, "Proximity queries and
// penetration depth computation on 3D game objects", 2001).
//
// It starts from a tetrahedron of its own, which need not hold the origin. The answer is the best
// direction that was tried, so it parts the cores even if the polytope fills up or rounding spoils it.
// #use narrow/gjk

const MAX_VERTICES: u32 = 48u;
const MAX_FACES: u32 = 2u * MAX_VERTICES - 4u;
const MAX_EDGES: u32 = 32u;

var<private> vertices: array<vec3<f32>, MAX_VERTICES>;
// A byte for each corner, anticlockwise from outside.
var<private> faces: array<u32, MAX_FACES>;
var<private> planes: array<vec4<f32>, MAX_FACES>;
var<private> face_total: u32;
// Edges as two bytes.
var<private> horizon: array<u32, MAX_EDGES>;
var<private> edge_total: u32;
// The normal with the widest gap so far, and that gap.
var<private> best_axis: vec4<f32>;

fn farthest_vertex(outward: vec3<f32>) -> vec3<f32> {
    let vertex = lowest_vertex(-outward, vec3(0.0)).offset;
    let gap = -dot(vertex, outward);
    best_axis = select(best_axis, vec4(-outward, gap), gap > best_axis.w);
    return vertex;
}

// A face with no area is never the nearest, and is removed along with a neighbour.
fn add_face(corners: u32) {
    let first = vertices[corners & 255u];
    let area = area_of(first, vertices[(corners >> 8u) & 255u], vertices[corners >> 16u]);
    let normal = direction_or(area, X);
    faces[face_total] = corners;
    planes[face_total] = select(vec4(0.0, 0.0, 0.0, FAR), vec4(normal, dot(normal, first)), dot(area, area) > TINY);
    face_total++;
}

// Each vertex is the farther of the two support points perpendicular to the vertices before it. If the cores' Minkowski
// difference is flat, one of those directions has already found its depth of zero.
fn first_tetrahedron() {
    var outward = direction_or(part_a.frame.position - part_b.frame.position, X);
    for (var probe = 0u; probe < 6u; probe++) {
        let vertex = farthest_vertex(outward);
        let place = max(probe / 2u + 1u, 2u) - select(0u, 2u - probe, probe < 2u);
        if probe < 3u || probe == 4u || dot(vertex + vertices[place] - 2.0 * vertices[0], outward) > 0.0 {
            vertices[place] = vertex;
        }
        outward = -outward;
        if probe == 1u {
            outward = perpendicular(direction_or(vertices[1] - vertices[0], X));
        } else if probe == 3u {
            outward = direction_or(area_of(vertices[0], vertices[1], vertices[2]), X);
        }
    }
    if dot(area_of(vertices[0], vertices[1], vertices[2]), vertices[3] - vertices[0]) > 0.0 {
        let first = vertices[0];
        vertices[0] = vertices[1];
        vertices[1] = first;
    }
    horizon[0] = 0x0001u;
    horizon[1] = 0x0102u;
    horizon[2] = 0x0200u;
    edge_total = 3u;
    add_face(0x020100u);
}

// An edge that two removed faces share is no part of the horizon.
fn toggle_edge(edge: u32) {
    let opposite = (edge >> 8u) | ((edge & 255u) << 8u);
    for (var place = 0u; place < min(edge_total, MAX_EDGES); place++) {
        if horizon[place] == opposite {
            edge_total--;
            horizon[place] = horizon[min(edge_total, MAX_EDGES - 1u)];
            return;
        }
    }
    horizon[min(edge_total, MAX_EDGES - 1u)] = edge;
    edge_total = select(edge_total + 1u, 1u << 16u, edge_total >= MAX_EDGES);
}

fn remove_faces_under(vertex: vec3<f32>) {
    edge_total = 0u;
    var kept = 0u;
    for (var face = 0u; face < face_total; face++) {
        let plane = planes[face];
        var corners = faces[face];
        if dot(plane.xyz, vertex) - plane.w > 0.5 * TOUCH {
            for (var side = 0u; side < 3u; side++) {
                toggle_edge(corners & 0xffffu);
                corners = (corners >> 8u) | ((corners & 255u) << 16u);
            }
        } else {
            planes[kept] = plane;
            faces[kept] = corners;
            kept++;
        }
    }
    face_total = kept;
}

fn expand() {
    for (var newest = 3u; edge_total <= MAX_EDGES && face_total + edge_total <= MAX_FACES; newest++) {
        for (var edge = 0u; edge < edge_total; edge++) {
            add_face(horizon[edge] | (newest << 16u));
        }
        var nearest = vec4(X, FAR);
        for (var face = 0u; face < face_total; face++) {
            nearest = select(nearest, planes[face], planes[face].w < nearest.w);
        }
        let vertex = farthest_vertex(nearest.xyz);
        if -best_axis.w - max(nearest.w, 0.0) <= converged() || newest + 1u == MAX_VERTICES {
            break;
        }
        vertices[newest + 1u] = vertex;
        remove_faces_under(vertex);
    }
}

@compute @workgroup_size(GROUP)
fn main(thread: Thread) {
    if !take_pair(EPA, thread) {
        return;
    }
    best_axis = vec4(X, -FAR);
    first_tetrahedron();
    expand();
    store_overlap(best_axis.xyz, best_axis.w * pair_scale());
    report_cut_loops();
}
