//! Triangle meshes of the scenes' shapes.

use std::f32::consts::{FRAC_PI_2, TAU};

use jostle::glam::{Mat3, Vec2, Vec3, vec2, vec3};
use jostle::{Shape, ShapeKind};
use jostle_scenes::{Form, Space};

/// How far a 2D shape is drawn to each side of its plane, in metres.
pub const HALF_THICKNESS: f32 = 0.1;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Vertex {
    position: Vec3,
    normal: Vec3,
}

#[derive(Default)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
}

impl Mesh {
    /// A shape's mesh, with `rings` in each half of a sphere. In 2D it is a tile about z = 0.
    pub fn of<V: Space>(form: &Form<V>, rings: i32) -> jostle::Result<Self> {
        let tile = |corners: &[Vec2]| Self::prism(corners, HALF_THICKNESS, 0.72);
        let round = |radius: f32, half_height: f32| {
            if V::DIM == 3 {
                return Self::capsule(radius, half_height, if radius > 0.75 { 12 } else { rings });
            }
            let rim = (0..24).map(|step| Vec2::from_angle((step as f32 + 0.5) * TAU / 24.0));
            let rim = rim.map(|out| out * radius + Vec2::Y * half_height.copysign(out.y));
            tile(&rim.collect::<Vec<_>>())
        };
        Ok(match form {
            Form::Sphere { radius } => round(*radius, 0.0),
            Form::Capsule { radius, half_height } => round(*radius, *half_height),
            _ if V::DIM == 3 => Self::faceted(&form.shape()?, 24)?,
            Form::Box { half_extents } => tile(&rectangle(half_extents.to_vec3())),
            Form::Convex { points } => {
                tile(&points.iter().map(|point| point.to_vec3().truncate()).collect::<Vec<_>>())
            }
        })
    }

    pub fn cuboid(half: Vec3) -> Self {
        Self::prism(&rectangle(half), half.z, 1.0)
    }

    /// How many rings spheres can afford when there are `count` of them.
    pub fn rings_for(count: usize) -> i32 {
        match count {
            ..=5_000 => 6,
            5_001..=20_000 => 4,
            20_001..=100_000 => 3,
            _ => 2,
        }
    }

    /// A unit sphere with this many rings in each half.
    pub fn sphere(rings: i32) -> Self {
        Self::capsule(1.0, 0.0, rings)
    }

    fn capsule(radius: f32, half_height: f32, rings: i32) -> Self {
        let ring = |step: i32, side: f32| {
            let normal = Vec2::from_angle(step as f32 / rings as f32 * FRAC_PI_2);
            (normal * radius + Vec2::Y * side * half_height, normal)
        };
        let lower = (-rings..=0).map(|step| ring(step, -1.0));
        let upper = (i32::from(half_height == 0.0)..=rings).map(|step| ring(step, 1.0));
        Self::lathe(lower.chain(upper), 4 * rings as u32)
    }

    /// Any shape, with each triangle shaded flat. One with a single side is seen from both.
    pub fn faceted<V: Space>(shape: &Shape<V>, sides: u32) -> jostle::Result<Self> {
        let (mut mesh, source) = (Self::default(), shape.triangle_mesh(sides)?);
        let has_back = matches!(shape.kind(), ShapeKind::OneSidedMesh { .. });
        for triangle in source.triangles() {
            let corners @ [a, b, c] = triangle.map(|k| source.vertices()[k as usize].to_vec3());
            let normal = (b - a).cross(c - a).normalize_or_zero();
            mesh.face(&corners, normal);
            if has_back {
                mesh.face(&corners, -normal);
            }
        }
        Ok(mesh)
    }

    /// A level sheet whose triangles share their vertices, and are seen from both sides.
    pub fn two_sided(positions: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let vertices = positions.iter().map(|&position| Vertex { position, normal: Vec3::Y });
        let indices = triangles.iter().flat_map(|&[a, b, c]| [a, b, c, a, c, b]);
        Self { vertices: vertices.collect(), indices: indices.collect() }
    }

    /// A fish from x = -1 to its nose at x = 1.
    pub fn fish(has_fins: bool) -> Self {
        let profile = [
            (vec2(0.0, -0.85), vec2(1.0, -0.3)),
            (vec2(0.26, 0.15), vec2(1.0, 0.0)),
            (vec2(0.19, 0.65), vec2(1.0, 0.35)),
            (vec2(0.0, 1.0), vec2(0.5, 1.0)),
        ];
        let mut mesh = Self::lathe(profile.into_iter(), if has_fins { 10 } else { 5 });
        let slim = Mat3::from_cols(Vec3::NEG_Y, Vec3::X, Vec3::Z * 0.75);
        for Vertex { position, normal } in &mut mesh.vertices {
            (*position, *normal) = (slim * *position, slim.inverse().transpose() * *normal);
        }
        let fins = [
            [vec3(-0.6, 0.0, 0.0), vec3(-1.1, 0.32, 0.0), vec3(-1.0, -0.28, 0.0)],
            [vec3(0.35, 0.2, 0.0), vec3(-0.15, 0.58, 0.0), vec3(-0.1, 0.15, 0.0)],
            [vec3(0.6, -0.05, 0.0), vec3(0.0, -0.15, 0.62), vec3(0.15, -0.05, 0.0)],
            [vec3(0.6, -0.05, 0.0), vec3(0.0, -0.15, -0.62), vec3(0.15, -0.05, 0.0)],
        ];
        for fin in &fins[..if has_fins { 4 } else { 1 }] {
            let normal = (fin[1] - fin[0]).cross(fin[2] - fin[0]).normalize();
            mesh.face(fin, normal);
            mesh.face(fin, -normal);
        }
        mesh
    }

    /// A convex polygon, given anticlockwise, drawn out along z with its top scaled by `taper`.
    fn prism(corners: &[Vec2], half: f32, taper: f32) -> Self {
        let middle = corners.iter().sum::<Vec2>() / corners.len() as f32;
        let low: Vec<_> = corners.iter().map(|corner| corner.extend(-half)).collect();
        let high: Vec<_> = corners.iter().map(|&it| middle.lerp(it, taper).extend(half)).collect();
        let mut mesh = Self::default();
        mesh.face(&low, Vec3::NEG_Z);
        mesh.face(&high, Vec3::Z);
        for (a, b) in (0..corners.len()).map(|a| (a, (a + 1) % corners.len())) {
            let normal = (low[b] - low[a]).cross(high[a] - low[a]).normalize_or_zero();
            mesh.face(&[low[a], low[b], high[b], high[a]], normal);
        }
        mesh
    }

    /// Spins a profile of points and normals, from the lowest up, about y.
    fn lathe(profile: impl Iterator<Item = (Vec2, Vec2)>, sides: u32) -> Self {
        let mut mesh = Self::default();
        for (ring, (point, normal)) in (0..).zip(profile) {
            for side in 0..sides {
                let turn = Mat3::from_rotation_y(side as f32 * TAU / sides as f32);
                let (position, normal) = (turn * point.extend(0.0), turn * normal.extend(0.0));
                mesh.vertices.push(Vertex { position, normal });
                if ring > 0 {
                    let [a, b] = [side, (side + 1) % sides].map(|side| ring * sides + side);
                    mesh.indices.extend([a - sides, b - sides, b, a - sides, b, a]);
                }
            }
        }
        mesh
    }

    /// Adds a flat convex face, wound to be seen from the side of `normal`.
    fn face(&mut self, corners: &[Vec3], normal: Vec3) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners.iter().map(|&position| Vertex { position, normal }));
        let is_flipped = (corners[1] - corners[0]).cross(corners[2] - corners[0]).dot(normal) < 0.0;
        for next in first + 2..first + corners.len() as u32 {
            let (b, c) = if is_flipped { (next, next - 1) } else { (next - 1, next) };
            self.indices.extend([first, b, c]);
        }
    }
}

fn rectangle(half: Vec3) -> [Vec2; 4] {
    [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)].map(|(x, y)| vec2(x * half.x, y * half.y))
}
