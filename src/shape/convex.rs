//! Convex shapes: a core with a support function, grown by a radius.
//!
//! What each kind of core knows about itself is all here. The matches on [`Core`] name each variant, so
//! the compiler lists what a new one must answer. Here and elsewhere, a wildcard arm stands only
//! where it leads to code that needs no more than [`Core::support`].

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use libm::hypot;

use super::custom::Custom;
use super::moments::Moments;
use super::polytope::{Polytope, Side};
use crate::math::tolerance::CLEAR_CORNER;
use crate::math::{BoundingRadii, DAabb, Isometry, Vector};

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
                let base = rim(*radius, -half_height, direction);
                let apex = DVec3::Y * half_height;
                if (base - apex).dot(direction) > 0.0 { base } else { apex }
            }
            Self::Triangle([a, b, c]) => {
                let farther = if (b - a).dot(direction) > 0.0 { b } else { a };
                *if (c - farther).dot(direction) > 0.0 { c } else { farther }
            }
            Self::Hull { polytope, scale: None } => polytope.map.support(direction),
            Self::Polygon(_)
            | Self::Hull { scale: Some(_), .. }
            | Self::Custom(_)
            | Self::Stretched { .. } => {
                // The vectors are passed as numbers so that the arms above keep theirs in registers.
                let (x, y, z) = self.rarer_support(direction.x, direction.y, direction.z);
                DVec3::new(x, y, z)
            }
        }
    }

    /// The arms of [`Self::support`] that are not worth inlining.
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
            Self::Point
            | Self::Segment { .. }
            | Self::Cuboid { .. }
            | Self::Cylinder { .. }
            | Self::Cone { .. }
            | Self::Triangle(_)
            | Self::Hull { scale: None, .. } => {
                unreachable!("`support` answers for this core itself")
            }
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
            Self::Cylinder { .. }
            | Self::Cone { .. }
            | Self::Triangle(_)
            | Self::Polygon(_)
            | Self::Hull { .. }
            | Self::Custom(_)
            | Self::Stretched { .. } => None,
        }
    }

    pub fn polygon(vertices: impl Iterator<Item = DVec2>) -> Self {
        Self::Polygon(Side::around(&vertices.collect::<Vec<_>>()).collect())
    }

    /// The corners, if the core is a box, a polygon or a hull that is not scaled. Any other core is drawn
    /// from its support function.
    pub(super) fn corners(&self) -> Option<Vec<DVec3>> {
        match self {
            Self::Cuboid { half } => {
                let sign = |bits: u32| if bits & 1 == 0 { 1.0 } else { -1.0 };
                let corner = |k| half * DVec3::new(sign(k), sign(k >> 1), sign(k >> 2));
                Some((0..8).map(corner).collect())
            }
            Self::Polygon(sides) => Some(sides.iter().map(|side| side.start.extend(0.0)).collect()),
            Self::Hull { polytope, scale: None } => Some(polytope.map.points().to_vec()),
            Self::Point
            | Self::Segment { .. }
            | Self::Cylinder { .. }
            | Self::Cone { .. }
            | Self::Triangle(_)
            | Self::Hull { scale: Some(_), .. }
            | Self::Custom(_)
            | Self::Stretched { .. } => None,
        }
    }

    /// See [`Convex::curved`].
    #[inline]
    fn is_curved(&self) -> bool {
        match self {
            Self::Cylinder { .. }
            | Self::Cone { .. }
            | Self::Custom(_)
            | Self::Stretched { .. } => true,
            Self::Point
            | Self::Segment { .. }
            | Self::Cuboid { .. }
            | Self::Triangle(_)
            | Self::Polygon(_)
            | Self::Hull { .. } => false,
        }
    }

    /// The core with its axes scaled by `factors`, if a core of the same kind can stand for that.
    fn scaled(&self, factors: DVec3) -> Option<Self> {
        let DVec3 { x, y, z } = factors.abs();
        Some(match *self {
            Self::Point => Self::Point,
            Self::Segment { half_height } => Self::Segment { half_height: half_height * y },
            Self::Cuboid { half } => Self::Cuboid { half: half * factors.abs() },
            Self::Cylinder { radius, half_height } if x == z => {
                Self::Cylinder { radius: radius * x, half_height: half_height * y }
            }
            Self::Cone { radius, half_height } if x == z && factors.y > 0.0 => {
                Self::Cone { radius: radius * x, half_height: half_height * y }
            }
            Self::Polygon(ref sides) => {
                let corners = sides.iter().map(|side| side.start * factors.xy());
                let is_mirrored = (factors.x < 0.0) != (factors.y < 0.0);
                if is_mirrored { Self::polygon(corners.rev()) } else { Self::polygon(corners) }
            }
            Self::Hull { ref polytope, scale } => Self::Hull {
                polytope: polytope.clone(),
                scale: Some(scale.unwrap_or(DVec3::ONE) * factors),
            },
            Self::Stretched { ref base, scale } => {
                Self::Stretched { base: base.clone(), scale: scale * factors }
            }
            Self::Cylinder { .. } | Self::Cone { .. } | Self::Triangle(_) | Self::Custom(_) => {
                return None;
            }
        })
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
                let min_factor = scale.abs().min_element();
                let max_factor = scale.abs().max_element();
                BoundingRadii {
                    center: center * scale,
                    size: size * max_factor,
                    reach: reach * max_factor,
                    inner: inner * min_factor,
                }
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
    /// A 2D polygon of three to [`Self::MAX_SIDES`] sides, whose normals tell them apart.
    Polygon,
    Other,
}

impl Primitive {
    pub const MAX_SIDES: usize = 8;

    #[inline]
    fn of(core: &Core) -> Self {
        match core {
            Core::Point => Self::Sphere,
            Core::Segment { .. } => Self::Capsule,
            Core::Cuboid { .. } => Self::Box,
            Core::Polygon(sides) if (3..=Self::MAX_SIDES).contains(&sides.len()) => {
                let mut corners = sides.iter().zip(sides.iter().cycle().skip(1));
                let are_clear = corners.all(|(p, q)| p.normal.perp_dot(q.normal) > CLEAR_CORNER);
                if are_clear { Self::Polygon } else { Self::Other }
            }
            Core::Cylinder { .. }
            | Core::Cone { .. }
            | Core::Triangle(_)
            | Core::Polygon(_)
            | Core::Hull { .. }
            | Core::Custom(_)
            | Core::Stretched { .. } => Self::Other,
        }
    }
}

#[inline]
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
        let extent = BoundingRadii {
            center,
            size: size + radius,
            reach: reach + radius,
            inner: inner + radius,
        };
        let primitive =
            if is_rounded(&core, radius) { Primitive::Other } else { Primitive::of(&core) };
        let upright = matches!(core, Core::Point);
        let curved = core.is_curved();
        Self { core, radius, extent, planar, upright, curved, primitive }
    }

    /// This is quicker than [`Self::new`], for a part that lasts for one query.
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
        let size = farthest(center);
        let reach = farthest(DVec3::ZERO);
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

    /// The shape with its axes scaled by `factors`, none of which is 0.
    pub(super) fn scaled(&self, factors: DVec3) -> Self {
        let DVec3 { x, y, z } = factors.abs();
        let stays_round = self.radius == 0.0 || (x == y && (self.planar || x == z));
        let mut scaled = if stays_round && let Some(core) = self.core.scaled(factors) {
            Self::new(core, self.radius * x, self.planar)
        } else {
            let core = Core::Stretched { base: Arc::new(self.clone()), scale: factors };
            Self::new(core, 0.0, self.planar)
        };
        scaled.upright |= self.upright && matches!(self.core, Core::Cuboid { .. });
        scaled
    }

    /// The moments of a shape that is not [rounded](Self::is_rounded), if there is a formula for
    /// them. Any other shape is measured by a mesh.
    pub(super) fn exact_moments<V: Vector>(&self) -> Option<Moments> {
        debug_assert!(!self.is_rounded());
        match self.core {
            Core::Point => Some(Moments::rounded_box::<V>(DVec3::ZERO, self.radius)),
            Core::Segment { half_height } => {
                Some(Moments::rounded_box::<V>(DVec3::Y * half_height, self.radius))
            }
            Core::Cuboid { half } => Some(Moments::cuboid::<V>(half)),
            Core::Cylinder { radius, half_height } => Some(Moments::cylinder(radius, half_height)),
            Core::Cone { radius, half_height } => Some(Moments::cone(radius, half_height)),
            Core::Triangle(_)
            | Core::Polygon(_)
            | Core::Hull { .. }
            | Core::Custom(_)
            | Core::Stretched { .. } => None,
        }
    }

    /// A point well inside the shape, in its own frame. It is the centre of symmetry if there is one.
    #[inline]
    pub fn middle(&self) -> DVec3 {
        /// These point to the corners of a cube that is askew to any shape's own axes.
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
                let ends = |axis: DVec3| self.core.support(axis) + self.core.support(-axis);
                DIAGONALS.into_iter().map(DVec3::from).map(ends).sum::<DVec3>() / 8.0
            }
        }
    }

    /// Whether it has a radius, and is no sphere or capsule.
    #[inline]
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
            Core::Cylinder { .. }
            | Core::Cone { .. }
            | Core::Triangle(_)
            | Core::Polygon(_)
            | Core::Hull { .. }
            | Core::Custom(_)
            | Core::Stretched { .. } => return self.supported_aabb(frame).grown(self.radius),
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
