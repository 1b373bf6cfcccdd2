//! The queries on two posed shapes that stand still: overlap, distance, contact and manifolds.
//!
//! Each query takes the quickest way that fits the pair: a kernel of `wide`, then the algorithms
//! for two convex shapes, and only then the walk over parts.

use glam::DVec3;

use super::convex::pair::{ClosestPoints, ConvexPair};
use super::convex::sat_rectangles::Rectangles;
use super::parts::{Part, PartIndex};
use super::point_in_solid::PointContact;
use super::posed::{Posed, widen_margin};
use super::proximity::DistanceGoal;
use super::results::{Contact, Manifold, Separation};
use super::surface::Merging;
use super::{manifold, proximity, surface, wide};
use crate::math::tolerance::PADDING;
use crate::math::{Isometry, Vector, compiled_once, signed_square};
use crate::shape::{Convex, Core, Geometry, Placed};

impl<V: Vector> Posed<'_, V> {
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
            compiled_once!(V, fn(&Posed<V>, &Posed<V>) -> Separation<V>, |a, b| a.find_distance(b));
        find(self, other)
    }

    #[inline]
    fn find_distance(&self, other: &Posed<'_, V>) -> Separation<V> {
        let of_rectangles = self.as_rectangles(
            other,
            #[inline(always)]
            |both| both.closest(),
        );
        if let Some(gap) = of_rectangles {
            let Some((on_a, to_b)) = gap else { return Separation::TOUCHING };
            return Separation::across(self.position() + on_a, to_b, to_b.length());
        }
        if self.cores_meet(other) {
            return Separation::TOUCHING;
        }
        Separation::new(self.position(), self.closest(other, DistanceGoal::EXACT))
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
            |a, b, margin| a.find_contact(b, margin)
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

    /// The contact of a pair that no kernel answers for.
    #[inline(never)]
    fn general_contact(&self, other: &Posed<'_, V>, margin: f64) -> Option<Contact<V>> {
        match self.contact_of_point_and_solid(other, margin) {
            PointContact::Touching(contact) => return Some(contact),
            PointContact::Apart => return None,
            PointContact::Undecided => {}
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
            |a, b, margin, manifolds| a.find_manifolds(b, margin, manifolds)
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

    /// As [`manifolds`](Self::manifolds), with one manifold for all that share a normal. It names
    /// the lowest of their parts, and each of its points names [its
    /// own](crate::ManifoldPoint::part_a).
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
        let margin = widen_margin(margin);
        let mut found = [Contact::blank()];
        match wide::single([self, other], margin, &mut found, Some(manifolds)) {
            Some(touches) => touches.then_some(found[0]),
            None => self.general_manifolds(other, margin, merging, manifolds),
        }
    }

    /// The contact and the manifolds of a pair that no kernel answers for.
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
        let origin = self.position();
        let frames = self.frames(other);
        if let Some(pair) = self.convex_pair(other, &frames) {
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

    /// The frames of both shapes, in coordinates that start at this one's position.
    #[inline(always)]
    fn frames(&self, other: &Posed<'_, V>) -> [Isometry; 2] {
        [self.shape().frame(&self.pose(), DVec3::ZERO), other.frame(self.position())]
    }

    /// `None` unless both shapes are convex.
    #[inline(always)]
    fn convex_pair<'q>(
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

    /// Runs `query` if both shapes are rectangles, whose exact test costs less than the early
    /// exits.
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
        Some(query(Rectangles::new(&self.convex_pair(other, &self.frames(other))?, a, b)))
    }

    /// Runs `convex` for two convex shapes, which need no walk over parts, and otherwise `general`.
    #[inline(always)]
    fn query<R>(
        &self,
        other: &Posed<'_, V>,
        convex: impl FnOnce(&ConvexPair) -> R,
        general: impl FnOnce(Part, Part) -> R,
    ) -> R {
        let frames = self.frames(other);
        if let Some(pair) = self.convex_pair(other, &frames) {
            return convex(&pair);
        }
        let (a, b) = self.as_parts(other, &frames);
        general(a, b)
    }
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3};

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
                let origin = vector() * [0.0, 1e5][trial % 2];
                let margin = [0.0, 0.0, 0.3][trial % 3];
                let turn = Quat::from_scaled_axis(vector() * [0.0, 3.0][trial / 6]);
                let a = a.at(Pose3::new(origin, turn)).unwrap();
                let at = |x: f32| b.at(Pose3::new(origin + Vec3::X * x, turn)).unwrap();
                let (mut near, mut far) = (0.0, 8.0);
                for _ in 0..28 {
                    let b = at(f32::midpoint(near, far));
                    let contact = a.contact(&b, margin);
                    let mut manifolds = Vec::new();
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
