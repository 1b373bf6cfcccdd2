//! What a `GpuWorld` says when it can't give everything, and what a step costs.

use fastrand::Rng;
use jostle::embed::{BodySource, Column, GpuWorld3, LEVEL, Report, Status};
use jostle::glam::{Quat, Vec3, uvec3, vec3};
use jostle::{Body, ErrorKind, Period, Shape3};
use jostle_scenes::resident::{Contact, keep_deepest};

use crate::bodies::{
    Both, HOST, composite, convex, heap, new_contacts, read, step, terrain, vector,
};

fn pairs_of(mut contacts: Vec<Contact>) -> Vec<[u32; 2]> {
    keep_deepest(&mut contacts);
    contacts.iter().map(|contact| contact.bodies).collect()
}

fn floor(cells: u32) -> Body<Vec3> {
    let (vertices, triangles) = terrain(cells, 4.0, |_| 0.0);
    Body::new(&Shape3::mesh(&vertices, &triangles).unwrap())
}

#[test]
fn each_stage_that_runs_out_of_room_says_how_much_it_needs() {
    let ball = Shape3::sphere(1.0).unwrap();
    let beads = Shape3::compound([0.0, 0.1, 0.2].map(|x| (ball.clone(), Vec3::X * x))).unwrap();
    let bodies = Vec::from_iter((0..140).map(|k| Body::new(&beads).at(Vec3::Y * k as f32 * 0.003)));
    let Both { rows, gpu: mut world, .. } = Both::new(&bodies, &[], 0.0);
    let (mut contacts, mut reports) = (new_contacts(), Vec::new());
    // The first runs out in every stage, and its report makes room in them all.
    while reports.last().is_none_or(|last: &Report| last.status() == Status::OutOfRoom) {
        reports.push(step(&mut world, &rows.source(), &mut contacts));
        assert!(reports.len() <= 2 && reports[reports.len() - 1].count() <= contacts.capacity());
    }
    let last = reports[reports.len() - 1];
    assert_eq!((reports[0].status(), reports[0].needed_pairs()), (Status::OutOfRoom, 9730));
    assert_eq!(
        (last.status(), last.needed_part_pairs(), last.count()),
        (Status::Complete, 9 * 9730, last.needed())
    );

    for (short_of, status) in [(1, Status::OutOfRoom), (0, Status::Complete)] {
        let mut exact = new_contacts();
        exact.reserve(last.needed() - short_of);
        exact.reserve_pairs(last.needed_pairs(), last.needed_part_pairs());
        assert_eq!(step(&mut world, &rows.source(), &mut exact).status(), status);
    }
    for limit in [100, 20_000] {
        let mut limited = new_contacts().with_pair_limit(limit);
        limited.reserve_pairs(100_000, 100_000);
        assert_eq!(step(&mut world, &rows.source(), &mut limited).status(), Status::OverLimit);
    }
    let share = |share| {
        contacts.set_share(share, 4).unwrap();
        let count = step(&mut world, &rows.source(), &mut contacts).count();
        pairs_of(read(contacts.contacts(), count)).len()
    };
    let shares = [0, 1, 2, 3].map(share);
    assert!(
        shares.iter().sum::<usize>() == 9730 && shares.iter().all(|&pairs| pairs > 1500),
        "{shares:?}"
    );
}

#[test]
fn bad_dead_and_filtered_bodies_are_left_out() {
    let mut rows = [[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0_f32]; 9];
    (rows[1][0], rows[2][1], rows[3][6], rows[4][3]) = (f32::NAN, 1e18, 0.0, f32::INFINITY);
    let (poses, shapes) = (HOST.storage(&rows), HOST.storage(&[0, 0, 0, 0, 0, 1, 0, 0, 0_u32]));
    let (masks, live) = (HOST.storage(&[1, 1, 1, 1, 1, 1, 1, 2, 1_u32]), HOST.storage(&[8_u32]));
    let bodies = BodySource::new(9, Column::new(&poses, 0, 28), Column::new(&shapes, 0, 4))
        .with_rotations(Column::<Quat>::new(&poses, 12, 28))
        .with_masks(Column::new(&masks, 0, 4))
        .with_live_count(&live, 0);
    let mut world = GpuWorld3::new(&HOST.gpu, &[Shape3::cuboid(Vec3::ONE).unwrap()]).unwrap();
    let level = [floor(1).with_layers(2), floor(1).with_enabled(false)];
    HOST.submit(|encoder| world.record_level(encoder, &level)).unwrap();
    let mut contacts = new_contacts();
    let report = step(&mut world, &bodies, &mut contacts);
    assert_eq!((report.status(), report.invalid()), (Status::Complete, 5));
    assert_eq!(pairs_of(read(contacts.contacts(), report.count())), [[0, 6], [7, LEVEL]]);
}

#[test]
fn the_level_can_change_and_one_that_was_not_submitted_leaves_a_step_unfinished() {
    let ball = Body::new(&Shape3::sphere(0.5).unwrap());
    let Both { rows, gpu: mut world, .. } =
        Both::new(&[ball.clone().at(vec3(0.3, 0.4, 0.1))], &[], 0.0);
    let (mut contacts, ground) = (new_contacts(), floor(4));
    for (level, distances) in [
        (vec![ground.clone()], vec![-0.1]),
        (vec![ground.clone().at(Vec3::Y * 0.2)], vec![-0.3]),
        (vec![ball.at(vec3(0.3, 1.0, 0.1)), ground.clone()], vec![-0.4, -0.1]),
        (vec![], vec![]),
    ] {
        HOST.submit(|encoder| world.record_level(encoder, &level)).unwrap();
        let count = step(&mut world, &rows.source(), &mut contacts).count();
        let mut found = read::<Contact>(contacts.contacts(), count);
        found.sort_by_key(|contact| contact.bodies);
        assert_eq!(
            found.iter().map(|it| (it.distance * 1e4).round() / 1e4).collect::<Vec<_>>(),
            distances
        );
    }
    world
        .record_level(&mut HOST.device.create_command_encoder(&Default::default()), &[ground])
        .unwrap();
    assert_eq!(step(&mut world, &rows.source(), &mut contacts).status(), Status::Unfinished);
    let ray = jostle::Ray3::new(Vec3::Y, Vec3::NEG_Y, 9.0).unwrap();
    assert_eq!(world.cast_rays(&rows.source(), &[ray]).unwrap_err().kind(), ErrorKind::Device);
}

#[test]
fn shapes_that_the_device_cannot_take_are_refused() {
    let ball = Shape3::sphere(1.0).unwrap();
    let mut world = GpuWorld3::new(&HOST.gpu, &[]).unwrap();
    let egg = ball.scaled(vec3(1.0, 2.0, 1.0)).unwrap();
    let field = Shape3::height_field(&[[0.0; 2]; 2], jostle::glam::Vec2::ONE).unwrap();
    for bad in [field, Shape3::half_space(Vec3::Y).unwrap(), egg] {
        let error = world.set_shapes(&[ball.clone(), bad]).unwrap_err();
        assert_eq!((error.kind(), error.index()), (ErrorKind::InvalidInput, Some(1)));
    }
    let tenfold = |shape: Shape3, _| {
        Shape3::compound((0..10).map(|k| (shape.clone(), Vec3::X * k as f32))).unwrap()
    };
    assert_eq!(
        world.set_shapes(&[(0..12).fold(ball.clone(), tenfold)]).unwrap_err().kind(),
        ErrorKind::BodyLimit
    );
    let error = HOST
        .submit(|encoder| world.record_level(encoder, &[Body::new(&ball).at(Vec3::NAN)]))
        .unwrap_err();
    assert_eq!((error.field(), error.index()), (Some("position"), Some(0)));
    assert!(world.set_margin(-1.0).is_err() && new_contacts().set_share(0, 3).is_err());
}

#[test]
fn a_plate_on_thousands_of_triangles_touches_each_and_its_list_is_sorted() {
    let plate = Shape3::cuboid(vec3(5.0, 0.5, 5.0)).unwrap();
    let moving = [plate.clone(), Shape3::compound([(plate, Vec3::ZERO)]).unwrap()];
    let mut both =
        Both::new(&moving.map(|shape| Body::new(&shape).at(Vec3::Y * 0.5)), &[floor(50)], 0.01);
    let mut contacts = new_contacts().with_sorted_lists();
    let found = both.read(&mut contacts);
    let offsets = read::<u32>(contacts.offsets(), 3);
    assert_eq!(offsets, [0, 5001, 10_002]);
    for list in read::<u32>(contacts.lists(), 10_002).chunks(5001) {
        assert!(list[1..].iter().map(|&entry| found[entry as usize].parts[1]).eq(0..5000));
    }
}

#[test]
fn a_step_of_every_kind_of_shape_takes_at_most_37_dispatches_and_in_steady_state_makes_nothing() {
    let rng = &mut Rng::with_seed(1);
    let shapes = [convex::<Vec3>(rng, 0.5), composite(rng)].concat();
    // With this many, the broad phase has all the dispatches that it has for up to 131,072.
    let bodies = heap(rng, &shapes, 5000, (Vec3::ZERO, 4.0));
    let (rows, shapes) =
        jostle_scenes::resident::Rows::new(&HOST, &bodies, |index| index % shapes.len());
    let mut world = GpuWorld3::new(&HOST.gpu, &shapes).unwrap();
    HOST.submit(|encoder| world.record_level(encoder, &[floor(4)])).unwrap();
    let mut contacts = new_contacts().with_manifolds().with_sorted_lists();
    let [_, _, last] = [(); 3].map(|()| step(&mut world, &rows.source(), &mut contacts));
    assert_eq!(
        (last.status(), last.stats().objects_created(), last.stats().uploaded_bytes()),
        (Status::Complete, 0, 0)
    );
    assert!(last.stats().dispatches() <= 37, "{}", last.stats().dispatches());

    let (found, offsets) =
        (read::<Contact>(contacts.contacts(), last.count()), read::<u32>(contacts.offsets(), 5001));
    let lists = read::<u32>(contacts.lists(), offsets[5000] as usize);
    assert_eq!(
        lists.len(),
        found.iter().map(|it| 1 + usize::from(it.bodies[1] < 5000)).sum::<usize>()
    );
    for (body, ends) in (0..).zip(offsets.windows(2)) {
        let list =
            lists[ends[0] as usize..ends[1] as usize].iter().map(|&entry| found[entry as usize]);
        assert!(list.clone().all(|contact| contact.bodies.contains(&body)));
        assert!(list.map(|it| (it.bodies, it.parts, it.id)).is_sorted_by(|p, q| p < q));
    }
}

/// Unit cubes in columns of six on the plane y = 0, each touching all its neighbours.
fn stacks(side: u32) -> Vec<Vec3> {
    let place =
        |k: u32| uvec3(k % side, k / (side * side), k / side % side).as_vec3() + Vec3::Y * 0.5;
    (0..side * side * 6).map(|k| place(k) * 0.999).collect()
}

fn slab() -> Body<Vec3> {
    Body::new(&Shape3::cuboid(vec3(500.0, 1.0, 500.0)).unwrap()).at(Vec3::NEG_Y)
}

#[test]
fn a_small_stack_fits_at_once_and_a_large_one_keeps_its_floor() {
    let cube = Shape3::cuboid(Vec3::splat(0.5)).unwrap();
    let boxed = Shape3::compound([(cube.clone(), Vec3::ZERO)]).unwrap();
    let (vertices, triangles) = terrain(3, 100.0, |_| 0.0);
    let mesh = Body::new(&Shape3::mesh(&vertices, &triangles).unwrap());
    for (side, shape, ground) in
        [(12, &cube, slab()), (42, &cube, slab()), (42, &cube, mesh), (36, &boxed, slab())]
    {
        let positions = stacks(side);
        let buffer = HOST.storage(&positions);
        let bodies = BodySource::new(positions.len(), Column::new(&buffer, 0, 12), 0);
        let mut world = GpuWorld3::new(&HOST.gpu, std::slice::from_ref(shape)).unwrap();
        HOST.submit(|encoder| world.record_level(encoder, &[ground])).unwrap();
        let mut contacts = new_contacts().with_manifolds();
        let report = step(&mut world, &bodies, &mut contacts);
        assert_eq!(report.status(), if side == 12 { Status::Complete } else { Status::OutOfRoom });
        let mut on_floor = pairs_of(read(contacts.contacts(), report.count()));
        on_floor.retain(|pair| pair[1] == LEVEL);
        assert_eq!(on_floor.len() as u32, side * side, "{shape:?}");
    }
}

#[test]
fn contacts_with_the_level_take_the_places_of_others() {
    let ball = Body::new(&Shape3::sphere(1.0).unwrap());
    let Both { rows, gpu: mut world, .. } = Both::new(&vec![ball; 100], &[slab()], 0.0);
    let mut contacts = new_contacts();
    contacts.reserve_pairs(6000, 6000);
    let report = step(&mut world, &rows.source(), &mut contacts);
    assert_eq!((report.status(), report.count(), report.needed()), (Status::OutOfRoom, 1600, 5050));
    let found = pairs_of(read(contacts.contacts(), report.count()));
    assert_eq!((found.len(), found.iter().filter(|pair| pair[1] == LEVEL).count()), (1600, 100));
}

#[test]
fn many_convex_bodies_take_30_dispatches_and_700_bytes_each() {
    const BODIES: usize = 100_000;
    let rng = &mut Rng::with_seed(2);
    let positions = HOST.storage(&Vec::from_iter((0..BODIES).map(|_| vector::<Vec3>(rng) * 400.0)));
    let bodies = BodySource::new(BODIES, Column::new(&positions, 0, 12), 0);
    let mut world = GpuWorld3::new(&HOST.gpu, &convex(rng, 0.5)).unwrap();
    let mut cost = |ground: Body<Vec3>, mut contacts: jostle::embed::GpuContacts| {
        HOST.submit(|encoder| world.record_level(encoder, &[ground])).unwrap();
        let [_, report] = [(); 2].map(|()| step(&mut world, &bodies, &mut contacts));
        assert_eq!(report.status(), Status::Complete);
        (report.stats().dispatches(), report.stats().device_bytes() as usize / BODIES)
    };
    let costs = [
        cost(slab(), new_contacts().with_manifolds()),
        cost(slab(), new_contacts().with_manifolds().with_sorted_lists()),
        cost(floor(50), new_contacts().with_manifolds()),
    ];
    let budgets = [(24, 700), (30, 750), (30, 1500)];
    assert!(
        costs.iter().zip(budgets).all(|(cost, most)| cost.0 <= most.0 && cost.1 <= most.1),
        "{costs:?}"
    );
}

#[test]
fn a_body_of_the_level_that_is_too_wide_for_the_period_is_an_error() {
    let mut world = GpuWorld3::new(&HOST.gpu, &[]).unwrap();
    world.set_period(Period::new(vec3(17.0, 0.0, 0.0)).unwrap());
    let turned = floor(1).at(jostle::Pose::new(Vec3::ZERO, Quat::from_rotation_y(0.5)));
    HOST.submit(|encoder| world.record_level(encoder, &[floor(1)])).unwrap();
    let error =
        HOST.submit(|encoder| world.record_level(encoder, &[floor(1), turned])).unwrap_err();
    assert_eq!(
        (error.kind(), error.index(), error.field()),
        (ErrorKind::InvalidInput, Some(1), Some("size"))
    );
}

#[test]
fn after_a_dropped_encoder_the_header_itself_is_unfinished() {
    let ball = Body::new(&Shape3::sphere(1.0).unwrap());
    let Both { rows, gpu: mut world, .. } = Both::new(&[ball.clone(), ball], &[], 0.0);
    let mut contacts = new_contacts();
    for (is_dropped, count_and_status) in [(false, [1, 1]), (true, [0, 0]), (false, [1, 1])] {
        let mut encoder = HOST.device.create_command_encoder(&Default::default());
        world.record(&mut encoder, &rows.source(), &mut contacts).unwrap();
        HOST.queue.submit(Some(encoder.finish()).filter(|_| !is_dropped));
        assert_eq!(read::<u32>(contacts.header(), 2), count_and_status);
    }
    // One that a later recording has overtaken leaves that one's header alone.
    let mut late = HOST.device.create_command_encoder(&Default::default());
    world.record(&mut late, &rows.source(), &mut contacts).unwrap();
    step(&mut world, &rows.source(), &mut contacts);
    drop(late);
    assert_eq!(read::<u32>(contacts.header(), 2), [1, 1]);
}

#[test]
fn after_its_preparation_a_world_compiles_nothing() {
    let gpu = jostle::embed::Gpu::new(&HOST.device, &HOST.queue).unwrap();
    let rng = &mut Rng::with_seed(3);
    let shapes = [convex::<Vec3>(rng, 0.5), composite(rng)].concat();
    let bodies = Vec::from_iter(
        heap(rng, &shapes, 300, (Vec3::ZERO, 1.0)).into_iter().map(|it| it.with_space(1)),
    );
    let (rows, shapes) = jostle_scenes::resident::Rows::new(&HOST, &bodies, |it| it % shapes.len());
    // Two worlds make the same buffers and bind groups, and only the first would make pipelines.
    let objects_made = |is_prepared: bool| {
        let mut world = GpuWorld3::new(&gpu, &shapes).unwrap();
        if is_prepared {
            std::thread::spawn(world.preparation(&BodySource::none())).join().unwrap().unwrap();
        }
        world.set_ignored(&[[0, 1]]).unwrap();
        HOST.submit(|encoder| world.record_level(encoder, &[floor(2)])).unwrap();
        let mut contacts = jostle::embed::GpuContacts::new(&gpu)
            .unwrap()
            .with_manifolds()
            .with_sorted_lists()
            .with_history();
        step(&mut world, &rows.source(), &mut contacts).stats().objects_created()
    };
    assert_eq!(objects_made(true), objects_made(false));
}
