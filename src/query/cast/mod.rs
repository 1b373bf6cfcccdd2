//! Point containment, rays, shape casts and time of impact.
//!
//! `ray_queries`, `crossings` and `shape_queries` take the calls. `path` finds the parts of moving
//! shapes that may meet, and `shape_cast` the touch that counts, with `sliding` if that is asked
//! for. Coordinates have the world's axes, and their origin moves with the target.

mod crossings;
mod options;
mod path;
mod ray;
mod ray_queries;
mod results;
mod shape_cast;
mod shape_queries;
mod sliding;
mod target;

pub use options::CastOptions;
pub use ray::{Ray, Ray2, Ray3};
pub use results::{Hit, Hit2, Hit3, Impact, Impact2, Impact3};
pub(crate) use target::Joined;
