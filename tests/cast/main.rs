//! Points, rays, shape casts and sweeps, against brute force.

mod chance;
mod checker;
mod crossings;
mod mesh_pairs;
mod rays;
mod sliding;
mod sweeps;
mod zoo;
