//! A world as a guest on a device: its traffic, sharing the device, and losing it.

use std::sync::Mutex;

use jostle::glam::{Vec2, Vec3};
use jostle::{Backend, Detail, ErrorKind, Pair, Result, World};

use crate::host::{HOST, Host};
use crate::model::Model;
use crate::{Space, ball};

fn only_changed_bodies_are_uploaded<V: Space>() -> Result<()> {
    let mut world = World::<V>::new(Backend::from(&HOST.gpu))?;
    let ids = (0..2000).map(|x| world.insert(ball(x as f32))).collect::<Result<Vec<_>>>()?;
    assert!(world.step()?.stats().uploaded_bytes() >= 2000 * 32);
    // The first scattered change makes the bind group that applies them.
    [ids[0], ids[1999]].into_iter().try_for_each(|id| world.set_layers(id, 3))?;
    // A change of detail calls for a full search, however few bodies moved.
    world.set_detail(Detail::Contacts);
    world.step()?;
    for (frame, moved) in (1..).zip([0, 1, 10, 0]) {
        let poses = ids.iter().map(|&id| {
            let pose = world.pose(id).unwrap();
            let moves = id.index() % 200 == 0 && id.index() / 200 < moved;
            (id, pose.position() + V::xy(0.0, if moves { frame as f32 } else { 0.0 }))
        });
        world.set_poses(poses.collect::<Vec<_>>())?;
        world.set_detail([Detail::Contacts, Detail::Overlaps][frame % 2]);
        let stats = world.step()?.stats();
        assert!(stats.uploaded_bytes() <= 32 * moved as u64, "{moved} moved: {stats:?}");
        assert_eq!((stats.submits(), stats.objects_created()), (1, 0));
        assert_eq!(world.last_step().overlaps().len() == 1999, frame == 1);
    }
    Ok(())
}

in_2d_and_3d!(only_changed_bodies_are_uploaded);

#[test]
fn two_worlds_on_two_threads_share_a_device() -> Result<()> {
    fn run<V: Space>(backend: &Backend) -> Result<()> {
        let mut model = Model::<V>::new(backend.clone(), 11, 30)?;
        for _ in 0..40 {
            (0..10).try_for_each(|_| model.change(30))?;
            model.step()?;
        }
        assert!(model.world.backend().is_gpu());
        Ok(())
    }
    let backend = Backend::from(&HOST.gpu);
    std::thread::scope(|scope| {
        let flat = scope.spawn(|| run::<Vec2>(&backend));
        run::<Vec3>(&backend).and(flat.join().unwrap())
    })
}

struct Warnings(Mutex<Vec<String>>);

impl log::Log for Warnings {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.target().starts_with("jostle")
    }

    fn log(&self, record: &log::Record<'_>) {
        if self.enabled(record.metadata()) {
            self.0.lock().unwrap().push(record.args().to_string());
        }
    }

    fn flush(&self) {}
}

#[test]
fn a_world_outlives_its_device() -> Result<()> {
    static WARNINGS: Warnings = Warnings(Mutex::new(Vec::new()));
    log::set_logger(&WARNINGS).unwrap();
    log::set_max_level(log::LevelFilter::Warn);

    let host = Host::new(Default::default());
    let mut strict = Model::<Vec3>::new(Backend::from(&host.gpu), 5, 40)?;
    let mut lenient = Model::<Vec3>::new(Backend::from(&host.gpu).with_cpu_fallback(), 5, 40)?;
    let [first, before] = [strict.step()?, lenient.step()?].map(|outcome| outcome.overlaps);
    strict.scatter(strict.reach)?;
    // So many pairs that the search has to run again, which the lost device can't do.
    (0..60).try_for_each(|_| lenient.insert(ball(0.0)).map(drop))?;
    let (expected, in_flight) = (lenient.expect()?, lenient.world.begin_step()?);
    host.device.destroy();

    for _ in 0..2 {
        assert_eq!(strict.world.step().unwrap_err().kind(), ErrorKind::Device);
        assert_eq!(strict.world.last_step().overlaps(), first);
    }
    assert!(WARNINGS.0.lock().unwrap().is_empty());
    strict.world.set_backend(Backend::from(&HOST.gpu))?;
    assert!(!strict.step()?.impacts.is_empty());

    expected.assert_found_by(lenient.world.finish_step(in_flight)?, &before);
    lenient.scatter(lenient.reach)?;
    lenient.step()?;
    assert!(!lenient.world.backend().is_gpu());
    let warnings = WARNINGS.0.lock().unwrap();
    assert!(matches!(&warnings[..], [only] if only.contains("CPU")), "{warnings:?}");
    Ok(())
}

#[test]
fn removed_bodies_do_not_count_towards_a_devices_limit() -> Result<()> {
    const MOST: usize = 8192;
    let max_storage_buffer_binding_size = 32 * MOST as u64;
    let host =
        Host::new(jostle::wgpu::Limits { max_storage_buffer_binding_size, ..Default::default() });
    let mut world = World::<Vec2>::new(Backend::from(&host.gpu))?;
    let row = (0..MOST + 10).map(|x| world.insert(ball(x as f32))).collect::<Result<Vec<_>>>()?;
    assert_eq!(world.step().unwrap_err().kind(), ErrorKind::BodyLimit);
    let mut left = &row[..];
    for removed in [10, MOST / 2] {
        left.split_off(..removed).unwrap().iter().try_for_each(|&id| world.remove(id).map(drop))?;
        let neighbours = left.windows(2).map(|two| Pair::new(two[0], two[1]));
        assert!(world.step()?.overlaps().iter().copied().eq(neighbours));
        assert!(world.last_step().stats().submits() > 0);
    }
    Ok(())
}
