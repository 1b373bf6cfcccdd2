//! A convex polygon of few corners around another.
//!
//! The side that adds the least area is removed again and again, by letting its neighbours meet.

use glam::Vec2;

use super::hull_2d;
use crate::math::tolerance::STAND_OFF;

/// A round removes one in this many of the corners that are still too many.
pub(super) const SHARE_OF_SURPLUS: usize = 3;

/// The removal of one side.
struct Removal {
    side: usize,
    /// Where its neighbours meet.
    corner: Vec2,
    /// Twice the area that it adds.
    cost: f64,
}

pub(crate) fn enclosing_polygon(points: &[Vec2], max_corners: usize) -> Vec<Vec2> {
    debug_assert!(max_corners >= 4);
    let mut corners = hull_2d(points);
    while corners.len() > max_corners {
        let count = corners.len();
        let reach = corners.iter().map(|it| it.abs().max_element()).fold(0.0, f32::max);
        let stand_off = STAND_OFF * f64::from(reach);
        let mut removals: Vec<_> =
            (0..count).filter_map(|side| removal(&corners, side, stand_off)).collect();
        removals.sort_by(|p, q| p.cost.total_cmp(&q.cost));
        let quota = (count - max_corners).div_ceil(SHARE_OF_SURPLUS);
        let ends = |removal: &Removal| [removal.side, (removal.side + 1) % count];
        corners.extend(disjoint(removals, count, ends).take(quota).map(|removal| removal.corner));
        corners = hull_2d(&corners);
        if corners.len() >= count {
            let min = points.iter().copied().fold(Vec2::MAX, Vec2::min);
            let max = points.iter().copied().fold(Vec2::MIN, Vec2::max);
            return vec![min, min.with_x(max.x), max, max.with_x(min.x)];
        }
    }
    corners
}

/// Goes through `edges` in order, and keeps each that shares no end with one that was kept. The ends are
/// among `count` vertices.
pub(super) fn disjoint<T>(
    edges: Vec<T>,
    count: usize,
    ends: impl Fn(&T) -> [usize; 2],
) -> impl Iterator<Item = T> {
    let mut is_taken = vec![false; count];
    edges.into_iter().filter(move |edge| {
        let [from, to] = ends(edge);
        if is_taken[from] || is_taken[to] {
            return false;
        }
        is_taken[from] = true;
        is_taken[to] = true;
        true
    })
}

/// `None` unless the sides before and after this one meet beyond it.
fn removal(corners: &[Vec2], side: usize, stand_off: f64) -> Option<Removal> {
    let count = corners.len();
    let [before, start, end, after] =
        [count - 1, 0, 1, 2].map(|k| corners[(side + k) % count].as_dvec2());
    let incoming = (start - before).normalize();
    let outgoing = (after - end).normalize();
    let sine = incoming.perp_dot(outgoing);
    let from = start - incoming.perp() * stand_off;
    let to = end - outgoing.perp() * stand_off;
    let corner = from + incoming * ((to - from).perp_dot(outgoing) / sine);
    let cost = (corner - start).perp_dot(end - start);
    let corner = corner.as_vec2();
    (sine > 0.0 && corner.is_finite()).then_some(Removal { side, corner, cost })
}
