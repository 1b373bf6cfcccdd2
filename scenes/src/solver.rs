//! A sequential impulse solver with warm starting, on a world's manifolds, in 2D and 3D.
//!
//! Catto, "Iterative dynamics with temporal coherence" (2005). It is as plain as a solver can be, so
//! it shows up any fault in the contacts: a body's centre of mass is its origin, its inertia is the
//! same about every axis, and nothing bounces or sleeps. Speeds are per second.
//!
//! A body that moves farther than the margin in one step is given an expected motion, so that it has
//! speculative contacts and does not pass through what is in its way.

use std::collections::HashMap;

use jostle::glam::Vec3;
use jostle::{BodyId, Pair, Pose, Result, Step, World};

use crate::Space;

/// The seconds that one step stands for.
pub const TICK: f32 = 1.0 / 60.0;
const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);
/// Points this near are reported before they touch, so that a resting body never loses them.
const MARGIN: f32 = 0.02;
/// An overlap this shallow is left alone.
const SLOP: f32 = 0.005;
/// The share of a deeper one that a step undoes, and the speed that this may take.
const RECOVERY: (f32, f32) = (0.2, 2.0);

/// The motion of a body. One that the solver does not know is immovable.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rigid<V: Space> {
    /// Where it is.
    pub pose: Pose<V>,
    /// In 2D, z is 0.
    pub velocity: Vec3,
    /// The axis times the rate of turning. In 2D the axis is z.
    pub spin: Vec3,
    id: Option<BodyId>,
    inverse_mass: f32,
    inverse_inertia: f32,
}

/// Names a contact point from one step to the next: its bodies, their parts and its id.
type Key = (Pair, [u32; 2], u32);

/// One point of a manifold.
struct Constraint {
    key: Key,
    bodies: [usize; 2],
    /// From each body's origin to the point.
    arms: [Vec3; 2],
    /// Two tangents, then the normal.
    axes: [Vec3; 3],
    /// The greatest speed at which the bodies may close.
    approach: f32,
    /// A speculative contact has none, as the bodies do not rub yet.
    friction: f32,
    /// So far in this step, along each axis.
    impulse: [f32; 3],
}

/// Moves bodies under gravity, and keeps them apart.
#[derive(Clone, Debug)]
pub struct Solver<V: Space> {
    /// By [`BodyId::index`].
    pub bodies: Vec<Rigid<V>>,
    /// Coulomb's coefficient.
    pub friction: f32,
    /// Passes over the contacts in each step.
    pub iterations: usize,
    /// Those of the last step, from which this one starts.
    impulses: HashMap<Key, Vec3>,
}

impl<V: Space> Solver<V> {
    /// A solver with no bodies yet. It gives `world` the margin that it needs.
    pub fn for_world(world: &mut World<V>) -> Result<Self> {
        world.set_margin(MARGIN)?;
        Ok(Self { bodies: Vec::new(), friction: 0.5, iterations: 20, impulses: HashMap::new() })
    }

    /// Takes charge of a body of the world, which is at rest at `pose`.
    pub fn add(&mut self, id: BodyId, pose: Pose<V>, mass: f32, inertia: f32) -> &mut Rigid<V> {
        let (inverse_mass, inverse_inertia) = (mass.recip(), inertia.recip());
        let body = self.body(id);
        *body = Rigid { pose, id: Some(id), inverse_mass, inverse_inertia, ..Rigid::default() };
        body
    }

    /// One whole step.
    pub fn tick(&mut self, world: &mut World<V>) -> Result<()> {
        self.expect_motions(world)?;
        self.advance(world.step()?);
        world.set_poses(self.poses())
    }

    /// Tells the world how the quick bodies are about to move. It comes before the world's step.
    pub fn expect_motions(&self, world: &mut World<V>) -> Result<()> {
        for body in &self.bodies {
            let Some(id) = body.id else { continue };
            let motion = (body.velocity + GRAVITY * TICK) * TICK;
            let is_quick = motion.length() > MARGIN;
            world.set_expected_motion(
                id,
                V::from_vec3(if is_quick { motion } else { Vec3::ZERO }),
            )?;
        }
        Ok(())
    }

    /// Where the bodies are, for [`World::set_poses`].
    pub fn poses(&self) -> impl Iterator<Item = (BodyId, Pose<V>)> {
        self.bodies.iter().filter_map(|body| Some((body.id?, body.pose)))
    }

    /// Moves the bodies on by a [`TICK`], given the contacts of where they are.
    pub fn advance(&mut self, step: &Step<V>) {
        self.moving().for_each(|body| body.velocity += GRAVITY * TICK);
        let mut constraints = self.constraints(step);
        constraints.iter().for_each(|it| self.push(it, it.total()));
        for _ in 0..self.iterations {
            constraints.iter_mut().for_each(|it| self.relax(it));
        }
        self.impulses.clear();
        self.impulses.extend(constraints.iter().map(|it| (it.key, it.total())));
        for body in self.moving() {
            let position = body.pose.position() + V::from_vec3(body.velocity * TICK);
            body.pose = Pose::new(position, V::turned(body.pose.rotation(), body.spin * TICK));
        }
    }

    fn constraints(&mut self, step: &Step<V>) -> Vec<Constraint> {
        let mut all = Vec::new();
        for (pair, manifold) in step.manifolds() {
            let ids = [pair.a(), pair.b()];
            let origins = ids.map(|id| self.body(id).pose.position());
            if ids.iter().all(|id| self.bodies[id.index()].id.is_none()) {
                continue;
            }
            let normal = manifold.normal().to_vec3();
            let axes = match normal.any_orthonormal_pair() {
                _ if V::DIM == 2 => [Vec3::Z, Vec3::Z.cross(normal), normal],
                (u, v) => [u, v, normal],
            };
            for point in manifold.points() {
                let key = (pair, [point.part_a(), point.part_b()], point.id());
                let last = self.impulses.get(&key).copied().unwrap_or_default();
                let middle = (point.point_a() + point.point_b()) * 0.5;
                let gap = point.distance();
                let is_speculative = gap > MARGIN;
                let points =
                    if is_speculative { [point.point_a(), point.point_b()] } else { [middle; 2] };
                let gap = if gap > 0.0 { gap } else { RECOVERY.0 * (gap + SLOP).min(0.0) };
                all.push(Constraint {
                    key,
                    bodies: ids.map(BodyId::index),
                    arms: [0, 1].map(|side| (points[side] - origins[side]).to_vec3()),
                    axes,
                    approach: (gap / TICK).max(-RECOVERY.1),
                    friction: if is_speculative { 0.0 } else { self.friction },
                    impulse: axes.map(|axis| last.dot(axis)),
                });
            }
        }
        all
    }

    /// Corrects the impulse along each axis, as if no other constraint existed.
    fn relax(&mut self, it: &mut Constraint) {
        for (k, axis) in it.axes.into_iter().enumerate() {
            let (mut parting, mut give) = (0.0, 0.0);
            for (side, sign) in [-1.0, 1.0].into_iter().enumerate() {
                let (body, lever) = (&self.bodies[it.bodies[side]], it.arms[side].cross(axis));
                parting += sign * (body.velocity.dot(axis) + body.spin.dot(lever));
                give += body.inverse_mass + body.inverse_inertia * lever.length_squared();
            }
            let grip = it.friction * it.impulse[2].max(0.0);
            let impulse = match k {
                2 => (it.impulse[k] - (parting + it.approach) / give).max(0.0),
                _ => (it.impulse[k] - parting / give).clamp(-grip, grip),
            };
            self.push(it, axis * (impulse - it.impulse[k]));
            it.impulse[k] = impulse;
        }
    }

    fn push(&mut self, it: &Constraint, impulse: Vec3) {
        for (side, impulse) in [-impulse, impulse].into_iter().enumerate() {
            let body = &mut self.bodies[it.bodies[side]];
            body.velocity += impulse * body.inverse_mass;
            body.spin += it.arms[side].cross(impulse) * body.inverse_inertia;
        }
    }

    fn body(&mut self, id: BodyId) -> &mut Rigid<V> {
        self.bodies.resize(self.bodies.len().max(id.index() + 1), Rigid::default());
        &mut self.bodies[id.index()]
    }

    fn moving(&mut self) -> impl Iterator<Item = &mut Rigid<V>> {
        self.bodies.iter_mut().filter(|body| body.id.is_some())
    }
}

impl Constraint {
    fn total(&self) -> Vec3 {
        (0..3).map(|k| self.axes[k] * self.impulse[k]).sum()
    }
}
