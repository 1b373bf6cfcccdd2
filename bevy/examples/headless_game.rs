//! A game with no window: a player walks up a ramp, picks up coins and passes a guard.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_jostle::jostle::{Agent, Ray};
use bevy_jostle::*;
use bevy_math::prelude::*;
use bevy_mesh::Mesh;
use bevy_shape::prelude::*;
use bevy_transform::prelude::*;

const FRAME: f32 = 1.0 / 60.0;
const COINS: u32 = 2;

#[derive(Component)]
struct Player {
    velocity: Vec3,
}

#[derive(Component, Default)]
struct Guard {
    sees_player: bool,
}

fn main() -> Result {
    let mut app = App::new();
    app.add_plugins((TransformPlugin, JostlePlugin::default()))
        .add_systems(Startup, spawn)
        .add_systems(Update, walk)
        .add_systems(PostUpdate, watch.after(JostleSystems::Sync));
    for _ in 0..300 {
        app.update();
    }
    app.world_mut().run_system_cached(report)?
}

fn spawn(mut commands: Commands) -> Result {
    let ground = Collider3::new(InfinitePlane3d::new(Vec3::Y))?.with_static(true);
    commands.spawn((Name::new("the ground"), ground));
    let ramp = Collider3::from_mesh(&Mesh::from(Cuboid::new(12.0, 0.2, 4.0)))?.with_static(true);
    let slope = Transform::from_xyz(11.0, 1.0, 0.0).with_rotation(Quat::from_rotation_z(0.2));
    commands.spawn((Name::new("the ramp"), ramp, slope)).with_children(|ramp| {
        for x in [-4.0, -2.0, 0.0, 2.0, 5.5] {
            let coin = Collider3::new(Cylinder::new(0.3, 0.05)).expect("the sizes are positive");
            let coin = coin.with_layers(COINS).with_sensor(true);
            ramp.spawn((coin, Transform::from_xyz(x, 1.0, 0.0))).observe(pick_up);
        }
    });
    commands.spawn((Guard::default(), Transform::from_xyz(14.0, 0.5, 4.0)));
    commands.spawn((
        Player { velocity: Vec3::X * 3.0 },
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

fn pick_up(
    touch: On<CollisionBegan>,
    players: Query<&Transform, With<Player>>,
    mut commands: Commands,
) {
    if let Ok(player) = players.get(touch.other) {
        println!("a coin at {:.1}", player.translation);
        commands.entity(touch.entity).despawn();
    }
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
