//! Bodies and their motion.

use jostle::glam::Vec3;
use jostle::{Aabb, Bounds, Pose, Result, Shape, Sphere};

use crate::{Form, Space};

/// One body of a [`Scene`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body<V: Space> {
    /// An index into [`Scene::forms`].
    pub form: usize,
    /// Where it is now.
    pub pose: Pose<V>,
    /// Its move in one frame.
    pub velocity: V,
    /// Its turn in one frame, as the axis times the angle. In 2D the axis is z.
    pub spin: Vec3,
    /// Whether it never moves, and never pairs with another static body.
    pub is_static: bool,
    /// The box that its position stays in. Bouncing off its sides keeps the density constant.
    pub range: Aabb<V>,
}

/// Bodies that share a palette of shapes, and pass through one another unless they are nudged.
#[derive(Clone, Debug, PartialEq)]
pub struct Scene<V: Space> {
    /// The palette.
    pub forms: Vec<Form<V>>,
    /// The bodies.
    pub bodies: Vec<Body<V>>,
}

impl<V: Space> Scene<V> {
    /// The palette as shapes, in the same order.
    pub fn shapes(&self) -> Result<Vec<Shape<V>>> {
        self.forms.iter().map(Form::shape).collect()
    }

    /// Moves every body that is not static by one frame.
    pub fn advance(&mut self) {
        for body in self.bodies.iter_mut().filter(|body| !body.is_static) {
            let (low, high) = (body.range.min().to_vec3(), body.range.max().to_vec3());
            let velocity = body.velocity.to_vec3();
            let ahead = body.pose.position().to_vec3() + velocity;
            let leaves = ahead.cmplt(low) | ahead.cmpgt(high);
            body.velocity = V::from_vec3(Vec3::select(leaves, -velocity, velocity));
            if body.spin != Vec3::ZERO {
                let rotation = V::turned(body.pose.rotation(), body.spin);
                body.pose = Pose::new(body.pose.position(), rotation);
            }
            body.shift(body.velocity);
        }
    }

    /// Moves a body by `offset` as far as its range allows, unless it is static.
    pub fn nudge(&mut self, body: usize, offset: V) {
        if !self.bodies[body].is_static {
            self.bodies[body].shift(offset);
        }
    }

    /// Every body as the broad phase takes it.
    pub fn bounds(&self) -> Vec<Bounds<V>> {
        let bounds = |body: &Body<V>| {
            Bounds::new(self.aabb(body), self.sphere(body)).with_static(body.is_static)
        };
        self.bodies.iter().map(bounds).collect()
    }

    /// The tight box about a body.
    pub fn aabb(&self, body: &Body<V>) -> Aabb<V> {
        self.forms[body.form].aabb(body.pose)
    }

    /// The tight sphere about a body's position.
    pub fn sphere(&self, body: &Body<V>) -> Sphere<V> {
        Sphere::new(body.pose.position(), self.forms[body.form].reach())
    }
}

impl<V: Space> Body<V> {
    fn shift(&mut self, offset: V) {
        let position = (self.pose.position() + offset).to_vec3();
        let kept = position.clamp(self.range.min().to_vec3(), self.range.max().to_vec3());
        self.pose = self.pose.with_position(V::from_vec3(kept));
    }
}
