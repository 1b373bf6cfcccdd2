//! The cloth, the post and the floor, as one mesh.

use std::f32::consts::{FRAC_PI_2, TAU};

use jostle::glam::{Vec3, vec3};

use crate::grid_triangles;

/// Of the cloth.
pub const WIDTH: f32 = 2.4;
/// The floor reaches this far from the origin along x and z.
pub const FLOOR_HALF_WIDTH: f32 = 6.0;

const POST_RADIUS: f32 = 0.16;
const POST_HEIGHT: f32 = 0.95;
const POST_SIDES: u32 = 20;
/// The rings of the post's round top.
const POST_RINGS: u32 = 5;

/// Triangles, and a position and a normal for each of their vertices.
#[derive(Clone, Debug, Default)]
#[expect(missing_docs, reason = "the fields are named for their contents")]
pub struct Surface {
    pub vertices: Vec<[Vec3; 2]>,
    pub triangles: Vec<[u32; 3]>,
}

impl Surface {
    /// The vertices without their normals.
    pub fn positions(&self) -> Vec<Vec3> {
        self.vertices.iter().map(|&[position, _]| position).collect()
    }

    fn append(&mut self, other: Self) {
        let first = self.vertices.len() as u32;
        self.triangles.extend(other.triangles.iter().map(|it| it.map(|vertex| first + vertex)));
        self.vertices.extend(other.vertices);
    }
}

/// All three, in that order. The cloth has `side` vertices each way.
pub fn surface(side: u32) -> Surface {
    let mut all = sheet(side);
    all.append(post());
    all.append(floor());
    all
}

/// It starts on a slant, so that its low corner lands first and the rest folds over that.
fn sheet(side: u32) -> Surface {
    let along_x = vec3(1.0, -0.35, 0.0).normalize();
    let normal = along_x.cross(vec3(0.0, 0.15, -1.0)).normalize();
    let along_z = along_x.cross(normal);
    let offset = |step: u32| (step as f32 / (side - 1) as f32 - 0.5) * WIDTH;
    let vertex = |index: u32| {
        let in_plane = along_x * offset(index % side) + along_z * offset(index / side);
        [vec3(-0.05, POST_HEIGHT + 0.25, 0.03) + in_plane, normal]
    };
    Surface {
        vertices: (0..side * side).map(vertex).collect(),
        triangles: grid_triangles(side - 1),
    }
}

fn post() -> Surface {
    let mut post = Surface::default();
    for ring in 0..=POST_RINGS {
        let (rise, width) =
            libm::sincosf(ring.saturating_sub(1) as f32 / POST_RINGS as f32 * FRAC_PI_2);
        let axis = Vec3::Y * if ring == 0 { 0.0 } else { POST_HEIGHT - POST_RADIUS };
        for step in 0..POST_SIDES {
            let (x, z) = libm::sincosf(step as f32 / POST_SIDES as f32 * TAU);
            let normal = vec3(x * width, rise, z * width);
            post.vertices.push([axis + normal * POST_RADIUS, normal]);
        }
    }
    let top = post.vertices.len() as u32;
    post.vertices.push([Vec3::Y * POST_HEIGHT, Vec3::Y]);
    for vertex in 0..top {
        let next = vertex - vertex % POST_SIDES + (vertex + 1) % POST_SIDES;
        if vertex + POST_SIDES < top {
            post.triangles.push([vertex, next, next + POST_SIDES]);
            post.triangles.push([vertex, next + POST_SIDES, vertex + POST_SIDES]);
        } else {
            post.triangles.push([vertex, next, top]);
        }
    }
    post
}

fn floor() -> Surface {
    let corners = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]];
    let vertices = corners.map(|[x, z]| [vec3(x, 0.0, z) * FLOOR_HALF_WIDTH, Vec3::Y]).to_vec();
    Surface { vertices, triangles: grid_triangles(1) }
}
