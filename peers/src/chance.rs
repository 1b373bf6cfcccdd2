//! Random numbers, directions and rotations.

use fastrand::Rng;
use jostle::glam::{Quat, Vec3, Vec4};
use jostle_scenes::Space;

pub fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * rng.f32()
}

/// A point of the unit ball, not at its centre.
pub fn in_ball<V: Space>(rng: &mut Rng) -> V {
    V::from_vec3(in_ball_of(rng, V::DIM).truncate())
}

pub fn direction<V: Space>(rng: &mut Rng) -> V {
    V::from_vec3(in_ball::<V>(rng).to_vec3().normalize())
}

/// A uniform rotation.
pub fn rotation<V: Space>(rng: &mut Rng) -> V::Rotation {
    let turn = match V::DIM {
        2 => Vec3::Z * between(rng, 0.0, std::f32::consts::TAU),
        _ => Quat::from_vec4(in_ball_of(rng, 4).normalize()).to_scaled_axis(),
    };
    V::turned(upright::<V>(), turn)
}

pub fn upright<V: Space>() -> V::Rotation {
    jostle::Pose::from(V::default()).rotation()
}

fn in_ball_of(rng: &mut Rng, dim: usize) -> Vec4 {
    loop {
        let coordinate = |k| if k < dim { between(rng, -1.0, 1.0) } else { 0.0 };
        let point = Vec4::from_array(std::array::from_fn(coordinate));
        if (1e-4..1.0).contains(&point.length_squared()) {
            return point;
        }
    }
}
