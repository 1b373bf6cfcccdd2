//! The ids of a manifold's points, which name the corner or the two edges that make each one.
//!
//! Bit 31 marks a crossing of two edges. Without it, bit 30 marks a corner of the second shape.

/// The id of the deepest point, when it is no corner of the patch.
pub(crate) const DEEPEST: u32 = u32::MAX;

/// Ids are this far apart, so that several points near one vertex can have distinct ones.
pub(crate) const CORNER_STRIDE: u32 = 4;

/// Marks the id of a point where two edges cross.
pub(crate) const CROSSING: u32 = 1 << 31;

/// Marks the id of a corner of the second shape.
const SECOND_SHAPE: u32 = 1 << 30;

/// The id of a vertex of the first shape or the `second`.
pub(crate) const fn corner_id(vertex: u32, second: bool) -> u32 {
    vertex.wrapping_mul(CORNER_STRIDE) % SECOND_SHAPE + second as u32 * SECOND_SHAPE
}

pub(super) const fn is_corner_of(id: u32, second: bool) -> bool {
    id / SECOND_SHAPE == second as u32
}

/// The id of the point where an edge of a crosses one of b, given the ids of their ends in any
/// order.
#[inline(always)]
pub(super) fn crossing_id(of_a: [u32; 2], of_b: [u32; 2]) -> u32 {
    let key = |ends: [u32; 2]| {
        let [p, q] = ends.map(|id| id % SECOND_SHAPE / CORNER_STRIDE);
        p.min(q).wrapping_mul(EDGE_STRIDE).wrapping_add(p.max(q))
    };
    let both = key(of_a).wrapping_mul(CROSSING_STRIDE).wrapping_add(key(of_b));
    CROSSING | both.wrapping_mul(CORNER_STRIDE)
}

/// Primes that keep the crossings of small shapes distinct, and scatter those of large ones.
pub(crate) const EDGE_STRIDE: u32 = 127;
pub(crate) const CROSSING_STRIDE: u32 = 16_411;
