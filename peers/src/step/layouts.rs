//! The scenes that need a solver. Each has `count` bodies that fall, besides its walls or ground.

use anyhow::Result;
use fastrand::Rng;
use jostle::glam::{Vec3, vec2, vec3};
use jostle::{Aabb, Pose};
use jostle_scenes::{Form, Scene};

use super::engine::Simulation;
use super::setup::{Body, State};
use super::{FRAME_SECONDS, Motion, Setup, Start};
use crate::chance::{self, between};
use crate::geometry::{Dimension, Geometry};
use crate::terrain::Ground;
use crate::{MARGIN, terrain};

/// How many shapes the bodies draw from.
const PALETTE: usize = 48;

/// Boxes 0.6 to 1 m across that fall into a bin.
pub fn heap<V: Dimension>(count: usize) -> Setup<V> {
    let rng = &mut Rng::with_seed(1);
    let forms = (0..PALETTE).map(|_| cuboid([(); 3].map(|()| between(rng, 0.3, 0.5)).into()));
    let forms = forms.collect();
    in_bin(rng, forms, count)
}

/// The same with hulls of 32 corners, which lie on ellipsoids 0.8 to 1.2 m across.
pub fn hulls(count: usize) -> Setup<Vec3> {
    let rng = &mut Rng::with_seed(1);
    let hull = |_| {
        let radii = Vec3::from([(); 3].map(|()| between(rng, 0.4, 0.6)));
        Form::Convex { points: (0..32).map(|_| chance::direction::<Vec3>(rng) * radii).collect() }
    };
    let forms = (0..PALETTE).map(hull).collect();
    in_bin(rng, forms, count)
}

fn cuboid<V: Dimension>(half: Vec3) -> Form<V> {
    Form::Box { half_extents: V::from_vec3(half) }
}

/// Bodies that fall, at any rotation, into a bin. Its depth is the same for any count, so that a solver
/// can hold them up.
pub fn in_bin<V: Dimension>(rng: &mut Rng, forms: Vec<Form<V>>, count: usize) -> Setup<V> {
    const SPACING: f32 = 1.4;
    let layers = if V::DIM == 2 { 40 } else { 12 };
    let columns = count.div_ceil(layers);
    let across = if V::DIM == 2 { columns } else { (columns - 1).isqrt() + 1 };
    let deep = if V::DIM == 2 { 1 } else { across };
    let half = vec3(across as f32, layers as f32, deep as f32) * SPACING / 2.0;

    // They go on slowing, to about 0.3 m/s in the frames that are timed.
    let motion = Motion::Solved { creep: 0.5, angular_damping: 0.0 };
    let mut setup = falling(rng, forms, motion, count, |rng, i| {
        let cell =
            vec3((i % across) as f32, (i / across / deep) as f32, (i / across % deep) as f32);
        (cell + 0.5) * SPACING - half.with_y(0.0) + 0.1 * chance::in_ball::<Vec3>(rng)
    });
    let sides = [Vec3::NEG_Y, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z];
    for side in sides.into_iter().take(2 * V::DIM - 1) {
        let wall = cuboid(Vec3::select(side.cmpne(Vec3::ZERO), Vec3::ONE, half + 2.0));
        setup.fix(Geometry::Form(wall), Vec3::Y * half.y + side * (half + 1.0));
    }
    setup
}

/// The 3D heap as an engine leaves it, in which one body in 100 rocks and the rest sleep.
pub fn asleep(count: usize, engine: Start<Vec3>) -> Result<Setup<Vec3>> {
    /// In m/s, and in metres each way along each axis.
    const SPEED: f32 = 0.3;
    const SWING: f32 = 0.01;

    let mut setup = heap::<Vec3>(count);
    let poses = setup.settled(engine)?;
    let rng = &mut Rng::with_seed(2);
    let mut script = Scene { forms: Vec::new(), bodies: Vec::new() };
    for (i, pose) in poses {
        let body = &mut setup.bodies[i];
        body.pose = pose;
        if i % 100 != 0 {
            body.state = State::Asleep;
            continue;
        }
        script.bodies.push(jostle_scenes::Body {
            form: body.shape,
            pose,
            velocity: chance::direction::<Vec3>(rng) * SPEED * FRAME_SECONDS,
            spin: Vec3::ZERO,
            is_static: false,
            range: Aabb::new(pose.position() - SWING, pose.position() + SWING),
        });
    }
    Ok(Setup { motion: Motion::Replayed(script), ..setup })
}

/// Capsules, spheres and boxes that drop onto the terrain.
pub fn terrain(ground: Ground, count: usize) -> Setup<Vec3> {
    let rng = &mut Rng::with_seed(3);
    let form = |i| match i % 3 {
        0 => Form::Capsule { radius: between(rng, 0.2, 0.3), half_height: between(rng, 0.3, 0.4) },
        1 => Form::Sphere { radius: between(rng, 0.3, 0.5) },
        _ => Form::Box { half_extents: [(); 3].map(|()| between(rng, 0.25, 0.4)).into() },
    };
    let forms = (0..PALETTE).map(form).collect();
    on_terrain(rng, forms, ground, count, 1.6)
}

/// Bodies that drop, `spacing` apart, onto a terrain of 500,000 triangles, or more if they need it.
pub fn on_terrain(
    rng: &mut Rng,
    forms: Vec<Form<Vec3>>,
    ground: Ground,
    count: usize,
    spacing: f32,
) -> Setup<Vec3> {
    /// Keeps those that roll from reaching the edge.
    const BORDER: f32 = 10.0;

    let across = (count - 1).isqrt() + 1;
    let half = across as f32 * spacing / 2.0;
    // The damping stands in for rolling resistance, without which the round ones never stop.
    let motion = Motion::Solved { creep: 0.12, angular_damping: 20.0 };
    let mut setup = falling(rng, forms, motion, count, |_, i| {
        let place = vec2((i % across) as f32, (i / across) as f32) * spacing - half;
        vec3(place.x, terrain::height(place) + 0.8, place.y)
    });
    let (shape, middle) = ground.build(terrain::HALF_WIDTH.max(half + BORDER));
    setup.fix(shape, -middle);
    setup
}

/// Bodies at any rotation, for a solver to move. They stay in rows, as a game would spawn them,
/// because the engines store bodies in the order given.
fn falling<V: Dimension>(
    rng: &mut Rng,
    forms: Vec<Form<V>>,
    motion: Motion<V>,
    count: usize,
    place: impl Fn(&mut Rng, usize) -> Vec3,
) -> Setup<V> {
    let body = |i| Body {
        shape: rng.usize(..forms.len()),
        pose: Pose::new(V::from_vec3(place(rng, i)), chance::rotation::<V>(rng)),
        state: State::Moving,
    };
    let bodies = (0..count).map(body).collect();
    let shapes = forms.into_iter().map(Geometry::Form).collect();
    Setup { shapes, bodies, margin: MARGIN, motion }
}

impl<V: Dimension> Setup<V> {
    /// Each body that moves, with the pose in which an engine's solver leaves it.
    pub fn settled(&self, engine: Start<V>) -> Result<Vec<(usize, Pose<V>)>> {
        let mut fall = Simulation::new(self, engine)?;
        fall.settle(|_| ())?;
        Ok(fall.poses)
    }

    /// Adds a static body.
    fn fix(&mut self, shape: Geometry<V>, position: Vec3) {
        let pose = V::from_vec3(position).into();
        self.bodies.push(Body { shape: self.shapes.len(), pose, state: State::Static });
        self.shapes.push(shape);
    }
}
