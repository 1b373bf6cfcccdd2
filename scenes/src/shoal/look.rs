//! What each creature looks for, and how far.

use std::f32::consts::{PI, TAU};
use std::fmt::{self, Display};

use jostle::{Agent3, Period3};

use super::{Species, Thing};
use jostle::glam::Vec3;

/// A fish keeps this far from any other, in metres.
pub(super) const ELBOW_ROOM: f32 = 0.6;
/// How far off a shark or a rock's centre is noticed, in metres.
pub(super) const WARNING: f32 = 5.0;

/// One of the four searches that a frame makes over one build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sense {
    /// The seven nearest of a fish's own species, except those behind it.
    Companions,
    /// Every fish that is too close, all round.
    Crowding,
    /// Every shark and rock nearby, all round.
    Hazards,
    /// The nearest meal ahead of a hungry creature. A shark sees further than its prey.
    Meals,
}

/// The values that an agent is made from, kept in the open for the verifier.
#[derive(Clone, Copy, Debug)]
pub(super) struct Look {
    pub from: Vec3,
    pub heading: Vec3,
    pub radius: f32,
    pub field_of_view: f32,
    pub mask: u32,
    pub period: Period3,
}

impl Sense {
    /// Every sense, in the order of their searches.
    pub const ALL: [Self; 4] = [Self::Companions, Self::Crowding, Self::Hazards, Self::Meals];

    /// How many of the nearest are wanted, or `None` for all in sight.
    pub(super) fn most(self) -> Option<usize> {
        match self {
            Self::Companions => Some(7),
            Self::Meals => Some(1),
            Self::Crowding | Self::Hazards => None,
        }
    }

    pub(super) fn look(self, me: &Thing, period: Period3) -> Look {
        use Species::{Food, Rock, Sardine, Shark, Snapper};
        let fish = Sardine.layer() | Snapper.layer();
        let (radius, field_of_view, mask) = match (self, me.species) {
            (Self::Companions, Sardine | Snapper) => (3.0, 1.6 * PI, me.species.layer()),
            (Self::Crowding, Sardine | Snapper) => (ELBOW_ROOM, TAU, fish),
            (Self::Hazards, Sardine | Snapper | Shark) => {
                (WARNING, TAU, Shark.layer() | Rock.layer())
            }
            (Self::Meals, Sardine | Snapper) if me.sated == 0 => (2.5, 0.7 * PI, Food.layer()),
            (Self::Meals, Shark) if me.sated == 0 => (14.0, 0.9 * PI, fish),
            _ => (0.0, TAU, 0),
        };
        // In a small sea that wraps, a shark would see each fish twice.
        let radius = if period.lengths().z > 0.0 {
            f32::min(radius, 0.49 * period.lengths().z)
        } else {
            radius
        };
        Look { from: me.position, heading: me.velocity, radius, field_of_view, mask, period }
    }
}

impl Display for Sense {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl Look {
    pub(super) fn agent(self, me: u32) -> Agent3 {
        Agent3::new(self.from, self.radius)
            .with_mask(self.mask)
            .facing(self.heading, self.field_of_view)
            .excluding(me)
    }
}
