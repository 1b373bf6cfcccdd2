//! What a world's step does inside.

use fastrand::Rng;

use super::*;
use crate::embed::{BodySource, Column, GpuContacts, GpuWorld3};
use crate::gpu::Kernel;
use crate::gpu::numbers::wgsl_constants;
use crate::{Body, Shape3};

wgsl_constants!("shared/common", usize: FOUND ATOMICS PART_PAIRS CONTACTS LEVEL_CONTACTS QUEUES GROUP);

#[test]
fn a_workgroup_takes_its_room_in_each_list_with_one_atomic() {
    let rng = &mut Rng::with_seed(1);
    let positions = Vec::from_iter((0..3000).map(|_| unit(rng) * 12.0));
    let buffer = GPU.create_storage("positions", size_of_val(&positions[..])).unwrap().buffer;
    GPU.write(&buffer, bytemuck::cast_slice(&positions)).unwrap();
    let mut world = GpuWorld3::new(&GPU, &[Shape3::sphere(0.5).unwrap()]).unwrap();
    let floor = Body::new(&Shape3::half_space(Vec3::Y).unwrap()).at(Vec3::Y * 2.0);
    let mut contacts = GpuContacts::new(&GPU).unwrap();
    submit(|encoder| {
        world.record_level(encoder, &[floor]).unwrap();
        let bodies = BodySource::new(positions.len(), Column::new(&buffer, 0, 12), 0);
        world.record(encoder, &bodies, &mut contacts).unwrap();
    });
    let counts = read::<u32>(contacts.counters(), 32);
    let groups = |counter: usize| (counts[counter] as usize).div_ceil(GROUP);
    assert!(counts[CONTACTS] > 5000 && counts[LEVEL_CONTACTS] > 500, "{counts:?}");
    // Each of two rounds of `descend` fills two lists, and so does `closed_forms`. `write_contacts` fills one.
    let most = 2 * (groups(FOUND) + 1) + 2 * groups(PART_PAIRS) + groups(LEVEL_CONTACTS);
    assert!((1..=most).contains(&(counts[ATOMICS] as usize)), "{counts:?}");
    assert_eq!(counts[QUEUES], counts[PART_PAIRS]);
}

#[test]
fn no_kernel_of_the_narrow_phase_counts_but_by_its_claims() {
    let is_narrow = |kernel: &&Kernel| {
        ["narrow/", "surface/", "history/"].iter().any(|it| kernel.path().starts_with(it))
    };
    for kernel in Kernel::ALL.iter().filter(is_narrow) {
        let text = kernel.source().text;
        // Those of `reserve`, which they must not call, and the two of `take_from_list`.
        let expected =
            text.matches("fn reserve(").count() + 2 * text.matches("fn take_from_list(").count();
        assert_eq!(text.matches("atomicAdd(&pair_counts").count(), expected, "{kernel:?}");
        assert_eq!(
            text.matches("reserve(").count(),
            text.matches("fn reserve(").count(),
            "{kernel:?}"
        );
    }
}
