//! A game with no window: a player walks through a level that comes as a scene, picks up coins and passes
//! a guard. On the way the game is rewound and played again, as a networked one is when an input is late.

use bevy_app::prelude::*;
use bevy_asset::prelude::*;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_jostle::jostle::{Agent, Ray};
use bevy_jostle::*;
use bevy_math::prelude::*;
use bevy_mesh::{Mesh, Mesh3d};
use bevy_shape::prelude::*;
use bevy_transform::prelude::*;

const FRAME: f32 = 1.0 / 60.0;
const COINS: u32 = 2;

#[derive(Component, Clone)]
struct Player {
    velocity: Vec3,
    coins: Vec<Entity>,
}

#[derive(Component, Default)]
struct Guard {
    sees_player: bool,
}

/// All that a frame depends on.
struct Saved {
    player: (Player, Character3, Transform),
    collisions: CollisionWorld3,
}

fn main() -> Result {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default(), TransformPlugin))
        .init_asset::<Mesh>()
        .add_plugins(JostlePlugin::default())
        .add_systems(Startup, (spawn_level, spawn_people))
        .add_systems(Update, walk)
        .add_systems(PostUpdate, watch.after(JostleSystems::Sync));
    play(&mut app, 120);

    let saved = app.world_mut().run_system_cached(save)?;
    let checksums = play(&mut app, 60);
    println!("back by 60 frames");
    app.world_mut().run_system_cached_with(rewind, &saved)?;
    if play(&mut app, 60) != checksums {
        return Err("the replay went another way".into());
    }
    println!("the replay had the same checksum in every frame");

    play(&mut app, 120);
    app.world_mut().run_system_cached(report)?
}

/// Returns the checksum of each frame.
fn play(app: &mut App, frames: usize) -> Vec<u64> {
    let frame = |_| {
        app.update();
        app.world().resource::<CollisionWorld3>().last_step().checksum()
    };
    (0..frames).map(frame).collect()
}

/// A glTF scene spawns the same kind of tree: named nodes, with meshes and no colliders.
fn spawn_level(mut meshes: ResMut<Assets<Mesh>>, mut commands: Commands) {
    let colliders = ColliderHierarchy::new(MeshCollider::surface().with_static(true))
        .with_named("a coin", MeshCollider::convex_hull().with_layers(COINS).with_sensor(true))
        .with_named("a bush", None);
    let level = commands.spawn(colliders).observe(pick_up).id();

    let mut node = |name: &'static str, mesh: Handle<Mesh>, transform: Transform, parent| {
        commands.spawn((Name::new(name), Mesh3d(mesh), transform, ChildOf(parent))).id()
    };
    node(
        "the ground",
        meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(50.0))),
        Transform::IDENTITY,
        level,
    );
    node("a bush", meshes.add(Sphere::new(0.8)), Transform::from_xyz(3.0, 0.5, 0.0), level);
    let slope = Transform::from_xyz(11.0, 1.0, 0.0).with_rotation(Quat::from_rotation_z(0.2));
    let ramp = node("the ramp", meshes.add(Cuboid::new(12.0, 0.2, 4.0)), slope, level);
    let coin = meshes.add(Cylinder::new(0.3, 0.05));
    for x in [-4.0, -2.0, 0.0, 2.0, 5.5] {
        node("a coin", coin.clone(), Transform::from_xyz(x, 1.0, 0.0), ramp);
    }
}

fn spawn_people(mut commands: Commands) -> Result {
    commands.spawn((Guard::default(), Transform::from_xyz(14.0, 0.5, 4.0)));
    commands.spawn((
        Player { velocity: Vec3::X * 3.0, coins: Vec::new() },
        Collider3::new(Capsule3d::new(0.4, 1.0))?,
        Character3::default(),
        Transform::from_xyz(0.0, 1.0, 0.0),
    ));
    Ok(())
}

fn walk(
    player: Single<(Entity, &mut Player, &mut Character3, &mut Transform)>,
    mover: CharacterMover3,
) -> Result {
    let (entity, mut player, mut character, mut transform) = player.into_inner();
    player.velocity.y -= 9.8 * FRAME;
    let motion = player.velocity * FRAME;
    transform.translation =
        mover.move_entity(entity, &mut character, transform.translation, motion)?;
    if character.ground().is_some() {
        player.velocity.y = 0.0;
    }
    Ok(())
}

/// The level hears of all its colliders. A coin is disabled, not despawned, so that a rewind can bring it back.
fn pick_up(
    touch: On<CollisionBegan>,
    mut players: Query<(&mut Player, &Transform)>,
    colliders: Query<&Collider3>,
    mut commands: Commands,
) {
    let is_coin = colliders.get(touch.collider).is_ok_and(|it| it.body().layers() == COINS);
    if is_coin && let Ok((mut player, transform)) = players.get_mut(touch.other) {
        println!("a coin at {:.1}", transform.translation);
        player.coins.push(touch.collider);
        commands.entity(touch.collider).insert(Disabled);
    }
}

fn save(
    player: Single<(&Player, &Character3, &Transform)>,
    collisions: Res<CollisionWorld3>,
) -> Saved {
    let (player, character, transform) = *player;
    Saved {
        player: (player.clone(), character.clone(), *transform),
        collisions: collisions.clone(),
    }
}

fn rewind(
    saved: InRef<Saved>,
    player: Single<(Entity, &Player)>,
    mut collisions: ResMut<CollisionWorld3>,
    mut commands: Commands,
) {
    let (entity, player) = *player;
    for &coin in &player.coins[saved.player.0.coins.len()..] {
        commands.entity(coin).remove::<Disabled>();
    }
    commands.entity(entity).insert(saved.player.clone());
    collisions.clone_from(&saved.collisions);
}

fn watch(
    mut guards: Query<(&mut Guard, &Transform)>,
    player: Single<(Entity, &Transform), With<Player>>,
    scene: SpatialQuery3,
) -> Result {
    for (mut guard, eye) in &mut guards {
        let sight = Ray::between(eye.translation, player.1.translation)?;
        let hit = scene.cast_ray(&sight, &SpatialFilter::default());
        let sees_player = hit.is_some_and(|(entity, _)| entity == player.0);
        if std::mem::replace(&mut guard.sees_player, sees_player) != sees_player {
            let verb = if sees_player { "sees" } else { "loses" };
            println!("the guard {verb} the player at {:.1}", player.1.translation);
        }
    }
    Ok(())
}

fn report(
    player: Single<(Entity, &Character3, &Transform)>,
    names: Query<&Name>,
    mut neighbours: NeighbourQuery3,
) -> Result {
    let (entity, character, transform) = *player;
    let (ground, _) = character.ground().ok_or("the player is in the air")?;
    println!("the player stands on {} at {:.1}", names.get(ground)?, transform.translation);
    let agent = Agent::new(transform.translation, 5.0).with_mask(COINS);
    for (_, coins) in neighbours.within([(entity, agent)])? {
        println!("coins within 5 m: {}", coins.len());
    }
    Ok(())
}
