//! Generic code that is compiled once, with this crate.
//!
//! A generic function is compiled in the crate that calls it, at that crate's optimisation level. So a
//! user's debug build would be slow, and every build would compile our work again. A function that is
//! named in a static is compiled here instead, and a call through its pointer costs next to nothing.

/// The pointer to a closure with no captures, compiled here for both dimensions. `$vector` is the
/// caller's parameter for the dimension, and `$pointer` is the pointer's type in terms of it.
macro_rules! compiled_once {
    ($vector:ident, $pointer:ty, $closure:expr) => {{
        use $crate::math::{Both, PerDimension, Vector};
        struct Pointer;
        impl PerDimension for Pointer {
            type Of<$vector: Vector> = $pointer;
        }
        static BOTH: Both<Pointer> = ($closure, $closure);
        *<$vector>::choose::<Pointer>(&BOTH)
    }};
}

pub(crate) use compiled_once;
