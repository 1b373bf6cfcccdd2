//! Exact orientation tests. Hulls and decompositions decide by these alone, and need no tolerance.

use glam::{Vec2, Vec3};

/// Twice the area of a triangle, positive if it runs anticlockwise. The sign is exact.
#[inline]
pub(crate) fn turn(a: Vec2, b: Vec2, c: Vec2) -> f64 {
    let coord = |p: Vec2| robust::Coord { x: p.x, y: p.y };
    robust::orient2d(coord(a), coord(b), coord(c))
}

/// Six times the volume of a tetrahedron, positive if `a`, `b`, `c` run anticlockwise as seen from
/// `point`. The sign is exact.
#[inline]
pub(crate) fn height([a, b, c]: [Vec3; 3], point: Vec3) -> f64 {
    let coord = |p: Vec3| robust::Coord3D { x: p.x, y: p.y, z: p.z };
    -robust::orient3d(coord(a), coord(b), coord(c), coord(point))
}
