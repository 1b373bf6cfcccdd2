//! A shape at a checked pose, and the queries on it.

use glam::{DVec3, Vec2, Vec3};

use super::convex::pair::{ClosestPoints, ConvexPair};
use super::convex::sat_rectangles::Rectangles;
use super::parts::{Part, PartIndex};
use super::proximity::DistanceGoal;
use super::results::{Contact, Manifold, Separation};
use super::surface::Merging;
use super::{manifold, proximity, surface, wide};
use crate::error::Result;
use crate::math::tolerance::PADDING;
use crate::math::{
    Aabb, DAabb, Isometry, Pose, Sphere, Vector, compiled_once, round, round_up, signed_square,
    widen,
};
use crate::shape::{Convex, Core, Geometry, Placed, Shape};

/// A shape at a pose, from [`Shape::at`]. Its queries need no world and no device.
///
/// In each query `self` is a and `other` is b. Touching counts as overlap. A negative or NaN margin
/// counts as 0.
#[derive(Clone, Copy, Debug)]
pub struct Posed<'a, V: Vector> {
    shape: &'a Shape<V>,
    pose: Pose<V>,
}

/// A [`Posed`] shape in 2D.
pub type Posed2<'a> = Posed<'a, Vec2>;
/// A [`Posed`] shape in 3D.
pub type Posed3<'a> = Posed<'a, Vec3>;

impl<V: Vector> Shape<V> {
    /// The shape at a position or a [`Pose`], ready for queries. A pose that is not finite, or has
    /// a zero quaternion, is an error.
    #[inline]
    pub fn at(&self, pose: impl Into<Pose<V>>) -> Result<Posed<'_, V>> {
        let pose = pose.into();
        pose.check()?;
        Ok(Posed::trusted(self, pose))
    }
}

impl<'a, V: Vector> Posed<'a, V> {
    /// For a pose that is already checked.
    #[inline]
    pub(crate) fn trusted(shape: &'a Shape<V>, pose: Pose<V>) -> Self {
        Self { shape, pose }
    }

    /// Its shape.
    #[inline]
    pub fn shape(&self) -> &'a Shape<V> {
        self.shape
    }

    /// Its pose.
    #[inline]
    pub fn pose(&self) -> Pose<V> {
        self.pose
    }

    /// The smallest axis-aligned box around the shape, or `None` for a half-space.
    pub fn aabb(&self) -> Option<Aabb<V>> {
        let DAabb { min, max } = self.geometry().aabb(&self.frame(DVec3::ZERO))?;
        let outward = |exact: DVec3, sign: f32| {
            let rounded = (exact * f64::from(sign)).to_array().map(round_up);
            V::from_vec3(Vec3::from_array(rounded) * sign)
        };
        Some(Aabb::new(outward(min, -1.0), outward(max, 1.0)))
    }

    /// A sphere around the shape, not always the smallest, or `None` for a half-space.
    pub fn bounding_sphere(&self) -> Option<Sphere<V>> {
        let (center, radius) = self.enclosing_sphere(&self.frame(DVec3::ZERO));
        radius.is_finite().then(|| Sphere::new(center, round_up(radius)))
    }

    /// Bounds that meet the other body's whenever the two are `within(margin)`.
    #[inline(always)]
    pub(crate) fn padded_bounds(&self, margin: f32) -> Option<(Aabb<V>, Sphere<V>)> {
        let frame = self.frame(DVec3::ZERO);
        let padding = self.shape.padding() + widen_margin(margin) * (0.5 + PADDING);
        let aabb = self.geometry().aabb(&frame)?.grown(padding).outward();
        let (center, radius) = self.enclosing_sphere(&frame);
        let radius = (radius * (1.0 + PADDING) + padding) as f32 + f32::MIN_POSITIVE;
        let aabb = Aabb::new(V::from_vec3(aabb.min()), V::from_vec3(aabb.max()));
        Some((aabb, Sphere::new(center, radius)))
    }

    /// Whether the shapes touch or overlap.
    #[inline]
    #[doc(alias("intersection_test"))]
    pub fn overlaps(&self, other: &Posed<'_, V>) -> bool {
        compiled_once!(V, fn(&Posed<V>, &Posed<V>) -> bool, |a, b| a.within(b, 0.0))(self, other)
    }

    /// Whether [`contact`](Self::contact) finds anything.
    #[inline]
    pub(crate) fn within(&self, other: &Posed<'_, V>, margin: f32) -> bool {
        let margin = widen_margin(margin);
        if margin == 0.0
            && let Some(clearance) = self.as_rectangles(other, |both| both.clearance())
        {
            return clearance <= 0.0;
        }
        if self.out_of_reach(other, margin) {
            return false;
        }
        self.cores_meet(other)
            || self.query(other, |pair| pair.within(margin), |a, b| proximity::within(a, b, margin))
    }

    /// The distance between the shapes, and their closest points. It is quicker than
    /// [`contact`](Self::contact) for shapes that overlap, as it does not ask how deeply.
    #[inline]
    #[doc(alias("closest_points", "b2ShapeDistance"))]
    pub fn distance(&self, other: &Posed<'_, V>) -> Separation<V> {
        let find =
            compiled_once!(V, fn(&Posed<V>, &Posed<V>) -> Separation<V>, |posed, other| posed
                .find_distance(other));
        find(self, other)
    }

    #[inline]
    fn find_distance(&self, other: &Posed<'_, V>) -> Separation<V> {
        match self.as_rectangles(
            other,
            #[inline(always)]
            |both| both.closest(),
        ) {
            Some(Some((on_a, to_b))) => {
                Separation::across(self.position() + on_a, to_b, to_b.length())
            }
            Some(None) => Separation::TOUCHING,
            None if self.cores_meet(other) => Separation::TOUCHING,
            None => Separation::new(self.position(), self.closest(other, DistanceGoal::EXACT)),
        }
    }

    /// The closest points, in coordinates that start at this shape's position.
    #[inline(always)]
    pub(crate) fn closest(
        &self,
        other: &Posed<'_, V>,
        goal: DistanceGoal,
    ) -> Option<ClosestPoints> {
        self.query(other, |pair| pair.distance(goal.cutoff), |a, b| proximity::distance(a, b, goal))
    }

    /// The deepest contact, if the signed distance is at most `margin`.
    ///
    /// With a compound, polygon or mesh it is the deepest with the surface that the parts make.
    #[inline]
    pub fn contact(&self, other: &Posed<'_, V>, margin: f32) -> Option<Contact<V>> {
        let find = compiled_once!(
            V,
            fn(&Posed<V>, &Posed<V>, f32) -> Option<Contact<V>>,
            |posed, other, margin| posed.find_contact(other, margin)
        );
        find(self, other, margin)
    }

    #[inline]
    fn find_contact(&self, other: &Posed<'_, V>, margin: f32) -> Option<Contact<V>> {
        let margin = widen_margin(margin);
        if self.out_of_reach(other, margin) {
            return None;
        }
        let mut found = [Contact::blank()];
        match wide::single([self, other], margin, &mut found, None) {
            Some(touches) => touches.then_some(found[0]),
            None => self.general_contact(other, margin),
        }
    }

    /// The same for a pair that no kernel answers for.
    #[inline(never)]
    fn general_contact(&self, other: &Posed<'_, V>, margin: f64) -> Option<Contact<V>> {
        if let Some(contact) = self.contact_of_point_and_solid(other, margin) {
            return contact;
        }
        let origin = self.position();
        self.query(
            other,
            |pair| Some(Contact::new(origin, &pair.contact(margin)?, [0, 0])),
            |a, b| Some(Contact::of_surface(origin, &surface::deepest([&[a], &[b]], margin)?)),
        )
    }

    /// Appends a manifold for each pair of convex parts whose signed distance is at most `margin`,
    /// in order of parts. Parts that touch only where others bury them have none.
    #[inline]
    #[doc(alias("contact_manifolds"))]
    pub fn manifolds(&self, other: &Posed<'_, V>, margin: f32, manifolds: &mut Vec<Manifold<V>>) {
        let find = compiled_once!(
            V,
            fn(&Posed<V>, &Posed<V>, f32, &mut Vec<Manifold<V>>),
            |posed, other, margin, manifolds| posed.find_manifolds(other, margin, manifolds)
        );
        find(self, other, margin, manifolds)
    }

    #[inline]
    fn find_manifolds(&self, other: &Posed<'_, V>, margin: f32, manifolds: &mut Vec<Manifold<V>>) {
        let margin = widen_margin(margin);
        if wide::single([self, other], margin, &mut [], Some(manifolds)).is_none() {
            self.general_manifolds(other, margin, Merging::ByPart, manifolds);
        }
    }

    /// The same, with one manifold for all that share a normal. It names the lowest of their parts,
    /// and each of its points names [its own](crate::ManifoldPoint::part_a).
    ///
    /// ```
    /// use jostle::{Shape2, glam::Vec2};
    ///
    /// let (tile, chest) = (Shape2::cuboid(Vec2::splat(0.125))?, Shape2::cuboid(Vec2::ONE)?);
    /// let floor = Shape2::compound((-9..9).map(|k| (tile.clone(), Vec2::X * k as f32 / 4.0)))?;
    /// let mut manifolds = Vec::new();
    /// floor.at(Vec2::ZERO)?.merged_manifolds(&chest.at(Vec2::Y * 1.1)?, 0.0, &mut manifolds);
    /// assert_eq!((manifolds.len(), manifolds[0].points().len()), (1, 2));
    /// # Ok::<(), jostle::Error>(())
    /// ```
    #[doc(alias = "manifold_reduction")]
    pub fn merged_manifolds(
        &self,
        other: &Posed<'_, V>,
        margin: f32,
        manifolds: &mut Vec<Manifold<V>>,
    ) {
        let find = compiled_once!(
            V,
            fn(&Posed<V>, &Posed<V>, f32, &mut Vec<Manifold<V>>),
            |a, b, margin, list| {
                a.contact_and_manifolds(b, margin, Merging::ByNormal, list);
            }
        );
        find(self, other, margin, manifolds);
    }

    /// Every pair of a part of this shape and one of `other` that are within `margin`, buried or
    /// not, in order. In each pair, this shape's part comes first.
    ///
    /// ```
    /// use jostle::{Shape2, glam::Vec2};
    ///
    /// let (tile, ball) = (Shape2::cuboid(Vec2::ONE)?, Shape2::sphere(1.0)?);
    /// let floor = Shape2::compound([0.0, 2.0, 4.0].map(|x| (tile.clone(), Vec2::X * x)))?;
    /// let touched = floor.at(Vec2::ZERO)?.touching_parts(&ball.at(Vec2::new(2.9, 1.9))?, 0.0);
    /// assert_eq!(touched.iter().map(|[tile, _]| tile.part()).collect::<Vec<_>>(), [1, 2]);
    /// # Ok::<(), jostle::Error>(())
    /// ```
    pub fn touching_parts(&self, other: &Posed<'_, V>, margin: f32) -> Vec<[PartIndex; 2]> {
        let (a, b) = self.as_parts(other, &self.frames(other));
        let touching = proximity::touching(a, b, widen_margin(margin));
        let mut parts: Vec<_> = touching.iter().map(|ids| ids.map(PartIndex::of)).collect();
        parts.sort_unstable();
        parts.dedup();
        parts
    }

    /// [`contact`](Self::contact) and [`manifolds`](Self::manifolds) at once.
    pub(crate) fn contact_and_manifolds(
        &self,
        other: &Posed<'_, V>,
        margin: f32,
        merging: Merging,
        manifolds: &mut Vec<Manifold<V>>,
    ) -> Option<Contact<V>> {
        let (margin, mut found) = (widen_margin(margin), [Contact::blank()]);
        match wide::single([self, other], margin, &mut found, Some(manifolds)) {
            Some(touches) => touches.then_some(found[0]),
            None => self.general_manifolds(other, margin, merging, manifolds),
        }
    }

    /// The same for a pair that no kernel answers for.
    #[inline(never)]
    fn general_manifolds(
        &self,
        other: &Posed<'_, V>,
        margin: f64,
        merging: Merging,
        manifolds: &mut Vec<Manifold<V>>,
    ) -> Option<Contact<V>> {
        if self.out_of_reach(other, margin) {
            return None;
        }
        let (origin, frames) = (self.position(), self.frames(other));
        if let Some(pair) = self.pair(other, &frames) {
            let nearest = pair.contact(margin)?;
            manifold::between(&pair, &nearest, margin, |points| {
                manifolds.push(Manifold::new(origin, nearest.normal, [0, 0], points));
            });
            return Some(Contact::new(origin, &nearest, [0, 0]));
        }
        let (a, b) = self.as_parts(other, &frames);
        let mut deepest = None;
        surface::manifolds(
            [&[a], &[b]],
            margin,
            merging,
            &mut |contact| _ = deepest.get_or_insert_with(|| Contact::of_surface(origin, contact)),
            &mut |contact| manifolds.push(Manifold::of_surface(origin, contact)),
        );
        deepest
    }

    #[inline(always)]
    pub(crate) fn geometry(&self) -> &'a Geometry {
        self.shape.geometry()
    }

    #[inline(always)]
    pub(crate) fn position(&self) -> DVec3 {
        widen(self.pose.position())
    }

    /// The shape's frame in coordinates that start at `origin`.
    #[inline(always)]
    pub(crate) fn frame(&self, origin: DVec3) -> Isometry {
        self.shape.frame(&self.pose, self.position() - origin)
    }

    /// The normal of a half-space.
    pub(crate) fn plane_normal(&self) -> Option<DVec3> {
        let &Geometry::HalfSpace(normal) = self.geometry() else { return None };
        Some(self.frame(self.position()).vector(normal))
    }

    /// The same shape, moved by whole periods.
    #[inline(always)]
    pub(crate) fn shifted(self, offset: V) -> Self {
        Self { pose: self.pose.shifted(offset), ..self }
    }

    /// As one of several shapes that make a surface, in coordinates that start at `origin`.
    pub(super) fn joined(&self, body: usize, origin: DVec3) -> Part<'a> {
        Part::whole(self.geometry(), &self.frame(origin)).joined(body, self.position())
    }

    /// The bounding sphere, grown by the rounding of its centre.
    #[inline(always)]
    fn enclosing_sphere(&self, frame: &Isometry) -> (V, f64) {
        let extent = self.geometry().extent();
        let center = frame.point(extent.center);
        let rounded: V = round(center);
        (rounded, extent.size + (widen(rounded) - center).abs().element_sum())
    }

    /// Whether the shapes are farther apart than `margin` however they are turned.
    #[inline(always)]
    fn out_of_reach(&self, other: &Posed<'_, V>, margin: f64) -> bool {
        let reach = self.geometry().extent().reach + other.geometry().extent().reach + margin;
        self.position().distance_squared(other.position()) > reach * reach * (1.0 + PADDING)
    }

    /// Whether the shapes overlap however they are turned.
    #[inline(always)]
    fn cores_meet(&self, other: &Posed<'_, V>) -> bool {
        let inner = self.geometry().extent().inner + other.geometry().extent().inner;
        self.position().distance_squared(other.position()) < signed_square(inner)
    }

    #[inline(always)]
    fn frames(&self, other: &Posed<'_, V>) -> [Isometry; 2] {
        [self.shape.frame(&self.pose, DVec3::ZERO), other.frame(self.position())]
    }

    #[inline(always)]
    fn pair<'q>(
        &'q self,
        other: &'q Posed<'_, V>,
        frames: &'q [Isometry; 2],
    ) -> Option<ConvexPair<'q>> {
        let (Geometry::Convex(a), Geometry::Convex(b)) = (self.geometry(), other.geometry()) else {
            return None;
        };
        Some(ConvexPair::new(
            Placed { convex: a, frame: &frames[0] },
            Placed { convex: b, frame: &frames[1] },
        ))
    }

    #[inline(always)]
    fn as_parts<'q>(
        &'q self,
        other: &'q Posed<'_, V>,
        frames: &[Isometry; 2],
    ) -> (Part<'q>, Part<'q>) {
        (Part::whole(self.geometry(), &frames[0]), Part::whole(other.geometry(), &frames[1]))
    }

    /// Two rectangles are tested sooner than the early outs can be.
    #[inline(always)]
    fn as_rectangles<R>(
        &self,
        other: &Posed<'_, V>,
        query: impl FnOnce(Rectangles) -> R,
    ) -> Option<R> {
        let half = |geometry: &Geometry| match geometry {
            Geometry::Convex(Convex { core: Core::Cuboid { half }, radius: 0.0, .. })
                if V::DIM == 2 =>
            {
                Some(half.truncate())
            }
            _ => None,
        };
        let (a, b) = (half(self.geometry())?, half(other.geometry())?);
        Some(query(Rectangles::new(&self.pair(other, &self.frames(other))?, a, b)))
    }

    /// Two convex shapes skip the walk over parts.
    #[inline(always)]
    fn query<R>(
        &self,
        other: &Posed<'_, V>,
        convex: impl FnOnce(&ConvexPair) -> R,
        general: impl FnOnce(Part, Part) -> R,
    ) -> R {
        let frames = self.frames(other);
        if let Some(pair) = self.pair(other, &frames) {
            return convex(&pair);
        }
        let (a, b) = self.as_parts(other, &frames);
        general(a, b)
    }
}

#[inline(always)]
fn widen_margin(margin: f32) -> f64 {
    if margin > 0.0 { margin.into() } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;
    use crate::math::Pose3;
    use crate::shape::Shape3;

    /// Brings each pair to the last position at which it is within the margin.
    #[test]
    fn padded_bounds_meet_and_the_queries_agree_at_the_very_edge_of_the_margin() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut vector = move || Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
        let cloud = [(); 12].map(|()| vector());
        let mut shapes = [
            Shape3::sphere(0.7),
            Shape3::aabb(Vec3::new(0.3, 0.6, 0.9)),
            Shape3::cuboid(Vec3::new(0.3, 0.6, 0.9)),
            Shape3::capsule(0.3, 0.6),
            Shape3::cone(0.3, 0.6),
            Shape3::convex_hull(&cloud),
            Shape3::mesh(&cloud, &[[0, 1, 2], [1, 2, 3], [4, 5, 6]]),
        ]
        .map(Result::unwrap)
        .to_vec();
        shapes.push(Shape3::compound(shapes.iter().map(|s| (s.clone(), vector()))).unwrap());
        for (a, b) in shapes.iter().flat_map(|a| shapes.iter().map(move |b| (a, b))) {
            for trial in 0..12 {
                let (origin, margin) =
                    (vector() * [0.0, 1e5][trial % 2], [0.0, 0.0, 0.3][trial % 3]);
                let turn = Quat::from_scaled_axis(vector() * [0.0, 3.0][trial / 6]);
                let a = a.at(Pose3::new(origin, turn)).unwrap();
                let at = |x: f32| b.at(Pose3::new(origin + Vec3::X * x, turn)).unwrap();
                let (mut near, mut far) = (0.0, 8.0);
                for _ in 0..28 {
                    let b = at(f32::midpoint(near, far));
                    let (contact, mut manifolds) = (a.contact(&b, margin), Vec::new());
                    assert_eq!(a.within(&b, margin), contact.is_some());
                    assert_eq!(
                        a.contact_and_manifolds(&b, margin, Merging::ByPart, &mut manifolds),
                        contact
                    );
                    assert_eq!(manifolds.is_empty(), contact.is_none());
                    if contact.is_none() {
                        far = f32::midpoint(near, far);
                        continue;
                    }
                    near = f32::midpoint(near, far);
                    let [p, q] = [a, b].map(|body| body.padded_bounds(margin).unwrap());
                    assert!(p.0.overlaps(&q.0));
                    assert!(p.1.center().distance(q.1.center()) <= p.1.radius() + q.1.radius());
                }
            }
        }
    }
}
