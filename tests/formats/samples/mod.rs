//! The values that the fixtures hold. No two fields of a value are alike, so that a swap would show.

pub mod first;
pub mod games;
pub mod levels;
pub mod rounded;

pub type Bodies = (Vec<jostle::Body2>, Vec<jostle::Body3>);
