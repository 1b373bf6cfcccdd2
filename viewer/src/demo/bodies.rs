//! A benchmark scene in a [`World`] on the host's device, with steps in flight.

use std::collections::VecDeque;
use std::f32::consts::FRAC_PI_2;

use eframe::wgpu;
use jostle::glam::{Quat, Vec3, vec3};
use jostle::{Aabb3, Backend, Body, BodyId, Contact, Detail, Pair, PendingStep, World};
use jostle_scenes::solver::Solver;
use jostle_scenes::{Form, Scene, Space};

use super::{Demo, FLOOR, HAZE, Readout, pile};
use crate::Outcome;
use crate::camera::Camera;
use crate::host::Host;
use crate::render::{HALF_THICKNESS, Instance, Mesh, Model, Span, Stage};
use crate::settings::Overlays;

const MOST_IN_FLIGHT: usize = 2;
/// The share of an overlap that one step undoes. Contacts arrive up to two steps late, so more
/// would overshoot.
const STIFFNESS: f32 = 0.5;
/// The share of its approach that a body turns away in one step.
const SWERVE: f32 = 0.7;

const FREE: Vec3 = vec3(0.10, 0.30, 0.72);
const FIXED: Vec3 = vec3(0.42, 0.45, 0.50);
const GRAZED: Vec3 = vec3(1.4, 0.42, 0.04);
const CRUSHED: Vec3 = vec3(1.3, 0.10, 0.04);

pub struct Bodies<V: Space> {
    host: Host,
    scene: Scene<V>,
    /// Of each form.
    reaches: Vec<f32>,
    world: World<V>,
    ids: Vec<BodyId>,
    in_flight: VecDeque<PendingStep<V>>,
    /// Each body's deepest overlap in the last step, over its reach.
    depths: Vec<Option<f32>>,
    model: Model,
    /// Without one, the bodies drift and are only nudged apart.
    solver: Option<Solver<V>>,
}

impl<V: Space> Bodies<V> {
    pub fn new(host: &Host, mut scene: Scene<V>, backend: Backend) -> Outcome<Self> {
        // A mesh's instances must lie together.
        scene.bodies.sort_by_key(|body| body.form);
        let mut world = World::new(backend)?;
        world.set_detail(Detail::Contacts);
        let shapes = scene.shapes()?;
        let ids = (scene.bodies.iter())
            .map(|it| Body::new(&shapes[it.form]).at(it.pose).with_static(it.is_static))
            .map(|body| world.insert(body))
            .collect::<Result<Vec<_>, _>>()?;
        let meshes = scene.bodies.chunk_by(|a, b| a.form == b.form).map(|alike| {
            // The stage's floor stands in for the ground.
            let is_drawn = !alike[0].is_ground();
            let mesh =
                is_drawn.then(|| Mesh::of(&scene.forms[alike[0].form], Mesh::rings_for(ids.len())));
            Ok((mesh.transpose()?.unwrap_or_default(), alike.len()))
        });
        let meshes = meshes.collect::<Outcome<Vec<_>>>()?;
        Ok(Self {
            host: host.clone(),
            model: Model::new(host, stage(&scene), meshes),
            reaches: scene.forms.iter().map(Form::reach).collect(),
            in_flight: VecDeque::new(),
            depths: vec![None; ids.len()],
            scene,
            world,
            ids,
            solver: None,
        })
    }

    /// The same bodies under gravity, in a bin.
    pub fn falling(host: &Host, mut scene: Scene<V>, backend: Backend) -> Outcome<Self> {
        pile::spread(&mut scene);
        let mut bodies = Self::new(host, scene, backend)?;
        bodies.solver = Some(pile::solver(&bodies.scene, &bodies.ids, &mut bodies.world)?);
        Ok(bodies)
    }

    /// Pushes the bodies of each contact apart and turns them aside, the lighter one more.
    fn respond(&mut self) {
        self.depths.fill(None);
        for (pair, contact) in self.world.last_step().contacts() {
            let Some(pair) = between_bodies(&self.scene, pair) else { continue };
            let reaches = pair.map(|index| self.reaches[self.scene.bodies[index].form]);
            let lightness = [0, 1].map(|side| match self.scene.bodies[pair[side]].is_static {
                true => 0.0,
                false => reaches[side].powi(-(V::DIM as i32)),
            });
            // The cap keeps a body that starts deep inside a giant from leaping out.
            let depth = (-contact.distance()).min(reaches[0].min(reaches[1]));
            for (side, away) in [-contact.normal(), contact.normal()].into_iter().enumerate() {
                let (index, share) = (pair[side], lightness[side] / (lightness[0] + lightness[1]));
                self.scene.nudge(index, away * (depth * share * STIFFNESS));
                let velocity = &mut self.scene.bodies[index].velocity;
                let (before, away) = (velocity.to_vec3(), away.to_vec3());
                let turned = before - away * before.dot(away).min(0.0) * 2.0 * share * SWERVE;
                *velocity = V::from_vec3(turned.normalize_or_zero() * before.length());
                let deepest = self.depths[index].get_or_insert(0.0);
                *deepest = deepest.max(depth / reaches[side]);
            }
        }
    }

    fn instance(&self, index: usize) -> Instance {
        let body = &self.scene.bodies[index];
        let variety = (index as f32 * 0.618).fract();
        // Tiles at one height would flicker where they overlap.
        let lift = Vec3::Y * if V::DIM == 2 { 0.02 * variety } else { 0.0 };
        let colour = match self.depths[index] {
            _ if body.is_static => FIXED,
            Some(depth) => GRAZED.lerp(CRUSHED, (2.5 * depth).min(1.0)),
            None if self.solver.is_some() => FREE.lerp(GRAZED, variety),
            None => FREE.lerp(FREE.with_y(0.45), variety),
        };
        Instance {
            position: shown(body.pose.position()) + lift,
            scale: 1.0,
            rotation: laid_flat::<V>() * V::quat(body.pose.rotation()),
            colour,
            gloss: if body.is_static { 0.2 } else { 1.0 },
        }
    }
}

impl<V: Space> Demo for Bodies<V> {
    fn step(&mut self, _: &mut wgpu::CommandEncoder, _: Overlays) -> Outcome<bool> {
        while let Some(mut oldest) = self.in_flight.pop_front() {
            if self.world.try_finish_step(&mut oldest)?.is_none() {
                self.in_flight.push_front(oldest);
                break;
            }
            match &mut self.solver {
                Some(solver) => pile::advance(solver, self.world.last_step(), &mut self.scene),
                None => self.respond(),
            }
        }
        // A solver needs the contacts of the poses that it is about to change.
        if self.in_flight.len() == if self.solver.is_some() { 1 } else { MOST_IN_FLIGHT } {
            return Ok(false);
        }
        if self.solver.is_none() {
            self.scene.advance();
        }
        let moved = self.ids.iter().zip(&self.scene.bodies).filter(|(_, body)| !body.is_static);
        self.world.set_poses(moved.map(|(&id, body)| (id, body.pose)))?;
        self.in_flight.push_back(self.world.begin_step()?);
        Ok(true)
    }

    fn dress(&mut self, _: &mut wgpu::CommandEncoder, overlays: Overlays) {
        let instances: Vec<_> = (0..self.ids.len()).map(|index| self.instance(index)).collect();
        self.host.write(&self.model.instances, &instances);
        let (mut bounds, mut normals) = (Vec::new(), Vec::new());
        if overlays.bounds {
            let lift = Vec3::Y * if V::DIM == 2 { 1.3 * HALF_THICKNESS } else { 0.0 };
            let boxes = self.scene.bodies.iter().map(|body| self.scene.aabb(body));
            bounds
                .extend(boxes.map(|it| Span::new(shown(it.min()) + lift, shown(it.max()) + lift)));
        }
        if overlays.normals {
            let contacts = self.world.last_step().contacts();
            let contacts =
                contacts.filter(|&(pair, _)| between_bodies(&self.scene, pair).is_some());
            normals.extend(contacts.map(|(_, contact)| normal_span(contact)));
        }
        self.model.bounds.upload(&self.host, &bounds);
        self.model.normals.upload(&self.host, &normals);
    }

    fn model(&self) -> &Model {
        &self.model
    }

    fn readout(&self) -> Readout {
        let step = self.world.last_step();
        let (backend, times) = (self.world.backend().to_string(), step.stats().times().collect());
        let mut readout = Readout { backend, times, ..Readout::default() };
        readout.note("Step", step.number());
        readout.note("In flight", self.in_flight.len());
        readout.note("Candidates", step.candidate_count());
        readout.note("Overlaps", step.overlaps().len());
        readout.note_memory(step.stats().device_bytes());
        readout
    }
}

/// A pair's indices, unless it is with the bin or the ground, which the bodies' ranges see to.
fn between_bodies<V: Space>(scene: &Scene<V>, pair: Pair) -> Option<[usize; 2]> {
    Some([pair.a().index(), pair.b().index()])
        .filter(|pair| pair.iter().all(|&k| scene.bodies.get(k).is_some_and(|it| !it.is_ground())))
}

fn normal_span<V: Space>(contact: &Contact<V>) -> Span {
    let (middle, arm) = ((contact.point_a() + contact.point_b()) * 0.5, contact.normal() * 0.22);
    Span::new(shown(middle - arm), shown(middle + arm))
}

/// Lays the plane of a 2D scene on the floor.
fn laid_flat<V: Space>() -> Quat {
    if V::DIM == 2 { Quat::from_rotation_x(-FRAC_PI_2) } else { Quat::IDENTITY }
}

fn shown<V: Space>(point: V) -> Vec3 {
    laid_flat::<V>() * point.to_vec3()
}

/// A flat scene is seen from among its bodies, and a cube of them from outside.
fn stage<V: Space>(scene: &Scene<V>) -> Stage {
    let focus = scene.focus();
    let (center, half) = (shown(focus.center()), shown(focus.half_extents()).abs());
    let span = half.max_element();
    let (floor, margin, camera) = if V::DIM == 2 {
        (-HALF_THICKNESS, 1.0, Camera::new(center, (3.0 * span + 4.0).min(22.0), 0.9))
    } else if scene.bodies.iter().any(|body| body.is_ground()) {
        // The camera stands clear of any giants.
        let moving = scene.bodies.iter().filter(|body| !body.is_static);
        let largest = moving.map(|body| scene.forms[body.form].reach()).fold(0.0, f32::max);
        let distance = (3.0 * span + 6.0).min(34.0).max(1.9 * largest);
        (0.0, 1.0, Camera::new(center, distance, 0.58))
    } else {
        let camera = Camera::new(center - Vec3::Y * 0.1 * span, 5.2 * span + 4.0, 0.42);
        (center.y - half.y - pile::CLEARANCE, 20.0 * span, camera)
    };
    let room = Aabb3::new((center - half - margin).with_y(floor), center + half + margin);
    Stage { room, floor: FLOOR, haze: HAZE, camera }
}
