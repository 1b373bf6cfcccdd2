//! Points that fill a square or a cube more evenly than random ones do.
//!
//! They are the additive sequences of Roberts, "The unreasonable effectiveness of quasirandom sequences"
//! (2018). Unlike those of a grid, no two have a coordinate in common.

use glam::{DVec2, DVec3};

pub(crate) fn in_unit_square(index: usize) -> DVec2 {
    const STEP: DVec2 = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);
    (STEP * (index + 1) as f64 + 0.5).fract()
}

pub(crate) fn in_unit_cube(index: usize) -> DVec3 {
    const STEP: DVec3 =
        DVec3::new(0.819_172_513_396_164_4, 0.671_043_606_703_789_2, 0.549_700_477_901_970_2);
    (STEP * (index + 1) as f64 + 0.5).fract()
}
