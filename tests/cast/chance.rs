//! Seeded points and poses in either dimension.

use jostle::Pose;
use jostle::glam::{Vec3, vec3};
use jostle_scenes::Space;

pub struct Chance(pub fastrand::Rng);

impl Chance {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    /// A point with no coordinate larger than `reach`.
    pub fn point<V: Space>(&mut self, reach: f32) -> V {
        V::from_vec3((vec3(self.0.f32(), self.0.f32(), self.0.f32()) * 2.0 - 1.0) * reach)
    }

    pub fn pose<V: Space>(&mut self, reach: f32) -> Pose<V> {
        Pose::new(self.point(reach), V::turned(Default::default(), self.point::<Vec3>(3.0)))
    }
}
