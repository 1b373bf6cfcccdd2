//! Points, rays, shape casts and sweeps, against brute force.

mod chance;
mod rays;
mod sweeps;
mod zoo;
