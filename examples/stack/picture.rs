//! The bodies from a little above and to one side, with their contact points showing through.

use jostle::Pose3;
use jostle::glam::{Quat, Vec2, Vec3, vec2, vec3};

use crate::canvas::{Canvas, circle, rgb};

/// Each is one unit across.
#[derive(Clone, Copy, PartialEq)]
pub enum Solid {
    Cube,
    Can,
}

/// x to the right, y down, and z away from the eye.
fn seen(point: Vec3) -> Vec3 {
    Quat::from_rotation_x(0.3) * Quat::from_rotation_y(-0.25) * point * vec3(1.0, -1.0, -1.0)
}

/// The faces of an upright prism, anticlockwise from outside.
fn prism(rim: Vec<Vec2>) -> Vec<Vec<Vec3>> {
    let at = |k: usize, y: f32| vec3(rim[k % rim.len()].x, y, -rim[k % rim.len()].y);
    let sides =
        (0..rim.len()).map(|k| vec![at(k, -0.5), at(k + 1, -0.5), at(k + 1, 0.5), at(k, 0.5)]);
    let top = (0..rim.len()).map(|k| at(k, 0.5)).collect();
    sides.chain([top, (0..rim.len()).rev().map(|k| at(k, -0.5)).collect()]).collect()
}

pub fn draw(bodies: impl Iterator<Item = (Solid, Pose3)>, points: &[Vec3]) -> Canvas {
    let mut canvas = Canvas::new(vec2(0.0, -4.6), vec2(11.0, 6.6), 1100, rgb(0xf4f1ea));
    let disc = |center: Vec3, radius: f32| circle(32).map(move |v| center.truncate() + v * radius);
    let ground = [(-10.3, -2.5), (10.3, -2.5), (10.3, 2.5), (-10.3, 2.5)];
    canvas.fill(ground.map(|(x, z)| seen(vec3(x, 0.0, z)).truncate()), rgb(0xd9d4c7));

    let mut bodies: Vec<_> = bodies.collect();
    bodies.sort_by(|p, q| seen(q.1.position()).z.total_cmp(&seen(p.1.position()).z));
    for (index, (solid, pose)) in bodies.into_iter().enumerate() {
        let (rim, colour) = match solid {
            Solid::Cube => (circle(4).map(|v| v.rotate(Vec2::splat(0.5))).collect(), 0x7fa8d9),
            Solid::Can => (circle(32).map(|v| v * 0.5).collect(), 0x86c29a),
        };
        let colour = rgb(colour) * (0.85 + 0.2 * (index as f32 * 0.618).fract());
        for face in prism(rim) {
            let face: Vec<_> =
                face.into_iter().map(|p| seen(pose.position() + pose.rotation() * p)).collect();
            let normal = (face[1] - face[0]).cross(face[2] - face[1]).normalize();
            if normal.z < 0.0 {
                let light = 0.75 + 0.3 * normal.dot(vec3(-0.4, -0.7, -0.6));
                canvas.fill(face.iter().rev().map(|p| p.truncate()), colour * light);
            }
        }
    }
    points.iter().for_each(|&point| canvas.fill(disc(seen(point), 0.05), rgb(0xd8402a)));
    canvas
}
