//! Hollow meshes.

use std::f32::consts::TAU;

use jostle::glam::{Vec2, Vec3, vec2, vec3};
use jostle::{Result, Shape3};

#[derive(Clone)]
pub struct Model {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Model {
    /// A line of (radius, height), turned about y. Its seam is closed but for rounding. The front is on the
    /// right of the line.
    pub fn revolved(profile: &[Vec2], sections: u32) -> Self {
        let count = profile.len() as u32;
        let rib = |section: u32| {
            let (sine, cosine) = libm::sincosf(section as f32 / sections as f32 * TAU);
            profile.iter().map(move |point| vec3(point.x * cosine, point.y, point.x * sine))
        };
        let corners = (0..sections).flat_map(|rib| (0..count - 1).map(move |k| rib * count + k));
        let quad = |k: u32| [[k, k + 1, k + count + 1], [k, k + count + 1, k + count]];
        Self {
            vertices: (0..=sections).flat_map(rib).collect(),
            triangles: corners.flat_map(quad).collect(),
        }
    }

    pub fn ring() -> Self {
        let point = |k: u32| {
            let (sine, cosine) = libm::sincosf(k as f32 / 8.0 * TAU);
            vec2(1.0 + 0.3 * cosine, 0.3 * sine)
        };
        Self::revolved(&(0..=8).map(point).collect::<Vec<_>>(), 20)
    }

    pub fn cup() -> Self {
        let profile = [[0.0, 0.0], [0.8, 0.0], [1.0, 2.0], [0.85, 2.0], [0.7, 0.2], [0.0, 0.2]];
        Self::revolved(&profile.map(Vec2::from), 16)
    }

    pub fn of(shape: &Shape3) -> Self {
        let mesh = shape.triangle_mesh(24).unwrap();
        Self { vertices: mesh.vertices().into(), triangles: mesh.triangles().into() }
    }

    pub fn moved(&self, by: impl Fn(Vec3) -> Vec3) -> Self {
        Self { vertices: self.vertices.iter().copied().map(by).collect(), ..self.clone() }
    }

    pub fn corners(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.triangles.iter().map(|it| it.map(|vertex| self.vertices[vertex as usize]))
    }

    pub fn shape(&self, make: fn(&[Vec3], &[[u32; 3]]) -> Result<Shape3>) -> Shape3 {
        make(&self.vertices, &self.triangles).unwrap()
    }
}

pub fn volume(shape: &Shape3) -> f32 {
    shape.mass_properties().unwrap().volume()
}

pub fn signed_distance(shape: &Shape3, point: Vec3) -> f32 {
    let dot = Shape3::sphere(0.0).unwrap();
    let contact = shape.at(Vec3::ZERO).unwrap().contact(&dot.at(point).unwrap(), f32::INFINITY);
    contact.unwrap().distance()
}
