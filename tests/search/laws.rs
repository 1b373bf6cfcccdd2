//! The laws of contacts in the shaders.

#[path = "../narrow/trials.rs"]
mod trials;

use jostle::embed::{GpuContacts, GpuWorld};
use jostle::glam::{Quat, Vec2, Vec3, vec3};
use jostle::{Body, Pose, Shape, Shape3};
use jostle_scenes::resident::{Rows, read_contacts};
use trials::*;

use crate::bodies::{Both, Dimension, HOST, terrain};

const POSES: usize = 40;

fn assert_laws<V: Dimension>(
    levels: Named<Vec<Body<V>>>,
    bodies: Named<Shape<V>>,
    make_trials: impl Fn(&[Body<V>], &Shape<V>) -> Vec<Trial<V>>,
) {
    let mut stuck = Stuck::default();
    let mut found = GpuContacts::new(&HOST.gpu).unwrap().with_manifolds();
    for (level_name, level) in &levels {
        let mut world = GpuWorld::new(&HOST.gpu, &[]).unwrap();
        world.set_margin(MARGIN).unwrap();
        HOST.submit(|encoder| world.record_level(encoder, level)).unwrap();
        for (body_name, body) in &bodies {
            world.set_shapes(std::slice::from_ref(body)).unwrap();
            // All the poses are tried at once, by bodies that meet only the level.
            let contacts = |poses: &[Pose<V>]| {
                let copy = |&pose| Body::new(body).at(pose).with_layers(2).with_mask(1);
                let (rows, _) = Rows::new(&HOST, &Vec::from_iter(poses.iter().map(copy)), |_| 0);
                let all = pollster::block_on(read_contacts(
                    &HOST,
                    &mut world,
                    &rows.source(),
                    &mut found,
                ));
                let mut pushes = vec![Pushes::new(); poses.len()];
                for contact in all.unwrap().unwrap() {
                    pushes[contact.bodies[0] as usize].push((-contact.normal, contact.distance));
                }
                pushes
            };
            let case = format!("{body_name} on {level_name}");
            check_contacts(&case, (level, body), &make_trials(level, body), &mut stuck, contacts);
        }
    }
    stuck.assert_rare();
}

#[test]
fn bodies_obey_the_laws_in_3d() {
    assert_laws(levels_3d(4), [bodies(), curved_bodies()].concat(), |level, body| {
        trials(level, body, 4, POSES)
    });
}

#[test]
fn bodies_obey_the_laws_in_2d() {
    assert_laws(levels_2d(5), bodies(), |level, body| trials(level, body, 5, POSES));
}

#[test]
fn bodies_that_are_pushed_into_a_floor_and_a_wall_obey_the_laws() {
    let in_3d = [bodies(), tall_bodies(), curved_bodies()].concat();
    assert_laws(rooms(), in_3d, |level, body| cornered_trials(level, body, 8, 5 * POSES));
    let in_2d = [bodies::<Vec2>(), tall_bodies()].concat();
    assert_laws(rooms(), in_2d, |level, body| cornered_trials(level, body, 9, 5 * POSES));
}

#[test]
fn a_crate_on_a_fine_mesh_has_its_four_corners_and_each_names_its_triangle() {
    let (vertices, triangles) = terrain(40, 2.0, |_| 0.0);
    let floor = Shape3::mesh(&vertices, &triangles).unwrap();
    let pose = Pose::new(vec3(0.03, 0.499, 0.02), Quat::from_rotation_y(0.3));
    let chest = Body::new(&Shape3::cuboid(Vec3::splat(0.5)).unwrap()).at(pose);
    let found = Both::new(&[chest], &[Body::new(&floor)], 0.02).manifolds();
    assert_eq!(found.len(), 4);
    for contact in found {
        assert!(
            (contact.point_a.distance(pose.position()) - 0.75f32.sqrt()).abs() < 1e-3,
            "{contact:?}"
        );
        let corners = triangles[contact.parts[1] as usize].map(|vertex| vertices[vertex as usize]);
        assert!(corners[0].distance(contact.point_b()) < 0.15, "{contact:?}");
    }
}

#[test]
fn a_box_crosses_the_seams_between_the_bodies_of_a_level() {
    let tile = Shape3::cuboid(Vec3::splat(0.5)).unwrap();
    let level = Vec::from_iter(
        (0..16u8).map(|k| Body::new(&tile).at(vec3((k % 4).into(), -0.5, (k / 4).into()))),
    );
    let chest = Body::new(&Shape3::cuboid(Vec3::splat(0.4)).unwrap()).with_layers(2).with_mask(1);
    let at = |k: u16| chest.clone().at(vec3(0.005, 0.0, 0.003) * f32::from(k) + Vec3::Y * 0.39);
    let found = Both::new(&Vec::from_iter((0..500).map(at)), &level, 0.02).manifolds();
    assert!(found.len() >= 2000 && found.iter().all(|contact| contact.normal.y < -0.9999));
}
