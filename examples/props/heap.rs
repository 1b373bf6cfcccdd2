//! Props that fall on a mesh.

use jostle::glam::{Quat, Vec3, vec3};
use jostle::{Backend, Body, Pose3, Ray, Result, Shape3, World3};
use jostle_scenes::solver::{Solver, TICK};

use crate::models::{self, Model};

/// In metres. A prop that is deeper in the level has sunk. The solver leaves a quarter of this alone.
pub const SUNK: f32 = 0.02;

/// Props start in layers of this many by this many.
const SIDE: u16 = 6;

/// A height above all of the level.
const SKY: f32 = 10.0;

pub struct Heap {
    pub level: Model,
    ground: Shape3,
    world: World3,
    solver: Solver<Vec3>,
}

impl Heap {
    pub fn new(prop: &Shape3, count: u16) -> Result<Self> {
        let level = models::level();
        let ground = Shape3::mesh(&level.vertices, &level.triangles)?;
        let mut world = World3::new(Backend::cpu())?;
        let mut solver = Solver::for_world(&mut world)?;
        world.insert(Body::new(&ground).with_static(true))?;

        // Each weighs a kilogram. The solver takes one inertia for all axes, and a sheet has none.
        let mass = prop.mass_properties().filter(|mass| mass.volume() > 0.0);
        let inertia =
            mass.map_or(0.05, |mass| mass.inertia().diagonal().max_element() / mass.volume());
        let mut rng = fastrand::Rng::with_seed(1);
        for index in 0..count {
            let cell = [index % SIDE, index / SIDE / SIDE, index / SIDE % SIDE].map(f32::from);
            let position = Vec3::from(cell) * 1.05 + vec3(-2.6, 2.2, -2.6);
            let turn = Quat::from_scaled_axis(vec3(rng.f32(), rng.f32(), rng.f32()) * 6.0);
            let pose = Pose3::new(position, turn);
            solver.add(world.insert(Body::new(prop).at(pose))?, pose, 1.0, inertia);
        }
        Ok(Self { level, ground, world, solver })
    }

    /// Gives the number of steps.
    pub fn settle(&mut self, seconds: u16) -> Result<u32> {
        let steps = (f32::from(seconds) / TICK).round() as u32;
        for _ in 0..steps {
            self.solver.tick(&mut self.world)?;
        }
        Ok(steps)
    }

    pub fn poses(&self) -> impl Iterator<Item = Pose3> {
        self.solver.poses().map(|(_, pose)| pose)
    }

    /// For each prop, how far the lowest of the model's own vertices is under the level. It is infinite
    /// for one that has left it.
    pub fn depths(&self, vertices: &[Vec3]) -> Result<Vec<f32>> {
        let ground = self.ground.at(Vec3::ZERO)?;
        let depth = |point: Vec3| {
            let hit = ground.cast_ray(&Ray::new(point.with_y(SKY), -Vec3::Y, 2.0 * SKY)?);
            Ok(hit.map_or(f32::INFINITY, |hit| (hit.point() - point).dot(hit.normal())))
        };
        let deepest = |pose: Pose3| {
            let mut points = vertices.iter().map(|&it| pose.position() + pose.rotation() * it);
            points.try_fold(f32::MIN, |deepest, point| depth(point).map(|it: f32| it.max(deepest)))
        };
        self.poses().map(deepest).collect()
    }
}
