//! Each contact's index in the last step, and the pairs that began and ended.

use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;
use jostle::embed::{BodySource, Column, GpuWorld3, Status};
use jostle::glam::Vec3;
use jostle::{Body, Shape3};
use jostle_scenes::resident::Contact;

use crate::bodies::{HOST, new_contacts, read, step, vector};

#[test]
fn a_step_is_compared_with_the_last_that_ran() {
    let rng = &mut Rng::with_seed(1);
    let mut world =
        GpuWorld3::new(&HOST.gpu, &[Shape3::cuboid(Vec3::splat(0.5)).unwrap()]).unwrap();
    let ground = Body::new(&Shape3::half_space(Vec3::Y).unwrap()).at(Vec3::Y * -4.0);
    HOST.submit(|encoder| world.record_level(encoder, &[ground])).unwrap();
    let mut contacts = new_contacts().with_manifolds().with_history();
    let mut positions = Vec::from_iter((0..600).map(|_| vector::<Vec3>(rng) * 10.0));
    let mut last: Vec<Contact> = Vec::new();
    // The buffers grow with the count, also in a step that is dropped.
    for (count, is_dropped) in [
        (200, false),
        (200, false),
        (200, true),
        (300, false),
        (600, true),
        (500, false),
        (0, false),
        (90, false),
    ] {
        positions.iter_mut().for_each(|at| *at += vector::<Vec3>(rng) * 0.2);
        let buffer = HOST.storage(&positions);
        let bodies = BodySource::new(count, Column::new(&buffer, 0, 12), 0);
        if is_dropped {
            let mut encoder = HOST.device.create_command_encoder(&Default::default());
            world.record(&mut encoder, &bodies, &mut contacts).unwrap();
            continue;
        }
        let report = step(&mut world, &bodies, &mut contacts);
        assert_eq!(report.status(), Status::Complete);
        let found = read::<Contact>(contacts.contacts(), report.count());
        let key = |contact: &Contact| (contact.bodies, contact.parts, contact.id);
        let indices: HashMap<_, u32> = last.iter().map(key).zip(0..).collect();
        let expected = found.iter().map(|it| indices.get(&key(it)).copied().unwrap_or(u32::MAX));
        assert!(expected.eq(read::<u32>(contacts.previous(), found.len())), "{count}");

        let [before, now] =
            [&last, &found].map(|it| BTreeSet::from_iter(it.iter().map(|it| it.bodies)));
        for (buffer, length, expected) in [
            (contacts.began(), report.began(), &now - &before),
            (contacts.ended(), report.ended(), &before - &now),
        ] {
            let mut listed = read::<[u32; 2]>(buffer, length);
            listed.sort_unstable();
            assert_eq!(listed, Vec::from_iter(expected), "{count}");
        }
        assert!(
            count == 0
                || last.is_empty()
                || (report.ended() > 0 && now.intersection(&before).count() > 20)
        );
        last = found;
    }
    contacts.set_share(0, 2).unwrap();
    let error = HOST.submit(|it| world.record(it, &BodySource::none(), &mut contacts)).unwrap_err();
    assert_eq!(error.field(), Some("share"));
}
