//! What else 0.2 can store: whole worlds, and a character's settings and ground.

use jostle::glam::vec3;
use jostle::{Backend, Body, Detail, Ground, Mover, Pair, Period, Result, Shape, Vector, World};

pub type Game<V> = (World<V>, Mover<V>, Ground<V>);

pub fn xy<V: Vector>(x: f32, y: f32) -> V {
    V::from_vec3(vec3(x, y, 0.0))
}

/// A game at each level of detail. Each of the world's three switches is off in one of them.
pub fn all<V: Vector>() -> Result<Vec<Game<V>>> {
    [Detail::Overlaps, Detail::Contacts, Detail::Manifolds].into_iter().map(game).collect()
}

/// Its last step has a pair that began, one that ended and an impact. The bullet has moved again since.
fn game<V: Vector>(detail: Detail) -> Result<Game<V>> {
    let mut world = World::new(Backend::cpu())?;
    world.set_detail(detail);
    world.set_margin(0.0625)?;
    world.set_period(Period::new(xy(512.0, 0.0))?);
    world.set_seamless_statics(detail != Detail::Overlaps);
    world.set_merged_manifolds(detail != Detail::Contacts);
    world.set_sliding_sweeps(detail != Detail::Manifolds);
    world.shift_origin(xy(64.0, 32.0))?;

    let ball = Shape::sphere(0.5)?;
    let slab = Shape::cuboid(V::from_vec3(vec3(20.0, 0.5, 10.0)))?;
    let small_ball = ball.scaled(V::from_vec3(vec3(0.5, 0.5, 0.5)))?;
    let snowman = Shape::compound([(ball.clone(), xy::<V>(0.0, 0.0)), (small_ball, xy(0.0, 1.0))])?;
    let floor = world.insert(Body::new(&slab).at(xy::<V>(0.0, -9.0)).with_static(true))?;
    let removed = world.insert(Body::new(&ball))?;
    let leaving = world.insert(Body::new(&ball).at(xy::<V>(-4.0, 0.25)))?;
    let landing = world.insert(Body::new(&snowman).at(xy::<V>(4.0, 5.0)).with_user_value(7))?;
    let bullet = world.insert(Body::new(&ball).at(xy::<V>(8.0, 3.0)).with_fast(true))?;
    let ghost = world.insert(Body::new(&ball).at(xy::<V>(12.0, 0.0)))?;
    world.teleport(floor, xy::<V>(0.0, -0.5))?;
    world.set_pair_ignored(Pair::new(floor, ghost), true)?;
    world.remove(removed)?;
    world.step()?;

    world.set_position(leaving, xy(-4.0, 5.0))?;
    world.set_position(landing, xy(4.0, 0.375))?;
    world.set_position(bullet, xy(8.0, -5.0))?;
    world.step()?;
    world.set_position(bullet, xy(8.0, 5.0))?;

    let mover =
        Mover::default().with_max_slope(0.5).with_step_height(0.25).with_snap_distance(0.75);
    let player = ball.at(xy::<V>(-8.0, 1.0))?;
    let moved = mover.move_shape(&world.query(), &player, xy(0.0, -1.0), None)?;
    Ok((world, mover, moved.ground().expect("the player lands on the floor")))
}
