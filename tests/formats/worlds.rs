//! Whole worlds, each with a character's settings and ground.

use jostle::glam::{Vec2, Vec3};
use jostle::{BodyId, Detail, Pair, Result, Shape, Vector, World};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::fixture;
use crate::samples::games::{self, Game, xy};

fn assert_near<V: Vector>(found: V, expected: V) {
    assert!(found.to_vec3().abs_diff_eq(expected.to_vec3(), 1e-3), "{found} is not {expected}");
}

fn assert_same_settings<V: Vector>(found: &World<V>, expected: &World<V>) -> Result<()> {
    let settings = |world: &World<V>| {
        let switches = [world.seamless_statics(), world.merges_manifolds(), world.sliding_sweeps()];
        (world.detail(), world.margin(), world.period(), switches)
    };
    assert_eq!(settings(found), settings(expected));
    assert!(found.ids().eq(expected.ids()));
    for body in expected.ids() {
        assert_eq!(format!("{:?}", found.body(body)?), format!("{:?}", expected.body(body)?));
    }
    Ok(())
}

fn assert_goes_on<V: Vector>((mut world, mover, ground): Game<V>) -> Result<()> {
    let [floor, leaving, landing, bullet, ghost] = Vec::from_iter(world.ids())[..] else {
        panic!("there are {} bodies", world.len())
    };
    let on_floor = |body| Pair::new(floor, body);
    assert!(world.is_pair_ignored(on_floor(ghost)));

    let step = world.last_step();
    assert_eq!(step.number(), 2);
    assert_eq!(step.overlaps(), [on_floor(landing)]);
    assert_eq!(step.began(), [on_floor(landing)]);
    assert_eq!(step.ended(), [on_floor(leaving)]);
    let impacts = Vec::from_iter(step.impacts());
    let [(pair, impact)] = impacts[..] else { panic!("{impacts:?}") };
    assert_eq!(pair, on_floor(bullet));
    assert!((impact.time() - 2.5 / 8.0).abs() < 1e-3, "{impact:?}");
    let contact = step.contact_between(on_floor(landing));
    assert_eq!(contact.is_some(), world.detail() != Detail::Overlaps);
    if let Some(contact) = contact {
        assert_eq!(contact.distance(), -0.125);
        assert_near(contact.normal(), xy(0.0, 1.0));
        assert_near(contact.point_a(), xy(4.0, 0.0));
        assert_near(contact.point_b(), xy(4.0, -0.125));
    }
    let manifolds = step.manifolds_between(on_floor(landing));
    assert_eq!(manifolds.len(), usize::from(world.detail() == Detail::Manifolds));
    for manifold in manifolds {
        assert_near(manifold.normal(), xy(0.0, 1.0));
        assert_eq!(Vec::from_iter(manifold.points().iter().map(|it| it.distance())), [-0.125]);
    }

    // The next step has no new event, and sweeps the bullet from where the last one left it.
    let step = world.step()?;
    assert!(step.began().is_empty() && step.ended().is_empty());
    assert_eq!(Vec::from_iter(step.impacts().map(|(pair, _)| pair)), [on_floor(bullet)]);
    let ball = Shape::sphere(0.5)?;
    let newcomer = world.insert(jostle::Body::new(&ball).at(xy::<V>(0.0, 50.0)))?;
    assert_eq!(newcomer, BodyId::from_bits(2 << 32 | 1), "it takes the removed body's slot");

    // The floor carries the player only if the ground's pose, origin and count of teleports were read.
    assert_eq!(ground.body(), floor);
    assert_near(ground.point(), xy(-8.0, 0.0));
    assert_near(ground.normal(), xy(0.0, 1.0));
    world.set_position(floor, xy(0.25, -0.5))?;
    let player = ball.at(xy::<V>(-8.0, 0.5))?;
    let moved = mover.move_shape(&world.query(), &player, V::default(), Some(ground))?;
    assert_near(moved.carried(), xy(0.25, 0.0));
    Ok(())
}

fn assert_opens<V: Vector>(name: &str) -> Result<()>
where
    Game<V>: Serialize + DeserializeOwned,
{
    let stored: serde_json::Value = fixture::read_json("0.2.0", name);
    for games in fixture::read::<Vec<Game<V>>>("0.2.0", name) {
        assert_eq!(serde_json::to_string(&games).unwrap().parse().ok().as_ref(), Some(&stored));
        let expected = games::all::<V>()?;
        assert_eq!(games.len(), expected.len());
        for (found, (world, mover, _)) in games.into_iter().zip(expected) {
            assert_same_settings(&found.0, &world)?;
            assert_eq!(found.1, mover);
            assert_goes_on(found)?;
        }
    }
    Ok(())
}

#[test]
fn those_of_0_2_open_in_2d() -> Result<()> {
    assert_opens::<Vec2>("games_2d")
}

#[test]
fn those_of_0_2_open_in_3d() -> Result<()> {
    assert_opens::<Vec3>("games_3d")
}
