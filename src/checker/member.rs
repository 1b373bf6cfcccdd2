//! A body or an obstacle, with the simpler shapes that rule out most of its pairs.

use glam::DVec3;

use crate::math::{DAabb, Pose, Vector};
use crate::query::Posed;
use crate::shape::{Geometry, Probe, Shape};

#[derive(Clone)]
pub(super) struct Member<V: Vector> {
    pub shape: Shape<V>,
    /// The convex hull, if the shape is a mesh.
    hull: Option<Shape<V>>,
    /// The shape is within `radius` of this box. A half-space has no use for either.
    core: DAabb,
    radius: f64,
    /// Whether it is a grid with no cells, which pairs with nothing.
    pub is_empty: bool,
}

impl<V: Vector> Member<V> {
    pub fn new(shape: &Shape<V>) -> Self {
        let mut member = Self {
            shape: shape.clone(),
            hull: None,
            core: shape.geometry().local_aabb().unwrap_or(DAabb::EMPTY),
            radius: shape.padding(),
            is_empty: false,
        };
        match shape.geometry() {
            Geometry::Convex(convex) => {
                if let Some(half) = convex.core.as_box() {
                    member.core = DAabb::around(DVec3::ZERO, half);
                    member.radius += convex.radius;
                }
            }
            Geometry::Composite(whole) if whole.is_mesh() => {
                let hull =
                    shape.triangle_mesh(3).and_then(|mesh| Shape::convex_hull(mesh.vertices()));
                member.hull = hull.ok();
            }
            Geometry::Composite(whole) => {
                member.is_empty = true;
                whole.near(&Probe::point(DVec3::ZERO), f64::INFINITY, &mut |_, _, _| {
                    member.is_empty = false;
                    -1.0
                });
            }
            Geometry::HalfSpace(_) => {}
        }
        member
    }

    /// The pose has been checked.
    #[inline]
    pub fn at(&self, pose: Pose<V>) -> PosedMember<'_, V> {
        PosedMember { member: self, exact: Posed::trusted(&self.shape, pose) }
    }
}

#[derive(Clone, Copy)]
pub(super) struct PosedMember<'a, V: Vector> {
    member: &'a Member<V>,
    pub exact: Posed<'a, V>,
}

/// Two members with each mesh replaced by its hull.
pub(super) struct Hulls<'a, V: Vector> {
    pub shapes: [Posed<'a, V>; 2],
    /// How far rounding may have left the meshes outside their hulls.
    pub padding: f32,
}

impl<'a, V: Vector> PosedMember<'a, V> {
    #[inline]
    pub fn volume(&self) -> Probe {
        Probe::oriented(self.member.core, &self.exact.frame(DVec3::ZERO)).grown(self.member.radius)
    }

    /// `None` unless one is a mesh and the other is a mesh or has no parts. A hull would be slower than
    /// its mesh among many parts.
    #[inline]
    pub fn hulls(&self, other: &Self) -> Option<Hulls<'a, V>> {
        let convex = |posed: &Self| match (&posed.member.hull, posed.exact.geometry()) {
            (Some(hull), _) => Some((Posed::trusted(hull, posed.exact.pose()), hull.padding())),
            (None, Geometry::Composite(_)) => None,
            (None, _) => Some((posed.exact, 0.0)),
        };
        if self.member.hull.is_none() && other.member.hull.is_none() {
            return None;
        }
        let (ours, our_padding) = convex(self)?;
        let (theirs, their_padding) = convex(other)?;
        Some(Hulls { shapes: [ours, theirs], padding: (our_padding + their_padding) as f32 })
    }

    pub fn touches(&self, other: &Self) -> bool {
        let hulls_touch = |Hulls { shapes: [a, b], padding }| a.within(&b, padding);
        self.hulls(other).is_none_or(hulls_touch) && self.exact.overlaps(&other.exact)
    }
}
