//! The mesh that is decomposed, as a solid.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};

use super::fragment::Fragment;
use crate::math::sampling;
use crate::math::tolerance::INSIDE_OUT;
use crate::query::nearest_on_mesh;
use crate::shape::Composite;

/// If the middle of a hole is farther than this fraction of the diagonal from every triangle, the hole is not
/// a flaw in the mesh. It is the *mouth* of a hollow, such as a cup with walls of no thickness.
const WIDEST_FLAW: f64 = 0.1;

/// Such a mouth is sought at this many points.
const MOUTH_SAMPLES: usize = 1024;

/// Across a hole, the winding number is within this of a half.
const ACROSS_HOLE: f64 = 0.15;

pub(super) struct Solid {
    /// All the triangles.
    pub mesh: Composite,
    /// The triangles that enclose something. If the mesh has a mouth, only its closed shells do.
    filled: Option<Composite>,
    /// The length of the diagonal of its box.
    pub diagonal: f64,
}

impl Solid {
    pub fn new(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let mesh = Composite::solid_mesh(vertices.to_vec(), triangles);
        let diagonal = mesh.local_aabb.min.distance(mesh.local_aabb.max);
        let mut solid = Self { filled: Some(mesh.clone()), mesh, diagonal };
        if solid.has_mouth() {
            let closed = solid.shells().into_iter().filter(|shell| !shell.is_open);
            solid.filled = filling(&closed.flat_map(|shell| shell.triangles).collect::<Vec<_>>());
        }
        solid
    }

    fn has_mouth(&self) -> bool {
        let bounds = self.mesh.local_aabb;
        let is_in_mouth = |point: DVec3| {
            (self.mesh.winding_number(point) - 0.5).abs() < ACROSS_HOLE
                && self.distance_to_triangles(point) > WIDEST_FLAW * self.diagonal
        };
        let place = |index| bounds.min + (bounds.max - bounds.min) * sampling::in_unit_cube(index);
        self.mesh.has_holes() && (0..MOUTH_SAMPLES).map(place).any(is_in_mouth)
    }

    fn shells(&self) -> Vec<Shell> {
        let Some(welds) = self.mesh.welds() else { return Vec::new() };
        let mut shells = BTreeMap::new();
        for (corners, &label) in self.mesh.outward_triangles().zip(welds.shells()) {
            let is_open = Some(label) == welds.open_shell();
            let shell = shells.entry(label).or_insert(Shell { triangles: Vec::new(), is_open });
            shell.triangles.push(corners);
        }
        shells.into_values().collect()
    }

    /// A fragment for each shell, as a model that is put together from shapes is best cut between those.
    /// The whole mesh is one fragment if it has more than `max_count` shells, or if a shell is a cavity.
    pub fn fragments(&self, max_count: usize) -> Vec<Fragment> {
        let shells = self.shells();
        if !(2..=max_count).contains(&shells.len())
            || self.diagonal == 0.0
            || shells.iter().any(Shell::is_cavity)
        {
            let triangles: Vec<_> = self.mesh.outward_triangles().collect();
            return vec![Fragment::new(&triangles, self.filled.clone())];
        }
        let fills_holes = self.filled.as_ref().is_some_and(Composite::has_holes);
        let fragment = |Shell { triangles, is_open }| {
            let inside = if is_open && !fills_holes { None } else { filling(&triangles) };
            Fragment::new(&triangles, inside)
        };
        shells.into_iter().map(fragment).collect()
    }

    fn distance_to_triangles(&self, point: DVec3) -> f64 {
        let (origin, mesh) = self.mesh.recentred();
        let nearest = nearest_on_mesh(mesh, point - origin, f64::INFINITY);
        nearest.map_or(0.0, |(_, foot)| foot.distance(point - origin))
    }

    pub fn contains(&self, point: DVec3) -> bool {
        self.filled.as_ref().is_some_and(|filled| filled.encloses(point))
    }

    /// The distance to the triangles, which is negative inside, and passes through zero across a hole.
    pub fn signed_distance(&self, point: DVec3) -> f64 {
        let side = match &self.filled {
            Some(filled) if filled.has_holes() => {
                ((0.5 - filled.winding_number(point)) / ACROSS_HOLE).clamp(-1.0, 1.0)
            }
            _ if self.contains(point) => -1.0,
            _ => 1.0,
        };
        side * self.distance_to_triangles(point)
    }
}

struct Shell {
    triangles: Vec<[Vec3; 3]>,
    is_open: bool,
}

impl Shell {
    /// Whether the shell is closed and faces inward.
    fn is_cavity(&self) -> bool {
        let apex = self.triangles[0][0].as_dvec3();
        let mut total = 0.0;
        let mut gross = 0.0;
        for corners in &self.triangles {
            let [a, b, c] = corners.map(|corner| corner.as_dvec3() - apex);
            let volume = a.cross(b).dot(c);
            total += volume;
            gross += volume.abs();
        }
        !self.is_open && total < -INSIDE_OUT * gross
    }
}

/// The solid that some triangles enclose, or `None` if there are no triangles.
fn filling(triangles: &[[Vec3; 3]]) -> Option<Composite> {
    let indices = (0..triangles.len() as u32).map(|triangle| [0, 1, 2].map(|k| 3 * triangle + k));
    let indices: Vec<_> = indices.collect();
    (!indices.is_empty())
        .then(|| Composite::solid_mesh(triangles.as_flattened().to_vec(), &indices))
}
