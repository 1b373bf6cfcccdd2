//! Leaving the overlaps that a move starts in: by pushes, or else by a search for another way out.

use std::collections::BTreeMap;

use glam::DVec3;

use super::clearance::Fit;
use super::obstacles::Obstacles;
use super::one_way::Intent;
use super::slide::Slider;
use crate::world::BodyId;

impl Slider<'_> {
    pub fn recover(&mut self, intent: Intent) -> Fit {
        let start = self.path.position;
        let fit = match self.push_out(intent) {
            Ok(fit) => fit,
            Err(stuck) => self.escape(start, &stuck, intent),
        };
        // Pushes that fail may have taken the shape into a face that one of the bodies hides.
        if fit == Fit::Overlapping && self.obstacles.is_deeper(self.path.position, start) {
            self.path.position = start;
        }
        fit
    }
}

impl Obstacles<'_> {
    /// Whether the shape is deeper in some solid body at `position` than it was at `start`.
    fn is_deeper(&mut self, position: DVec3, start: DVec3) -> bool {
        let at_start = self.depths(start);
        let slack = self.skin.range();
        self.depths(position).into_iter().any(|(body, depth)| {
            depth > at_start.get(&body).map_or(0.0, |&depth| depth.max(0.0)) + slack
        })
    }

    /// The penetration depth of the shape at `position` in each body that has a part near it.
    fn depths(&mut self, position: DVec3) -> BTreeMap<BodyId, f64> {
        let mut depths = BTreeMap::new();
        for near in self.near(position) {
            let obstacle = &self.list[near.index];
            if !obstacle.is_one_way {
                let deepest = depths.entry(self.body_of(obstacle).id).or_insert(f64::MIN);
                *deepest = deepest.max(-near.nearest.distance);
            }
        }
        depths
    }
}
