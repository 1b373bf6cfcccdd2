//! The pinned answers of every scene, wherever and however a world runs.

use std::process::Command;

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

/// A process chooses its instructions once, so each lower level gets a process of its own.
#[test]
fn are_pinned_at_every_simd_level() {
    for level in ["baseline", "sse4.2", "avx2"] {
        let run = Command::new(std::env::current_exe().unwrap())
            .args(["--exact", "answers::are_pinned_on_one_thread_and_on_several"])
            .env("JOSTLE_SIMD", level)
            .output()
            .unwrap();
        let printed = String::from_utf8_lossy(&run.stdout);
        assert!(printed.contains("ok. 1 passed"), "with {level}:\n{printed}");
    }
}
