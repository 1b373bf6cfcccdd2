//! Shapes made of parts: meshes, polylines, height fields, voxels, polygons and compounds.
//!
//! Queries know a composite only through three searches, each of which lends out [`PartGeometry`]:
//! [`near`](Composite::near) a volume, [`along`](Composite::along) its path, and
//! [`on_ray`](Composite::on_ray). A part's neighbours are the parts near it, so a kind of composite
//! needs no adjacency, and no tree if it can find its parts in another way. One that is the
//! surface of a solid also says which points it [`encloses`](Composite::encloses).

mod build;
mod compound;
mod height_field;
mod mesh;
mod node;
mod octree;
mod probe;
mod tree;
mod triangles;
mod voxels;

use std::sync::Arc;

use arrayvec::ArrayVec;
use glam::{DVec3, IVec3, Vec2, Vec3};

use self::compound::Compound;
pub(super) use self::height_field::HeightField;
pub(crate) use self::height_field::tiles::{FieldTiles, Version};
pub(super) use self::mesh::{Form, Mesh, steps_to_plane};
pub(crate) use self::probe::Probe;
pub(crate) use self::tree::depth_first;
pub(super) use self::voxels::Voxels;
use super::Geometry;
use crate::math::{BoundingRadii, DAabb, Isometry};

/// A composite has no parts only if it is a grid whose cells are all empty.
#[derive(Clone)]
pub(crate) struct Composite {
    pub(super) kind: Kind,
    /// A box around it in its own frame.
    pub local_aabb: DAabb,
    pub extent: BoundingRadii,
}

#[derive(Clone)]
pub(super) enum Kind {
    Mesh(Mesh),
    Compound(Arc<Compound>),
    HeightField(Arc<HeightField>),
    Voxels(Arc<Voxels>),
}

/// A part, in the frame of its composite.
#[derive(Clone, Copy)]
pub(crate) enum PartGeometry<'a> {
    /// The front is the side from which the corners run anticlockwise.
    Triangle {
        corners: [DVec3; 3],
        one_sided: bool,
    },
    /// A one-sided triangle of the wall of a height field's ground. It has the index of the triangle
    /// at the top, and a `number` that tells it from that one's other walls.
    Wall {
        corners: [DVec3; 3],
        number: u32,
    },
    /// In 2D. The front is on the right of the way from the first end to the second.
    Segment {
        ends: [DVec3; 2],
        one_sided: bool,
        /// If it is one-sided, the way in which the line goes on from each end, or else zero.
        beyond: [Vec2; 2],
    },
    Placed(&'a Geometry, &'a Isometry),
    /// A box, and where its middle is.
    Voxel(&'a Geometry, DVec3),
}

/// A [`PartGeometry::Triangle`] and its index.
pub(crate) struct ListedTriangle {
    pub corners: [DVec3; 3],
    pub index: u32,
}

/// A body at rest on a fine mesh touches about this many triangles.
pub(crate) const LONGEST_LIST: usize = 64;

pub(crate) type TriangleList = ArrayVec<ListedTriangle, LONGEST_LIST>;

/// Takes a part, its index, and a lower bound of its distance or time. Returns the
/// search's new limit, and a negative one ends it.
pub(crate) type Visit<'v, 'a> = dyn FnMut(PartGeometry<'a>, u32, f64) -> f64 + 'v;

/// Whether these factors turn a shape into its mirror image.
#[inline]
fn is_mirroring(scale: DVec3) -> bool {
    scale.is_negative_bitmask().count_ones() % 2 == 1
}

impl Composite {
    /// Visits the parts within `limit` of `probe`, and perhaps a few more. Near ones come early.
    pub fn near<'a>(&'a self, probe: &Probe, limit: f64, visit: &mut Visit<'_, 'a>) {
        let probe = probe.rounded(self.extent.reach, DVec3::ZERO);
        match &self.kind {
            Kind::Mesh(mesh) => mesh.near(&probe, limit, visit),
            Kind::Compound(compound) => compound.near(&probe, limit, visit),
            Kind::HeightField(field) => field.near(&probe, limit, visit),
            Kind::Voxels(voxels) => voxels.near(&probe, limit, visit),
        }
    }

    /// Appends the triangles that [`Self::near`] would visit, in any order. It is `None` if they
    /// are too many, or if there may be other parts among them.
    #[inline]
    pub fn list_triangles(&self, probe: &Probe, limit: f64, list: &mut TriangleList) -> Option<()> {
        let probe = probe.rounded(self.extent.reach, DVec3::ZERO);
        match &self.kind {
            Kind::Mesh(mesh) => mesh.list_triangles(&probe, limit, list),
            Kind::HeightField(field) => field.list_triangles(&probe, limit, list),
            Kind::Compound(_) | Kind::Voxels(_) => None,
        }
    }

    /// Whether it is a mesh or a height field whose triangles push only to their fronts.
    #[inline]
    pub fn is_one_sided(&self) -> bool {
        self.is_solid() || matches!(&self.kind, Kind::Mesh(mesh) if mesh.is_one_sided())
    }

    /// As [`Self::near`], for the parts that `probe` may touch once it has moved by `t * motion`,
    /// for a `t` from 0 to `limit`, which is at most 1.
    pub fn along<'a>(
        &'a self,
        probe: &Probe,
        motion: DVec3,
        limit: f64,
        visit: &mut Visit<'_, 'a>,
    ) {
        let probe = probe.rounded(self.extent.reach, motion);
        match &self.kind {
            Kind::Mesh(mesh) => mesh.along(&probe, limit, visit),
            Kind::Compound(compound) => compound.along(&probe, limit, visit),
            Kind::HeightField(field) => field.along(&probe, motion, limit, visit),
            Kind::Voxels(voxels) => voxels.along(&probe, limit, visit),
        }
    }

    /// The same for a point that moves along a unit vector, as far as `limit`.
    #[inline]
    pub fn on_ray<'a>(
        &'a self,
        origin: DVec3,
        along: DVec3,
        limit: f64,
        visit: &mut Visit<'_, 'a>,
    ) {
        let ray = |factors| probe::RoundedRay::new(origin, along, self.extent.reach, factors);
        match &self.kind {
            Kind::Mesh(mesh) => mesh.on_ray(ray, limit, visit),
            Kind::Compound(compound) => compound.on_ray(&ray(Vec3::ONE), limit, visit),
            Kind::HeightField(field) => {
                field.on_ray(origin, along, self.extent.reach, limit, visit)
            }
            Kind::Voxels(voxels) => voxels.on_ray(ray, limit, visit),
        }
    }

    /// Whether its parts are triangles that face out of an interior, which is no part.
    #[inline]
    pub fn is_solid(&self) -> bool {
        self.is_closed() || matches!(self.kind, Kind::HeightField(_))
    }

    #[inline]
    pub fn is_mesh(&self) -> bool {
        matches!(self.kind, Kind::Mesh(_))
    }

    /// The hull of a closed convex mesh, or the solid that any other closed mesh bounds. `None` for a
    /// mesh that is open or one-sided, or is that solid already.
    pub fn stand_in(&self) -> Option<&Geometry> {
        let Kind::Mesh(mesh) = &self.kind else { return None };
        mesh.stand_in()
    }

    /// Whether it is a solid mesh, whose triangles are around its interior but for any holes.
    #[inline]
    pub fn is_closed(&self) -> bool {
        matches!(&self.kind, Kind::Mesh(mesh) if mesh.is_solid())
    }

    /// Whether it or a part of it [`is_solid`](Self::is_solid).
    #[inline]
    pub fn has_interior(&self) -> bool {
        self.is_solid() || matches!(&self.kind, Kind::Compound(compound) if compound.has_interior)
    }

    /// Whether it is solid and has `point` in its interior. One on the surface may go either way.
    #[inline(always)]
    pub fn encloses(&self, point: DVec3) -> bool {
        self.is_solid()
            && self.local_aabb.contains(point)
            && match &self.kind {
                Kind::HeightField(field) => field.encloses(point),
                Kind::Mesh(_) => self.winds_around(point),
                Kind::Compound(_) | Kind::Voxels(_) => false,
            }
    }

    /// Whether a part is lent out with its corners in the other order than its vertices were given in.
    pub fn is_flipped(&self, part: u32) -> bool {
        let Kind::Mesh(mesh) = &self.kind else { return false };
        is_mirroring(mesh.scale()) != mesh.is_inside_out(part)
    }

    /// Whether its parts are known to meet exactly, edge to edge, so that none buries another.
    #[inline]
    pub fn is_conforming(&self) -> bool {
        matches!(self.kind, Kind::HeightField(_))
    }

    /// The cell of a grid of voxels that is this part, and is nearest `point`.
    pub fn voxel(&self, part: u32, point: DVec3) -> Option<IVec3> {
        let Kind::Voxels(voxels) = &self.kind else { return None };
        voxels.cell(part, point)
    }

    /// A polygon's outer edges.
    pub fn outline(&self) -> Option<&Self> {
        let Kind::Compound(compound) = &self.kind else { return None };
        compound.outline.as_ref()
    }

    /// The tightest box around the shape in `frame`, or for a height field around its own box.
    pub fn aabb(&self, frame: &Isometry) -> DAabb {
        let unturned = frame.rotation == Isometry::IDENTITY.rotation;
        match &self.kind {
            Kind::HeightField(_) => self.local_aabb.placed(frame),
            Kind::Mesh(_) | Kind::Voxels(_) if unturned => self.local_aabb.placed(frame),
            Kind::Voxels(voxels) => voxels.aabb(frame),
            Kind::Mesh(mesh) => mesh.aabb(frame, self.extent.reach),
            Kind::Compound(compound) if unturned && compound.is_tight => {
                self.local_aabb.placed(frame)
            }
            Kind::Compound(compound) => compound.aabb(frame),
        }
    }

    /// The most that [`Geometry::padding`] gives for a part.
    pub fn padding(&self) -> f64 {
        match &self.kind {
            Kind::Mesh(_) | Kind::HeightField(_) | Kind::Voxels(_) => 0.0,
            Kind::Compound(compound) => compound.padding,
        }
    }
}
