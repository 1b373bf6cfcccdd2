//! The character mover.
//!
//! A `trip` is one move, by the settings in a `gait`. In it a shape goes with its ground by `ride`,
//! leaves overlaps by `recover` or else by `escape`, takes slopes and steps by `walk` and `edges`,
//! and ends at a single-precision position by `rounding`. A `crowd` makes many trips that do not
//! disturb each other.
//!
//! Beneath those, `obstacles` gathers the convex parts around the shape once and casts it at them,
//! and `slide` turns a motion aside at each hit. `skin` keeps the shape a little way off, `seams`
//! stands in where that is too thin, and `one_way` says when a part with one side lets it through.
//! Coordinates have the world's axes, and their origin where the move starts.

mod crowd;
mod edges;
mod escape;
mod gait;
mod obstacles;
mod one_way;
mod recover;
mod results;
mod ride;
mod rounding;
mod seams;
#[cfg(feature = "serde")]
mod serial;
mod skin;
mod slide;
mod trip;
mod walk;

use std::f32::consts::FRAC_PI_4;

use glam::{DVec3, Vec2, Vec3};
pub use results::{Ground, Ground2, Ground3, Move, Move2, Move3};

use self::gait::Gait;
use self::ride::Ride;
use self::trip::{Stage, Trip};
use crate::error::Result;
use crate::math::{Vector, compiled_once};
use crate::query::Posed;
use crate::world::Query;

/// In sizes of the shape. A move takes time in proportion to its length.
const LONGEST_MOVE: f64 = 1000.0;

/// Moves a convex shape as a character: along walls, up steps and over the ground.
///
/// It holds only settings, so one serves any number of characters. They are checked where it is used.
///
/// ```
/// use jostle::{Backend, Body, Mover3, Shape3, World3, glam::vec3};
///
/// let mut world = World3::new(Backend::cpu())?;
/// let floor = world.insert(Body::new(&Shape3::half_space(vec3(0.0, 1.0, 0.0))?))?;
/// let (mover, capsule) = (Mover3::default(), Shape3::capsule(0.4, 0.5)?);
///
/// let player = capsule.at(vec3(0.0, 1.0, 0.0))?;
/// let moved = mover.move_shape(&world.query(), &player, vec3(0.5, -0.5, 0.0), None)?;
/// assert!(moved.position().abs_diff_eq(vec3(0.5, 0.9, 0.0), 0.001));
/// assert_eq!(moved.ground().unwrap().body(), floor);
/// # Ok::<(), jostle::Error>(())
/// ```
#[doc(alias = "KinematicCharacterController", alias = "CharacterVirtual", alias = "character")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(deny_unknown_fields))]
pub struct Mover<V> {
    up: V,
    max_slope: f32,
    step_height: Option<f32>,
    snap_distance: Option<f32>,
}

/// A [`Mover`] in 2D.
pub type Mover2 = Mover<Vec2>;
/// A [`Mover`] in 3D.
pub type Mover3 = Mover<Vec3>;

impl<V: Vector> Default for Mover<V> {
    fn default() -> Self {
        let up = V::from_vec3(Vec3::Y);
        Self { up, max_slope: FRAC_PI_4, step_height: None, snap_distance: None }
    }
}

impl<V: Vector> Mover<V> {
    /// The direction against gravity, of any length. It starts as Y. With a zero vector there is no
    /// ground and everything is a wall, as in a game that is seen from above.
    #[must_use]
    pub fn with_up(self, up: V) -> Self {
        Self { up, ..self }
    }

    /// The steepest ground, from 0 to π/2 radians. It starts at π/4.
    #[must_use]
    pub fn with_max_slope(self, max_slope: f32) -> Self {
        Self { max_slope, ..self }
    }

    /// The highest step that it climbs. It starts at a fifth of the shape's height.
    #[must_use]
    #[doc(alias = "autostep")]
    pub fn with_step_height(self, step_height: f32) -> Self {
        Self { step_height: Some(step_height), ..self }
    }

    /// How far it drops in one move to keep to the ground. It starts at a fifth of the shape's height.
    #[must_use]
    #[doc(alias = "snap_to_ground")]
    pub fn with_snap_distance(self, snap_distance: f32) -> Self {
        Self { snap_distance: Some(snap_distance), ..self }
    }

    /// Moves `shape` by as much of `motion` as the bodies of `query` allow. Sensors do not stop it.
    ///
    /// `ground` is that of the character's last move, or `None` at first. With it the character rides a
    /// platform, climbs steps and keeps to the ground, and `motion` is relative to that ground.
    ///
    /// For characters that stop each other, see [`Self::move_crowd`].
    ///
    /// # Errors
    /// If the shape is a point, a half-space or made of parts, if a setting is out of range, or if
    /// the motion, step height or snap distance is over 1,000 times the shape's bounding radius.
    #[doc(alias = "move_and_slide")]
    pub fn move_shape(
        &self,
        query: &Query<'_, V>,
        shape: &Posed<'_, V>,
        motion: V,
        ground: Option<Ground<V>>,
    ) -> Result<Move<V>> {
        compiled_once!(
            V,
            fn(&Mover<V>, &Query<V>, &Posed<V>, V, Option<Ground<V>>) -> Result<Move<V>>,
            |mover, query, shape, motion, ground| {
                let gait = Gait::new(mover, shape, motion)?;
                let ride =
                    ground.and_then(|ground| Ride::new(ground, query, shape, gait.stance.up));
                Ok(Trip { query, shape, gait, ride }.run(Stage::Walk))
            }
        )(self, query, shape, motion, ground)
    }
}

/// The part of `vector` that is square to a unit `axis`.
fn across(vector: DVec3, axis: DVec3) -> DVec3 {
    vector - axis * vector.dot(axis)
}
