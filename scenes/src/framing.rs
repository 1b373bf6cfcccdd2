//! What a picture of a scene needs to know.

use jostle::Aabb;

use crate::{Body, Scene, Space};

impl<V: Space> Body<V> {
    /// Whether this is the ground, which every body that stands on it touches.
    pub fn is_ground(&self) -> bool {
        self.is_static && self.range.min() == self.range.max()
    }
}

impl<V: Space> Scene<V> {
    /// The box worth looking at: where the bodies move, or one cluster if there are several.
    pub fn focus(&self) -> Aabb<V> {
        let mut ranges = self.bodies.iter().map(|body| body.range);
        ranges
            .find(|range| range.min() != range.max())
            .unwrap_or(Aabb::new(V::default(), V::default()))
    }
}
