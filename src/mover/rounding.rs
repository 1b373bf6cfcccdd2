//! The single-precision position at which a move ends.
//!
//! Far from the origin such positions are more than a skin apart, so the nearest may be in a wall.
//! Choosing one that is not keeps the skin as thin there as anywhere else.

use glam::{BVec3, DVec3, Vec3};

use super::obstacles::{Skip, Touch};
use super::slide::Slider;
use crate::math::tolerance::MOVER_CULL;

impl Slider<'_> {
    /// Where the shape is in the world, in which the coordinates start at `origin`.
    pub fn rounded_position(&mut self, origin: DVec3) -> Vec3 {
        let nearest = (origin + self.path.position).as_vec3();
        let error = self.offset_of(nearest, origin);
        // No cast leaves the shape nearer to a part than this, where there is room.
        if error.length() < MOVER_CULL * self.obstacles.skin.width {
            return nearest;
        }
        self.obstacles.may_graze = false;
        let Some(touch) = self.obstacle_before(nearest, origin) else { return nearest };

        let mut others = corners(nearest, error).to_vec();
        // Heights are mostly the finest, so on a slope it loses least by rising.
        let stance = self.obstacles.stance;
        if stance.is_ground(touch.normal) {
            let rise = -error.dot(touch.normal) / stance.up.dot(touch.normal);
            others.push((nearest.as_dvec3() + stance.up * rise).as_vec3());
        }
        let distance = |place: &Vec3| self.offset_of(*place, origin).length();
        others.retain(|place| *place != nearest && distance(place) <= self.obstacles.shape.size());
        others.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        others.dedup();
        let is_clear = |place: &Vec3| self.obstacle_before(*place, origin).is_none();
        others.into_iter().find(is_clear).unwrap_or(nearest)
    }

    fn offset_of(&self, place: Vec3, origin: DVec3) -> DVec3 {
        place.as_dvec3() - origin - self.path.position
    }

    fn obstacle_before(&mut self, place: Vec3, origin: DVec3) -> Option<Touch> {
        self.obstacles.cast(self.path.position, self.offset_of(place, origin), Skip::default())
    }
}

/// The single-precision points around one that was rounded to `nearest`, by adding `error`.
fn corners(nearest: Vec3, error: DVec3) -> [Vec3; 8] {
    let opposite = Vec3::from_array(std::array::from_fn(|axis| match error[axis] {
        0.0 => nearest[axis],
        ..0.0 => nearest[axis].next_up(),
        _ => nearest[axis].next_down(),
    }));
    std::array::from_fn(|bits| {
        Vec3::select(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), opposite, nearest)
    })
}
