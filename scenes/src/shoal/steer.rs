//! From what a creature sees to where it swims. A pull is a share of its cruising speed a frame.

use jostle::Period3;
use jostle::glam::{Vec3, vec3};

use super::look::{ELBOW_ROOM, WARNING};
use super::{Sense, Species, Thing};

const ALIGNMENT: f32 = 0.2;
/// For each metre to the companions' centre.
const COHESION: f32 = 0.055;
const SEPARATION: f32 = 0.22;
const FLIGHT: f32 = 0.5;
const AVOIDANCE: f32 = 0.4;
const APPETITE: f32 = 0.06;
/// For each metre into the sea's margin.
const SHORE: f32 = 0.05;
/// The water that is kept between a creature and a rock, in metres.
const CLEARANCE: f32 = 1.5;

/// The sum of what one creature's senses ask of it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Urge {
    pull: Vec3,
    /// From 0 to 1. A frightened fish swims faster.
    fright: f32,
    /// A meal within reach.
    pub bite: Option<usize>,
}

pub(super) fn can_bite(me: &Thing, meal: &Thing, period: Period3) -> bool {
    period.displacement(me.position, meal.position).length() <= me.radius + meal.radius
}

impl Urge {
    pub(super) fn heed(
        &mut self,
        sense: Sense,
        me: &Thing,
        seen: &[u32],
        (things, period): (&[Thing], Period3),
    ) {
        for &index in seen {
            let other = &things[index as usize];
            let offset = period.displacement(me.position, other.position);
            let (towards, distance) = offset.normalize_and_length();
            self.pull += match sense {
                Sense::Companions => {
                    let slip = (other.velocity - me.velocity) / me.species.speed();
                    (slip * ALIGNMENT + offset * COHESION) / seen.len() as f32
                }
                Sense::Crowding => towards * SEPARATION * (distance / ELBOW_ROOM - 1.0),
                Sense::Hazards if other.species == Species::Rock => {
                    let gap = distance - other.radius;
                    towards * AVOIDANCE * (gap / CLEARANCE - 1.0).min(0.0)
                }
                Sense::Hazards => {
                    let nearness = 1.0 - distance / WARNING;
                    if me.species.is_fish() {
                        self.fright = self.fright.max(nearness);
                    }
                    -towards * FLIGHT * nearness
                }
                Sense::Meals => {
                    self.bite = can_bite(me, other, period).then_some(index as usize);
                    towards * APPETITE
                }
            };
        }
    }

    /// The creature's next velocity, in a sea that runs from `low` to `high`.
    pub(super) fn velocity(&self, me: &Thing, low: Vec3, high: Vec3) -> Vec3 {
        let margin = vec3(4.0, 1.2, 4.0);
        let inwards = me.position.clamp(low + margin, high - margin) - me.position;
        let cruise = me.species.speed();
        // Damping the climb keeps schools level.
        let wish = (me.velocity + (self.pull + inwards * SHORE) * cruise) * vec3(1.0, 0.93, 1.0);
        let (heading, speed) = wish.normalize_and_length();
        let wanted = cruise * (1.0 + 1.5 * self.fright);
        heading * (speed + 0.15 * (wanted - speed)).clamp(0.5 * cruise, 2.0 * cruise)
    }
}
