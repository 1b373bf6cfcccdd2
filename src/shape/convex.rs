//! Convex shapes: a core with a support function, grown by a radius.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use libm::hypot;

use super::custom::Custom;
use super::polytope::{Polytope, Side};
use crate::math::tolerance::CLEAR_CORNER;
use crate::math::{BoundingRadii, DAabb, Isometry};

/// A convex set about its own origin. Those with an axis have it along Y.
#[derive(Clone)]
#[repr(u8)]
pub(crate) enum Core {
    Point,
    Segment {
        half_height: f64,
    },
    Cuboid {
        half: DVec3,
    },
    Cylinder {
        radius: f64,
        half_height: f64,
    },
    Cone {
        radius: f64,
        half_height: f64,
    },
    Triangle([DVec3; 3]),
    Polygon(Arc<[Side]>),
    Hull {
        polytope: Arc<Polytope>,
        scale: Option<DVec3>,
    },
    Custom(Arc<Custom>),
    /// A curved shape scaled unevenly. `base` is not itself stretched.
    Stretched {
        base: Arc<Convex>,
        scale: DVec3,
    },
}

impl Core {
    /// A point that is farthest along `direction`, which may have any length.
    #[inline(always)]
    pub fn support(&self, direction: DVec3) -> DVec3 {
        match self {
            Self::Point => DVec3::ZERO,
            Self::Segment { half_height } => {
                DVec3::new(0.0, half_height.copysign(direction.y), 0.0)
            }
            Self::Cuboid { half } => half.copysign(direction),
            Self::Cylinder { radius, half_height } => {
                rim(*radius, half_height.copysign(direction.y), direction)
            }
            Self::Cone { radius, half_height } => {
                let (base, apex) = (rim(*radius, -half_height, direction), DVec3::Y * half_height);
                if (base - apex).dot(direction) > 0.0 { base } else { apex }
            }
            Self::Triangle([a, b, c]) => {
                let nearer = if (b - a).dot(direction) > 0.0 { b } else { a };
                *if (c - nearer).dot(direction) > 0.0 { c } else { nearer }
            }
            Self::Hull { polytope, scale: None } => polytope.map.support(direction),
            _ => {
                // Taken apart so that the arms above stay in registers, and not in this call's memory.
                let (x, y, z) = self.rarer_support(direction.x, direction.y, direction.z);
                DVec3::new(x, y, z)
            }
        }
    }

    #[inline(never)]
    fn rarer_support(&self, x: f64, y: f64, z: f64) -> (f64, f64, f64) {
        let direction = DVec3::new(x, y, z);
        let point = match self {
            Self::Polygon(sides) => sides[Side::farthest(sides, direction.xy())].start.extend(0.0),
            Self::Hull { polytope, scale: Some(scale) } => {
                polytope.map.support(direction * scale) * scale
            }
            Self::Custom(custom) => custom.support(direction),
            Self::Stretched { base, scale } => {
                let direction = direction * scale;
                (base.core.support(direction) + direction.normalize_or_zero() * base.radius) * scale
            }
            common => common.support(direction),
        };
        point.into()
    }

    /// The half extents, if this is a box, or a segment or point that can stand for one.
    #[inline]
    pub fn as_box(&self) -> Option<DVec3> {
        match *self {
            Self::Point => Some(DVec3::ZERO),
            Self::Segment { half_height } => Some(DVec3::new(0.0, half_height, 0.0)),
            Self::Cuboid { half } => Some(half),
            _ => None,
        }
    }

    pub fn polygon(vertices: impl Iterator<Item = DVec2>) -> Self {
        Self::Polygon(Side::around(&vertices.collect::<Vec<_>>()).collect())
    }

    fn extent(&self, planar: bool) -> BoundingRadii {
        let inside = |depth: f64| if depth >= 0.0 { depth } else { f64::NEG_INFINITY };
        match self {
            Self::Point => BoundingRadii::centered(0.0, 0.0),
            Self::Segment { half_height } => BoundingRadii::centered(*half_height, 0.0),
            Self::Cuboid { half } => {
                let inner = if planar { half.xy().min_element() } else { half.min_element() };
                BoundingRadii::centered(half.length(), inner)
            }
            Self::Cylinder { radius, half_height } => {
                BoundingRadii::centered(hypot(*radius, *half_height), radius.min(*half_height))
            }
            &Self::Cone { radius, half_height } => {
                // The sphere through apex and rim, or through the rim alone if the cone is squat.
                let drop = (radius * radius / (4.0 * half_height)).min(half_height);
                BoundingRadii {
                    center: DVec3::NEG_Y * drop,
                    size: hypot(radius, half_height - drop).max(half_height + drop),
                    reach: hypot(radius, half_height),
                    inner: inside(radius * half_height / hypot(radius, 2.0 * half_height)),
                }
            }
            Self::Triangle(corners) => BoundingRadii::of_points(corners.iter().copied()),
            Self::Polygon(sides) => {
                let depth = sides.iter().map(|s| s.start.dot(s.normal)).fold(f64::MAX, f64::min);
                let inner = inside(if sides.len() > 2 { depth } else { -1.0 });
                BoundingRadii {
                    inner,
                    ..BoundingRadii::of_points(sides.iter().map(|s| s.start.extend(0.0)))
                }
            }
            Self::Hull { polytope, scale } => {
                let scale = scale.unwrap_or(DVec3::ONE);
                let points = polytope.map.points().iter().map(|p| p * scale);
                BoundingRadii {
                    inner: inside(polytope.depth_of_origin(scale)),
                    ..BoundingRadii::of_points(points)
                }
            }
            Self::Custom(custom) => BoundingRadii::of_box(custom.aabb),
            Self::Stretched { base, scale } => {
                let BoundingRadii { center, size, reach, inner } = base.extent;
                let (least, most) = (scale.abs().min_element(), scale.abs().max_element());
                let (center, inner) = (center * scale, inner * least);
                BoundingRadii { center, size: size * most, reach: reach * most, inner }
            }
        }
    }
}

/// The point farthest along `direction` of a circle about the Y axis.
#[inline(always)]
fn rim(radius: f64, y: f64, direction: DVec3) -> DVec3 {
    let outward = direction.xz().length_squared();
    // The root and the quotient are worked out side by side.
    let stretch = if outward > 1e-270 { outward.sqrt() * (radius / outward) } else { 0.0 };
    DVec3::new(direction.x * stretch, y, direction.z * stretch)
}

/// The shapes that have kernels of their own, in order of corners.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Primitive {
    Sphere,
    Capsule,
    Box,
    /// In 2D, of three to [`Self::MOST_SIDES`] sides, whose normals tell them apart.
    Polygon,
    Other,
}

impl Primitive {
    pub const MOST_SIDES: usize = 8;

    #[inline]
    fn of(core: &Core) -> Self {
        match core {
            Core::Point => Self::Sphere,
            Core::Segment { .. } => Self::Capsule,
            Core::Cuboid { .. } => Self::Box,
            Core::Polygon(sides) if (3..=Self::MOST_SIDES).contains(&sides.len()) => {
                let mut corners = sides.iter().zip(sides.iter().cycle().skip(1));
                let are_clear = corners.all(|(p, q)| p.normal.perp_dot(q.normal) > CLEAR_CORNER);
                if are_clear { Self::Polygon } else { Self::Other }
            }
            _ => Self::Other,
        }
    }
}

#[inline(always)]
fn is_rounded(core: &Core, radius: f64) -> bool {
    radius > 0.0 && !matches!(core, Core::Point | Core::Segment { .. })
}

/// Every point within `radius` of `core`.
#[derive(Clone)]
pub(crate) struct Convex {
    pub core: Core,
    pub radius: f64,
    pub extent: BoundingRadii,
    /// The shape is 2D, in the plane z = 0.
    pub planar: bool,
    /// The shape ignores the rotation of its pose.
    pub upright: bool,
    /// The core has no finite set of vertices, so iterations only approach the answer.
    pub curved: bool,
    pub primitive: Primitive,
}

impl Convex {
    pub fn new(core: Core, radius: f64, planar: bool) -> Self {
        let BoundingRadii { center, size, reach, inner } = core.extent(planar);
        let (size, reach, inner) = (size + radius, reach + radius, inner + radius);
        let upright = matches!(core, Core::Point);
        let curved = matches!(
            core,
            Core::Cylinder { .. } | Core::Cone { .. } | Core::Custom(_) | Core::Stretched { .. }
        );
        Self {
            primitive: if is_rounded(&core, radius) {
                Primitive::Other
            } else {
                Primitive::of(&core)
            },
            core,
            radius,
            extent: BoundingRadii { center, size, reach, inner },
            planar,
            upright,
            curved,
        }
    }

    /// A point well inside the shape, in its own frame. It is the centre of symmetry if there is one.
    #[inline]
    pub fn middle(&self) -> DVec3 {
        /// Toward the corners of a cube that is askew to any shape's own axes.
        const DIAGONALS: [[f64; 3]; 4] =
            [[0.48, 0.6, 0.64], [-0.6, 0.64, 0.48], [0.64, -0.48, 0.6], [0.6, 0.48, -0.64]];
        match &self.core {
            Core::Point
            | Core::Segment { .. }
            | Core::Cuboid { .. }
            | Core::Cylinder { .. }
            | Core::Cone { .. } => DVec3::ZERO,
            Core::Triangle([a, b, c]) => (a + b + c) / 3.0,
            Core::Hull { polytope, scale } => polytope.middle * scale.unwrap_or(DVec3::ONE),
            Core::Stretched { base, scale } => base.middle() * scale,
            Core::Polygon(_) | Core::Custom(_) => {
                let ends = |way: DVec3| self.core.support(way) + self.core.support(-way);
                DIAGONALS.into_iter().map(DVec3::from).map(ends).sum::<DVec3>() / 8.0
            }
        }
    }

    /// Whether it has a radius, and is no sphere or capsule.
    #[inline(always)]
    pub fn is_rounded(&self) -> bool {
        is_rounded(&self.core, self.radius)
    }

    /// Whether a support function of the user's describes the shape.
    #[inline]
    pub fn is_custom(&self) -> bool {
        match &self.core {
            Core::Stretched { base, .. } => matches!(base.core, Core::Custom(_)),
            core => matches!(core, Core::Custom(_)),
        }
    }

    /// The tightest box around the shape in `frame`.
    #[inline(always)]
    pub fn aabb(&self, frame: &Isometry) -> DAabb {
        let axis = frame.rotation.y_axis;
        let half = match self.core {
            Core::Point => DVec3::ZERO,
            Core::Segment { half_height } => axis.abs() * half_height,
            Core::Cuboid { half } => frame.rotation.abs() * half,
            _ => return self.supported_aabb(frame).grown(self.radius),
        };
        DAabb::around(frame.position, half + self.radius)
    }

    fn supported_aabb(&self, frame: &Isometry) -> DAabb {
        match &self.core {
            Core::Triangle(corners) => DAabb::of(corners.map(|p| frame.point(p))),
            Core::Polygon(sides) => {
                DAabb::of(sides.iter().map(|s| frame.point(s.start.extend(0.0))))
            }
            core => DAabb::supported(frame, |direction| core.support(direction)),
        }
    }
}

/// A convex shape in the coordinates of a query, which have the world's axes and their origin at
/// the first body.
#[derive(Clone, Copy)]
pub(crate) struct Placed<'a> {
    pub convex: &'a Convex,
    pub frame: &'a Isometry,
}

impl Placed<'_> {
    /// A point of the core, without the radius, that is farthest along `direction`.
    #[inline(always)]
    pub fn support(&self, direction: DVec3) -> DVec3 {
        self.frame.point(self.convex.core.support(self.frame.local_vector(direction)))
    }

    /// The middle of the bounding sphere.
    #[inline]
    pub fn center(&self) -> DVec3 {
        self.frame.point(self.convex.extent.center)
    }

    /// A bound on the shape's coordinates.
    #[inline]
    pub fn scale(&self) -> f64 {
        self.convex.extent.reach + self.frame.position.abs().element_sum()
    }
}
