//! The two shapes of a query, and the lengths that the rule goes by.

use glam::DVec3;

use crate::math::tolerance::{CONVERGED_FLAT, GATHER_SLACK, ROUNDING, TOUCH, WITNESS};
use crate::math::{Isometry, Lanes};
use crate::query::manifold::Limits;
use crate::query::parts::Part;
use crate::shape::{LONGEST_LIST, Primitive};

/// Each triangle is tested against every other, so the general code is the quicker for more.
pub(super) const MAX_TRIANGLES: usize = LONGEST_LIST;

/// The kernels have no answer, and have emitted nothing.
pub(crate) struct Undecided;

pub(super) struct Scene<'s, 'a> {
    pub ground: &'s Part<'a>,
    pub body: &'s Part<'a>,
    /// Whether the ground is a in the query.
    pub is_ground_first: bool,
    pub is_one_sided: bool,
    /// Whether the triangles are known to meet edge to edge.
    pub is_conforming: bool,
    /// The body's frame in the ground's.
    pub body_in_ground: Isometry,
    pub kind: Primitive,
    /// The half extents of the body's core: a point, a segment along Y, or a box.
    pub half: DVec3,
    /// How far the body reaches beyond its core.
    pub radius: f64,
    /// The radius of the body's bounding sphere.
    pub size: f64,
    pub margin: f64,
    /// How far rounding may have moved any triangle of the ground from its neighbours.
    pub weld: f64,
    /// The same for the triangles at hand.
    pub local_weld: f64,
    /// A bound on every coordinate.
    pub scale: f64,
}

impl Scene<'_, '_> {
    /// The widest gap that counts as touching.
    #[inline(always)]
    pub fn touch_gap(&self) -> f64 {
        TOUCH * self.scale
    }

    /// What is this far outside an edge is on it.
    #[inline(always)]
    pub fn rounding(&self) -> f64 {
        16.0 * ROUNDING * self.scale
    }

    /// How far from the truth a contact's distance and witness points may be.
    #[inline(always)]
    pub fn tolerance(&self) -> f64 {
        WITNESS * (CONVERGED_FLAT * self.size + self.touch_gap())
    }

    /// What rounding can add to a distance.
    #[inline(always)]
    pub fn slack(&self) -> f64 {
        2.0 * self.weld + self.tolerance()
    }

    /// Triangles that are farther from the body are left out.
    #[inline(always)]
    pub fn gather_distance(&self) -> f64 {
        self.margin + GATHER_SLACK * self.weld
    }

    /// The tolerances of a manifold between shapes of which the smaller has this `size`.
    #[inline(always)]
    pub fn limits<L: Lanes>(&self, size: L) -> Limits<L> {
        let margin = size.splat(self.margin + 2.0 * self.weld);
        Limits::new(margin, size, size.splat(self.tolerance()), false)
    }
}
