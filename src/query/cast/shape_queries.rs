//! Shape casts, which move one shape in a straight line, and sweeps, in which both may move and
//! turn.

use glam::DVec3;

use super::options::CastOptions;
use super::results::{Hit, Impact};
use super::shape_cast::Found;
use super::target::Joined;
use crate::error::Result;
use crate::math::{Pose, Vector, check_point, compiled_once, round, widen};
use crate::query::motion::Motion;
use crate::query::posed::Posed;

impl<'a, V: Vector> Posed<'a, V> {
    /// Where this shape first touches `target` as it moves by `motion`, without turning.
    ///
    /// Shapes that touch from the start hit at distance 0 whichever way they move, with the normal
    /// and part of their deepest [`contact`](Self::contact). To slide on from a hit, use
    /// [`cast_shape_with`](Self::cast_shape_with).
    ///
    /// # Errors
    /// If `motion` is not finite or is beyond 1e17.
    #[doc(alias("cast_shapes", "b2ShapeCast"))]
    pub fn cast_shape(&self, motion: V, target: &Posed<'_, V>) -> Result<Option<Hit<V>>> {
        self.cast_shape_with(motion, target, CastOptions::default())
    }

    /// [`cast_shape`](Self::cast_shape) with a skin, or sliding.
    ///
    /// # Errors
    /// Also if the skin is not from 0 to 1e17.
    pub fn cast_shape_with(
        &self,
        motion: V,
        target: &Posed<'_, V>,
        options: CastOptions,
    ) -> Result<Option<Hit<V>>> {
        let find = compiled_once!(
            V,
            fn(&Posed<V>, V, &Posed<V>, CastOptions) -> Result<Option<Hit<V>>>,
            |posed, motion, target, options| posed.checked_cast(motion, target, options)
        );
        find(self, motion, target, options)
    }

    #[inline]
    fn checked_cast(
        &self,
        motion: V,
        target: &Posed<'_, V>,
        options: CastOptions,
    ) -> Result<Option<Hit<V>>> {
        check_point("motion", motion)?;
        options.checked_skin()?;
        Ok(target.hit_by(self, motion, options, None))
    }

    /// A shape cast at this target, whose motion and options have been checked.
    pub(crate) fn hit_by(
        &self,
        shape: &Posed<'_, V>,
        motion: V,
        options: CastOptions,
        joined: Joined<'_, 'a, V>,
    ) -> Option<Hit<V>> {
        let path = Motion::straight(shape.frame(self.position()), widen(motion));
        let Found { time, nearest, ids: [_, id] } =
            self.cast(shape.geometry(), path, DVec3::ZERO, options.skin, joined, |cast| {
                cast.first_touch(options.is_sliding)
            })?;
        Some(Hit {
            distance: (time * path.velocity.length()) as f32,
            point: round(self.position() + nearest.on_b()),
            normal: round(-nearest.normal),
            part: id.part,
            subpart: id.subpart,
        })
    }

    /// The first touch as this shape moves to `to` while `other` moves to `other_to`.
    ///
    /// Each origin moves in a straight line, and each shape turns about its origin by the shortest
    /// arc, both at a steady rate. Shapes that touch from the start give time 0, with the normal
    /// and parts of their deepest [`contact`](Self::contact). No touch is missed: a search that
    /// fails to converge reports the last time at which the shapes are known to be apart.
    ///
    /// # Errors
    ///
    /// If a pose is not finite, or has a zero quaternion.
    ///
    /// ```
    /// use jostle::{Shape3, glam::Vec3};
    ///
    /// let (bullet, wall) = (Shape3::sphere(0.005)?, Shape3::cuboid(Vec3::new(0.0005, 1.0, 1.0))?);
    /// let (from, to) = (Vec3::X * -8.0, Vec3::X * 8.0);
    /// let impact = bullet.at(from)?.sweep(to, &wall.at(Vec3::ZERO)?, Vec3::ZERO)?;
    /// assert_eq!(impact.unwrap().normal(), Vec3::X);
    /// # Ok::<(), jostle::Error>(())
    /// ```
    #[doc(alias("time_of_impact", "cast_shapes_nonlinear"))]
    pub fn sweep(
        &self,
        to: impl Into<Pose<V>>,
        other: &Posed<'_, V>,
        other_to: impl Into<Pose<V>>,
    ) -> Result<Option<Impact<V>>> {
        self.sweep_with(to, other, other_to, CastOptions::default())
    }

    /// [`sweep`](Self::sweep) with a skin, or sliding.
    ///
    /// # Errors
    /// Also if the skin is not from 0 to 1e17.
    pub fn sweep_with(
        &self,
        to: impl Into<Pose<V>>,
        other: &Posed<'_, V>,
        other_to: impl Into<Pose<V>>,
        options: CastOptions,
    ) -> Result<Option<Impact<V>>> {
        let find = compiled_once!(
            V,
            fn([&Posed<V>; 2], [Pose<V>; 2], CastOptions) -> Result<Option<Impact<V>>>,
            |[a, b], [a_to, b_to], options| b.swept_by(b_to, a, a_to, options, None)
        );
        find([self, other], [to.into(), other_to.into()], options)
    }

    /// A sweep in which this shape is the second. A shape that is `joined` to others does not move.
    pub(crate) fn swept_by(
        &self,
        to: Pose<V>,
        shape: &Posed<'_, V>,
        shape_to: Pose<V>,
        options: CastOptions,
        joined: Joined<'_, 'a, V>,
    ) -> Result<Option<Impact<V>>> {
        let (velocity, spin) = shape.move_to(shape_to)?;
        let (own_velocity, own_spin) = self.move_to(to)?;
        let skin = options.checked_skin()?;
        let path =
            Motion { start: shape.frame(self.position()), velocity: velocity - own_velocity, spin };
        let found = self.cast(shape.geometry(), path, own_spin, skin, joined, |cast| {
            cast.first_touch(options.is_sliding)
        });
        Ok(found.map(|Found { time, nearest, ids }| Impact {
            time: time as f32,
            point: round(
                self.position() + own_velocity * time + nearest.on_a.midpoint(nearest.on_b()),
            ),
            normal: round(nearest.normal),
            parts: ids.map(|id| id.part),
            subparts: ids.map(|id| id.subpart),
        }))
    }

    /// The velocity and spin that reach a pose in unit time.
    pub(crate) fn move_to(&self, to: Pose<V>) -> Result<(DVec3, DVec3)> {
        to.check()?;
        let turns = !self.geometry().is_upright() && self.pose().turn() != to.turn();
        let spin =
            if turns { Motion::spin_between(self.pose().quat(), to.quat()) } else { DVec3::ZERO };
        Ok((widen(to.position()) - self.position(), spin))
    }
}
