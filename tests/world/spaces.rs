//! Spaces, periods and pairs to ignore, against every image of every body in open space.

use std::collections::BTreeSet;

use fastrand::Rng;
use jostle::glam::{Vec3, ivec3, vec3};
use jostle::{
    Body, BodyId, CastOptions, Contact, Detail, Mover, Pair, Period, Pose, Posed, Ray, Result,
    Shape, World,
};

use crate::{Space, ball, insert, worlds};

in_2d_and_3d!(
    steps_match_brute_force,
    queries_match_brute_force,
    a_sweep_takes_the_short_way,
    a_step_that_fails_keeps_the_start_of_a_sweep,
    tiles_are_one_surface_across_a_seam,
    a_character_walks_round_and_round,
    what_could_meet_two_images_is_refused,
    an_ignored_pair_ends_and_is_forgotten_with_its_body,
);

/// On a lattice, so that every image is exact.
fn spot<V: Space>(rng: &mut Rng, reach: f32) -> V {
    V::from_vec3(Vec3::from_array(
        [(); 3].map(|()| ((rng.f32() * 2.0 - 1.0) * reach * 256.0).round() / 256.0),
    ))
}

fn scatter<V: Space>(rng: &mut Rng, count: usize) -> Result<Vec<Body<V>>> {
    let distant = Shape::compound([(Shape::sphere(0.4)?, V::xy(0.0, 7.0))])?;
    let shapes = [
        Shape::sphere(0.5)?,
        Shape::cuboid(V::from_vec3(vec3(0.6, 0.2, 0.4)))?,
        Shape::capsule(0.2, 0.5)?,
        distant,
    ];
    let body = |index: usize| {
        let pose = Pose::new(spot(rng, 6.0), V::turned(Default::default(), spot(rng, 2.0)));
        let space = (rng.u8(..8) > 0).then(|| rng.u32(..3));
        Body::new(&shapes[index % 4])
            .at(pose)
            .with_space(space)
            .with_static(index.is_multiple_of(5))
    };
    Ok((0..count).map(body).collect())
}

fn periods<V: Space>() -> impl Iterator<Item = Period<V>> {
    let lengths = [Vec3::ZERO, Vec3::splat(4.0), vec3(9.0, 0.0, 7.5), Vec3::splat(9.0)];
    lengths.into_iter().map(|lengths| Period::new(V::from_vec3(lengths)).unwrap())
}

/// The images of a body within `spread` periods of a point.
fn images<V: Space>(body: &Body<V>, period: Period<V>, near: V, spread: i32) -> Vec<Posed<'_, V>> {
    let (pose, lengths) = (body.pose(), period.lengths().to_vec3());
    let middle = body.shape().at(pose).unwrap().aabb().unwrap().center();
    let base = pose.position() + period.image_offset(near, middle);
    let range = |axis: usize| if lengths[axis] > 0.0 { -spread..=spread } else { 0..=0 };
    let cells =
        range(0).flat_map(|x| range(1).flat_map(move |y| range(2).map(move |z| ivec3(x, y, z))));
    let image = |cell: jostle::glam::IVec3| {
        pose.with_position(base + V::from_vec3(cell.as_vec3() * lengths))
    };
    cells.map(|cell| body.shape().at(image(cell)).unwrap()).collect()
}

fn share_space(one: Option<u32>, other: Option<u32>) -> bool {
    one.zip(other).is_none_or(|(a, b)| a == b)
}

fn brute_force<V: Space>(world: &World<V>) -> Result<Vec<(Pair, Contact<V>)>> {
    let bodies = world.ids().map(|id| Ok((id, world.body(id)?))).collect::<Result<Vec<_>>>()?;
    let mut contacts = Vec::new();
    for (place, (one, a)) in bodies.iter().enumerate() {
        let posed = world.posed(*one)?;
        for (other, b) in &bodies[place + 1..] {
            let pair = Pair::new(*one, *other);
            if share_space(a.space(), b.space())
                && !(a.is_static() && b.is_static())
                && !world.is_pair_ignored(pair)
            {
                for image in images(b, world.period(), posed.aabb().unwrap().center(), 0) {
                    let Some(contact) = posed.contact(&image, world.margin()) else { continue };
                    assert_eq!(
                        image.pose().position(),
                        b.pose().position() + world.image_offset(pair)?
                    );
                    contacts.push((pair, contact));
                }
            }
        }
    }
    Ok(contacts)
}

fn steps_match_brute_force<V: Space>() -> Result<()> {
    for mut world in worlds::<V>() {
        let rng = &mut Rng::with_seed(1);
        world.set_detail(Detail::Contacts);
        // Brute force tests each pair alone.
        world.set_seamless_statics(false);
        world.set_margin(0.0625)?;
        let ids = scatter(rng, 160)?
            .into_iter()
            .map(|it| world.insert(it))
            .collect::<Result<Vec<_>>>()?;
        let drifts: Vec<V> = ids.iter().map(|_| spot(rng, 0.05)).collect();
        let mut before = BTreeSet::new();
        for period in periods() {
            world.set_period(period);
            for frame in 0..20 {
                // All drift for long enough to have their pairs cached, and then only a few.
                for (&id, &drift) in
                    ids.iter().zip(&drifts).step_by(if frame < 12 { 1 } else { 30 })
                {
                    world.set_position(id, world.pose(id)?.position() + drift)?;
                }
                world.set_space(ids[rng.usize(..ids.len())], rng.bool().then(|| rng.u32(..3)))?;
                if let Some(&pair) = rng.choice(&before) {
                    world.set_pair_ignored(pair, true)?;
                }
                let (expected, step) = (brute_force(&world)?, world.step()?);
                assert!(
                    step.contacts().map(|(pair, it)| (pair, *it)).eq(expected),
                    "{period:?}, {frame}"
                );
                let now = BTreeSet::from_iter(step.overlaps().iter().copied());
                assert!(
                    now.difference(&before).eq(step.began())
                        && before.difference(&now).eq(step.ended())
                );
                before = now;
            }
        }
    }
    Ok(())
}

fn queries_match_brute_force<V: Space>() -> Result<()> {
    let (rng, mut world) = (&mut Rng::with_seed(2), worlds::<V>().next().unwrap());
    let bodies = scatter::<V>(rng, 40)?;
    let ids = bodies.iter().map(|it| world.insert(it.clone())).collect::<Result<Vec<_>>>()?;
    let (probe, dot) = (Shape::cuboid(V::from_vec3(Vec3::splat(0.7)))?, Shape::sphere(0.0)?);
    for period in periods() {
        world.set_period(period);
        for _ in 0..40 {
            let (point, motion, space) =
                (spot::<V>(rng, 12.0), spot::<V>(rng, 6.0), rng.bool().then(|| rng.u32(..3)));
            let (query, shape) = (world.query().with_space(space), probe.at(point)?);
            // Each body's least answer, in order of those.
            let ranked = |ask: &dyn Fn(&Posed<'_, V>) -> Option<f32>| {
                let asked =
                    ids.iter().zip(&bodies).filter(|(_, body)| share_space(body.space(), space));
                let least =
                    |body| images(body, period, point, 2).iter().filter_map(ask).reduce(f32::min);
                let mut answers =
                    Vec::from_iter(asked.filter_map(|(&id, body)| Some((id, least(body)?))));
                answers.sort_by(|a, b| a.1.total_cmp(&b.1));
                answers
            };
            let distances = |hits: &[(BodyId, jostle::Hit<V>)]| {
                Vec::from_iter(hits.iter().map(|it| (it.0, it.1.distance())))
            };

            let ray = Ray::between(point, point + motion)?;
            let expected = ranked(&|image| Some(image.cast_ray(&ray)?.distance()));
            assert_eq!(distances(&query.cast_ray_all(&ray)), expected);
            let first = world.query().with_space(space.map(|_| 9)).cast_ray(&ray.with_space(space));
            assert_eq!(distances(first.as_slice()).first(), expected.first());

            let expected =
                ranked(&|image| Some(shape.cast_shape(motion, image).unwrap()?.distance()));
            assert_eq!(
                distances(&query.cast_shape_all(&shape, motion, CastOptions::default())?),
                expected
            );
            assert_eq!(
                distances(query.cast_shape(&shape, motion)?.as_slice()).first(),
                expected.first()
            );

            let expected = ranked(&|image| shape.overlaps(image).then_some(0.0));
            assert!(query.overlapping(&shape).into_iter().eq(expected.iter().map(|it| it.0)));
            let expected =
                ranked(&|image| Some(dot.at(point).unwrap().contact(image, 1e3)?.distance()));
            assert_eq!(
                query.nearest(point, f32::INFINITY)?.map(|it| (it.0, it.1.distance())),
                Some(expected[0])
            );
        }
    }
    Ok(())
}

fn corridor<V: Space>(world: &mut World<V>) -> Result<()> {
    world.set_period(Period::new(V::xy(8.0, 0.0))?);
    Ok(())
}

/// Tiles whose tops are at y = 0, from x = 0 to 8.
fn floor<V: Space>(world: &mut World<V>) -> Result<()> {
    let tile = Shape::cuboid(V::from_vec3(Vec3::splat(0.5)))?;
    (0..8).try_for_each(|x| {
        world.insert(Body::new(&tile).at(V::xy(x as f32 + 0.5, -0.5)).with_static(true)).map(drop)
    })
}

fn a_sweep_takes_the_short_way<V: Space>() -> Result<()> {
    for mut world in worlds::<V>() {
        corridor(&mut world)?;
        let [_, post, bullet] =
            insert(&mut world, [ball(4.0), ball(16.0), ball(6.75).with_fast(true)]);
        world.step()?;
        world.set_position(bullet, V::xy(1.25, 0.0))?;
        let impacts = Vec::from_iter(world.step()?.impacts().map(|(pair, it)| (pair, *it)));
        assert!(impacts.len() == 1 && impacts[0].0 == Pair::new(post, bullet), "{impacts:?}");
        assert!(
            (impacts[0].1.time() - 0.1).abs() < 1e-3
                && (impacts[0].1.point().to_vec3().x - 15.5).abs() < 1e-3
        );
        let endless = Ray::new(V::xy(0.0, 3.0), V::xy(1.0, 0.0), f32::INFINITY)?;
        assert_eq!(world.query().cast_ray(&endless), None);
    }
    Ok(())
}

fn a_step_that_fails_keeps_the_start_of_a_sweep<V: Space>() -> Result<()> {
    for backend in crate::backends() {
        let mut world = World::<V>::new(backend.with_pair_limit(10))?;
        corridor(&mut world)?;
        let [post, bullet] = insert(&mut world, [ball(5.0), ball(6.75).with_fast(true)]);
        world.step()?;
        // The short way to here is through the side of the box, from the start's image at -1.25.
        world.set_position(bullet, V::xy(1.25, 0.0))?;
        let heap = insert(&mut world, [(); 6].map(|()| ball(0.0).at(V::xy(0.0, 9.0))));
        assert_eq!(world.step().unwrap_err().kind(), jostle::ErrorKind::PairLimit);

        heap.into_iter().try_for_each(|body| world.remove(body).map(drop))?;
        world.set_period(Period::default());
        let impacts = Vec::from_iter(world.step()?.impacts().map(|(pair, it)| (pair, it.time())));
        assert!(impacts.len() == 1 && impacts[0].0 == Pair::new(post, bullet), "{impacts:?}");
        assert!((impacts[0].1 - 0.75 / 5.5).abs() < 1e-5);
    }
    Ok(())
}

fn tiles_are_one_surface_across_a_seam<V: Space>() -> Result<()> {
    for (mut world, x) in worlds::<V>().zip([-0.0625, 36.0625]) {
        corridor(&mut world)?;
        floor(&mut world)?;
        world.insert(ball(0.0).at(V::xy(x, 0.4375)))?;
        let contacts = Vec::from_iter(world.step()?.contacts().map(|(pair, it)| (pair, *it)));
        assert_eq!(contacts.len(), 1);
        let ((pair, contact), at) = (contacts[0], world.period().wrap(V::xy(x, 0.0)));
        assert_eq!((contact.normal(), contact.point_a()), (V::xy(0.0, 1.0), at));
        assert_eq!(world.last_step().manifolds_between(pair)[0].points()[0].point_a(), at);
    }
    Ok(())
}

fn a_character_walks_round_and_round<V: Space>() -> Result<()> {
    let mut world = worlds::<V>().next().unwrap();
    corridor(&mut world)?;
    floor(&mut world)?;
    let (capsule, mover) = (Shape::capsule(0.25, 0.25)?, Mover::default());
    let (mut position, mut ground) = (V::xy(1.0, 0.5), None);
    for _ in 0..100 {
        let moved =
            mover.move_shape(&world.query(), &capsule.at(position)?, V::xy(0.25, -0.1), ground)?;
        assert!(
            (moved.position() - position).to_vec3().abs_diff_eq(Vec3::X * 0.25, 2e-3),
            "{moved:?}"
        );
        (position, ground) = (world.period().wrap(moved.position()), moved.ground());
        assert!(ground.is_some());
    }
    Ok(())
}

fn what_could_meet_two_images_is_refused<V: Space>() -> Result<()> {
    for mut world in worlds::<V>() {
        corridor(&mut world)?;
        let plane = |normal| Shape::half_space(normal).map(|shape| Body::new(&shape));
        insert(&mut world, [ball(99.0), plane(V::xy(0.0, 1.0))?]);
        for (body, field) in
            [(Body::new(&Shape::sphere(2.0)?), "size"), (plane(V::xy(0.1, 1.0))?, "normal")]
        {
            let bad = world.insert(body)?;
            for _ in 0..2 {
                let error = world.step().unwrap_err();
                assert_eq!(
                    (error.index(), error.field()),
                    (Some(bad.index()), Some(field)),
                    "{error}"
                );
            }
            world.remove(bad)?;
            assert_eq!(world.step()?.overlaps().len(), 1);
        }
        let (dot, motion) = (Shape::sphere(0.0)?, V::xy(600.0, 0.0));
        assert_eq!(
            world.query().cast_shape(&dot.at(V::default())?, motion).unwrap_err().field(),
            Some("motion")
        );
    }
    Ok(())
}

fn an_ignored_pair_ends_and_is_forgotten_with_its_body<V: Space>() -> Result<()> {
    for mut world in worlds::<V>() {
        let [a, b] = insert(&mut world, [ball(0.0), ball(0.5)]);
        let pair = Pair::new(a, b);
        let pending = world.begin_step()?;
        world.set_pair_ignored(pair, true)?;
        assert_eq!(world.finish_step(pending)?.began(), [pair]);
        assert_eq!(world.step()?.ended(), [pair]);
        world.set_pair_ignored(pair, false)?;
        assert_eq!(world.step()?.began(), [pair]);
        world.set_pair_ignored(pair, true)?;
        world.remove(b)?;
        assert!(
            world.set_pair_ignored(pair, true).is_err()
                && world.set_pair_ignored(Pair::new(a, a), true).is_err()
        );
        let [heir] = insert(&mut world, [ball(0.5)]);
        assert_eq!((heir.index(), world.step()?.began()), (b.index(), &[Pair::new(a, heir)][..]));
    }
    Ok(())
}
