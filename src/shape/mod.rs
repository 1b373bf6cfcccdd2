//! Shapes, and the geometry behind them.
//!
//! A [`Shape`] keeps the [`Recipe`] that it was made by, which users read back, and the [`Geometry`] that
//! queries work on. A composite's parts are geometries in their turn.

mod composite;
mod constructors;
mod convex;
mod custom;
mod decompose;
mod edit;
mod hull_planes;
mod kind;
mod levels;
mod mass;
mod moments;
mod polytope;
#[cfg(feature = "repair")]
mod repair;
mod rounding;
mod scaling;
#[cfg(feature = "serde")]
mod serial;
mod solid_moments;
mod support_map;
#[cfg(feature = "serde")]
mod table;
pub(crate) mod triangle_mesh;
mod wireframe;

use std::sync::Arc;

pub(crate) use composite::{
    Composite, FieldTiles, LONGEST_LIST, ListedTriangle, PartGeometry, Probe, TriangleList,
    Version, depth_first,
};
pub(crate) use constructors::{check_max_corners, check_mesh};
pub(crate) use convex::{Convex, Core, Placed, Primitive};
pub use custom::Support;
pub use decompose::decompose_polygon;
use glam::{DVec3, Vec2, Vec3};
pub(crate) use hull_planes::{HullPlanes, Planes};
pub use kind::ShapeKind;
pub use mass::{MassProperties, MassProperties2, MassProperties3};
pub(crate) use moments::Moments;
pub(crate) use polytope::{Polytope, Side};
#[cfg(feature = "serde")]
pub(crate) use table::{ShapeTable, ShapeTableWriter};
pub use triangle_mesh::{TriangleMesh, TriangleMesh2, TriangleMesh3};

use self::kind::Recipe;
use crate::math::tolerance::{PADDING, PADDING_CUSTOM};
use crate::math::{BoundingRadii, DAabb, Isometry, Pose, Vector};

/// A shape about its own origin. Clones share it, so many bodies can have one shape.
///
/// [`at`](Self::at) places it for queries:
///
/// ```
/// use jostle::{Shape3, glam::Vec3};
///
/// let (ball, floor) = (Shape3::sphere(0.5)?, Shape3::cuboid(Vec3::new(9.0, 1.0, 9.0))?);
/// let contact = floor.at(Vec3::ZERO)?.contact(&ball.at(Vec3::Y * 1.25)?, 0.0).unwrap();
/// assert_eq!((contact.distance(), contact.normal()), (-0.25, Vec3::Y));
/// # Ok::<(), jostle::Error>(())
/// ```
///
/// # Errors
/// A constructor refuses a negative length, a value that is not finite or is beyond 1e17, and an
/// empty list. The error names the argument.
#[derive(Clone)]
pub struct Shape<V: Vector>(Arc<Data<V>>);

/// A [`Shape`] in 2D.
pub type Shape2 = Shape<Vec2>;
/// A [`Shape`] in 3D.
pub type Shape3 = Shape<Vec3>;

struct Data<V: Vector> {
    geometry: Geometry,
    padding: f64,
    /// How many compounds deep the shape goes.
    nesting: u8,
    recipe: Recipe<V>,
}

impl<V: Vector> Shape<V> {
    fn new(geometry: Geometry, recipe: Recipe<V>) -> Self {
        Self::nested(geometry, recipe, 0)
    }

    fn nested(geometry: Geometry, recipe: Recipe<V>, nesting: u8) -> Self {
        let padding = geometry.padding();
        Self(Arc::new(Data { geometry, padding, nesting, recipe }))
    }

    /// A number that is the same for a shape and its clones, while one of them lives.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    #[inline]
    pub(crate) fn geometry(&self) -> &Geometry {
        &self.0.geometry
    }

    /// The frame that a checked pose gives this shape, at `position`.
    #[inline]
    pub(crate) fn frame(&self, pose: &Pose<V>, position: DVec3) -> Isometry {
        if self.geometry().is_upright() {
            Isometry::at(position)
        } else {
            Isometry::turned(pose, position)
        }
    }

    /// How far bounds must stand off the shape to hold everything that touches it.
    #[inline]
    pub(crate) fn padding(&self) -> f64 {
        self.0.padding
    }

    /// The greatest distance from the shape's origin, or infinity if it is unbounded.
    #[inline]
    pub(crate) fn reach(&self) -> f32 {
        (self.geometry().extent().reach as f32).next_up()
    }
}

/// What a shape is to the queries, in either dimension. It is cheap to clone, as anything large is
/// shared.
#[derive(Clone)]
#[repr(u8)]
pub(crate) enum Geometry {
    Convex(Convex),
    Composite(Composite),
    /// Everything behind the plane through the origin with this unit normal.
    HalfSpace(DVec3),
}

impl Geometry {
    #[inline]
    pub fn extent(&self) -> &BoundingRadii {
        match self {
            Self::Convex(convex) => &convex.extent,
            Self::Composite(composite) => &composite.extent,
            Self::HalfSpace(_) => &BoundingRadii::UNBOUNDED,
        }
    }

    /// Whether the shape ignores the rotation of its pose.
    #[inline]
    pub fn is_upright(&self) -> bool {
        matches!(self, Self::Convex(convex) if convex.upright)
    }

    /// Whether it or a part of it [`is_solid`](Composite::is_solid).
    #[inline]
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
            Self::Convex(_) | Self::HalfSpace(_) => self.aabb(&Isometry::IDENTITY),
        }
    }

    /// How far bounds must stand off the shape to hold everything that touches it.
    pub fn padding(&self) -> f64 {
        let share = match self {
            Self::Convex(convex) if convex.is_custom() => PADDING_CUSTOM,
            Self::Convex(_) | Self::Composite(_) | Self::HalfSpace(_) => PADDING,
        };
        let own = share * self.extent().reach;
        if let Self::Composite(composite) = self { own.max(composite.padding()) } else { own }
    }
}
