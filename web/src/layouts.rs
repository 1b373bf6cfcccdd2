//! Inputs on which every back end must agree exactly, as all values are multiples of an eighth.

use jostle::glam::Vec3;
use jostle::{Aabb, Aabb3, Agent, Agent3, Target, Target3};
use jostle_scenes::Scene;

fn snapped(point: Vec3) -> Vec3 {
    (point * 8.0).round() / 8.0
}

/// The boxes of a scene's bodies.
pub fn boxes(scene: &Scene<Vec3>) -> Vec<Aabb3> {
    let boxes = scene.bodies.iter().map(|body| scene.aabb(body));
    boxes.map(|aabb| Aabb::new(snapped(aabb.min()), snapped(aabb.max()))).collect()
}

/// A plate across more rods than one thread may visit, so that its traversal is deferred.
pub fn plate_across_rods() -> Vec<Aabb3> {
    let about = |center: Vec3, half: Vec3| Aabb::new(center - half, center + half);
    let places = (0..80_000).map(|i| Vec3::new((i % 512) as f32, 0.0, (i / 512) as f32));
    let rods = places.map(|place| about(place, Vec3::new(0.25, 1e5, 0.25)));
    rods.chain([about(Vec3::ZERO, Vec3::new(600.0, 1.0, 600.0))]).collect()
}

/// Points that are both the targets and, with one radius, the agents.
pub struct Flock {
    pub points: Vec<Vec3>,
    /// How many of the points are agents.
    pub agents: usize,
    pub radius: f32,
}

impl Flock {
    pub fn spread() -> Self {
        let bodies = jostle_scenes::gas(5000).bodies;
        let points = bodies.iter().map(|body| snapped(body.pose.position())).collect();
        Self { points, agents: 5000, radius: 3.0 }
    }

    /// No traversal can pass over a target that ties with the best so far, so each is deferred.
    pub fn coincident() -> Self {
        Self { points: vec![Vec3::ONE; 60_000], agents: 3, radius: 1.0 }
    }

    pub fn targets(&self) -> Vec<Target3> {
        self.points.iter().copied().map(Target::new).collect()
    }

    pub fn agents(&self) -> Vec<Agent3> {
        let points = (0..).zip(&self.points[..self.agents]);
        points.map(|(me, &point)| Agent::new(point, self.radius).excluding(me)).collect()
    }
}
