//! A scene as every engine takes it.

use jostle::Pose;
use jostle_scenes::Scene;

use crate::geometry::{Dimension, Geometry};

pub struct Setup<V: Dimension> {
    pub shapes: Vec<Geometry<V>>,
    pub bodies: Vec<Body<V>>,
    pub margin: f32,
    pub motion: Motion<V>,
}

pub struct Body<V: Dimension> {
    pub shape: usize,
    pub pose: Pose<V>,
    pub state: State,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Static,
    /// Never moved. jostle is told nothing, and goes on reporting its pairs. An engine would wake
    /// it at the first touch, so there it is static, which costs no more than sleep.
    Asleep,
    Moving,
}

#[derive(Clone)]
pub enum Motion<V: Dimension> {
    /// The engine's solver moves the bodies, under gravity.
    Solved {
        /// The mean speed, in m/s, below which their fall is over.
        creep: f32,
        /// Per second.
        angular_damping: f32,
    },
    /// The bodies that move follow those of this scene, in order.
    Replayed(Scene<V>),
}

impl<V: Dimension> Setup<V> {
    pub fn replay(mut scene: Scene<V>, margin: f32) -> Self {
        let shapes = scene.forms.iter().cloned().map(Geometry::Form).collect();
        let body = |body: &jostle_scenes::Body<V>| Body {
            shape: body.form,
            pose: body.pose,
            state: if body.is_static { State::Static } else { State::Moving },
        };
        let bodies = scene.bodies.iter().map(body).collect();
        scene.bodies.retain(|body| !body.is_static);
        Self { shapes, bodies, margin, motion: Motion::Replayed(scene) }
    }

    /// Downwards, in m/s².
    pub fn gravity(&self) -> f32 {
        match self.motion {
            Motion::Solved { .. } => 9.81,
            Motion::Replayed(_) => 0.0,
        }
    }

    pub fn angular_damping(&self) -> f32 {
        match self.motion {
            Motion::Solved { angular_damping, .. } => angular_damping,
            Motion::Replayed(_) => 0.0,
        }
    }
}

impl<V: Dimension> Body<V> {
    pub fn moves(&self) -> bool {
        self.state == State::Moving
    }

    pub fn is_static(&self) -> bool {
        self.state == State::Static
    }
}
