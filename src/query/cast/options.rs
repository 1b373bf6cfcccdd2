//! What a shape cast or a sweep counts as a hit.

use crate::error::Result;
use crate::math::check_length;

/// Options for [`Posed::cast_shape_with`](crate::Posed::cast_shape_with) and
/// [`Posed::sweep_with`](crate::Posed::sweep_with).
///
/// ```
/// use jostle::{CastOptions, Shape3, glam::Vec3};
///
/// let (slab, ball) = (Shape3::cuboid(Vec3::new(9.0, 1.0, 9.0))?, Shape3::sphere(0.5)?);
/// let room = Shape3::compound([(slab.clone(), -Vec3::Y), (slab, Vec3::new(13.0, 1.0, 0.0))])?;
/// let (room, ball, step) = (room.at(Vec3::ZERO)?, ball.at(Vec3::Y * 0.5)?, Vec3::X * 8.0);
/// assert_eq!(ball.cast_shape(step, &room)?.unwrap().distance(), 0.0);
///
/// let options = CastOptions::default().with_sliding(true).with_skin(0.25);
/// let wall = ball.cast_shape_with(step, &room, options)?.unwrap();
/// assert_eq!((wall.distance(), wall.normal()), (3.25, -Vec3::X));
/// # Ok::<(), jostle::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[doc(alias = "ShapeCastOptions")]
pub struct CastOptions {
    pub(super) skin: f32,
    pub(crate) is_sliding: bool,
}

impl CastOptions {
    /// Stops the shapes this far apart, and counts those that start no farther apart as touching.
    /// The default is 0. A cast refuses one that is not from 0 to 1e17.
    #[must_use]
    #[doc(alias = "target_distance")]
    pub fn with_skin(self, skin: f32) -> Self {
        Self { skin, ..self }
    }

    /// Skips, part by part, the touches that the motion does not deepen. A shape can then leave
    /// what it rests on, or slide along it as far as a wall. It is off by default.
    #[must_use]
    #[doc(alias = "stop_at_penetration")]
    pub fn with_sliding(self, is_sliding: bool) -> Self {
        Self { is_sliding, ..self }
    }

    pub(crate) fn checked_skin(&self) -> Result<f32> {
        check_length("skin", self.skin).map(|()| self.skin)
    }
}
