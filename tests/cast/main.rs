//! Points, rays, shape casts and sweeps, against brute force.

mod chance;
mod rays;
mod sliding;
mod sweeps;
mod zoo;
