//! Overlap, distance and penetration of two convex shapes.

pub(super) mod closed_form;
mod dispatch;
mod epa;
mod gjk;
pub(super) mod pair;
mod revolved;
pub(super) mod sat_boxes;
mod sat_hull;
pub(super) mod sat_polygons;
pub(super) mod sat_rectangles;
mod simplex;
