//! The shapes of the debris, where it starts, and the ground that it falls on.

use bytemuck::{Pod, Zeroable};
use fastrand::Rng;
use jostle::glam::{Quat, Vec2, Vec3, vec2, vec3};
use jostle::{Pose3, Result, Shape3};

/// Between pieces as they start.
const SPACING: f32 = 1.0;
const LAYERS: usize = 5;

/// A piece, laid out as `Piece` in `solver.wgsl`, and as the viewer draws it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Piece {
    pub position: Vec3,
    pub scale: f32,
    pub rotation: Quat,
    pub colour: Vec3,
    pub gloss: f32,
}

/// One of every kind that can move, none reaching more than 0.5 from its origin.
pub fn shapes() -> Result<Vec<Shape3>> {
    let rng = &mut Rng::with_seed(5);
    let rock = [(); 16].map(|()| centered(rng).normalize() * vec3(0.42, 0.3, 0.36));
    let (shank, head) = (Shape3::capsule(0.09, 0.3)?, Shape3::cuboid(vec3(0.28, 0.11, 0.11))?);
    Ok(vec![
        Shape3::sphere(0.28)?,
        Shape3::capsule(0.17, 0.25)?,
        Shape3::cuboid(vec3(0.32, 0.18, 0.24))?,
        Shape3::cylinder(0.24, 0.26)?,
        Shape3::cone(0.28, 0.3)?,
        Shape3::convex_hull(&rock)?,
        Shape3::compound([(shank, Pose3::from(Vec3::Y * -0.08)), (head, (Vec3::Y * 0.24).into())])?,
    ])
}

const COLOURS: [Vec3; 7] = [
    vec3(0.9, 0.16, 0.07),
    vec3(1.0, 0.55, 0.06),
    vec3(0.08, 0.36, 0.9),
    vec3(0.1, 0.62, 0.42),
    vec3(0.95, 0.82, 0.3),
    vec3(0.5, 0.5, 0.56),
    vec3(0.6, 0.2, 0.7),
];

fn centered(rng: &mut Rng) -> Vec3 {
    vec3(rng.f32(), rng.f32(), rng.f32()) - 0.5
}

fn side_for(count: usize) -> usize {
    count.div_ceil(LAYERS).isqrt() + 1
}

/// The pieces have each shape in turn, in runs of equal length.
pub fn shape_of(piece: usize, count: usize) -> usize {
    piece * COLOURS.len() / count
}

/// The ground reaches this far from the origin along x and z.
pub fn half_width(count: usize) -> f32 {
    side_for(count) as f32 * SPACING * 0.8 + 3.0
}

/// The height of the ground's vertices.
pub fn height(Vec2 { x, y: z }: Vec2) -> f32 {
    let wave = |length: f32| libm::sinf(x / length) * libm::cosf(z / length + 1.0);
    1.7 + 1.4 * wave(4.5) + 0.3 * wave(1.7)
}

/// Rolling ground for `count` pieces, of triangles that face up; see [`super::Debris::with_ground`].
pub fn ground(count: usize, finer: u32, wider: u32) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let cells = (2.0 * half_width(count)).min(500.0) as u32 * finer * wider;
    let half_width = half_width(count) * wider as f32;
    let grid = |side: u32| (0..side).flat_map(move |z| (0..side).map(move |x| (x, z)));
    let vertex = |(x, z)| {
        let place = (vec2(x as f32, z as f32) / cells as f32 * 2.0 - 1.0) * half_width;
        vec3(place.x, height(place), place.y)
    };
    (grid(cells + 1).map(vertex).collect(), crate::grid_triangles(cells))
}

/// Loose layers above the ground, in no order.
pub fn pieces(count: usize) -> Vec<Piece> {
    let (rng, side) = (&mut Rng::with_seed(6), side_for(count));
    let mut cells: Vec<usize> = (0..count).collect();
    crate::layouts::shuffle(rng, &mut cells);
    let piece = |(index, cell): (usize, usize)| {
        let place = (vec2((cell % side) as f32, (cell / side % side) as f32)
            - (side - 1) as f32 / 2.0)
            * SPACING;
        let above = 1.2 + 1.1 * SPACING * (cell / (side * side)) as f32;
        Piece {
            position: vec3(place.x, height(place) + above, place.y) + centered(rng) * 0.1,
            scale: 1.0,
            rotation: Quat::from_vec4(centered(rng).extend(rng.f32() - 0.5).normalize()),
            colour: COLOURS[shape_of(index, count)] * (0.8 + 0.3 * rng.f32()),
            gloss: 0.6,
        }
    };
    cells.into_iter().enumerate().map(piece).collect()
}
