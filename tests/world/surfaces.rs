//! Static bodies that act as one surface, and the world's other settings for surfaces.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use jostle::glam::{Quat, Vec3, vec3};
use jostle::{
    Backend, Body, BodyId, CastOptions, Pair, Pose, Ray, Result, Shape, Shape3, Step, Support,
    World, World3,
};

use crate::Space;
use crate::chance::Chance;
use crate::model::Model;

type Change<'a, V> = &'a dyn Fn(&mut World<V>) -> Result<()>;

fn cube<V: Space>(half: f32) -> Body<V> {
    Body::new(&Shape::cuboid(V::from_vec3(Vec3::splat(half))).unwrap())
}

fn tile<V: Space>(x: i8, y: i8) -> Body<V> {
    cube(0.5).at(V::xy(f32::from(x) + 0.5, f32::from(y) + 0.5)).with_static(true)
}

/// A floor with its top at y = 0 and a wall from x = 6 on, and `mover` inserted in the midst of it.
fn level<V: Space>(mover: Body<V>) -> Result<(World<V>, BodyId)> {
    let mut world = World::new(Backend::cpu())?;
    (-4..2).try_for_each(|x| world.insert(tile(x, -1)).map(drop))?;
    let mover = world.insert(mover)?;
    (2..7).try_for_each(|x| world.insert(tile(x, -1)).map(drop))?;
    (0..2).try_for_each(|y| world.insert(tile(6, y)).map(drop))?;
    Ok((world, mover))
}

/// The directions in which `body` is pushed.
fn pushes<V: Space>(step: &Step<V>, body: BodyId) -> Vec<V> {
    let toward = |pair: Pair, normal: V| if pair.b() == body { normal } else { -normal };
    let contacts = step.contacts_of(body).map(|(pair, contact)| toward(pair, contact.normal()));
    contacts.chain(step.manifolds_of(body).map(|(pair, m)| toward(pair, m.normal()))).collect()
}

fn is_near<V: Space>(found: V, expected: V) -> bool {
    (found - expected).to_vec3().length() < 1e-4
}

fn bodies_cross_the_seams_of_a_tile_map<V: Space>() -> Result<()> {
    for body in [cube::<V>(0.4), Body::new(&Shape::sphere(0.4)?)] {
        let (mut world, mover) = level(body)?;
        for k in -600..1000 {
            world.set_position(mover, V::xy(k as f32 * 0.005 + 0.002, 0.39))?;
            let pushes = pushes(world.step()?, mover);
            assert!(
                !pushes.is_empty() && pushes.iter().all(|&push| is_near(push, V::xy(0.0, 1.0)))
            );
        }
    }
    Ok(())
}

fn bodies_cross_the_seams_of_chunks_that_have_parts<V: Space>() -> Result<()> {
    let brick = cube::<V>(0.5).shape().clone();
    let chunk = Shape::compound([0.5, 1.5].map(|x| (brick.clone(), V::xy(x, -0.5))))?;
    let mut world = World::new(Backend::cpu())?;
    let left = world.insert(Body::new(&chunk).at(V::xy(-2.0, 0.0)).with_static(true))?;
    let mover = world.insert(cube(0.4))?;
    let right = world.insert(Body::new(&chunk).with_static(true))?;
    for x in (-200..200).map(|k| k as f32 * 0.005 + 0.002) {
        world.set_position(mover, V::xy(x, 0.39))?;
        let step = world.step()?;
        let pushes = pushes(step, mover);
        assert!(!pushes.is_empty() && pushes.iter().all(|&push| is_near(push, V::xy(0.0, 1.0))));
        let touched = [(left, x < 0.4), (right, x > -0.4)].into_iter().filter(|it| it.1);
        assert!(step.overlaps().iter().copied().eq(touched.map(|it| Pair::new(mover, it.0))));
    }
    Ok(())
}

fn tiles_bear_a_body_at_any_angle_as_one_slab_does<V: Space>() -> Result<()> {
    let slab = Shape::cuboid(V::from_vec3(Vec3::new(9.0, 0.5, 0.5)))?;
    let slab = slab.at(V::xy(0.0, -0.5))?;
    let mut random = fastrand::Rng::with_seed(1);
    let bodies = [cube::<V>(0.25), Body::new(&Shape::capsule(0.2, 0.2)?)];
    for body in bodies.iter().cycle().take(2000) {
        let tilt = random.f32().powi(4) * 3.0;
        let turned = Pose::new(V::default(), V::turned(body.pose().rotation(), Vec3::Z * tilt));
        let lowest = body.shape().at(turned)?.aabb().unwrap().min().to_vec3().y;
        let place = V::xy(random.f32() * 6.0 - 3.0, -lowest - 0.001 - 0.02 * random.f32());
        let pose = turned.with_position(place);
        let (mut world, mover) = level(body.clone().at(pose))?;
        let step = world.step()?;
        assert!(pushes(step, mover).iter().all(|&push| is_near(push, V::xy(0.0, 1.0))), "{pose:?}");
        let deepest = step.manifolds().map(|(_, it)| it.distance()).fold(f32::MAX, f32::min);
        let on_slab = slab.contact(&body.shape().at(pose)?, 0.0).unwrap().distance();
        assert!((deepest - on_slab).abs() < 1e-5, "{deepest} for {on_slab} at {pose:?}");
    }
    Ok(())
}

fn a_face_that_another_body_covers_gives_no_contact<V: Space>() -> Result<()> {
    // The second floor is a little higher than the first, or the same twice over.
    for (height, body) in [(0.005, cube::<V>(0.25)), (0.0, Body::new(&Shape::sphere(0.25)?))] {
        let mut world = World::new(Backend::cpu())?;
        world.insert(tile(0, -1))?;
        world.insert(tile(0, -1).at(V::xy(0.5, height - 0.5)))?;
        world.insert(body.at(V::xy(0.5, 0.24)))?;
        let step = world.step()?;
        let depths: Vec<_> = step.manifolds().map(|(_, manifold)| -manifold.distance()).collect();
        assert_eq!((step.overlaps().len(), depths.len()), (2, 1));
        assert!((depths[0] - (0.01 + height)).abs() < 1e-6);
    }
    Ok(())
}

fn the_surface_changes_no_overlap_and_no_contact_with_a_lone_static_body<V: Space>() -> Result<()> {
    let mut model = Model::<V>::new(Backend::cpu(), 5, 0)?;
    model.shapes.retain(|shape| shape.at(V::default()).is_ok_and(|it| it.aabb().is_some()));
    model.reach = 0.8 * 300f32.powf(1.0 / V::DIM as f32);
    (0..300).try_for_each(|_| model.insert_any().map(drop))?;
    model.world.set_margin(0.05)?;
    let alone = model.expect()?;
    model.world.set_seamless_statics(true);
    let step = model.world.step()?;
    assert_eq!(step.overlaps(), alone.overlaps);

    let is_static = |body: BodyId| model.bodies[&body].is_static();
    let has_static = |pair: &Pair| is_static(pair.a()) || is_static(pair.b());
    let mut compared = 0;
    for (pair, contact) in alone.contacts.iter().filter(|(pair, _)| has_static(pair)) {
        let mover = if is_static(pair.a()) { pair.b() } else { pair.a() };
        if step.overlaps_of(mover).filter(has_static).count() == 1 {
            assert_eq!(step.contact_between(*pair), Some(contact));
            compared += 1;
        }
    }
    assert!(compared > 20, "{compared}");
    Ok(())
}

/// A box that counts how often it is asked about.
struct CountedTile(Arc<AtomicUsize>);

impl<V: Space> Support<V> for CountedTile {
    fn support(&self, direction: V) -> V {
        self.0.fetch_add(1, Relaxed);
        V::from_vec3(direction.to_vec3().signum() * 0.5)
    }
}

fn a_cast_asks_about_each_tile_a_bounded_number_of_times<V: Space>() -> Result<()> {
    let calls = Arc::new(AtomicUsize::new(0));
    let tile = Shape::custom(CountedTile(Arc::clone(&calls)))?;
    let calls_a_tile = |count: u8| -> Result<[usize; 2]> {
        let mut world = World::<V>::new(Backend::cpu())?;
        for x in 0..count {
            world.insert(Body::new(&tile).at(V::xy(f32::from(x) + 0.5, -0.5)).with_static(true))?;
        }
        let middle = f32::from(count) / 2.0;
        let plank = Shape::cuboid(V::from_vec3(Vec3::new(middle - 0.25, 0.25, 0.25)))?;
        let plank = plank.at(V::xy(middle, 1.0))?;
        let (query, down) = (world.query(), V::xy(0.0, -2.0));
        calls.store(0, Relaxed);
        let (body, first) = query.cast_shape(&plank, down)?.unwrap();
        let for_first = calls.swap(0, Relaxed);
        let all = query.cast_shape_all(&plank, down, CastOptions::default())?;
        assert_eq!((all.len(), all[0]), (count.into(), (body, first)));
        assert!(all.iter().all(|(_, hit)| is_near(hit.normal(), V::xy(0.0, 1.0))));
        Ok([for_first, calls.load(Relaxed)].map(|calls| calls / usize::from(count)))
    };
    let [few, many] = [calls_a_tile(16)?, calls_a_tile(128)?];
    assert!(many[0] <= 2 * few[0] && many[1] <= 2 * few[1], "{few:?} grew to {many:?}");
    Ok(())
}

fn only_what_a_body_can_touch_buries_an_edge<V: Space>() -> Result<()> {
    let (mut world, mover) = level(cube::<V>(0.4).at(V::xy(-0.398, 0.39)))?;
    let under = world.query().containing(V::xy(-0.5, -0.5))?[0];
    let trips = |world: &mut World<V>| {
        pushes(world.step().unwrap(), mover).iter().any(|&push| is_near(push, V::xy(-1.0, 0.0)))
    };
    assert!(!trips(&mut world));
    let changes: [Change<V>; 6] = [
        &|world| world.set_enabled(under, false),
        &|world| world.set_layers(under, 0),
        &|world| world.set_static(under, false),
        &|world| world.replace(under, tile(-1, -1).with_sensor(true)),
        &|world| {
            world.set_filter(move |pair, _| pair.other(under).is_none());
            Ok(())
        },
        &|world| {
            world.set_seamless_statics(false);
            Ok(())
        },
    ];
    for change in changes {
        change(&mut world)?;
        assert!(trips(&mut world));
        world.replace(under, tile(-1, -1))?;
        world.clear_filter();
        world.set_seamless_statics(true);
        assert!(!trips(&mut world));
    }
    Ok(())
}

fn steps_with_few_changes_give_the_results_of_full_ones<V: Space>() -> Result<()> {
    let mut twins = [World::<V>::new(Backend::cpu())?, World::new(Backend::cpu())?];
    let (mut chance, mut ids, mut contacts) = (Chance::new(11), Vec::new(), 0);
    let any_body = |chance: &mut Chance| {
        let (x, y) = (chance.0.i8(-50..50), chance.0.i8(..) / 32 * 4);
        let place =
            V::xy(f32::from(x) + chance.0.f32(), f32::from(y) + 1.35 + 0.1 * chance.0.f32());
        if chance.0.bool() {
            tile(x, y)
        } else {
            cube(0.4).at(place).with_fast(x % 2 == 0).with_layers(2).with_mask(1)
        }
    };
    for frame in 0..1700 {
        let (body, at) = (any_body(&mut chance), chance.0.usize(..1500));
        let (nudge, kind) = (chance.point::<V>(0.3), chance.0.u8(..4));
        for (twin, world) in twins.iter_mut().enumerate() {
            if frame < 1500 {
                ids.extend(Some(world.insert(body.clone())?).filter(|_| twin == 0));
                continue;
            }
            // A body's neighbours in the map, and a filter that changes its mind about a few pairs.
            let flip = frame / 10;
            world.set_filter(move |pair, _| (pair.a().index() + flip) % 97 != 0);
            match kind {
                0 => world.replace(ids[at], body.clone())?,
                1 => world.set_enabled(ids[at], frame % 2 == 0)?,
                _ => world.set_position(ids[at], world.pose(ids[at])?.position() + nudge)?,
            }
        }
        if frame >= 1500 {
            let [ours, full] = &mut twins;
            full.set_backend(Backend::cpu())?;
            let (ours, full) = (ours.step()?, full.step()?);
            assert!(ours.contacts().eq(full.contacts()) && ours.manifolds().eq(full.manifolds()));
            assert!(ours.impacts().eq(full.impacts()) && ours.overlaps() == full.overlaps());
            contacts += ours.contacts().count();
        }
    }
    assert!(contacts > 50_000, "{contacts}");
    Ok(())
}

fn casts_that_land_on_a_seam_get_the_normal_of_the_surface<V: Space>() -> Result<()> {
    let (world, _) = level(cube::<V>(0.1).at(V::xy(0.0, 9.0)))?;
    let (up, block) = (V::xy(0.0, 1.0), cube::<V>(0.25));
    for (x, slant) in
        (-2..4i8).flat_map(|x| [-1.0, -0.5, 0.0, 0.5, 1.0].map(|slant| (f32::from(x), slant)))
    {
        let motion = V::xy(slant, -1.0);
        let ray = Ray::new(V::xy(x, 0.0) - motion, motion, 9.0)?;
        assert!(world.query().cast_ray_all(&ray).iter().take(1).all(|(_, hit)| hit.normal() == up));
        for side in [-0.25, 0.25] {
            let block = block.shape().at(V::xy(x + side, 0.25) - motion)?;
            let (_, hit) = world.query().cast_shape(&block, motion * 2.0)?.unwrap();
            assert!(is_near(hit.normal(), up), "{hit:?}");
        }
    }
    Ok(())
}

fn a_sliding_body_passes_the_seams_and_meets_the_wall<V: Space>() -> Result<()> {
    for (body, height) in [cube::<V>(0.4), Body::new(&Shape::sphere(0.4)?)]
        .iter()
        .flat_map(|body| [0.39, 0.4].map(|height| (body, height)))
    {
        let (mut world, mover) = level(body.clone().at(V::xy(-3.0, height)).with_fast(true))?;
        let sliding = CastOptions::default().with_sliding(true);
        let (posed, motion) = (world.posed(mover)?, V::xy(10.0, 0.0));
        let (wall, hit) =
            world.query().excluding(&[mover]).cast_shape_with(&posed, motion, sliding)?.unwrap();
        assert!(
            (hit.distance() - 8.6).abs() < 1e-4 && is_near(hit.normal(), V::xy(-1.0, 0.0)),
            "{hit:?}"
        );

        world.set_position(mover, V::xy(7.0, height))?;
        let impacts: Vec<_> = world.step()?.impacts().collect();
        assert!(impacts.len() == 1 && impacts[0].0 == Pair::new(mover, wall), "{impacts:?}");
        assert!((impacts[0].1.time() - 0.86).abs() < 1e-5);
    }
    Ok(())
}

fn manifolds_that_share_a_normal_merge<V: Space>() -> Result<()> {
    let mut world = World::<V>::new(Backend::cpu())?;
    let brick = cube::<V>(0.5).shape().clone();
    let floor = Shape::compound((-9..9i8).map(|x| (brick.clone(), V::xy(x.into(), -0.5))))?;
    world.insert(Body::new(&floor))?;
    world.insert(cube(2.0).at(V::xy(0.1, 1.99)))?;
    let lengths: Vec<_> = world.step()?.manifolds().map(|(_, m)| m.points().len()).collect();
    assert_eq!(lengths, [2 * V::DIM - 2]);
    world.set_merged_manifolds(false);
    assert_eq!(world.step()?.manifolds().count(), 5);
    Ok(())
}

in_2d_and_3d!(
    bodies_cross_the_seams_of_a_tile_map,
    bodies_cross_the_seams_of_chunks_that_have_parts,
    tiles_bear_a_body_at_any_angle_as_one_slab_does,
    a_face_that_another_body_covers_gives_no_contact,
    the_surface_changes_no_overlap_and_no_contact_with_a_lone_static_body,
    a_cast_asks_about_each_tile_a_bounded_number_of_times,
    only_what_a_body_can_touch_buries_an_edge,
    steps_with_few_changes_give_the_results_of_full_ones,
    casts_that_land_on_a_seam_get_the_normal_of_the_surface,
    a_sliding_body_passes_the_seams_and_meets_the_wall,
    manifolds_that_share_a_normal_merge,
);

#[test]
fn a_body_in_a_thin_wall_is_lifted_off_the_ground_and_leaves_sideways() {
    let mut rng = fastrand::Rng::with_seed(1);
    let ground = Shape3::cuboid(vec3(30.0, 0.5, 30.0)).unwrap();
    let wall = Shape3::cuboid(vec3(3.0, 1.25, 0.1)).unwrap();
    let people = [Shape3::capsule(0.25, 0.6), Shape3::cuboid(vec3(0.2, 0.85, 0.2))];
    for person in people.map(Result::unwrap) {
        for _ in 0..100 {
            let yaw = Quat::from_rotation_y(rng.f32() * 3.0);
            let place = yaw * vec3(rng.f32() * 4.0 - 2.0, 0.84, rng.f32() * 0.4 - 0.2);
            let mut world = World3::new(Backend::cpu()).unwrap();
            world.insert(Body::new(&ground).at(Vec3::Y * -0.5).with_static(true)).unwrap();
            let upright = Pose::new(Vec3::Y * 1.24, yaw);
            world.insert(Body::new(&wall).at(upright).with_static(true)).unwrap();
            world.insert(Body::new(&person).at(place)).unwrap();
            let step = world.step().unwrap();
            let mut contacts = step.contacts().map(|(_, contact)| contact);
            let [lift, sideways] = [(); 2].map(|()| contacts.next().unwrap());
            assert!(lift.normal().y > 0.999, "{lift:?} at {place}");
            assert!((lift.distance() + 0.01).abs() < 1e-4, "{lift:?} at {place}");
            assert!(sideways.normal().y.abs() < 1e-3, "{sideways:?} at {place}");
            assert!(sideways.distance() > -0.4, "{sideways:?} at {place}");
        }
    }
}
