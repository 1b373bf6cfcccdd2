//! The pinned answers of every scene, wherever and however a world runs.

use jostle::Backend;
use jostle_scenes::answers::{PINNED, hashes};

#[track_caller]
fn assert_pinned(backend: &Backend) {
    let found = pollster::block_on(hashes(backend)).unwrap();
    assert!(found.lines().eq(PINNED.lines()), "scenes/answers.txt differs from these:\n{found}");
}

#[test]
fn are_pinned_on_one_thread_and_on_several() {
    #[cfg(not(feature = "parallel"))]
    assert_pinned(&Backend::cpu());
    #[cfg(feature = "parallel")]
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| assert_pinned(&Backend::cpu()));
    }
}

#[cfg(feature = "gpu")]
#[test]
fn are_pinned_through_the_shaders() {
    assert_pinned(&Backend::from(&crate::host::HOST.gpu));
}

/// A process chooses its instructions once, so each lower level gets a process of its own, whose
/// log must name that level.
#[cfg(target_arch = "x86_64")]
#[test]
fn are_pinned_at_every_simd_level() {
    struct Printer;

    impl log::Log for Printer {
        fn enabled(&self, _: &log::Metadata<'_>) -> bool {
            true
        }

        fn log(&self, record: &log::Record<'_>) {
            println!("{}", record.args());
        }

        fn flush(&self) {}
    }

    const IS_CHILD: &str = "JOSTLE_TEST_CHILD";
    if std::env::var_os(IS_CHILD).is_some() {
        log::set_logger(&Printer).unwrap();
        log::set_max_level(log::LevelFilter::Debug);
        return are_pinned_on_one_thread_and_on_several();
    }
    let levels = [
        ("baseline", "Sse2", !cfg!(target_feature = "sse4.2")),
        ("sse4.2", "Sse4_2", is_x86_feature_detected!("sse4.2")),
        ("avx2", "Avx2", is_x86_feature_detected!("avx2")),
    ];
    for (cap, name, _) in levels.into_iter().filter(|level| level.2) {
        let run = std::process::Command::new(std::env::current_exe().unwrap())
            .args(["--exact", "answers::are_pinned_at_every_simd_level", "--nocapture"])
            .envs([("JOSTLE_SIMD", cap), (IS_CHILD, "1")])
            .output()
            .unwrap();
        let printed = String::from_utf8([run.stdout, run.stderr].concat()).unwrap();
        let is_at_level = printed.contains(&format!("the SIMD level is {name}("));
        assert!(is_at_level && printed.contains("ok. 1 passed"), "with {cap}:\n{printed}");
    }
}
