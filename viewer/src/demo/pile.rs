//! Lets a scene's bodies fall into a bin, under the solver of the `stack` example.

use jostle::glam::{Vec3, vec3};
use jostle::{Aabb, Body, BodyId, Shape, Step, World};
use jostle_scenes::solver::Solver;
use jostle_scenes::{Scene, Space};

use crate::Outcome;

/// From the box that the bodies start in to the bin's floor and walls.
pub const CLEARANCE: f32 = 0.7;

/// Moves the bodies apart, since the benchmark packs them tighter than they can lie.
pub fn spread<V: Space>(scene: &mut Scene<V>) {
    let spread = |point: V| V::from_vec3(point.to_vec3() * vec3(2.0, 1.5, 2.0));
    for body in &mut scene.bodies {
        body.pose = body.pose.with_position(spread(body.pose.position()));
        body.range = Aabb::new(spread(body.range.min()), spread(body.range.max()));
    }
}

/// Adds the bin to a world that holds the scene's bodies as `ids`.
pub fn solver<V: Space>(
    scene: &Scene<V>,
    ids: &[BodyId],
    world: &mut World<V>,
) -> Outcome<Solver<V>> {
    let mut solver = Solver::for_world(world)?;
    solver.iterations = 6;
    for (&id, body) in ids.iter().zip(&scene.bodies) {
        solver.add(id, body.pose, 1.0, 0.4 * scene.forms[body.form].reach().powi(2));
    }
    let focus = scene.focus();
    for inward in [Vec3::Y, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].iter().take(2 * V::DIM - 1)
    {
        let offset = V::from_vec3(inward * (focus.half_extents().to_vec3() + CLEARANCE));
        let wall = Shape::half_space(V::from_vec3(*inward))?;
        world.insert(Body::new(&wall).at(focus.center() - offset).with_static(true))?;
    }
    Ok(solver)
}

/// Moves the scene's bodies on from where `step` found them.
pub fn advance<V: Space>(solver: &mut Solver<V>, step: &Step<V>, scene: &mut Scene<V>) {
    solver.advance(step);
    solver.poses().for_each(|(id, pose)| scene.bodies[id.index()].pose = pose);
}
