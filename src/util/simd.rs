//! The choice of SIMD instructions.

use std::sync::LazyLock;

use fearless_simd::Level;

/// The widest instructions that the processor has and `JOSTLE_SIMD` allows.
#[inline]
pub(crate) fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| {
        let cap = std::env::var("JOSTLE_SIMD").unwrap_or_default();
        let level = capped(Level::new(), &cap).unwrap_or_else(Level::new);
        log::debug!("the SIMD level is {level:?}");
        level
    });
    *LEVEL
}

/// `None` if there is no such cap, or the processor is below it anyway.
fn capped(best: Level, cap: &str) -> Option<Level> {
    match (cap, best) {
        ("", _) => None,
        ("baseline", _) => Some(Level::baseline()),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("sse4.2", _) => best.as_sse4_2().map(Level::Sse4_2),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("avx2", _) => best.as_avx2().map(Level::Avx2),
        _ => {
            log::warn!("JOSTLE_SIMD={cap} is ignored: use baseline, or on x86 sse4.2 or avx2");
            None
        }
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::*;

    #[test]
    fn a_cap_lowers_the_level_and_never_raises_it() {
        let best = Level::new();
        assert_eq!(matches!(capped(best, "avx2"), Some(Level::Avx2(_))), best.as_avx2().is_some());
        assert!(matches!(capped(best, "sse4.2"), Some(Level::Sse4_2(_))));
        let baseline = capped(best, "baseline").unwrap();
        assert_eq!(capped(baseline, "avx2").is_some(), cfg!(target_feature = "avx2"));
        assert!(capped(best, "").is_none() && capped(best, "mmx").is_none());
    }
}
