//! What a shape is to the queries, in either dimension.

use glam::DVec3;

use super::composite::Composite;
use super::convex::Convex;
use crate::math::tolerance::{PADDING, PADDING_CUSTOM};
use crate::math::{BoundingRadii, DAabb, Isometry};

/// Cheap to clone: anything large is shared.
#[derive(Clone)]
#[repr(u8)]
pub(crate) enum Geometry {
    Convex(Convex),
    Composite(Composite),
    /// Everything behind the plane through the origin with this unit normal.
    HalfSpace(DVec3),
}

impl Geometry {
    #[inline(always)]
    pub fn extent(&self) -> &BoundingRadii {
        match self {
            Self::Convex(convex) => &convex.extent,
            Self::Composite(composite) => &composite.extent,
            Self::HalfSpace(_) => &BoundingRadii::UNBOUNDED,
        }
    }

    /// Whether the shape ignores the rotation of its pose.
    #[inline(always)]
    pub fn is_upright(&self) -> bool {
        matches!(self, Self::Convex(convex) if convex.upright)
    }

    /// Whether it or a part of it [`is_solid`](Composite::is_solid).
    #[inline(always)]
    pub fn has_interior(&self) -> bool {
        matches!(self, Self::Composite(composite) if composite.has_interior())
    }

    /// The tightest box around the shape in `frame`, unless it is unbounded.
    #[inline(always)]
    pub fn aabb(&self, frame: &Isometry) -> Option<DAabb> {
        match self {
            Self::Convex(convex) => Some(convex.aabb(frame)),
            Self::Composite(composite) => Some(composite.aabb(frame)),
            Self::HalfSpace(_) => None,
        }
    }

    /// A box around the shape in its own frame, found without visiting any part.
    pub fn local_aabb(&self) -> Option<DAabb> {
        match self {
            Self::Composite(composite) => Some(composite.local_aabb),
            _ => self.aabb(&Isometry::IDENTITY),
        }
    }

    /// How far bounds must stand off the shape to hold everything that touches it.
    pub fn padding(&self) -> f64 {
        let share = match self {
            Self::Convex(convex) if convex.is_custom() => PADDING_CUSTOM,
            _ => PADDING,
        };
        let own = share * self.extent().reach;
        if let Self::Composite(composite) = self { own.max(composite.padding()) } else { own }
    }
}
