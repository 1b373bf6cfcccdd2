//! What a shape is to the queries, in either dimension.

use std::sync::Arc;

use glam::{DMat3, DVec3, Vec3Swizzles};

use super::composite::{Composite, Parts};
use super::convex::{Convex, Core};
use crate::math::tolerance::{PADDING, PADDING_CUSTOM, WELD};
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

    /// The tightest box around the shape in `frame`, unless it is unbounded.
    #[inline(always)]
    pub fn aabb(&self, frame: &Isometry) -> Option<DAabb> {
        match self {
            Self::Convex(convex) => Some(convex.aabb(frame)),
            Self::Composite(composite) => Some(composite.aabb(frame)),
            Self::HalfSpace(_) => None,
        }
    }

    /// How far bounds must stand off the shape to hold everything that touches it.
    pub fn padding(&self) -> f64 {
        let share = match self {
            Self::Convex(convex) if convex.is_custom() => PADDING_CUSTOM,
            _ => PADDING,
        };
        let mut padding = share * self.extent().reach;
        if let Self::Composite(Composite { parts: Parts::Compound(compound), .. }) = self {
            padding = compound.parts.iter().map(|(part, _)| part.padding()).fold(padding, f64::max);
        }
        padding
    }

    /// The factors are positive; in 2D the third repeats one of the others. `None` if a part of a
    /// compound would be sheared.
    pub fn scaled(&self, factors: DVec3) -> Option<Self> {
        Some(match self {
            Self::Convex(convex) => Self::Convex(scaled_convex(convex, factors)),
            Self::HalfSpace(normal) => Self::HalfSpace((normal / factors).normalize()),
            Self::Composite(composite) => Self::Composite(match &composite.parts {
                Parts::Mesh(surface) => Composite::mesh(surface.scaled(factors)),
                Parts::Compound(compound) => {
                    let part = |(part, frame): &(Self, Isometry)| {
                        let part = part.scaled(along_axes(factors, frame)?)?;
                        Some((part, Isometry { position: frame.position * factors, ..*frame }))
                    };
                    let parts = compound.parts.iter().map(part).collect::<Option<_>>()?;
                    Composite::compound(parts, compound.outline.as_ref().map(|o| o.scaled(factors)))
                }
            }),
        })
    }
}

/// The same scaling along the axes of `frame`, unless it shears them.
fn along_axes(factors: DVec3, frame: &Isometry) -> Option<DVec3> {
    if factors == DVec3::splat(factors.x) {
        return Some(factors);
    }
    let local = frame.rotation.transpose() * DMat3::from_diagonal(factors) * frame.rotation;
    let diagonal = DVec3::new(local.x_axis.x, local.y_axis.y, local.z_axis.z);
    local
        .abs_diff_eq(DMat3::from_diagonal(diagonal), WELD * factors.max_element())
        .then_some(diagonal)
}

fn scaled_convex(convex: &Convex, factors: DVec3) -> Convex {
    let DVec3 { x, y, z } = factors;
    let stays_round = convex.radius == 0.0 || (x == y && (convex.planar || x == z));
    let mut radius = convex.radius * x;
    let core = match convex.core {
        Core::Point if stays_round => Core::Point,
        Core::Segment { half_height } if stays_round => {
            Core::Segment { half_height: half_height * y }
        }
        Core::Cuboid { half } => Core::Cuboid { half: half * factors },
        Core::Cylinder { radius, half_height } if x == z => {
            Core::Cylinder { radius: radius * x, half_height: half_height * y }
        }
        Core::Cone { radius, half_height } if x == z => {
            Core::Cone { radius: radius * x, half_height: half_height * y }
        }
        Core::Polygon(ref sides) => Core::polygon(sides.iter().map(|s| s.start * factors.xy())),
        Core::Hull { ref polytope, scale } => Core::Hull {
            polytope: polytope.clone(),
            scale: Some(scale.unwrap_or(DVec3::ONE) * factors),
        },
        Core::Stretched { ref base, scale } => {
            Core::Stretched { base: base.clone(), scale: scale * factors }
        }
        _ => {
            radius = 0.0;
            Core::Stretched { base: Arc::new(convex.clone()), scale: factors }
        }
    };
    let aligned = convex.upright && matches!(core, Core::Cuboid { .. });
    let mut scaled = Convex::new(core, radius, convex.planar);
    scaled.upright |= aligned;
    scaled
}
