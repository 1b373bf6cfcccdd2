//! Shapes made of parts: meshes, polygons and compounds.
//!
//! Queries know a composite only through three searches, each of which lends out [`Part`]s:
//! [`near`](Composite::near) a volume, [`along`](Composite::along) its path, and
//! [`on_ray`](Composite::on_ray). A part's neighbours are the parts near it, so a kind of composite
//! needs no adjacency, and no tree if it can find its parts in another way.

mod compound;
mod mesh;
mod probe;
mod tree;
mod triangles;

use std::sync::Arc;

use glam::{DVec3, Vec3};

use self::compound::Compound;
use self::mesh::Mesh;
pub(crate) use self::probe::Probe;
#[cfg(feature = "gpu")]
pub(crate) use self::tree::depth_first;
use super::convex::{Convex, Core, Primitive};
use super::geometry::Geometry;
use crate::math::{BoundingRadii, DAabb, Isometry};

/// At least one part.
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
}

/// A part, in the frame of its composite.
#[derive(Clone, Copy)]
pub(crate) enum Part<'a> {
    /// The front is the side from which the corners run anticlockwise.
    Triangle {
        corners: [DVec3; 3],
        one_sided: bool,
    },
    Placed(&'a Geometry, &'a Isometry),
}

/// Takes a part, its index, and a lower bound of its distance or time. Returns the
/// search's new limit, and a negative one ends it.
pub(crate) type Visit<'v, 'a> = dyn FnMut(Part<'a>, u32, f64) -> f64 + 'v;

impl Convex {
    /// Quicker than [`Self::new`], for a part that lasts for one query.
    #[inline(always)]
    pub fn triangle(corners @ [a, b, c]: [DVec3; 3]) -> Self {
        let center = a.min(b).min(c).midpoint(a.max(b).max(c));
        let farthest = |from: DVec3| {
            let squares = DVec3::new(
                a.distance_squared(from),
                b.distance_squared(from),
                c.distance_squared(from),
            );
            squares.max_element().sqrt()
        };
        let (size, reach) = (farthest(center), farthest(DVec3::ZERO));
        Self {
            core: Core::Triangle(corners),
            primitive: Primitive::Other,
            radius: 0.0,
            extent: BoundingRadii { center, size, reach, inner: f64::NEG_INFINITY },
            planar: false,
            upright: false,
            curved: false,
        }
    }
}

impl Composite {
    /// Visits the parts within `limit` of `probe`, and perhaps a few more. Near ones come early.
    pub fn near<'a>(&'a self, probe: &Probe, limit: f64, visit: &mut Visit<'_, 'a>) {
        let probe = probe.rounded(self.extent.reach, DVec3::ZERO);
        match &self.kind {
            Kind::Mesh(mesh) => mesh.near(&probe, limit, visit),
            Kind::Compound(compound) => compound.near(&probe, limit, visit),
        }
    }

    /// The same for the parts that `probe` may touch once it has moved by `t * motion`, for a `t`
    /// from 0 to `limit`, which is at most 1.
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
        }
    }

    /// A polygon's outer edges, each as a triangle with no area.
    pub fn outline(&self) -> Option<&Self> {
        match &self.kind {
            Kind::Mesh(_) => None,
            Kind::Compound(compound) => compound.outline.as_ref(),
        }
    }

    /// The tightest box around the shape in `frame`.
    pub fn aabb(&self, frame: &Isometry) -> DAabb {
        let unturned = frame.rotation == Isometry::IDENTITY.rotation;
        match &self.kind {
            Kind::Mesh(_) if unturned => self.local_aabb.placed(frame),
            Kind::Mesh(mesh) => mesh.aabb(frame),
            Kind::Compound(compound) if unturned && compound.is_tight => {
                self.local_aabb.placed(frame)
            }
            Kind::Compound(compound) => compound.aabb(frame),
        }
    }

    /// The most that [`Geometry::padding`] gives for a part.
    pub fn padding(&self) -> f64 {
        match &self.kind {
            Kind::Mesh(_) => 0.0,
            Kind::Compound(compound) => compound.padding,
        }
    }
}
