//! Characters that stop each other.

use fastrand::Rng;
use jostle::glam::{Quat, Vec3, Vec3Swizzles, vec3};
use jostle::{BodyId, ErrorKind, Pair, Period, Pose, Result};

use super::*;

const GRAVITY: Vec3 = vec3(0.0, -0.003, 0.0);

struct Crowd<V: Space> {
    world: World<V>,
    mover: Mover<V>,
    members: Vec<(BodyId, Option<Ground<V>>)>,
}

impl<V: Space> Crowd<V> {
    fn new(
        mut world: World<V>,
        shape: &Shape<V>,
        places: impl IntoIterator<Item = Vec3>,
    ) -> Result<Self> {
        let member = |place| Ok((world.insert(Body::new(shape).at(V::from_vec3(place)))?, None));
        let members = places.into_iter().map(member).collect::<Result<_>>()?;
        Ok(Self { world, mover: Mover::default(), members })
    }

    fn places(&self) -> Vec<Vec3> {
        let place = |&(body, _): &_| self.world.pose(body).unwrap().position().to_vec3();
        self.members.iter().map(place).collect()
    }

    /// One frame, which must leave every member clear of everything.
    fn go(&mut self, motion: impl Fn(usize) -> Vec3) -> Result<Vec<Move<V>>> {
        let moves = self.go_unchecked(motion)?;
        for (&(body, _), moved) in self.members.iter().zip(&moves) {
            assert!(!moved.is_overlapping(), "{moved:?}");
            assert_eq!(
                self.world.query().overlapping(&self.world.posed(body)?),
                [body],
                "{moved:?}"
            );
        }
        Ok(moves)
    }

    fn go_unchecked(&mut self, motion: impl Fn(usize) -> Vec3) -> Result<Vec<Move<V>>> {
        let members = self.members.iter().enumerate();
        let members = members.map(|(k, &(body, ground))| (body, V::from_vec3(motion(k)), ground));
        let moves = self.mover.move_crowd(&mut self.world, members)?;
        for ((body, ground), moved) in self.members.iter_mut().zip(&moves) {
            assert_eq!(self.world.pose(*body)?.position(), moved.position());
            *ground = moved.ground();
        }
        Ok(moves)
    }
}

fn on_a_floor<V: Space>() -> Result<World<V>> {
    world_of(&[Shape::half_space(V::xy(0.0, 1.0))?])
}

/// Places on the floor, a millimetre apart and in no order: a row in 2D, and a square in 3D.
fn packed<V: Space>(side: usize) -> Vec<Vec3> {
    let along = |k: usize| 0.801 * (k as f32 - (side - 1) as f32 / 2.0);
    let place = |k: usize| vec3(along(k % side), 0.901, along(k / side));
    let mut places: Vec<_> = (0..side.pow(V::DIM as u32 - 1)).map(place).collect();
    places.iter_mut().for_each(|place| *place = V::from_vec3(*place).to_vec3());
    Rng::with_seed(1).shuffle(&mut places);
    places
}

/// 200 capsules on a floor, or in 2D discs that are seen from above, and the way that each would go.
fn throng<V: Space>() -> Result<(Crowd<V>, Vec<Vec3>)> {
    let mut rng = Rng::with_seed(2);
    let mut spot = |k: usize| {
        let cell = Vec2::new((k % 20) as f32 - 9.5, (k / 20) as f32 - 4.5);
        cell * 1.1 + Vec2::new(rng.f32(), rng.f32()) * 0.2
    };
    let spots: Vec<_> = (0..200).map(&mut spot).collect();
    let lay = |it: Vec2, y: f32| if V::DIM == 3 { vec3(it.x, y, it.y) } else { it.extend(0.0) };
    let strides = spots.iter().map(|it| lay(it.normalize() * -0.05, GRAVITY.y)).collect();
    let places = spots.iter().map(|&it| lay(it, 0.901));
    if V::DIM == 3 {
        return Ok((Crowd::new(on_a_floor()?, &Shape::capsule(0.4, 0.5)?, places)?, strides));
    }
    let mut crowd = Crowd::new(world_of::<V>(&[])?, &Shape::sphere(0.4)?, places)?;
    crowd.mover = crowd.mover.with_up(V::default());
    Ok((crowd, strides))
}

fn two_that_walk_head_on_stop_and_stay<V: Space>() -> Result<()> {
    for shape in shapes::<V>()?.iter().take(2) {
        let places = [vec3(-1.03, 0.901, 0.0), vec3(1.0, 0.901, 0.0)];
        let mut crowd = Crowd::new(on_a_floor()?, shape, places)?;
        let towards = |k: usize| Vec3::X * [0.1, -0.1][k] + GRAVITY;
        for _ in 0..7 {
            crowd.go(towards)?;
        }
        let met = crowd.places();
        assert_near(met[1].x - met[0].x, 0.8);
        for _ in 0..10 {
            let moves = crowd.go(towards)?;
            assert_eq!(crowd.places(), met);
            assert_eq!(moves[0].hits()[0].0, crowd.members[1].0);
        }
    }
    Ok(())
}

fn a_throng_neither_jitters_nor_overlaps<V: Space>() -> Result<()> {
    let (mut crowd, strides) = throng::<V>()?;
    let start = crowd.places();
    let mut last_shifts = vec![Vec3::ZERO; start.len()];
    let mut reversals = 0;
    for _ in 0..150 {
        let before = crowd.places();
        crowd.go(|k| strides[k])?;
        for (k, place) in crowd.places().into_iter().enumerate() {
            let shift = place - before[k];
            assert!(shift.dot(strides[k].normalize()) > -GAP, "it is thrown back by {shift}");
            reversals += usize::from(shift.dot(last_shifts[k]) < -GAP * GAP);
            last_shifts[k] = shift;
        }
    }
    assert!(reversals < 30, "{reversals} of 30,000 moves reverse");
    let walked: f32 = start.iter().zip(crowd.places()).map(|(from, to)| from.distance(to)).sum();
    assert!(walked > 200.0, "{walked}");
    Ok(())
}

#[cfg(feature = "parallel")]
fn threads_and_order_do_not_change_the_answer<V: Space>() -> Result<()> {
    let run = |threads: usize, is_reversed: bool| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let (mut crowd, mut strides) = throng::<V>()?;
            if is_reversed {
                crowd.members.reverse();
                strides.reverse();
            }
            let mut moves = Vec::new();
            for _ in 0..40 {
                moves = crowd.go_unchecked(|k| strides[k])?;
            }
            if is_reversed {
                moves.reverse();
            }
            Ok::<_, jostle::Error>(moves)
        })
    };
    assert_eq!(run(1, false)?, run(3, true)?);
    Ok(())
}

fn a_packed_column_marches_as_one<V: Space>() -> Result<()> {
    for shape in shapes::<V>()?.iter().take(2) {
        let mut crowd = Crowd::new(on_a_floor()?, shape, packed::<V>(8))?;
        let start = crowd.places();
        for _ in 0..5 {
            crowd.go(|_| Vec3::X * -0.1 + GRAVITY)?;
        }
        for (from, to) in start.into_iter().zip(crowd.places()) {
            assert_near(to.distance(from - Vec3::X * 0.5), 0.0);
        }
    }
    Ok(())
}

fn passengers_keep_their_places<V: Space>() -> Result<()> {
    let slab = prism::<V>(&block([-9.0, 9.0], [-0.1, 0.0]))?;
    for shape in shapes::<V>()? {
        let mut world = world_of::<V>(&[])?;
        let deck = world.insert(Body::new(&slab))?;
        // The last stands on the head of the first.
        let mut places = packed::<V>(4);
        places.push(places[0] + Vec3::Y * 1.801);
        let mut crowd = Crowd::new(world, &shape, places)?;
        crowd.go(|_| GRAVITY)?;
        crowd.go(|_| GRAVITY)?;
        let start = crowd.places();
        let mut travel = Vec3::ZERO;
        for stride in [vec3(0.3, 0.0, 0.0), vec3(-2.0, 0.5, 0.0), vec3(0.1, -1.0, 0.0)].repeat(3) {
            travel += stride;
            crowd.world.set_position(deck, V::from_vec3(travel))?;
            for (moved, from) in crowd.go(|_| GRAVITY)?.iter().zip(&start) {
                assert_near(moved.position().to_vec3().distance(from + travel), 0.0);
                assert_near(moved.carried().to_vec3().distance(stride), 0.0);
            }
        }
    }
    Ok(())
}

#[test]
fn passengers_keep_their_places_on_a_turntable() -> Result<()> {
    let mut world = world_of::<Vec3>(&[])?;
    let table = world.insert(Body::new(&Shape::cylinder(6.0, 0.1)?).at(Vec3::Y * -0.1))?;
    let mut crowd = Crowd::new(world, &Shape::capsule(0.4, 0.5)?, packed::<Vec3>(5))?;
    crowd.go(|_| GRAVITY)?;
    let start = crowd.places();
    for frame in 1..=40 {
        let turn = Quat::from_rotation_y(0.1 * frame as f32);
        crowd.world.set_pose(table, Pose::new(Vec3::Y * -0.1, turn))?;
        for (moved, &from) in crowd.go(|_| GRAVITY)?.iter().zip(&start) {
            assert_near(moved.position().distance(turn * from), 0.0);
            assert!(moved.turned().abs_diff_eq(Quat::from_rotation_y(0.1), 1e-6));
        }
    }
    Ok(())
}

fn a_piston_or_a_wall_over_a_belt_shoves_them_all<V: Space>() -> Result<()> {
    let belt = prism::<V>(&floor())?;
    let wall = prism::<V>(&block([-9.0, -2.5], [0.1, 9.0]))?;
    for shape in shapes::<V>()?.iter().take(2) {
        for (moving, stride) in [(0, -0.07), (1, 0.07)] {
            let mut world = world_of::<V>(&[])?;
            let ids = crate::insert(&mut world, [&belt, &wall].map(Body::new));
            let mut crowd = Crowd::new(world, shape, packed::<V>(5))?;
            for frame in 0..40 {
                crowd.world.set_position(ids[moving], V::xy(stride * frame as f32, 0.0))?;
                crowd.go(|_| GRAVITY)?;
            }
            assert!(crowd.places().iter().all(|place| (place.y - 0.9).abs() < GAP));
        }
    }
    Ok(())
}

fn those_that_start_in_each_other_part_and_come_to_rest<V: Space>() -> Result<()> {
    for shape in shapes::<V>()?.iter().take(2) {
        for spread in [0.0, 0.3, 0.9] {
            let shrunk = |it: Vec3| (it * spread).with_y(it.y);
            let mut crowd =
                Crowd::new(on_a_floor()?, shape, packed::<V>(6).into_iter().map(shrunk))?;
            crowd.go_unchecked(|_| GRAVITY)?;
            crowd.go(|_| GRAVITY)?;
            let parted = crowd.places();
            crowd.go(|_| GRAVITY)?;
            for (from, to) in parted.into_iter().zip(crowd.places()) {
                assert_near(from.distance(to), 0.0);
                assert_near(to.y, 0.9);
                assert!(to.xz().length() < 6.0, "{to}");
            }
        }
    }
    Ok(())
}

fn they_wander_over_stairs_without_overlap<V: Space>() -> Result<()> {
    let stair = |k: u8| block([0.9 * f32::from(k), 20.0], [0.0, 0.3 * f32::from(k + 1)]);
    let level = (0..4).map(stair).chain([floor()]).map(|it| prism::<V>(&it));
    let level = level.collect::<Result<Vec<_>>>()?;
    for shape in shapes::<V>()?.iter().take(2) {
        let places = packed::<V>(7).into_iter().map(|it| it * 1.2 + Vec3::Y * 1.2);
        let mut crowd = Crowd::new(world_of(&level)?, shape, places)?;
        let mut rng = Rng::with_seed(3);
        for _ in 0..10 {
            let stride = |_| vec3(rng.f32() - 0.5, -0.3, rng.f32() - 0.5) * 0.2;
            let strides: Vec<_> = (0..crowd.members.len()).map(stride).collect();
            for _ in 0..15 {
                crowd.go(|k| strides[k])?;
            }
        }
    }
    Ok(())
}

fn only_what_would_pair_with_a_member_stops_it<V: Space>() -> Result<()> {
    let mut world = world_of::<V>(&[])?;
    let walker = world.insert(crate::ball(0.0).with_owner(1).with_space(0).with_mask(1))?;
    let passed = [
        crate::ball(2.0).with_sensor(true),
        crate::ball(2.0).with_owner(1),
        crate::ball(2.0).with_space(1),
        crate::ball(2.0).with_mask(2),
        crate::ball(2.0).with_layers(2),
    ];
    crate::insert(&mut world, passed);
    let [ignored, wall] = crate::insert(&mut world, [4.0, 6.0].map(crate::ball));
    world.set_pair_ignored(Pair::new(walker, ignored), true)?;
    let moves = Mover::default().move_crowd(&mut world, [(walker, V::xy(9.0, 0.0), None)])?;
    assert_eq!(moves[0].hits()[0].0, wall);
    Ok(())
}

fn they_meet_across_the_seam_of_a_period<V: Space>() -> Result<()> {
    let mut world = on_a_floor::<V>()?;
    world.set_period(Period::new(V::xy(10.0, 0.0))?);
    let places = [vec3(0.45, 0.901, 0.0), vec3(9.55, 0.901, 0.0)];
    let mut crowd = Crowd::new(world, &Shape::capsule(0.4, 0.5)?, places)?;
    crowd.go(|k| Vec3::X * [-0.09, 0.09][k])?;
    assert_near(crowd.places()[1].x - crowd.places()[0].x, 9.2);
    Ok(())
}

fn bad_input_names_the_body_and_moves_none<V: Space>() -> Result<()> {
    let mut world = world_of::<V>(&[])?;
    let [first, second, gone] = crate::insert(&mut world, [0.0, 3.0, 6.0].map(crate::ball));
    world.remove(gone)?;
    let stride = V::xy(1.0, 0.0);
    for (body, motion) in [(second, V::xy(f32::NAN, 0.0)), (first, stride), (gone, stride)] {
        let members = [(first, stride, None), (body, motion, None)];
        let error = Mover::default().move_crowd(&mut world, members).unwrap_err();
        assert_eq!(error.index(), Some(body.index()));
        assert_eq!(error.kind() == ErrorKind::Stale, body == gone);
        assert_eq!(world.pose(first)?.position(), V::default());
    }
    assert_eq!(Mover::default().move_crowd(&mut world, [])?, []);
    Ok(())
}

in_2d_and_3d!(
    two_that_walk_head_on_stop_and_stay,
    a_throng_neither_jitters_nor_overlaps,
    a_packed_column_marches_as_one,
    passengers_keep_their_places,
    a_piston_or_a_wall_over_a_belt_shoves_them_all,
    those_that_start_in_each_other_part_and_come_to_rest,
    they_wander_over_stairs_without_overlap,
    only_what_would_pair_with_a_member_stops_it,
    they_meet_across_the_seam_of_a_period,
    bad_input_names_the_body_and_moves_none,
);

#[cfg(feature = "parallel")]
in_2d_and_3d!(threads_and_order_do_not_change_the_answer);
