//! A convex polygon of few corners around another.
//!
//! The side that adds the least area is removed again and again, by letting its neighbours meet.

use glam::{DVec2, Vec2};

use super::hull_2d;
use crate::math::tolerance::STAND_OFF;

/// A round removes this share of the corners that are still too many.
pub(super) const SHARE_OF_SURPLUS: usize = 3;

/// `most` is at least 4.
pub(crate) fn enclosing_polygon(points: &[Vec2], most: usize) -> Vec<Vec2> {
    let mut corners = hull_2d(points);
    while corners.len() > most {
        let count = corners.len();
        let reach = corners.iter().map(|it| it.abs().max_element()).fold(0.0, f32::max);
        let removal = |side: usize| {
            let around = [count - 1, 0, 1, 2].map(|k| corners[(side + k) % count].as_dvec2());
            let (area, corner) = meeting(around, STAND_OFF * f64::from(reach))?;
            Some((area, side, corner))
        };
        let mut removals: Vec<_> = (0..count).filter_map(removal).collect();
        removals.sort_by(|p, q| p.0.total_cmp(&q.0));
        let mut is_taken = vec![false; count];
        let is_free = |&(_, side, _): &(f64, usize, Vec2)| {
            let ends = [side, (side + 1) % count];
            let is_free = !ends.iter().any(|&end| is_taken[end]);
            ends.into_iter().for_each(|end| is_taken[end] |= is_free);
            is_free
        };
        let chosen = removals.into_iter().filter(is_free);
        corners.extend(chosen.take((count - most).div_ceil(SHARE_OF_SURPLUS)).map(|it| it.2));
        corners = hull_2d(&corners);
        if corners.len() >= count {
            let min = points.iter().copied().fold(Vec2::MAX, Vec2::min);
            let max = points.iter().copied().fold(Vec2::MIN, Vec2::max);
            return vec![min, min.with_x(max.x), max, max.with_x(min.x)];
        }
    }
    corners
}

/// Where the sides before and after the middle one meet, and twice the area that this adds.
fn meeting([before, start, end, after]: [DVec2; 4], stand_off: f64) -> Option<(f64, Vec2)> {
    let (onward, back) = ((start - before).normalize(), (after - end).normalize());
    let turn = onward.perp_dot(back);
    let (from, to) = (start - onward.perp() * stand_off, end - back.perp() * stand_off);
    let corner = from + onward * ((to - from).perp_dot(back) / turn);
    let area = (corner - start).perp_dot(end - start);
    (turn > 0.0 && corner.as_vec2().is_finite()).then_some((area, corner.as_vec2()))
}
