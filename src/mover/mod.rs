//! The character mover.
//!
//! The modules are in layers, and each uses only those below it. From the top:
//!
//! | Module | Job |
//! |---|---|
//! | `crowd` | Many moves that do not disturb each other |
//! | `trip` | One move: its stages in order, from a world's bodies to the `results` |
//! | `ride` | Carries the shape with its ground |
//! | `recover`, `escape`, `push_out` | Take it out of overlaps |
//! | `walk`, `edges` | Slopes, steps and the ground |
//! | `rounding` | Ends the move at a single-precision position that is clear |
//! | `clearance` | Restores the skin |
//! | `slide` | Collide and slide |
//! | `cast`, `seams`, `one_way` | Find what stops the shape, but for internal edges and one-way parts |
//! | `obstacles` | Gathers the convex parts around the shape |
//! | `params`, `skin`, `planes` | The checked settings, the gap that is kept, and motions among planes |
//!
//! Coordinates have the world's axes, and their origin where the move starts.

mod cast;
mod clearance;
mod crowd;
mod edges;
mod escape;
mod obstacles;
mod one_way;
mod params;
mod planes;
mod push_out;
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

use glam::{Vec2, Vec3};
pub use results::{Ground, Ground2, Ground3, Move, Move2, Move3};

use self::params::MoveParams;
use self::ride::Ride;
use self::trip::{Stage, Trip};
use crate::error::Result;
use crate::math::{Vector, compiled_once};
use crate::query::Posed;
use crate::world::Query;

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
                let params = MoveParams::new(mover, shape, motion)?;
                let ride =
                    ground.and_then(|ground| Ride::new(ground, query, shape, params.stance.up));
                Ok(Trip { query, shape, params, ride }.run(Stage::Walk))
            }
        )(self, query, shape, motion, ground)
    }
}
