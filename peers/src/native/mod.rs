//! The peers written in C and C++.

#![allow(unsafe_code, reason = "they are reached through their C interfaces")]

#[cfg(feature = "box2d")]
pub mod box2d;
#[cfg(feature = "box3d")]
pub mod box3d;
#[cfg(feature = "embree")]
pub mod embree;
#[cfg(feature = "jolt")]
pub mod jolt;
