//! The meshes that the example makes for itself.

use std::f32::consts::TAU;

use jostle::glam::{Quat, Vec2, Vec3, vec2, vec3};

#[derive(Default)]
pub struct Model {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Model {
    /// Adds a sheet of so many cells, given the place of each of their corners.
    fn add_grid(&mut self, [columns, rows]: [u32; 2], place: impl Fn(u32, u32) -> Vec3) {
        for row in 0..=rows {
            for column in 0..=columns {
                let here = self.vertices.len() as u32;
                let next = here + columns + 1;
                if row < rows && column < columns {
                    self.triangles.extend([[here, next, here + 1], [here + 1, next, next + 1]]);
                }
                self.vertices.push(place(column, row));
            }
        }
    }
}

/// A cup, and a handle that is open at both ends and is pushed into its wall.
pub fn mug() -> Model {
    const PROFILE: [[f32; 2]; 6] =
        [[0.0, 0.0], [0.85, 0.0], [1.0, 2.0], [0.84, 2.0], [0.71, 0.2], [0.0, 0.2]];
    let mut mug = Model::default();
    mug.add_grid([5, 32], |point, rib| {
        Quat::from_rotation_y(rib as f32 / 32.0 * TAU)
            * Vec2::from(PROFILE[point as usize]).extend(0.0)
    });
    mug.add_grid([12, 16], |point, rib| {
        let around = Vec2::from_angle(point as f32 / 12.0 * TAU) * 0.12;
        let turn = Quat::from_rotation_z((rib as f32 / 16.0 - 0.5) * TAU / 2.0);
        vec3(0.86, 1.05, 0.0)
            + Quat::from_rotation_z(-0.07) * turn * vec3(0.62 + around.x, 0.0, around.y)
    });
    mug
}

/// A bumpy basin, 20 m across.
pub fn level() -> Model {
    let mut level = Model::default();
    level.add_grid([40, 40], |column, row| {
        let place = vec2(column as f32, row as f32) * 0.5 - 10.0;
        let rim = 5.0 * place.length_squared() / (place.length_squared() + 30.0);
        let bumps = 0.12 * (2.1 * place.x).sin() * (1.7 * place.y).cos();
        vec3(place.x, rim + bumps, place.y)
    });
    level
}
