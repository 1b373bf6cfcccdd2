//! The character mover.
//!
//! `obstacles` gathers the convex parts around a shape once, and casts it at them. `slide` turns a
//! motion aside at each hit, `recover` takes the shape out of overlaps, and `walk` adds ground,
//! slopes and steps. `one_way` says when a part with one side lets the shape through. Coordinates
//! have the world's axes, and their origin where the move starts.

mod obstacles;
mod one_way;
mod recover;
mod results;
mod slide;
mod walk;

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::{DVec3, Vec2, Vec3};
pub use results::{Ground, Ground2, Ground3, Move, Move2, Move3};

use self::obstacles::{NearBody, Obstacles, Skip};
use self::slide::{Path, Slider};
use self::walk::Walker;
use crate::error::{Error, Result};
use crate::math::tolerance::{MOVER_SKIN, MOVER_SLOPE_SLACK, MOVER_STEEPEST, WELD};
use crate::math::{DAabb, Vector, check_point, round, widen};
use crate::query::{Posed, SubShape};
use crate::shape::Geometry;
use crate::world::Query;

/// In sizes of the shape. A move takes time in proportion to its length.
const LONGEST_MOVE: f64 = 1000.0;

/// Of the shape's height: its [`Stance::knee`].
const KNEE: f64 = 0.2;

/// How a shape stands.
#[derive(Clone, Copy)]
struct Stance {
    /// A unit vector, or zero.
    up: DVec3,
    /// The least that the normal of ground points up.
    least_cosine: f64,
    /// How far the shape reaches below its origin.
    sole: f64,
    /// The usual step height and snap distance, and the most that a one-way platform lifts it.
    knee: f64,
}

impl Stance {
    fn is_ground(&self, normal: DVec3) -> bool {
        normal.dot(self.up) >= self.least_cosine
    }

    /// The height of the shape's lowest point when it is at `position`.
    fn feet(&self, position: DVec3) -> f64 {
        position.dot(self.up) - self.sole
    }
}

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
    /// `ground` is that of the character's last move. With it the character rides a platform, climbs
    /// steps and keeps to the ground. Give `None` at first, and after a teleport.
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
        let (origin, size) = (shape.position(), checked_size(shape.geometry())?);
        check_point("up", self.up)?;
        check_point("motion", motion)?;
        if widen(motion).length() > LONGEST_MOVE * size {
            let remedy = "move at most 1,000 times the shape's bounding radius at once";
            return Err(Error::invalid("motion", motion, remedy));
        }
        let (up, motion) = (widen(self.up).normalize_or_zero(), widen(motion));
        let own = SubShape::whole(shape.geometry(), &shape.frame(origin));
        let (sole, least_cosine) = (own.top(-up), self.least_cosine()?);
        let stance = Stance { up, least_cosine, sole, knee: KNEE * (own.top(up) + sole) };
        let length =
            |field, given| checked_length(field, given, size).map(|it| it.unwrap_or(stance.knee));
        let step_height = length("step_height", self.step_height)?;
        let snap_distance = length("snap_distance", self.snap_distance)?;

        let find = |region: DAabb, found: &mut Vec<_>| {
            let region = DAabb { min: region.min + origin, max: region.max + origin };
            found.extend(query.solids(region.outward()).map(|(id, posed, is_static)| NearBody {
                id,
                is_static,
                whole: SubShape::whole(posed.geometry(), &posed.frame(origin)),
            }));
        };
        let margin = motion.length() + up.abs() * step_height.max(snap_distance);
        let skin = MOVER_SKIN * size + WELD * origin.length();
        let obstacles = Obstacles::new(own, skin, margin, stance, &find);
        let mut slider = Slider { obstacles, path: Path::default() };

        let ride = ground.and_then(|ground| Some((ground.body, ground.ride(query, origin, up)?)));
        let ride = ride.filter(|(_, [from, to])| from.distance(*to) <= LONGEST_MOVE * size);
        if let Some((body, [from, to])) = ride {
            slider.slide(to - from, Skip { bodies: &[body], statics: false, overlaps: true });
        }
        let carried = slider.path.position;
        let is_overlapping = slider.recover(motion, origin);
        let mut walker = Walker { slider, stance, step_height, snap_distance };
        let support = walker.walk(motion, ride.map(|(_, [_, foot])| foot.dot(up)));

        let Path { position, hits, .. } = walker.slider.path;
        Ok(Move {
            position: round(origin + position),
            carried: round(carried),
            ground: support.and_then(|support| Ground::new(query, origin, &support)),
            hits: hits.iter().map(|touch| (touch.body, touch.hit(origin))).collect(),
            is_overlapping,
        })
    }

    /// The least that the normal of ground points up.
    fn least_cosine(&self) -> Result<f64> {
        if !(0.0..=FRAC_PI_2).contains(&self.max_slope) {
            return Err(Error::invalid("max_slope", self.max_slope, "use 0 to π/2 radians"));
        }
        Ok(libm::cos(f64::from(self.max_slope) + MOVER_SLOPE_SLACK).max(MOVER_STEEPEST))
    }
}

fn checked_size(geometry: &Geometry) -> Result<f64> {
    let fault = match geometry {
        Geometry::Convex(convex) if convex.extent.size > 0.0 => return Ok(convex.extent.size),
        Geometry::Convex(_) => "a point",
        Geometry::Composite(_) => "made of parts",
        Geometry::HalfSpace(_) => "a half-space",
    };
    Err(Error::invalid("shape", fault, "move a convex shape, such as a capsule"))
}

fn checked_length(field: &'static str, length: Option<f32>, size: f64) -> Result<Option<f64>> {
    match length {
        Some(length) if !(0.0..=LONGEST_MOVE * size).contains(&length.into()) => {
            Err(Error::invalid(field, length, "use 0 to 1,000 times the shape's bounding radius"))
        }
        _ => Ok(length.map(f64::from)),
    }
}

/// The part of `vector` that is square to a unit `axis`.
fn across(vector: DVec3, axis: DVec3) -> DVec3 {
    vector - axis * vector.dot(axis)
}
