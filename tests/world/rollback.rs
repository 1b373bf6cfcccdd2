//! Worlds that are saved and rewound, against one that runs straight through.

use jostle::{
    Backend, Body, BodyId, Detail, ErrorKind, Pair, Period, Pose, Ray, Result, Shape, ShapeKind,
    World,
};

use crate::chance::Chance;
use crate::model::Outcome;
use crate::{Space, backends, ball, insert};

const BODIES: usize = 150;
const FRAMES: u64 = 90;

/// A game whose every change follows from a seed and from the world as it stands.
pub struct Game<V: Space> {
    shapes: Vec<Shape<V>>,
    reach: f32,
}

/// All that a program can see of a world.
#[derive(Debug, PartialEq)]
pub struct Seen<V: Space> {
    bodies: Vec<String>,
    outcome: Outcome<V>,
    events: [Vec<Pair>; 2],
    numbers: [u64; 2],
    hits: Vec<BodyId>,
}

impl<V: Space> Seen<V> {
    pub fn of(world: &World<V>) -> Result<Self> {
        let step = world.last_step();
        let ray = Ray::between(V::xy(-9.0, -1.0), V::xy(9.0, 1.0))?;
        Ok(Self {
            bodies: world.ids().map(|id| format!("{id:?} {:?}", world.body(id))).collect(),
            outcome: Outcome::of(step),
            events: [step.began().to_vec(), step.ended().to_vec()],
            numbers: [step.number(), step.checksum()],
            hits: world.query().cast_ray_all(&ray).into_iter().map(|(body, _)| body).collect(),
        })
    }
}

impl<V: Space> Game<V> {
    pub fn new() -> Result<Self> {
        let mut shapes = V::zoo()?;
        shapes.retain(|it| {
            !matches!(it.kind(), ShapeKind::Custom { .. } | ShapeKind::HalfSpace { .. })
        });
        let mut chance = Chance::new(5);
        shapes.push(Shape::convex_hull(&[(); 60].map(|()| chance.point(0.7)))?);
        Ok(Self { shapes, reach: 1.1 * (BODIES as f32).powf(1.0 / V::DIM as f32) })
    }

    pub fn start(&self, backend: Backend) -> Result<World<V>> {
        let (mut world, mut chance) = (World::new(backend)?, Chance::new(1));
        let floor = Body::new(&Shape::half_space(V::xy(0.0, 1.0))?).with_static(true);
        world.insert(floor.at(V::xy(0.0, -self.reach)))?;
        for _ in 0..BODIES {
            world.insert(self.any_body(&mut chance))?;
        }
        Ok(world)
    }

    fn any_body(&self, chance: &mut Chance) -> Body<V> {
        let body = Body::new(&self.shapes[chance.0.usize(..self.shapes.len())]);
        let motion = if chance.0.u8(..4) == 0 { chance.point(1.5) } else { V::default() };
        body.at(chance.pose(self.reach))
            .with_expected_motion(motion)
            .with_static(chance.0.u8(..3) == 0)
            .with_sensor(chance.0.u8(..12) == 0)
            .with_fast(chance.0.u8(..6) == 0)
            .with_user_value(chance.0.u64(..))
    }

    pub fn play(&self, world: &mut World<V>, seed: u64) -> Result<()> {
        let chance = &mut Chance::new(seed);
        match chance.0.u8(..60) {
            0..2 => world.set_margin(chance.0.f32() * 0.1)?,
            2 => world.set_detail(Detail::Contacts),
            3..6 => world.set_detail(Detail::Manifolds),
            6 => world.set_merged_manifolds(chance.0.bool()),
            7 => world.set_seamless_statics(chance.0.u8(..4) > 0),
            8 => world.shift_origin(chance.point(0.5))?,
            9 => world.set_period(Period::new(V::xy(chance.0.u8(..2) as f32 * 40.0, 0.0))?),
            10..16 => {
                let moved = world.ids().skip(1).map(|id| Ok((id, nudged(world.pose(id)?, chance))));
                world.set_poses(moved.collect::<Result<Vec<_>>>()?)?;
            }
            _ => {}
        }
        (0..chance.0.u8(..9)).try_for_each(|_| self.change(world, chance))
    }

    fn change(&self, world: &mut World<V>, chance: &mut Chance) -> Result<()> {
        let id = world.ids().nth(chance.0.usize(1..world.len())).unwrap();
        match chance.0.u8(..18) {
            0..3 => world.insert(self.any_body(chance)).map(drop),
            3..6 => world.remove(id).map(drop),
            6 => world.replace(id, self.any_body(chance)),
            7 => world.teleport(id, chance.pose(self.reach)),
            8 => world.set_enabled(id, chance.0.bool()),
            9 => world.set_body_margin(id, chance.0.f32() * 0.4),
            10 => world.set_expected_motion(id, chance.point(2.0)),
            11 => world.set_owner(id, chance.0.u32(..2)),
            12 => match chance.0.choice(world.last_step().overlaps()).copied() {
                Some(pair) if world.contains(pair.a()) && world.contains(pair.b()) => {
                    world.set_pair_ignored(pair, true)
                }
                _ => Ok(()),
            },
            _ => world.set_pose(id, nudged(world.pose(id)?, chance)),
        }
    }
}

fn nudged<V: Space>(pose: Pose<V>, chance: &mut Chance) -> Pose<V> {
    pose.with_position(pose.position() + chance.point(0.6))
}

/// The straight run tests every pair at every step, so this also holds kept results to fresh ones.
fn a_world_that_is_rewound_replays_the_same<V: Space>() -> Result<()> {
    let game = Game::<V>::new()?;
    let mut straight = game.start(Backend::cpu())?;
    let mut expected = Vec::new();
    for frame in 0..FRAMES {
        game.play(&mut straight, frame)?;
        straight.set_backend(Backend::cpu())?;
        straight.step()?;
        expected.push(Seen::of(&straight)?);
    }
    let count = |of: fn(&Seen<V>) -> usize| expected.iter().map(of).sum::<usize>();
    assert!(count(|seen| seen.events[1].len()) > 100 && count(|it| it.outcome.impacts.len()) > 10);

    for (seed, backend) in (0..).zip(backends()) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut world, mut saved) = (game.start(backend)?, World::new(Backend::cpu())?);
        for (frame, expected) in (0..).zip(&expected) {
            // A world may be saved before its changes, or between those and its step.
            let is_played = rng.bool();
            if is_played {
                game.play(&mut world, frame)?;
            }
            if rng.bool() {
                _ = world.query();
            }
            match rng.u8(..3) {
                0 => saved = world.clone(),
                _ => saved.clone_from(&world),
            }
            for _ in 0..rng.u8(..4) {
                game.play(&mut world, rng.u64(..))?;
                match rng.u8(..5) {
                    0 => drop(world.begin_step()?),
                    1 => _ = world.query(),
                    2 => {}
                    _ => _ = world.step()?,
                }
            }
            match rng.u8(..8) {
                0 if !world.backend().is_gpu() => world = saved.clone(),
                1 => world = clone_on_same_backend(&mut world, &saved),
                _ => world.clone_from(&saved),
            }
            assert_eq!(world.last_step().checksum(), saved.last_step().checksum());
            if !is_played {
                game.play(&mut world, frame)?;
            }
            world.step()?;
            assert!(Seen::of(&world)? == *expected, "frame {frame} with seed {seed}");
        }
    }
    Ok(())
}

fn clone_on_same_backend<V: Space>(world: &mut World<V>, saved: &World<V>) -> World<V> {
    world.clone_from(saved);
    let copy = world.clone();
    assert_eq!(copy.backend(), world.backend());
    copy
}

fn a_restored_world_tests_only_what_changed_and_keeps_its_filter<V: Space>() -> Result<()> {
    let mut world = World::<V>::new(Backend::cpu())?;
    let row = insert(&mut world, std::array::from_fn::<_, 80, _>(|at| ball(at as f32 * 0.9)));
    let saved_without_filter = world.clone();
    world.set_filter(move |pair, _| pair.a() != row[0]);
    world.step()?;
    let saved = world.clone();

    world.clone_from(&saved_without_filter);
    assert_eq!(world.step()?.began().len(), 79);
    world.clone_from(&saved);
    world.remove(row[40])?;
    world.clone_from(&saved);
    let step = world.step()?;
    assert_eq!((step.overlaps().len(), step.began(), step.ended()), (78, &[][..], &[][..]));
    assert_eq!(step.stats().time(jostle::Stage::Broad), None);
    Ok(())
}

fn steps_in_flight_end_with_a_rewind<V: Space>() -> Result<()> {
    let mut world = World::<V>::new(Backend::cpu())?;
    insert(&mut world, [ball(0.0), ball(0.5)]);
    let saved = world.clone();
    let pending = world.begin_step()?;
    world.clone_from(&saved);
    assert_eq!(world.finish_step(pending).unwrap_err().kind(), ErrorKind::Stale);
    assert_eq!(world.step()?.began().len(), 1);
    Ok(())
}

fn the_checksum_sees_the_least_difference<V: Space>() -> Result<()> {
    let checksum = |x: f32, generation: u32| {
        let mut world = World::<V>::new(Backend::cpu())?;
        for _ in 1..generation {
            let earlier = world.insert(ball(0.0))?;
            world.remove(earlier)?;
        }
        insert(&mut world, [ball(0.0), ball(x)]);
        world.step().map(|step| step.checksum())
    };
    assert_eq!(checksum(0.5, 1)?, checksum(0.5, 1)?);
    assert_ne!(checksum(0.5, 1)?, checksum(0.5_f32.next_up(), 1)?);
    assert_ne!(checksum(0.5, 1)?, checksum(0.5, 2)?);
    Ok(())
}

fn no_result_is_a_negative_zero<V: Space>() -> Result<()> {
    let mut world = World::<V>::new(Backend::cpu())?;
    let brick = Body::new(&Shape::cuboid(V::from_vec3([0.5; 3].into()))?);
    for x in [0.0, -1.0, 1.0] {
        world.insert(brick.clone().at(V::xy(x, -0.0)))?;
    }
    let contacts: Vec<_> = world.step()?.contacts().map(|(_, contact)| *contact).collect();
    assert_eq!(contacts.len(), 2);
    for contact in contacts.iter().flat_map(|contact| [*contact, contact.flipped()]) {
        let vectors = [contact.normal(), contact.point_a(), contact.point_b()];
        let numbers = vectors.into_iter().flat_map(|vector| vector.to_vec3().to_array());
        assert!(numbers.chain([contact.distance()]).all(|it| it.to_bits() != (-0_f32).to_bits()));
    }
    Ok(())
}

in_2d_and_3d!(
    a_world_that_is_rewound_replays_the_same,
    a_restored_world_tests_only_what_changed_and_keeps_its_filter,
    steps_in_flight_end_with_a_rewind,
    the_checksum_sees_the_least_difference,
    no_result_is_a_negative_zero,
);
