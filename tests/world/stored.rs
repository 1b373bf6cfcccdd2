//! Whole worlds, and the ground of characters, through serde.

use jostle::glam::{Vec2, Vec3, vec3};
use jostle::{
    Backend, Body, BodyId, Ground3, Mover3, Pair, Result, Shape3, Support, World, World2, World3,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::rollback::{Game, Seen};
use crate::{Space, ball, insert, zoo};

/// It was written in the first version of the form, and must never be written again.
const VERSION_1: &str = include_str!("fixtures/version_1.json");

fn read_back<T: Serialize + DeserializeOwned>(value: &T) -> T {
    serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
}

fn assert_goes_on_the_same<V: Space>() -> Result<()>
where
    World<V>: Serialize + DeserializeOwned,
{
    let game = Game::<V>::new()?;
    let mut straight = game.start(Backend::cpu())?;
    let mut stored = read_back(&straight);
    for frame in 0..40 {
        game.play(&mut straight, frame)?;
        game.play(&mut stored, frame)?;
        if frame % 3 == 0 {
            stored = read_back(&stored);
            assert!(Seen::of(&stored)? == Seen::of(&straight)?, "before step {frame}");
        }
        straight.step()?;
        stored.step()?;
        assert!(Seen::of(&stored)? == Seen::of(&straight)?, "step {frame}");
    }
    let text = |world: &World<V>| serde_json::to_string(world).unwrap();
    assert!(text(&read_back(&straight)) == text(&straight));
    Ok(())
}

#[test]
fn a_stored_world_goes_on_the_same_in_2d() -> Result<()> {
    assert_goes_on_the_same::<Vec2>()
}

#[test]
fn a_stored_world_goes_on_the_same_in_3d() -> Result<()> {
    assert_goes_on_the_same::<Vec3>()
}

#[test]
fn a_shape_is_stored_once_however_it_is_used() -> Result<()> {
    let (vertices, triangles) = zoo::terrain(40, zoo::hills);
    let mesh = Shape3::mesh(&vertices, &triangles)?;
    let mut world = World3::new(Backend::cpu())?;
    for copy in 1..=50 {
        world.insert(Body::new(&mesh))?;
        let scaled = mesh.scaled(Vec3::splat(copy as f32))?;
        world
            .insert(Body::new(&Shape3::compound([(scaled, Vec3::X), (mesh.clone(), Vec3::Y)])?))?;
    }
    let alone = serde_json::to_string(&mesh).unwrap().len();
    assert!(serde_json::to_string(&world).unwrap().len() < alone + 100 * 300);
    assert_eq!(read_back(&world).len(), 100);
    Ok(())
}

#[test]
fn the_first_version_opens() -> Result<()> {
    let (mut world, ground): (World3, Ground3) = serde_json::from_str(VERSION_1).unwrap();
    let [deck, marble, coin, bullet, twin] = world.ids().collect::<Vec<_>>()[..] else { panic!() };
    assert_eq!((world.margin(), world.last_step().number()), (0.01, 1));
    assert_eq!(world.last_step().began(), [Pair::new(deck, marble), Pair::new(marble, coin)]);
    assert_eq!(world.last_step().manifolds_between(Pair::new(deck, marble)).len(), 1);
    assert!(world.is_pair_ignored(Pair::new(marble, twin)) && world.body(coin)?.is_sensor());
    assert_eq!(world.body(twin)?.margin(), 0.125);
    assert_eq!(world.body(twin)?.expected_motion(), Vec3::X);

    let step = world.step()?;
    assert_eq!((step.began(), step.ended()), (&[][..], &[][..]));
    assert_eq!(Vec::from_iter(step.impacts().map(|(pair, _)| pair)), [Pair::new(deck, bullet)]);
    assert_eq!(world.insert(ball(0.0))?, BodyId::from_bits(2 << 32 | 4));

    let capsule = Shape3::capsule(0.4, 0.5)?;
    let player = capsule.at(ground.point() + Vec3::Y * 0.9)?;
    world.set_position(deck, world.pose(deck)?.position() + Vec3::Z * 0.25)?;
    let moved = Mover3::default().move_shape(&world.query(), &player, Vec3::ZERO, Some(ground))?;
    assert!(moved.carried().abs_diff_eq(vec3(0.0, 0.0, 0.25), 1e-5));
    assert_eq!(read_back(&moved.ground()), moved.ground());
    Ok(())
}

/// The JSON pointer of every value in `value`.
fn pointers(value: &Value, path: String, all: &mut Vec<String>) {
    match value {
        Value::Array(list) => {
            list.iter().enumerate().for_each(|(at, it)| pointers(it, format!("{path}/{at}"), all));
        }
        Value::Object(map) => {
            map.iter().for_each(|(key, it)| pointers(it, format!("{path}/{key}"), all));
        }
        _ => {}
    }
    all.push(path);
}

fn fixture_with(pointer: &str, value: Value) -> serde_json::Result<World3> {
    let mut damaged = serde_json::from_str::<Value>(VERSION_1).unwrap()[0].take();
    *damaged.pointer_mut(pointer).unwrap() = value;
    serde_json::from_value(damaged)
}

#[test]
fn damaged_data_is_refused_or_makes_a_sound_world() -> Result<()> {
    let mut all = Vec::new();
    pointers(&serde_json::from_str::<Value>(VERSION_1).unwrap()[0], String::new(), &mut all);
    let values = ["0", "3", "4294967295", "-1.5", "1e39", "null", "[]", "true"];
    let mut refused = 0;
    for (pointer, value) in all.iter().flat_map(|pointer| values.map(|value| (pointer, value))) {
        let Ok(mut world) = fixture_with(pointer, value.parse().unwrap()) else {
            refused += 1;
            continue;
        };
        Seen::of(&world)?;
        world.insert(ball(0.0))?;
        // A period may have become too short for the bodies.
        assert!(world.step().is_ok() || pointer.contains("period"), "{pointer} as {value}");
    }
    assert!(refused > all.len() * 4, "{refused} of {}", all.len());

    for (pointer, value, fault) in [
        ("dimension", "2", "dimension is 2"),
        ("bodies/free", "[]", "free slots"),
        ("bodies/slots/1/body/shape", "99", "body 1: the stored world is damaged"),
        ("bodies/ignored/0/1", "4", "ignored pair"),
        ("last_step/pairs/0/pair/1/generation", "7", "two bodies"),
        ("steps_begun", "0", "count of steps"),
    ] {
        let error = fixture_with(&format!("/version_1/{pointer}"), value.parse().unwrap());
        let message = error.unwrap_err().to_string();
        assert!(message.contains(fault), "{message}");
    }
    let later = serde_json::from_str::<World3>(r#"{"version_2":{}}"#);
    assert!(later.unwrap_err().to_string().contains("version_2"));
    assert!(serde_json::from_str::<(World2, Ground3)>(VERSION_1).is_err());
    Ok(())
}

#[test]
fn what_can_not_be_stored_is_an_error() -> Result<()> {
    struct Dot;
    impl Support<Vec3> for Dot {
        fn support(&self, _: Vec3) -> Vec3 {
            Vec3::ZERO
        }
    }
    let mut world = World3::new(Backend::cpu())?;
    insert(&mut world, [ball(0.0), Body::new(&Shape3::custom(Dot)?)]);
    let refusal = |world: &World3| serde_json::to_string(world).unwrap_err().to_string();
    assert!(refusal(&world).starts_with("body 1: shape is custom"));
    world.set_filter(|_, _| true);
    assert!(refusal(&world).contains("clear_filter"));
    Ok(())
}
