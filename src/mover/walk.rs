//! Ground, slopes and steps.
//!
//! A move goes up, then across, then down. Only the last pass slides down slopes, and it stops on
//! ground, so gravity never moves a character that stands.

use glam::DVec3;

use super::across;
use super::gait::Gait;
use super::obstacles::{Skip, Touch};
use super::skin::Fit;
use super::slide::{Path, Slider, project};
use crate::math::tolerance::{
    MOVER_AIMED, MOVER_PROBE, MOVER_SLOPE_SLACK, MOVER_STEP_GAIN, PARALLEL, WELD,
};

/// The ground that a shape starts on.
#[derive(Clone, Copy)]
pub(super) struct Footing {
    /// Of the ground under the shape.
    pub height: f64,
    pub point: DVec3,
    pub normal: DVec3,
}

/// What a shape ends on.
pub(super) struct Support {
    pub touch: Touch,
    pub normal: DVec3,
}

pub(super) struct Walker<'w, 'a> {
    pub slider: &'w mut Slider<'a>,
    pub gait: Gait,
    pub footing: Option<Footing>,
}

impl Walker<'_, '_> {
    /// `fit` is how the shape starts.
    pub fn walk(&mut self, fit: Fit) -> Option<Support> {
        let start = self.slider.path.clone();
        self.slider.obstacles.has_grazed = false;
        let support = self.go();
        if !self.slider.obstacles.has_grazed
            || self.slider.regain_skin() == Fit::Clear
            || fit != Fit::Clear
        {
            return support;
        }
        // It has squeezed into a gap that is a little too narrow for it.
        self.slider.path = start;
        self.slider.obstacles.may_graze = false;
        self.go()
    }

    fn go(&mut self) -> Option<Support> {
        let Gait { motion, stance, step_height, snap_distance } = self.gait;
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
        let wall = self.go_across(lateral);
        let mut reach = drop;
        if let Some(footing) = self.footing {
            let climbed = self.height_above(&start);
            if let Some(top) = wall.filter(|_| step_height > 0.0)
                && let Some(support) = self.step(&start, lateral, footing.height + climbed, top)
            {
                return Some(support);
            }
            // Rounding across a slope may have left the shape above it.
            let rounding = self.slider.obstacles.skin.rounding_along(footing.normal);
            let hover = rounding / footing.normal.dot(stance.up).max(stance.least_cosine);
            reach = reach.max(snap_distance + climbed + hover);
        }
        self.settle(reach, lateral).or_else(|| self.fall(drop))
    }

    /// Whether the motion goes up no faster than the ground does, and so is no jump.
    fn rises_with_the_ground(&mut self) -> bool {
        let Some(Footing { point, normal, .. }) = self.footing else { return false };
        let direction = self.gait.motion.normalize();
        let keeps_to = |normal: DVec3| direction.dot(normal) <= MOVER_SLOPE_SLACK;
        // On the edge of a step a round shape has a slanting normal, which must not swallow a jump.
        let is_aimed = direction.dot(normal) >= -MOVER_AIMED;
        keeps_to(normal)
            && (is_aimed || self.slider.obstacles.top_of_edge(point, normal).is_none_or(keeps_to))
    }

    /// Goes up and across. The shape ends on ground only if its motion was just along that.
    fn jump(&mut self, rise: f64, lateral: DVec3) -> Option<Support> {
        self.slider.slide(self.gait.stance.up * rise, Skip::default());
        self.go_across(lateral);
        let direction = self.gait.motion.normalize();
        let is_along = |support: &Support| direction.dot(support.normal).abs() <= MOVER_SLOPE_SLACK;
        let end = self.slider.path.clone();
        let support = self.settle(0.0, DVec3::ZERO).filter(is_along);
        if support.is_none() {
            self.slider.path = end;
        }
        support
    }

    /// Moves square to `up`, but over ground and under ceilings. Returns how high the lowest wall
    /// that it hits reaches.
    fn go_across(&mut self, lateral: DVec3) -> Option<f64> {
        let Self { gait, footing, .. } = *self;
        let up = gait.stance.up;
        let least = gait.stance.least_cosine;
        let mut wall = None::<f64>;
        // The normals at edges that are too high to climb, however gentle those normals are.
        let mut kerbs = Vec::new();
        self.slider.slide_with(lateral, Skip::default(), |slider, left, touch, normals| {
            let is_kerb = gait.stance.is_ground(touch.normal)
                && is_too_high(slider, touch, footing, gait.step_height);
            if is_kerb {
                kerbs.push(touch.normal);
            }
            if is_kerb || touch.normal.dot(up).abs() < least {
                wall = Some(wall.map_or(touch.top, |top| top.min(touch.top)));
            }
            // The motion keeps to one plane, and every other is an upright wall where the two meet.
            let last = |sign: f64| {
                normals.iter().rfind(|it| sign * it.dot(up) >= least && !kerbs.contains(*it))
            };
            let guide = last(1.0).or_else(|| last(-1.0));
            let gradient = guide.map_or(DVec3::ZERO, |&it| across(it, up) / -it.dot(up));
            let walls = normals.iter().map(|&it| across(it, up) + gradient * it.dot(up));
            let walls = walls.filter(|wall| wall.length_squared() > PARALLEL * PARALLEL);
            let level = project(left, &walls.map(DVec3::normalize).collect::<Vec<_>>());
            level + up * level.dot(gradient)
        });
        wall
    }

    /// Tries the move from `start` again, lifted over a wall that reaches `top`. That is kept if it
    /// gets farther, and ends on ground that is not too high.
    fn step(&mut self, start: &Path, lateral: DVec3, footing: f64, top: f64) -> Option<Support> {
        let Gait { stance, step_height, snap_distance, .. } = self.gait;
        let slid = self.slider.path.clone();
        let skin = self.slider.obstacles.skin;
        let to_beat = (slid.position + lateral * MOVER_STEP_GAIN).dot(lateral);
        let rise = step_height + skin.graze(stance.up);
        // A fast shape may pass one step of a stair, and come down on the next.
        let highest = rise + if top <= footing + rise { top.max(footing) } else { footing };
        let most = self.height_above(start) + step_height + skin.width;
        // The least lift comes first, as the full one may not fit under a lintel.
        let least = top + skin.width - stance.feet(start.position);
        for lift in [least, most].into_iter().skip(usize::from(least <= 0.0 || least >= most)) {
            self.slider.path.clone_from(start);
            self.slider.advance(stance.up * lift, Skip::default());
            self.go_across(lateral);
            let gains = |walker: &Self| walker.slider.path.position.dot(lateral) > to_beat;
            if gains(self)
                && let Some(support) = self.settle(self.height_above(start) + snap_distance, lateral)
                && support.touch.point.dot(stance.up) <= highest
                && gains(self)
                // Else it has only come back down, within its skin of the same wall.
                && self.slider.path.position.distance(slid.position) > skin.width
            {
                return Some(support);
            }
        }
        self.slider.path = slid;
        None
    }

    /// Drops to ground that is within `reach`, and no farther aside than `lateral` is long. With
    /// none it stays.
    fn settle(&mut self, reach: f64, lateral: DVec3) -> Option<Support> {
        let up = self.gait.stance.up;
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
        let Self { gait: Gait { stance, step_height, .. }, footing, .. } = *self;
        let up = stance.up;
        let mut support = None;
        self.slider.slide_with(up * -distance, Skip::default(), |slider, left, &touch, normals| {
            // Steep slopes that meet in a gentle crease bear the shape as ground would.
            let reaction = match normals {
                [only] => *only,
                _ => (project(-up, normals) + up).normalize_or_zero(),
            };
            let is_low = touch.point.dot(up) - stance.feet(slider.path.position) <= step_height;
            // A shape that stands against a kerb must not take that for its ground, and so climb it.
            let is_kerb = normals.len() == 1
                && footing.is_some()
                && stance.is_ground(touch.normal)
                && is_too_high(slider, &touch, footing, step_height);
            let normal = match stance.is_ground(reaction) {
                true if !is_kerb => Some(reaction),
                false if is_low => slider.obstacles.top_of_edge(touch.point, touch.normal),
                _ => None,
            };
            support = normal.map(|normal| Support { touch, normal });
            if support.is_some() { DVec3::ZERO } else { project(left, normals) }
        });
        support
    }

    fn height_above(&self, start: &Path) -> f64 {
        (self.slider.path.position - start.position).dot(self.gait.stance.up).max(0.0)
    }
}

/// Whether a touch is more than a step above the shape's feet, its footing, and the ground before it.
fn is_too_high(slider: &mut Slider, touch: &Touch, footing: Option<Footing>, step: f64) -> bool {
    let stance = slider.obstacles.stance;
    let feet = stance.feet(slider.path.position);
    let base = footing.map_or(feet, |footing| footing.height.max(feet));
    let rise = step + slider.obstacles.skin.graze(stance.up);
    touch.point.dot(stance.up) > base + rise
        && !slider.obstacles.has_ground_before(touch.point, touch.normal, rise)
}
