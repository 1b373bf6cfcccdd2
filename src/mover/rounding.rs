//! The single-precision position at which a move ends.
//!
//! Far from the origin such positions are more than a skin apart, so the nearest may be in a wall.
//! Choosing one that is not keeps the skin as thin there as anywhere else.

use glam::{BVec3, DVec3, Vec3};

use super::cast::Skip;
use super::obstacles::PartHit;
use super::slide::Slider;
use crate::math::tolerance::MOVER_CULL;

impl Slider<'_> {
    /// Where the shape is in the world.
    pub fn rounded_position(&mut self) -> Vec3 {
        let nearest = (self.origin + self.path.position).as_vec3();
        let error = self.offset_of(nearest);
        // No cast leaves the shape nearer to a part than this, where there is room.
        if error.length() < MOVER_CULL * self.obstacles.skin.width {
            return nearest;
        }
        self.obstacles.may_graze = false;
        let Some(hit) = self.obstacle_before(nearest) else { return nearest };

        let mut others = corners(nearest, error).to_vec();
        // Heights are mostly the finest, so on a slope it loses least by rising.
        let stance = self.obstacles.stance;
        if stance.is_ground(hit.normal) {
            let rise = -error.dot(hit.normal) / stance.up.dot(hit.normal);
            others.push((nearest.as_dvec3() + stance.up * rise).as_vec3());
        }
        let distance = |place: &Vec3| self.offset_of(*place).length();
        others.retain(|place| *place != nearest && distance(place) <= self.obstacles.shape.size());
        others.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        others.dedup();
        let is_clear = |place: &Vec3| self.obstacle_before(*place).is_none();
        others.into_iter().find(is_clear).unwrap_or(nearest)
    }

    /// The motion from where the shape is to a `place` in the world.
    fn offset_of(&self, place: Vec3) -> DVec3 {
        place.as_dvec3() - self.origin - self.path.position
    }

    fn obstacle_before(&mut self, place: Vec3) -> Option<PartHit> {
        self.obstacles.cast(self.path.position, self.offset_of(place), Skip::default())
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
