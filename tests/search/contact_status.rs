//! What a `GpuWorld` says when it can't give everything, and what a step costs.

use fastrand::Rng;
use jostle::embed::{BodySource, Column, GpuContacts, GpuWorld3, Report, Status};
use jostle::glam::{Quat, Vec3, vec3};
use jostle::{Body, ErrorKind, Shape3};
use jostle_scenes::resident::{Contact, keep_deepest};

use crate::bodies::{Both, HOST, composite, convex, heap, terrain};

fn step(
    world: &mut GpuWorld3,
    bodies: &BodySource<'_, Vec3>,
    contacts: &mut GpuContacts,
) -> Report {
    let pending = HOST.submit(|encoder| {
        world.record(encoder, bodies, contacts).and_then(|()| contacts.request_report(encoder))
    });
    pollster::block_on(HOST.report(pending.unwrap())).unwrap()
}

fn read<T: bytemuck::Pod + Send>(buffer: &jostle::wgpu::Buffer, count: usize) -> Vec<T> {
    pollster::block_on(HOST.read(buffer, count)).unwrap()
}

fn new_contacts() -> GpuContacts {
    GpuContacts::new(&HOST.gpu).unwrap()
}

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
    let bodies: Vec<_> = (0..40).map(|k| Body::new(&beads).at(Vec3::Y * k as f32 * 0.01)).collect();
    let Both { rows, gpu: mut world, .. } = Both::new(&bodies, &[], 0.0);
    let (mut contacts, mut reports) = (new_contacts(), Vec::new());
    while reports.last().is_none_or(|last: &Report| last.status() == Status::OutOfRoom) {
        reports.push(step(&mut world, &rows.source(), &mut contacts));
        assert!(reports.len() <= 5 && reports[reports.len() - 1].count() <= contacts.capacity());
    }
    let last = reports[reports.len() - 1];
    assert_eq!((reports[0].status(), reports[0].needed_pairs()), (Status::OutOfRoom, 780));
    assert_eq!(
        (last.status(), last.needed_part_pairs(), last.count()),
        (Status::Complete, 9 * 780, last.needed())
    );

    for (short_of, status) in [(1, Status::OutOfRoom), (0, Status::Complete)] {
        let mut exact = new_contacts();
        exact.reserve(last.needed() - short_of);
        exact.reserve_pairs(last.needed_pairs(), last.needed_part_pairs());
        assert_eq!(step(&mut world, &rows.source(), &mut exact).status(), status);
    }
    for limit in [100, 1000] {
        let mut limited = new_contacts().with_pair_limit(limit);
        limited.reserve_pairs(10_000, 10_000);
        assert_eq!(step(&mut world, &rows.source(), &mut limited).status(), Status::OverLimit);
    }
    let share = |share| {
        contacts.set_share(share, 4).unwrap();
        let count = step(&mut world, &rows.source(), &mut contacts).count();
        pairs_of(read(contacts.contacts(), count)).len()
    };
    let shares = [0, 1, 2, 3].map(share);
    assert!(
        shares.iter().sum::<usize>() == 780 && shares.iter().all(|&pairs| pairs > 100),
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
    assert_eq!(pairs_of(read(contacts.contacts(), report.count())), [[0, 6], [7, 9]]);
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
    for bad in [floor(1).shape().clone(), Shape3::half_space(Vec3::Y).unwrap(), egg] {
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
fn a_step_takes_at_most_48_dispatches_and_in_steady_state_makes_nothing() {
    let rng = &mut Rng::with_seed(1);
    let shapes = [convex::<Vec3>(rng, 0.5), composite(rng)].concat();
    // With this many, the broad phase has all the dispatches that it has for any number.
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
    assert!(last.stats().dispatches() <= 48, "{}", last.stats().dispatches());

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
