//! Ground, slopes and steps.
//!
//! A move goes up, then across, then down. Only the last pass slides down slopes, and it stops on
//! ground, so gravity never moves a character that stands.

use glam::DVec3;

use super::obstacles::{Skip, Touch};
use super::slide::{Path, Slider, project};
use super::{Stance, across};
use crate::math::tolerance::{
    MOVER_NOSING, MOVER_PROBE, MOVER_STEEPEST, MOVER_STEP_GAIN, PARALLEL, WELD,
};
use crate::query::Line;

/// What a shape stands on.
pub(super) struct Support {
    pub touch: Touch,
    pub normal: DVec3,
}

pub(super) struct Walker<'a> {
    pub slider: Slider<'a>,
    pub stance: Stance,
    pub step_height: f64,
    pub snap_distance: f64,
}

impl Walker<'_> {
    /// `footing` is the height of the ground that the shape starts on.
    pub fn walk(&mut self, motion: DVec3, footing: Option<f64>) -> Option<Support> {
        let up = self.stance.up;
        let (rise, lateral) = (motion.dot(up), across(motion, up));
        if up == DVec3::ZERO {
            self.slider.slide(motion, Skip::default());
            return None;
        } else if rise > WELD * motion.length() {
            self.slider.slide(up * rise, Skip::default());
            self.go_across(lateral);
            return None;
        }
        let (start, drop) = (self.slider.path.clone(), (-rise).max(0.0));
        let wall = self.go_across(lateral);
        let mut reach = drop;
        if let Some(footing) = footing {
            let climbed = self.height_above(&start);
            if let Some(top) = wall.filter(|_| self.step_height > 0.0)
                && let Some(support) = self.step(&start, lateral, footing + climbed, top)
            {
                return Some(support);
            }
            reach = reach.max(self.snap_distance + climbed);
        }
        self.settle(reach, lateral).or_else(|| self.fall(drop))
    }

    /// Moves square to `up`, but over ground and under ceilings. Returns how high the lowest wall
    /// that it hits reaches.
    fn go_across(&mut self, lateral: DVec3) -> Option<f64> {
        let (up, least, mut wall) = (self.stance.up, self.stance.least_cosine, None::<f64>);
        self.slider.slide_with(lateral, Skip::default(), |_, left, touch, normals| {
            if touch.normal.dot(up).abs() < least {
                wall = Some(wall.map_or(touch.top, |top| top.min(touch.top)));
            }
            // The motion keeps to one plane, and every other is an upright wall where the two meet.
            let last = |sign: f64| normals.iter().rfind(|normal| sign * normal.dot(up) >= least);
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
        let (slid, skin) = (self.slider.path.clone(), self.slider.obstacles.skin);
        let to_beat = (slid.position + lateral * MOVER_STEP_GAIN).dot(lateral);
        let rise = self.step_height + 2.0 * skin;
        // A fast shape may pass one step of a stair, and come down on the next.
        let highest = rise + if top <= footing + rise { top.max(footing) } else { footing };
        let most = self.height_above(start) + self.step_height + skin;
        // The least lift comes first, as the full one may not fit under a lintel.
        let least = top + skin - self.stance.feet(start.position);
        for lift in [least, most].into_iter().skip(usize::from(least <= 0.0 || least >= most)) {
            self.slider.path.clone_from(start);
            self.slider.advance(self.stance.up * lift, Skip::default());
            self.go_across(lateral);
            let gains = |walker: &Self| walker.slider.path.position.dot(lateral) > to_beat;
            if gains(self)
                && let Some(support) =
                    self.settle(self.height_above(start) + self.snap_distance, lateral)
                && support.touch.point.dot(self.stance.up) <= highest
                && gains(self)
                // Else it has only come back down, within its skin of the same wall.
                && self.slider.path.position.distance(slid.position) > skin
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
        let (start, probe) = (self.slider.path.clone(), MOVER_PROBE * self.slider.obstacles.skin);
        let support = self.fall(reach + probe);
        let aside = across(self.slider.path.position - start.position, self.stance.up).length();
        if support.is_some() && aside <= lateral.length() + probe {
            return support;
        }
        self.slider.path = start;
        None
    }

    /// Slides down what is steep, until ground stops it.
    fn fall(&mut self, distance: f64) -> Option<Support> {
        let Self { stance: stance @ Stance { up, .. }, step_height, .. } = *self;
        let mut support = None;
        self.slider.slide_with(up * -distance, Skip::default(), |slider, left, &touch, normals| {
            // Steep slopes that meet in a gentle crease bear the shape as ground would.
            let reaction = (project(-up, normals) + up).normalize_or_zero();
            let is_low = touch.point.dot(up) - stance.feet(slider.path.position) <= step_height;
            let normal = match stance.is_ground(reaction) {
                true => Some(reaction),
                false if is_low => top_of_edge(slider, &touch),
                false => None,
            };
            support = normal.map(|normal| Support { touch, normal });
            if support.is_some() { DVec3::ZERO } else { project(left, normals) }
        });
        support
    }

    fn height_above(&self, start: &Path) -> f64 {
        (self.slider.path.position - start.position).dot(self.stance.up).max(0.0)
    }
}

/// The normal of the ground just behind a touch, if that is with its edge. A round shape's own
/// normal there is steep, however level the ground.
fn top_of_edge(slider: &mut Slider, touch: &Touch) -> Option<DVec3> {
    let stance @ Stance { up, .. } = slider.obstacles.stance;
    if touch.normal.dot(up) < MOVER_STEEPEST {
        return None;
    }
    let (skin, size) = (slider.obstacles.skin, slider.obstacles.shape.size());
    let direction = -(across(touch.normal, up).normalize_or_zero() + up).normalize();
    [MOVER_PROBE * skin, MOVER_NOSING * size].into_iter().find_map(|depth| {
        let origin = touch.point + touch.normal * skin + up * depth;
        let top = slider.obstacles.cast_ray(Line { origin, direction, length: 3.0 * depth })?;
        (top.distance > 0.0 && stance.is_ground(top.outward)).then_some(top.outward)
    })
}
