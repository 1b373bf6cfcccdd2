// The vertices, triangles and edges of a mesh that deforms.
//
// They are numbered by group: vertices of edges, loose points, triangles, loose edges, and sides of triangles. The
// BVH keeps that order by taking each group for a space, so all that an element can pair with is one range of leaves.
// #use shared/host

// A `Filter` for each element, then a `Simplex` for each, and then the table of vertices to ignore.
var<storage, read> geometry: array<vec4<u32>>;

struct Simplex {
    // One with fewer than three repeats its last.
    vertices: vec3<u32>,
    triangle: u32,
}

fn simplex_of(element: u32) -> Simplex {
    let row = geometry[params.bodies + element];
    return Simplex(row.xyz, row.w);
}

fn is_triangle(simplex: Simplex) -> bool {
    return simplex.triangle != JOSTLE_NO_TRIANGLE;
}
