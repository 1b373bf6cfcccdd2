//! A sea of fish that steer by [`Neighbours3`] searches.
//!
//! The rules are Reynolds's boids. As in Ballerini and others' starlings, a fish follows a fixed
//! number of companions, so the pull of a school does not grow with its size and its density stays
//! bounded.

mod look;
mod steer;
mod verify;

use std::time::{Duration, Instant};

use jostle::glam::{Vec2, Vec3, Vec3Swizzles, vec3};
use jostle::{Agent3, Lists, Neighbours3, Period3, Result, Stats, Target3};

pub use look::Sense;
pub use verify::Verifier;

/// In metres. More fish make the sea wider, never deeper.
const DEPTH: f32 = 6.0;
/// Fish over each square metre of the bed.
const DENSITY: f32 = 2.0;
/// The sea's length over its width.
const ASPECT: f32 = 1.6;

/// What a [`Thing`] is. Each has a layer of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Species {
    /// A small, quick fish.
    Sardine,
    /// A larger, slower fish.
    Snapper,
    /// It hunts both.
    Shark,
    /// A morsel, which reappears elsewhere when it is eaten.
    Food,
    /// A ball on the bed.
    Rock,
}

impl Species {
    /// Whether it schools.
    pub fn is_fish(self) -> bool {
        matches!(self, Self::Sardine | Self::Snapper)
    }

    fn layer(self) -> u32 {
        1 << self as u32
    }

    fn speed(self) -> f32 {
        match self {
            Self::Sardine => 0.11,
            Self::Snapper => 0.085,
            Self::Shark => 0.125,
            Self::Food | Self::Rock => 0.0,
        }
    }
}

/// Anything in the sea.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Thing {
    /// What it is.
    pub species: Species,
    /// Where it is. The bed is y = 0.
    pub position: Vec3,
    /// Its move in one frame.
    pub velocity: Vec3,
    /// Half its length.
    pub radius: f32,
    /// Frames until it looks for a meal again.
    sated: u32,
}

/// What one frame's searches found and cost, in the order of [`Sense::ALL`], and the steering.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// The entries in each search's lists.
    pub seen: [usize; 4],
    /// Each search's stages. The first includes the tree.
    pub searches: [Stats; 4],
    /// The time taken to steer and move everything.
    pub steering: Duration,
}

/// Two species of fish, sharks, food and rocks, at the same density for any number of fish.
#[derive(Clone, Debug)]
pub struct Shoal {
    things: Vec<Thing>,
    half_extents: Vec2,
    period: Period3,
    rng: fastrand::Rng,
    meals: usize,
    catches: usize,
    targets: Vec<Target3>,
    agents: Vec<Agent3>,
    urges: Vec<steer::Urge>,
}

impl Shoal {
    /// A sea with this many fish, scattered evenly and heading every way.
    pub fn new(fish: usize) -> Self {
        let width = (fish.max(200) as f32 / DENSITY / ASPECT).sqrt();
        let mut shoal = Self {
            things: Vec::new(),
            half_extents: Vec2::new(width * ASPECT, width) / 2.0,
            period: Period3::default(),
            rng: fastrand::Rng::with_seed(8),
            meals: 0,
            catches: 0,
            targets: Vec::new(),
            agents: Vec::new(),
            urges: Vec::new(),
        };
        for (species, count) in [
            (Species::Sardine, fish - fish / 3),
            (Species::Snapper, fish / 3),
            (Species::Shark, fish.div_ceil(1500)),
            (Species::Food, fish.div_ceil(40)),
            (Species::Rock, fish.div_ceil(600)),
        ] {
            for _ in 0..count {
                let thing = shoal.spawn(species);
                shoal.things.push(thing);
            }
        }
        shoal
    }

    /// The same sea with no shore: what leaves on one side comes in on the other.
    pub fn wrapping(self) -> Result<Self> {
        let lengths = self.half_extents * 2.0;
        Ok(Self { period: Period3::new(vec3(lengths.x, 0.0, lengths.y))?, ..self })
    }

    /// Everything in the sea. A thing's index is its index as a target and as an agent.
    pub fn things(&self) -> &[Thing] {
        &self.things
    }

    /// How far the sea reaches from the origin along x and z.
    pub fn half_extents(&self) -> Vec2 {
        self.half_extents
    }

    /// The height of the surface above the bed.
    pub fn depth(&self) -> f32 {
        DEPTH
    }

    /// The morsels that fish have eaten.
    pub fn meals(&self) -> usize {
        self.meals
    }

    /// The fish that sharks have caught. Each is replaced by a new one.
    pub fn catches(&self) -> usize {
        self.catches
    }

    /// Runs one frame: one build, a search for each [`Sense`], then the steering.
    ///
    /// # Errors
    /// If a search fails.
    pub fn advance(
        &mut self,
        search: &mut Neighbours3,
        mut verifier: Option<&mut Verifier>,
    ) -> Result<Cost> {
        let target =
            |thing: &Thing| Target3::new(thing.position).with_layers(thing.species.layer());
        self.targets.clear();
        self.targets.extend(self.things.iter().map(target));
        search.set_period(self.period);
        search.build(&self.targets)?;

        let mut cost = Cost::default();
        self.urges.clear();
        self.urges.resize(self.things.len(), steer::Urge::default());
        for (place, sense) in Sense::ALL.into_iter().enumerate() {
            self.agents.clear();
            self.agents.extend(
                (0..).zip(&self.things).map(|(me, it)| sense.look(it, self.period).agent(me)),
            );
            let lists = match sense.most() {
                Some(k) => search.nearest(&self.agents, k)?,
                None => search.within(&self.agents)?,
            };
            if let Some(verifier) = verifier.as_deref_mut() {
                verifier.check((&self.things, self.period), sense, lists);
            }
            let started = Instant::now();
            self.heed(sense, lists);
            cost.steering += started.elapsed();
            cost.seen[place] = lists.total();
            cost.searches[place] = *search.stats();
        }
        let started = Instant::now();
        self.feed();
        self.swim();
        cost.steering += started.elapsed();
        Ok(cost)
    }

    fn heed(&mut self, sense: Sense, lists: &Lists) {
        for ((urge, me), seen) in self.urges.iter_mut().zip(&self.things).zip(lists.iter()) {
            urge.heed(sense, me, seen, (&self.things, self.period));
        }
    }

    fn feed(&mut self) {
        for eater in 0..self.things.len() {
            let Some(meal) = self.urges[eater].bite else { continue };
            // Another mouth may have had it already, and then it has moved.
            if steer::can_bite(&self.things[eater], &self.things[meal], self.period) {
                let species = self.things[meal].species;
                *(if species.is_fish() { &mut self.catches } else { &mut self.meals }) += 1;
                self.things[eater].sated = if species.is_fish() { 40 } else { 900 };
                (self.things[meal], self.urges[meal]) = (self.spawn(species), Default::default());
            }
        }
    }

    fn swim(&mut self) {
        let half = self.half_extents + 2.0 * self.period.lengths().xz();
        let (low, high) = (vec3(-half.x, 0.0, -half.y), vec3(half.x, DEPTH, half.y));
        for (thing, urge) in self.things.iter_mut().zip(&self.urges) {
            if thing.species.speed() > 0.0 {
                thing.velocity = urge.velocity(thing, low, high);
                thing.position = (thing.position + thing.velocity).clamp(low, high);
                thing.position += self.period.image_offset(Vec3::ZERO, thing.position);
                thing.sated = thing.sated.saturating_sub(1);
            }
        }
    }

    fn spawn(&mut self, species: Species) -> Thing {
        let [x, y, z, turn, size, appetite] = [(); 6].map(|()| self.rng.f32());
        let place = (Vec2::new(x, z) * 2.0 - 1.0) * self.half_extents;
        let heading = Vec2::from_angle(turn * std::f32::consts::TAU) * species.speed();
        let (radius, height) = match species {
            Species::Sardine => (0.2 + 0.05 * size, y * DEPTH),
            Species::Snapper => (0.26 + 0.06 * size, y * DEPTH),
            Species::Shark => (1.3 + 0.4 * size, y * DEPTH),
            Species::Food => (0.09, (0.2 + 0.6 * y) * DEPTH),
            Species::Rock => (1.0 + 1.8 * size * size, 0.5),
        };
        Thing {
            species,
            position: vec3(place.x, height, place.y),
            velocity: vec3(heading.x, 0.0, heading.y),
            radius,
            sated: if species.is_fish() { (appetite * 900.0) as u32 } else { 0 },
        }
    }
}
