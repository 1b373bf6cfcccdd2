//! Sparse grids of voxels, or in 2D of tiles.

use std::sync::Arc;

use fearless_simd::dispatch;
use glam::{DVec3, IVec3, UVec3, Vec3};

use super::node::{Test, rounded_limit};
use super::octree::Octree;
use super::probe::{RoundedProbe, RoundedRay};
use super::{Composite, Kind, PartGeometry, Visit};
use crate::math::{BoundingRadii, DAabb, Isometry};
use crate::shape::Geometry;
use crate::shape::convex::{Convex, Core};
use crate::util::simd::level;

pub(crate) struct Voxels {
    cells: Octree,
    /// The factors from cells to lengths. In 2D its z is 0.
    scale: DVec3,
    /// One voxel, about its middle.
    voxel: Geometry,
}

/// A part's number holds the lowest bits of each coordinate of its cell, so that no edit changes it.
struct Numbering {
    shifts: UVec3,
    masks: UVec3,
}

impl Voxels {
    /// A grid with no voxels yet, whose cells have these sides.
    pub fn new(scale: DVec3) -> Self {
        let voxel = Convex::new(Core::Cuboid { half: scale.abs() / 2.0 }, 0.0, scale.z == 0.0);
        Self { cells: Octree::Empty, scale, voxel: Geometry::Convex(voxel) }
    }

    /// The grid with each of these cells filled or emptied.
    pub fn changed(&self, changes: impl Iterator<Item = (IVec3, bool)>) -> Composite {
        let mut cells = self.cells.clone();
        cells.set(changes);
        Self { cells, ..Self::new(self.scale) }.into_composite()
    }

    pub fn scaled(&self, factors: DVec3) -> Composite {
        Self { cells: self.cells.clone(), ..Self::new(self.scale * factors) }.into_composite()
    }

    fn into_composite(self) -> Composite {
        let bounds = self.cells.bounds().unwrap_or_default();
        let local_aabb = DAabb::of(bounds.map(|corner| corner.as_dvec3() * self.scale));
        let extent = BoundingRadii::of_box(local_aabb);
        Composite { kind: Kind::Voxels(Arc::new(self)), local_aabb, extent }
    }

    /// The side of a cell, in a grid that is not scaled.
    pub fn cell_size(&self) -> f32 {
        self.scale.x as f32
    }

    pub fn contains(&self, cell: IVec3) -> bool {
        self.cells.contains(cell)
    }

    pub fn cells(&self) -> Vec<IVec3> {
        let mut cells = Vec::new();
        self.cells.list(&mut cells);
        cells
    }

    #[inline]
    fn numbering(&self) -> Numbering {
        if self.scale.z == 0.0 {
            Numbering { shifts: UVec3::new(0, 16, 0), masks: UVec3::new(0xffff, 0xffff, 0) }
        } else {
            Numbering { shifts: UVec3::new(0, 11, 21), masks: UVec3::new(0x7ff, 0x3ff, 0x7ff) }
        }
    }

    /// The voxel with this number that is nearest `point`.
    pub(super) fn cell(&self, part: u32, point: DVec3) -> Option<IVec3> {
        let Numbering { shifts, masks } = self.numbering();
        // Each number occurs once in the block of cells around the point, which starts at `first`.
        // In 2D the z of the quotient is NaN, which converts to 0.
        let first = (point / self.scale).as_ivec3().wrapping_sub(masks.as_ivec3() / 2);
        let beyond = (UVec3::splat(part) >> shifts).wrapping_sub(first.as_uvec3()) & masks;
        Some(first.wrapping_add(beyond.as_ivec3())).filter(|&cell| self.contains(cell))
    }

    pub(super) fn aabb(&self, frame: &Isometry) -> DAabb {
        DAabb::supported(frame, |direction| {
            self.cells.farthest(direction * self.scale, (f64::MIN, DVec3::ZERO)).1 * self.scale
        })
    }

    pub(super) fn near<'a>(&'a self, probe: &RoundedProbe, limit: f64, visit: &mut Visit<'_, 'a>) {
        let level = level();
        let scale = self.scale.as_vec3();
        self.search(
            &|node, limit| dispatch!(level, simd => node.near(simd, scale, probe, limit)),
            limit,
            visit,
        );
    }

    pub(super) fn along<'a>(&'a self, probe: &RoundedProbe, limit: f64, visit: &mut Visit<'_, 'a>) {
        let level = level();
        let scale = self.scale.as_vec3();
        self.search(
            &|node, limit| dispatch!(level, simd => node.along(simd, scale, probe, limit)),
            limit,
            visit,
        );
    }

    pub(super) fn on_ray<'a>(
        &'a self,
        ray: impl Fn(Vec3) -> RoundedRay,
        limit: f64,
        visit: &mut Visit<'_, 'a>,
    ) {
        let level = level();
        let ray = &ray(self.scale.as_vec3());
        self.search(
            &|node, limit| dispatch!(level, simd => node.on_ray(simd, ray, limit)),
            limit,
            visit,
        );
    }

    fn search<'a>(&'a self, test: &Test, limit: f64, visit: &mut Visit<'_, 'a>) {
        let Numbering { shifts, masks } = self.numbering();
        self.cells.search(test, rounded_limit(limit), &mut |cell, cost| {
            let part = PartGeometry::Voxel(&self.voxel, (cell.as_dvec3() + 0.5) * self.scale);
            let number = ((cell.as_uvec3() & masks) << shifts).element_sum();
            rounded_limit(visit(part, number, cost.into()))
        });
    }
}
