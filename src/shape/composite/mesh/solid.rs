//! What is inside a solid mesh.
//!
//! A closed mesh counts the triangles that a ray crosses, which is exact. One with holes has inside it
//! the points whose [generalised winding number](super::winding) is over ½.

use std::sync::OnceLock;

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use super::welds::Welds;
use super::winding::WindingTree;
use super::{Form, Mesh};
use crate::math::DAabb;
use crate::math::tolerance::STRETCH_INSET;
use crate::shape::composite::{Composite, Kind, PartGeometry};
use crate::util::threads;

/// A mesh that is more than this many of its sizes from its origin is copied nearer for queries of
/// points.
const FAR_FROM_ORIGIN: f64 = 16.0;

/// A line through a mesh with holes is tested at least this often in the mesh's size.
const TESTS_PER_SIZE: f64 = 4.0;

/// The place where such a line passes through a hole is halved this often.
const HALVINGS: usize = 10;

/// What a solid mesh works out when it is first asked about a point.
#[derive(Default)]
pub(super) struct Interior {
    winding: OnceLock<WindingTree>,
    recentred: OnceLock<(DVec3, Box<Composite>)>,
}

/// A triangle that a ray along Z passes through.
pub(crate) struct Crossing {
    pub triangle: u32,
    /// It is 1 if the ray leaves by it, and -1 if it enters.
    pub sign: i32,
    pub corners: [DVec3; 3],
}

impl Composite {
    /// Welding may move vertices by a few roundings.
    pub fn solid_mesh(mut vertices: Vec<Vec3>, triangles: &[[u32; 3]]) -> Self {
        let welds = Welds::new(&mut vertices, triangles);
        Self::mesh(vertices, triangles.into(), Form::Solid(welds))
    }

    /// The same, or `None` if the mesh has holes.
    pub fn closed_mesh(mut vertices: Vec<Vec3>, triangles: &[[u32; 3]]) -> Option<Self> {
        let welds = Welds::new(&mut vertices, triangles);
        let is_closed = welds.open_shell().is_none();
        is_closed.then(|| Self::mesh(vertices, triangles.into(), Form::Solid(welds)))
    }

    fn as_solid_mesh(&self) -> Option<(&Mesh, &Welds)> {
        let Kind::Mesh(mesh) = &self.kind else { return None };
        let Form::Solid(welds) = mesh.form() else { return None };
        Some((mesh, welds))
    }

    /// The welds of a solid mesh.
    pub fn welds(&self) -> Option<&Welds> {
        self.as_solid_mesh().map(|(_, welds)| welds)
    }

    /// Whether it is a solid mesh with an open edge.
    pub fn has_holes(&self) -> bool {
        self.welds().is_some_and(|welds| welds.open_shell().is_some())
    }

    /// The triangles of a solid mesh before it is scaled, anticlockwise from outside.
    pub fn outward_triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.as_solid_mesh().into_iter().flat_map(|(mesh, _)| {
            let (vertices, _) = mesh.lists();
            mesh.outward_triangles().map(|corners| corners.map(|vertex| vertices[vertex as usize]))
        })
    }

    /// A solid mesh with an origin near it, and where that origin is. Searches cull in single precision,
    /// and so would be slow in a mesh that is far from its own.
    pub fn recentred(&self) -> (DVec3, &Self) {
        let center = self.local_aabb.center();
        let half = self.local_aabb.half();
        let is_far = center.length_squared() > (half * FAR_FROM_ORIGIN).length_squared();
        let Some((mesh, _)) = self.as_solid_mesh().filter(|_| is_far) else {
            return (DVec3::ZERO, self);
        };
        let make = || threads::alone(|| recentred(mesh, self.local_aabb));
        let (origin, copy) = mesh.interior().recentred.get_or_init(make);
        (*origin, copy)
    }

    /// How often a solid mesh winds around a point. It is a whole number if the mesh is closed.
    pub fn winding_number(&self, point: DVec3) -> f64 {
        if let Some((mesh, _)) = self.as_solid_mesh().filter(|_| self.has_holes()) {
            let make = || WindingTree::new(self.outward_triangles().collect());
            return mesh.interior().winding.get_or_init(make).winding_number(point / mesh.scale());
        }
        let (origin, solid) = self.recentred();
        let mut total = 0;
        solid.crossings(point - origin, &mut |crossing| total += crossing.sign);
        total.into()
    }

    /// Whether a solid mesh has the point inside it. Where a closed one folds through itself, the
    /// winding number is negative.
    pub(in crate::shape::composite) fn winds_around(&self, point: DVec3) -> bool {
        let winding = self.winding_number(point);
        if self.has_holes() { winding > 0.5 } else { winding != 0.0 }
    }

    /// Visits each triangle that a ray from `point` along Z crosses. Signs are exact, so the ray crosses
    /// one of the two triangles of an edge.
    pub fn crossings(&self, point: DVec3, visit: &mut dyn FnMut(Crossing)) {
        let coord = |p: DVec3| robust::Coord3D { x: p.x, y: p.y, z: p.z };
        self.on_ray(point, DVec3::Z, f64::INFINITY, &mut |part, triangle, _| {
            if let PartGeometry::Triangle { corners: corners @ [a, b, c], .. } = part {
                let turns = [(a, b), (b, c), (c, a)].map(|(p, q)| side(p.xy(), q.xy(), point.xy()));
                let depth = || robust::orient3d(coord(a), coord(b), coord(c), coord(point));
                if turns == [turns[0]; 3] && depth() * f64::from(turns[0]) > 0.0 {
                    visit(Crossing { triangle, sign: turns[0], corners });
                }
            }
            f64::INFINITY
        });
    }

    /// The stretches of a segment that are inside a solid mesh, in order, as shares of the way along it.
    pub fn stretches_inside(&self, from: DVec3, to: DVec3) -> Vec<[f64; 2]> {
        let mut stretches = Vec::<[f64; 2]>::new();
        let is_inside = |share: f64| self.encloses(from.lerp(to, share));
        for &[start, end] in self.stops(from, to).array_windows() {
            let inside = if self.has_holes() {
                span_inside([start, end], is_inside)
            } else {
                is_inside(start.midpoint(end)).then_some([start, end])
            };
            let Some([start, end]) = inside else { continue };
            match stretches.last_mut() {
                Some(last) if last[1] == start => last[1] = end,
                _ => stretches.push([start, end]),
            }
        }
        stretches
    }

    /// Shares from 0 to 1, between which a segment meets no triangle.
    fn stops(&self, from: DVec3, to: DVec3) -> Vec<f64> {
        let Some(along) = (to - from).try_normalize() else { return Vec::new() };
        let length = from.distance(to);
        let tests = if self.has_holes() { length / self.extent.size * TESTS_PER_SIZE } else { 0.0 };
        let steps = tests.min(4.0 * TESTS_PER_SIZE) as u32 + 1;
        let mut stops: Vec<_> = (0..=steps).map(|k| f64::from(k) / f64::from(steps)).collect();
        self.on_ray(from, along, length, &mut |part, _, _| {
            if let PartGeometry::Triangle { corners, .. } = part
                && let share = steps_to_plane(corners, from, to - from)
                && (0.0..1.0).contains(&share)
            {
                stops.push(share + 0.0);
            }
            length
        });
        stops.sort_by(f64::total_cmp);
        stops.dedup();
        stops
    }
}

/// How many times `step` leads from a point to the plane of a triangle.
pub(crate) fn steps_to_plane([a, b, c]: [DVec3; 3], point: DVec3, step: DVec3) -> f64 {
    let area = (b - a).cross(c - a);
    area.dot(a - point) / area.dot(step)
}

/// What is inside of a stretch that meets no triangle, and passes through at most one hole.
fn span_inside([start, end]: [f64; 2], is_inside: impl Fn(f64) -> bool) -> Option<[f64; 2]> {
    let inset = STRETCH_INSET * (end - start);
    let (mut early, mut late) = (start + inset, end - inset);
    let starts_inside = is_inside(early);
    if starts_inside == is_inside(late) {
        return starts_inside.then_some([start, end]);
    }
    for _ in 0..HALVINGS {
        let middle = early.midpoint(late);
        if is_inside(middle) == starts_inside {
            early = middle;
        } else {
            late = middle;
        }
    }
    let hole = early.midpoint(late);
    Some(if starts_inside { [start, hole] } else { [hole, end] })
}

/// The mesh moves only along the axes on which it is far enough out for the subtraction to be exact.
fn recentred(mesh: &Mesh, bounds: DAabb) -> (DVec3, Box<Composite>) {
    let is_exact = bounds.center().abs().cmpgt(4.0 * bounds.half());
    let shift = (DVec3::select(is_exact, bounds.center(), DVec3::ZERO) / mesh.scale()).as_vec3();
    let (vertices, triangles) = mesh.lists();
    let vertices = vertices.iter().map(|vertex| vertex - shift).collect();
    let copy = Composite::mesh(vertices, triangles.into(), mesh.form().clone());
    let Kind::Mesh(copy) = &copy.kind else { unreachable!("it was made as a mesh") };
    (shift.as_dvec3() * mesh.scale(), Box::new(copy.scaled(mesh.scale())))
}

/// 1 if `point` is to the left of an edge, and -1 if to the right. One on its line counts as moved by
/// (ε, ε²), as in Edelsbrunner and Mücke, "Simulation of simplicity" (1990).
fn side(from: DVec2, to: DVec2, point: DVec2) -> i32 {
    let coord = |p: DVec2| robust::Coord { x: p.x, y: p.y };
    let terms =
        [robust::orient2d(coord(from), coord(to), coord(point)), from.y - to.y, to.x - from.x];
    terms.into_iter().find(|&term| term != 0.0).map_or(0, |term| term.signum() as i32)
}
