//! Ground, slopes and steps.
//!
//! A move goes up, then across, then down. Only the last pass slides down slopes, and it stops on
//! ground, so gravity never moves a character that stands.

use glam::DVec3;

use super::cast::Skip;
use super::clearance::Fit;
use super::obstacles::PartHit;
use super::params::{MoveParams, Stance};
use super::planes::{across, project};
use super::slide::{Path, Slider};
use crate::math::tolerance::{
    MOVER_AIMED, MOVER_PROBE, MOVER_SLOPE_SLACK, MOVER_STEP_GAIN, PARALLEL, WELD,
};

/// The ground that a shape starts on.
#[derive(Clone, Copy)]
pub(super) struct Footing {
    /// The height of the ground under the shape.
    pub height: f64,
    pub point: DVec3,
    pub normal: DVec3,
}

/// The ground that a shape ends on.
pub(super) struct Support {
    pub hit: PartHit,
    /// The ground's normal, which differs from the hit's on an edge or in a crease.
    pub normal: DVec3,
}

pub(super) struct Walker<'w, 'a> {
    pub slider: &'w mut Slider<'a>,
    pub params: MoveParams,
    pub footing: Option<Footing>,
}

impl Walker<'_, '_> {
    pub fn walk(&mut self, fit_at_start: Fit) -> Option<Support> {
        let start = self.slider.path.clone();
        self.slider.obstacles.has_grazed = false;
        let support = self.walk_once();
        if !self.slider.obstacles.has_grazed {
            return support;
        }
        let fit_at_end = self.slider.regain_skin();
        if fit_at_end == Fit::Clear || fit_at_start != Fit::Clear {
            return support;
        }
        // The shape has squeezed into a gap that is a little too narrow for it.
        self.slider.path = start;
        self.slider.obstacles.may_graze = false;
        self.walk_once()
    }

    fn walk_once(&mut self) -> Option<Support> {
        let MoveParams { motion, stance, step_height, snap_distance } = self.params;
        if stance.up == DVec3::ZERO {
            self.slider.slide(motion, Skip::default());
            return None;
        }
        let rise = motion.dot(stance.up);
        let lateral = across(motion, stance.up);
        if rise > WELD * motion.length() && !self.rises_with_the_ground() {
            return self.jump(rise, lateral);
        }
        let start = self.slider.path.clone();
        let drop = (-rise).max(0.0);
        let wall_top = self.go_across(lateral);
        let mut reach = drop;
        // Only a shape that starts on the ground climbs steps, and snaps down to the ground again.
        if let Some(footing) = self.footing {
            let climbed = self.height_above(&start);
            if let Some(wall_top) = wall_top
                && step_height > 0.0
                && let Some(support) =
                    self.step_up(&start, lateral, footing.height + climbed, wall_top)
            {
                return Some(support);
            }
            // Rounding across a slope may have left the shape above it.
            let rounding = self.slider.obstacles.skin.rounding_along(footing.normal);
            let hover = rounding / footing.normal.dot(stance.up).max(stance.min_ground_cosine);
            reach = reach.max(snap_distance + climbed + hover);
        }
        self.snap_to_ground(reach, lateral).or_else(|| self.fall(drop))
    }

    /// Whether the motion goes up no faster than the ground does, and so is no jump.
    fn rises_with_the_ground(&mut self) -> bool {
        let Some(Footing { point, normal, .. }) = self.footing else { return false };
        let direction = self.params.motion.normalize();
        let stays_on = |normal: DVec3| direction.dot(normal) <= MOVER_SLOPE_SLACK;
        // On the edge of a step a round shape has a slanting normal, which must not swallow a jump.
        let is_aimed_along = direction.dot(normal) >= -MOVER_AIMED;
        stays_on(normal)
            && (is_aimed_along
                || self.slider.obstacles.top_of_edge(point, normal).is_none_or(stays_on))
    }

    /// Goes up and across. The shape ends on ground only if its motion was just along that.
    fn jump(&mut self, rise: f64, lateral: DVec3) -> Option<Support> {
        debug_assert!(rise > 0.0);
        self.slider.slide(self.params.stance.up * rise, Skip::default());
        self.go_across(lateral);
        let direction = self.params.motion.normalize();
        let is_along = |support: &Support| direction.dot(support.normal).abs() <= MOVER_SLOPE_SLACK;
        let end = self.slider.path.clone();
        let support = self.snap_to_ground(0.0, DVec3::ZERO).filter(is_along);
        if support.is_none() {
            self.slider.path = end;
        }
        support
    }

    /// Moves horizontally, but over ground and under ceilings. Returns how high the lowest wall that
    /// the shape hits reaches.
    fn go_across(&mut self, lateral: DVec3) -> Option<f64> {
        let MoveParams { stance, step_height, .. } = self.params;
        debug_assert_ne!(stance.up, DVec3::ZERO);
        let footing = self.footing;
        let mut wall_top = None::<f64>;
        // The normals at edges that are too high to climb, however gentle those normals are.
        let mut kerbs = Vec::new();
        self.slider.slide_with(lateral, Skip::default(), |slider, remaining, hit, normals| {
            let is_kerb =
                stance.is_ground(hit.normal) && is_too_high(slider, hit, footing, step_height);
            if is_kerb {
                kerbs.push(hit.normal);
            }
            if is_kerb || hit.normal.dot(stance.up).abs() < stance.min_ground_cosine {
                wall_top = Some(wall_top.map_or(hit.top, |top| top.min(hit.top)));
            }
            follow_slope(stance, remaining, normals, &kerbs)
        });
        wall_top
    }

    /// Tries the move from `start` again, lifted over a wall. That is kept if it gets farther, and ends
    /// on ground that is not too high.
    fn step_up(
        &mut self,
        start: &Path,
        lateral: DVec3,
        ground_height: f64,
        wall_top: f64,
    ) -> Option<Support> {
        let MoveParams { stance, step_height, snap_distance, .. } = self.params;
        let skin = self.slider.obstacles.skin;
        let blocked = self.slider.path.clone();
        let progress_to_beat = (blocked.position + lateral * MOVER_STEP_GAIN).dot(lateral);
        let gets_farther = |path: &Path| path.position.dot(lateral) > progress_to_beat;

        let max_rise = step_height + skin.graze_depth(stance.up);
        // A fast shape may pass one step of a stair, and come down on the next.
        let is_stair = wall_top <= ground_height + max_rise;
        let base = if is_stair { wall_top.max(ground_height) } else { ground_height };
        let max_height = max_rise + base;

        // The lift that just clears the wall comes first, as the full one may not fit under a lintel.
        let low_lift = wall_top + skin.width - stance.feet(start.position);
        let full_lift = self.height_above(start) + step_height + skin.width;
        let is_low_lift_useless = low_lift <= 0.0 || low_lift >= full_lift;
        let lifts: &[f64] = if is_low_lift_useless { &[full_lift] } else { &[low_lift, full_lift] };
        for &lift in lifts {
            self.slider.path.clone_from(start);
            self.slider.advance(stance.up * lift, Skip::default());
            self.go_across(lateral);
            if !gets_farther(&self.slider.path) {
                continue;
            }
            let reach = self.height_above(start) + snap_distance;
            let Some(support) = self.snap_to_ground(reach, lateral) else { continue };
            let is_low_enough = support.hit.point.dot(stance.up) <= max_height;
            // The shape may only have come back down, within its skin of the same wall.
            let is_elsewhere = self.slider.path.position.distance(blocked.position) > skin.width;
            if is_low_enough && gets_farther(&self.slider.path) && is_elsewhere {
                return Some(support);
            }
        }
        self.slider.path = blocked;
        None
    }

    /// Drops to ground that is within `reach`, and no farther aside than `lateral` is long. If there
    /// is none, the shape stays where it is.
    fn snap_to_ground(&mut self, reach: f64, lateral: DVec3) -> Option<Support> {
        let up = self.params.stance.up;
        let start = self.slider.path.clone();
        let skin = self.slider.obstacles.skin;
        let probe = MOVER_PROBE * skin.width + skin.rounding_along(up);
        let support = self.fall(reach + probe);
        let aside = across(self.slider.path.position - start.position, up).length();
        if support.is_some() && aside <= lateral.length() + probe {
            return support;
        }
        self.slider.path = start;
        None
    }

    /// Slides down what is steep, until ground stops it.
    fn fall(&mut self, distance: f64) -> Option<Support> {
        let params = self.params;
        let footing = self.footing;
        let motion = params.stance.up * -distance;
        let mut support = None;
        self.slider.slide_with(motion, Skip::default(), |slider, remaining, &hit, normals| {
            let normal = ground_normal(slider, &hit, normals, footing, params.step_height);
            support = normal.map(|normal| Support { hit, normal });
            if support.is_some() { DVec3::ZERO } else { project(remaining, normals) }
        });
        support
    }

    fn height_above(&self, start: &Path) -> f64 {
        (self.slider.path.position - start.position).dot(self.params.stance.up).max(0.0)
    }
}

/// Turns a horizontal motion along the planes of `normals`. It follows the latest ground, or else the
/// latest ceiling, and keeps its horizontal speed there. Every other plane acts as an upright wall
/// along the line where it meets that one.
fn follow_slope(stance: Stance, motion: DVec3, normals: &[DVec3], kerbs: &[DVec3]) -> DVec3 {
    let up = stance.up;
    let latest_facing = |sign: f64| {
        let is_gentle = |normal: &DVec3| sign * normal.dot(up) >= stance.min_ground_cosine;
        normals.iter().rfind(|normal| is_gentle(normal) && !kerbs.contains(normal))
    };
    let slope = latest_facing(1.0).or_else(|| latest_facing(-1.0));
    let gradient = slope.map_or(DVec3::ZERO, |&normal| across(normal, up) / -normal.dot(up));
    let walls: Vec<_> = normals
        .iter()
        .map(|&normal| across(normal, up) + gradient * normal.dot(up))
        .filter(|wall| wall.length_squared() > PARALLEL * PARALLEL)
        .map(DVec3::normalize)
        .collect();
    let horizontal = project(motion, &walls);
    horizontal + up * horizontal.dot(gradient)
}

/// The normal of the ground that a falling shape has landed on, if it has. `normals` are those of
/// `hit` and of all else that the shape has hit in this place.
fn ground_normal(
    slider: &mut Slider,
    hit: &PartHit,
    normals: &[DVec3],
    footing: Option<Footing>,
    step_height: f64,
) -> Option<DVec3> {
    debug_assert!(!normals.is_empty());
    let stance = slider.obstacles.stance;
    let up = stance.up;
    // Steep slopes that meet in a gentle crease bear the shape as ground would.
    let reaction = match normals {
        [only] => *only,
        _ => (project(-up, normals) + up).normalize_or_zero(),
    };
    // A shape that stands against a kerb must not take that for its ground, and so climb it.
    let is_kerb = normals.len() == 1
        && footing.is_some()
        && stance.is_ground(hit.normal)
        && is_too_high(slider, hit, footing, step_height);
    if stance.is_ground(reaction) {
        return (!is_kerb).then_some(reaction);
    }
    // A steep normal near the feet may be that of a round base on the edge of a step.
    let is_low = hit.point.dot(up) - stance.feet(slider.path.position) <= step_height;
    if is_low { slider.obstacles.top_of_edge(hit.point, hit.normal) } else { None }
}

/// Whether a hit is more than a step above the shape's feet, its footing, and the ground before it.
fn is_too_high(
    slider: &mut Slider,
    hit: &PartHit,
    footing: Option<Footing>,
    step_height: f64,
) -> bool {
    let stance = slider.obstacles.stance;
    let feet = stance.feet(slider.path.position);
    let base = footing.map_or(feet, |footing| footing.height.max(feet));
    let max_rise = step_height + slider.obstacles.skin.graze_depth(stance.up);
    hit.point.dot(stance.up) > base + max_rise
        && !slider.obstacles.has_ground_before(hit.point, hit.normal, max_rise)
}
