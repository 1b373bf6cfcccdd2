//! Origins of our own. The library takes single precision, which has too few digits for map coordinates,
//! so it is given offsets from a point near them.

use jostle::glam::DVec3;

use crate::dimension::Dimension;
use crate::error::{Error, Result, invalid};

/// In its own sizes. What is farther than this from 0 gets another origin, which gains four bits or more.
const FAR: f64 = 16.0;

/// Input is refused if rounding moves it by more than this fraction of a body's size, or of a mesh's
/// median edge.
const MOST_ROUNDING: f64 = 0.01;

/// The origin for some spheres, each a centre and a radius. Unbounded ones have no say.
pub fn origin_of(spheres: impl IntoIterator<Item = (DVec3, f64)>) -> DVec3 {
    let (mut min, mut max) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
    for (center, radius) in spheres.into_iter().filter(|(_, radius)| radius.is_finite()) {
        (min, max) = (min.min(center - radius), max.max(center + radius));
    }
    let center = min.midpoint(max);
    let size = min.distance(max) / 2.0;
    if !(center.is_finite() && center.length() > FAR * size) {
        return DVec3::ZERO;
    }
    // On a grid of a power of two, so that coordinates that were exact stay so.
    let spacing = f64::from_bits(size.to_bits() & f64::INFINITY.to_bits());
    if spacing > 0.0 { (center / spacing).round() * spacing } else { center }
}

/// How far single precision moves an offset.
#[inline]
fn rounding(offset: DVec3) -> f64 {
    offset.as_vec3().as_dvec3().distance(offset)
}

/// A point has no size to spoil. What it meets has been checked.
#[inline]
pub fn is_spoiled(rounding: f64, size: f64) -> bool {
    size > 0.0 && rounding > MOST_ROUNDING * size && rounding.is_finite()
}

/// Whether a body of this size may stand at `offset` from the origin.
#[inline]
pub fn holds_body(offset: DVec3, size: f64) -> bool {
    // Most are so near that the rounding need not be measured.
    let is_near = offset.abs().element_sum() * f64::from(f32::EPSILON) <= MOST_ROUNDING * size;
    is_near || !is_spoiled(rounding(offset), size)
}

#[inline]
pub fn check_body(offset: DVec3, size: f64) -> Result<()> {
    if holds_body(offset, size) {
        Ok(())
    } else {
        Err(too_spread("a body", rounding(offset), size))
    }
}

#[cold]
pub fn too_spread(what: &str, rounding: f64, size: f64) -> Error {
    invalid(format_args!(
        "the coordinates are spread too widely: rounding to float32 would move {what} by {rounding:.2e}, \
         beside a size of {size:.2e}; split them into regions"
    ))
}

/// Points as offsets from an origin of their own.
pub struct Recentred<V> {
    pub origin: DVec3,
    pub points: Vec<V>,
    /// The farthest that any was moved.
    pub rounding: f64,
}

impl<V: Dimension> Recentred<V> {
    pub fn new(points: &[DVec3]) -> Self {
        Self::about(origin_of(points.iter().map(|&point| (point, 0.0))), points)
    }

    pub fn about(origin: DVec3, points: &[DVec3]) -> Self {
        Self {
            origin,
            points: points.iter().map(|point| V::narrow(point - origin)).collect(),
            rounding: points.iter().map(|point| rounding(point - origin)).fold(0.0, f64::max),
        }
    }

    /// Refuses rounding that spoils the edges between `points`, which are the ones that it was made from.
    pub fn check_edges(
        &self,
        points: &[DVec3],
        edges: impl Iterator<Item = [usize; 2]>,
    ) -> Result<()> {
        if self.rounding > 0.0
            && let edge = median_edge(points, edges)
            && is_spoiled(self.rounding, edge)
        {
            return Err(too_spread("a vertex", self.rounding, edge));
        }
        Ok(())
    }
}

/// Edges with no length are left out, and so are bad ones, which the library refuses.
pub fn median_edge(points: &[DVec3], edges: impl Iterator<Item = [usize; 2]>) -> f64 {
    let squares = edges.filter_map(|[a, b]| Some(points.get(a)?.distance_squared(*points.get(b)?)));
    let mut squares: Vec<_> = squares.filter(|&square| square > 0.0).collect();
    if squares.is_empty() {
        return 0.0;
    }
    let middle = squares.len() / 2;
    squares.select_nth_unstable_by(middle, f64::total_cmp).1.sqrt()
}
