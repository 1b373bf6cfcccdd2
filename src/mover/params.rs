//! A mover's settings and a motion, checked and worked out for one shape.

use std::f32::consts::FRAC_PI_2;

use glam::DVec3;

use super::Mover;
use crate::error::{Error, Result};
use crate::math::tolerance::{MOVER_SLOPE_SLACK, MOVER_STEEPEST};
use crate::math::{Vector, check_point, widen};
use crate::query::{Part, Posed};
use crate::shape::Geometry;

/// In sizes of the shape. A move takes time in proportion to its length.
pub(super) const MAX_MOVE_LENGTH: f64 = 1000.0;

/// [`Stance::knee_height`], as a fraction of the shape's height.
const KNEE_HEIGHT: f64 = 0.2;

/// How a shape stands.
#[derive(Clone, Copy)]
pub(super) struct Stance {
    /// A unit vector, or zero.
    pub up: DVec3,
    /// The cosine of the steepest slope that is ground.
    pub min_ground_cosine: f64,
    /// How far the shape reaches below its origin.
    pub foot_offset: f64,
    /// The usual step height and snap distance, and the most that a one-way platform lifts it.
    pub knee_height: f64,
}

impl Stance {
    pub fn is_ground(&self, normal: DVec3) -> bool {
        normal.dot(self.up) >= self.min_ground_cosine
    }

    /// The height of the shape's lowest point when it is at `position`.
    pub fn feet(&self, position: DVec3) -> f64 {
        position.dot(self.up) - self.foot_offset
    }

    /// How far the steepest ground rises in a unit of length.
    pub fn steepest_gradient(&self) -> f64 {
        let cosine = self.min_ground_cosine;
        debug_assert!(cosine > 0.0, "a wall is never ground");
        (1.0 - cosine * cosine).sqrt() / cosine
    }
}

/// How a shape walks, and where it wants to go.
#[derive(Clone, Copy)]
pub(super) struct MoveParams {
    pub stance: Stance,
    pub step_height: f64,
    pub snap_distance: f64,
    pub motion: DVec3,
}

impl MoveParams {
    pub fn new<V: Vector>(mover: &Mover<V>, shape: &Posed<'_, V>, motion: V) -> Result<Self> {
        let size = checked_size(shape.geometry())?;
        check_point("up", mover.up)?;
        check_point("motion", motion)?;
        if widen(motion).length() > MAX_MOVE_LENGTH * size {
            let remedy = "move at most 1,000 times the shape's bounding radius at once";
            return Err(Error::invalid("motion", motion, remedy));
        }
        let min_ground_cosine = checked_cosine(mover.max_slope)?;
        let up = widen(mover.up).normalize_or_zero();
        let own = Part::whole(shape.geometry(), &shape.frame(shape.position()));
        let foot_offset = own.top(-up);
        let knee_height = KNEE_HEIGHT * (own.top(up) + foot_offset);
        let length = |field, given: Option<f32>| match given {
            Some(length) => checked_length(field, length, size),
            None => Ok(knee_height),
        };
        Ok(Self {
            stance: Stance { up, min_ground_cosine, foot_offset, knee_height },
            step_height: length("step_height", mover.step_height)?,
            snap_distance: length("snap_distance", mover.snap_distance)?,
            motion: widen(motion),
        })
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

fn checked_cosine(max_slope: f32) -> Result<f64> {
    if !(0.0..=FRAC_PI_2).contains(&max_slope) {
        return Err(Error::invalid("max_slope", max_slope, "use 0 to π/2 radians"));
    }
    Ok(libm::cos(f64::from(max_slope) + MOVER_SLOPE_SLACK).max(MOVER_STEEPEST))
}

fn checked_length(field: &'static str, length: f32, size: f64) -> Result<f64> {
    if (0.0..=MAX_MOVE_LENGTH * size).contains(&length.into()) {
        return Ok(length.into());
    }
    Err(Error::invalid(field, length, "use 0 to 1,000 times the shape's bounding radius"))
}
