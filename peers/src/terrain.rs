//! Rough, rolling ground about the origin.

use jostle::glam::{Vec2, Vec3, vec2, vec3};

use crate::geometry::{Extra3, Geometry, HeightField, Mesh};

/// The side of a cell of two triangles, which is about the size of a body.
const CELL: f32 = 0.5;
/// Half the side of a terrain of 500,000 triangles.
pub const HALF_WIDTH: f32 = 250.0 * CELL;

/// The height at (x, z), to within a centimetre or two between vertices.
pub fn height(Vec2 { x, y: z }: Vec2) -> f32 {
    let wave = |length: f32| (x / length).sin() * (z / length + 1.0).cos();
    3.0 * wave(23.0) + 0.4 * wave(3.7) + 0.05 * wave(0.6)
}

/// How the terrain is given to each library.
#[derive(Clone, Copy)]
pub enum Ground {
    Mesh,
    HeightField,
}

impl Ground {
    /// The shape, and where the middle of the terrain is in its frame. Both kinds have the same vertices.
    pub fn build(self, half_width: f32) -> (Geometry<Vec3>, Vec3) {
        let (shape, middle) = match self {
            Self::Mesh => (Extra3::Mesh(mesh(half_width)), Vec3::ZERO),
            Self::HeightField => {
                (Extra3::HeightField(height_field(half_width)), vec3(half_width, 0.0, half_width))
            }
        };
        (Geometry::Extra(shape), middle)
    }
}

fn cells(half_width: f32) -> u32 {
    (2.0 * half_width / CELL).ceil() as u32
}

fn height_field(half_width: f32) -> HeightField {
    let places = || (0..=cells(half_width)).map(|k| k as f32 * CELL - half_width);
    let row = |z| places().map(|x| height(vec2(x, z))).collect();
    HeightField { rows: places().map(row).collect(), spacing: CELL }
}

pub fn mesh(half_width: f32) -> Mesh {
    let cells = cells(half_width);
    let grid = |side: u32| (0..side).flat_map(move |z| (0..side).map(move |x| (x, z)));
    let vertex = |(x, z)| {
        let place = vec2(x as f32, z as f32) * CELL - half_width;
        vec3(place.x, height(place), place.y)
    };
    Mesh {
        vertices: grid(cells + 1).map(vertex).collect(),
        triangles: jostle_scenes::grid_triangles(cells),
    }
}
