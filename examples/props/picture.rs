//! The parts, drawn a little apart, beside the heap.

use jostle::glam::{Quat, Vec3, vec2, vec3};
use jostle::{Result, Shape3, ShapeKind, TriangleMesh3};

use crate::canvas::{Canvas, rgb};
use crate::heap::Heap;

const COLOURS: [u32; 8] =
    [0x7fa8d9, 0x86c29a, 0xe0a458, 0xd9776b, 0xa58fd1, 0x62bcc4, 0xd6c65c, 0xd993b8];

/// In metres. The level is drawn this far from its middle.
const SHOWN: f32 = 4.6;

/// x to the right, y down, and z away from the eye.
fn seen(point: Vec3) -> Vec3 {
    Quat::from_rotation_x(0.75) * Quat::from_rotation_y(-0.3) * point * vec3(1.0, -1.0, -1.0)
}

/// The triangles of each part of a compound.
pub fn parts(compound: &Shape3) -> Result<Vec<TriangleMesh3>> {
    let ShapeKind::Compound { parts, .. } = compound.kind() else { return Ok(Vec::new()) };
    parts.iter().map(|(part, _)| part.triangle_mesh(3)).collect()
}

pub fn draw(parts: &[TriangleMesh3], heap: &Heap) -> Canvas {
    let mut canvas = Canvas::new(vec2(-3.6, -1.2), vec2(9.0, 4.4), 1400, rgb(0xf4f1ea));
    let colour = |index: usize| rgb(COLOURS[index % COLOURS.len()]);

    let level = heap.level.triangles.iter().map(|it| it.map(|k| heap.level.vertices[k as usize]));
    let level = level.filter(|corners| corners.iter().all(|it| it.with_y(0.0).length() < SHOWN));
    paint(&mut canvas, level.map(|corners| (corners.map(seen), rgb(0xd9d4c7))).collect());

    let mut triangles = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        let middle = part.vertices().iter().sum::<Vec3>() / part.vertices().len() as f32;
        let enlarged = |point: Vec3| seen((point + middle * 0.25) * 6.5) + vec3(-8.8, -1.2, 0.0);
        for corners in part.triangles().iter().map(|it| it.map(|k| part.vertices()[k as usize])) {
            triangles.push((corners.map(enlarged), colour(index)));
            for (prop, pose) in heap.poses().enumerate() {
                let placed = |point: Vec3| seen(pose.position() + pose.rotation() * point);
                triangles.push((corners.map(placed), colour(prop)));
            }
        }
    }
    paint(&mut canvas, triangles);
    canvas
}

/// Those that face the eye, the farthest first.
fn paint(canvas: &mut Canvas, mut triangles: Vec<([Vec3; 3], Vec3)>) {
    let depth = |[a, b, c]: [Vec3; 3]| a.z + b.z + c.z;
    triangles.sort_by(|p, q| depth(q.0).total_cmp(&depth(p.0)));
    for ([a, b, c], colour) in triangles {
        let normal = (b - a).cross(c - a).normalize_or_zero();
        if normal.z < 0.0 {
            let light = 0.72 + 0.33 * normal.dot(vec3(-0.4, -0.7, -0.6));
            canvas.fill([c, b, a].map(Vec3::truncate), colour * light);
        }
    }
}
