//! Shapes made of parts, with a tree over them: meshes, polygons and compounds.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use glam::{DVec3, Vec2, Vec3};

use super::convex::{Convex, Core};
use super::geometry::Geometry;
use super::support_map::SupportMap;
use crate::bvh::Bvh;
use crate::math::{BoundingRadii, DAabb, Isometry, hull_3d};

/// Triangles whose vertices are checked and whose indices are in range.
pub(crate) struct Mesh {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    tree: Bvh,
    /// Made when the mesh is first bounded in a turned pose, which a level never is.
    hull: OnceLock<SupportMap>,
}

impl Mesh {
    fn corners(&self) -> impl Iterator<Item = Vec3> + Clone {
        self.triangles.iter().flatten().map(|&vertex| self.vertices[vertex as usize])
    }
}

/// A scaled instance of a mesh.
#[derive(Clone)]
pub(crate) struct Surface {
    pub mesh: Arc<Mesh>,
    pub scale: DVec3,
}

impl Surface {
    pub fn new(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        let aabb = |corners: &[u32; 3]| DAabb::of(corners.map(|v| vertices[v as usize].as_dvec3()));
        let boxes: Vec<_> = triangles.iter().map(|corners| aabb(corners).outward()).collect();
        let mesh =
            Mesh { vertices, triangles, tree: Bvh::from_boxes(&boxes), hull: OnceLock::new() };
        Self { mesh: Arc::new(mesh), scale: DVec3::ONE }
    }

    #[inline]
    pub fn triangle(&self, index: u32) -> [DVec3; 3] {
        let corner = |vertex: u32| self.mesh.vertices[vertex as usize].as_dvec3() * self.scale;
        self.mesh.triangles[index as usize].map(corner)
    }

    /// Visits the triangles within `limit` of `aabb`, as [`Composite::near`] does.
    pub fn near(&self, aabb: DAabb, limit: f64, visit: impl FnMut(u32) -> f64) {
        near(&self.mesh.tree, self.scale, aabb, limit, visit);
    }

    pub fn scaled(&self, factors: DVec3) -> Self {
        Self { mesh: self.mesh.clone(), scale: self.scale * factors }
    }

    fn points(&self) -> impl Iterator<Item = DVec3> + Clone {
        self.mesh.corners().map(|corner| corner.as_dvec3() * self.scale)
    }

    fn aabb(&self, frame: &Isometry) -> DAabb {
        let hull = self.mesh.hull.get_or_init(|| {
            let mut used = vec![false; self.mesh.vertices.len()];
            self.mesh.triangles.iter().flatten().for_each(|&vertex| used[vertex as usize] = true);
            let points = self.mesh.vertices.iter().zip(used).filter(|(_, used)| *used);
            let hull = hull_3d(&points.map(|(point, _)| *point).collect::<Vec<_>>());
            SupportMap::new(hull.vertices.iter().map(|v| v.as_dvec3()).collect())
        });
        DAabb::supported(frame, |direction| hull.support(direction * self.scale) * self.scale)
    }
}

/// Bounded shapes, each in its frame.
pub(crate) struct Compound {
    pub parts: Vec<(Geometry, Isometry)>,
    /// For a decomposed polygon, its outer edges, with the solid on their left. Each is the first
    /// two corners of a triangle.
    pub outline: Option<Surface>,
    tree: Bvh,
}

#[derive(Clone)]
pub(crate) enum Parts {
    Mesh(Surface),
    Compound(Arc<Compound>),
}

/// At least one part.
#[derive(Clone)]
pub(crate) struct Composite {
    pub parts: Parts,
    /// The box in the shape's own frame.
    pub local_aabb: DAabb,
    pub extent: BoundingRadii,
}

impl Composite {
    pub fn mesh(surface: Surface) -> Self {
        let (local_aabb, extent) =
            (DAabb::of(surface.points()), BoundingRadii::of_points(surface.points()));
        Self { parts: Parts::Mesh(surface), local_aabb, extent }
    }

    pub fn compound(parts: Vec<(Geometry, Isometry)>, outline: Option<Surface>) -> Self {
        let aabbs: Vec<DAabb> = parts.iter().filter_map(|(part, frame)| part.aabb(frame)).collect();
        let tree = Bvh::from_boxes(&aabbs.iter().map(|aabb| aabb.outward()).collect::<Vec<_>>());
        let ball = |(part, frame): &(Geometry, Isometry)| {
            (frame.point(part.extent().center), part.extent().size)
        };
        let extent = match &outline {
            Some(outline) => BoundingRadii::of_points(outline.points()),
            None => BoundingRadii::of_balls(parts.iter().map(ball)),
        };
        let local_aabb = aabbs.into_iter().fold(DAabb::EMPTY, DAabb::union);
        let parts = Parts::Compound(Arc::new(Compound { parts, outline, tree }));
        Self { parts, local_aabb, extent }
    }

    /// From anticlockwise convex pieces whose shared edges have identical ends.
    pub fn polygon(pieces: &[Vec<Vec2>]) -> Self {
        let edges =
            || pieces.iter().flat_map(|piece| piece.iter().zip(piece.iter().cycle().skip(1)));
        // Adding zero gives both zeros the same bits.
        let key = |point: &Vec2| (point + 0.0).to_array().map(f32::to_bits);
        let all: HashSet<_> = edges().map(|(p, q)| (key(p), key(q))).collect();
        let outer = edges().filter(|(p, q)| !all.contains(&(key(q), key(p))));
        let ends: Vec<Vec3> = outer.flat_map(|(p, q)| [p.extend(0.0), q.extend(0.0)]).collect();
        let segments = (0..ends.len() as u32).step_by(2).map(|k| [k, k + 1, k + 1]).collect();
        let part = |piece: &Vec<Vec2>| {
            let core = Core::polygon(piece.iter().map(|point| point.as_dvec2()));
            (Geometry::Convex(Convex::new(core, 0.0, true)), Isometry::IDENTITY)
        };
        Self::compound(pieces.iter().map(part).collect(), Some(Surface::new(ends, segments)))
    }

    /// The tree over the parts, and the scale that takes its boxes to the shape's own frame.
    pub fn tree(&self) -> (&Bvh, DVec3) {
        match &self.parts {
            Parts::Mesh(surface) => (&surface.mesh.tree, surface.scale),
            Parts::Compound(compound) => (&compound.tree, DVec3::ONE),
        }
    }

    /// Visits the parts within `limit` of `aabb`, a box in the shape's own frame, and perhaps a few
    /// more. `visit` returns the new limit, and a negative one ends the walk.
    pub fn near(&self, aabb: DAabb, limit: f64, visit: impl FnMut(u32) -> f64) {
        let (tree, scale) = self.tree();
        near(tree, scale, aabb, limit, visit);
    }

    /// Lends out part `index` and its frame, given the whole shape's.
    #[inline]
    pub fn with_part<R>(
        &self,
        index: u32,
        frame: &Isometry,
        work: impl FnOnce(&Geometry, &Isometry) -> R,
    ) -> R {
        match &self.parts {
            Parts::Mesh(surface) => {
                let triangle = Convex::new(Core::Triangle(surface.triangle(index)), 0.0, false);
                work(&Geometry::Convex(triangle), frame)
            }
            Parts::Compound(compound) => {
                let (part, inner) = &compound.parts[index as usize];
                work(part, &frame.outer(inner))
            }
        }
    }

    /// The true surface, where the parts meet in seams that are no part of it.
    pub fn surface(&self) -> Option<&Surface> {
        match &self.parts {
            Parts::Mesh(surface) => Some(surface),
            Parts::Compound(compound) => compound.outline.as_ref(),
        }
    }

    /// The tightest box around the shape in `frame`.
    pub fn aabb(&self, frame: &Isometry) -> DAabb {
        match (&self.parts, self.surface()) {
            _ if frame.rotation == Isometry::IDENTITY.rotation => self.local_aabb.placed(frame),
            (_, Some(surface)) => surface.aabb(frame),
            (Parts::Compound(compound), None) => (compound.parts.iter())
                .filter_map(|(part, inner)| part.aabb(&frame.outer(inner)))
                .fold(DAabb::EMPTY, DAabb::union),
            (Parts::Mesh(surface), None) => surface.aabb(frame),
        }
    }
}

fn near(tree: &Bvh, scale: DVec3, aabb: DAabb, limit: f64, mut visit: impl FnMut(u32) -> f64) {
    let stretch = (1.0 + f64::from(f32::EPSILON)) / scale.min_element();
    let unscaled = |limit: f64| if limit < 0.0 { -1.0 } else { (limit * stretch) as f32 };
    let aabb = aabb.scaled(scale.recip()).outward();
    tree.nearest(aabb, unscaled(limit), |index| unscaled(visit(index)));
}
