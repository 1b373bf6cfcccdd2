//! Polygons from outlines that cross themselves.
//!
//! i_overlay resolves the crossings exactly, on a grid of integers. Every point of that grid is also a
//! number in single precision, so no rounding can make its result cross again.

use glam::Vec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay::Overlay;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::i_float::int::point::IntPoint;

use super::Shape2;
use crate::error::{Error, Result};
use crate::math::check_point;

type Ring = Vec<IntPoint<i32>>;

impl Shape2 {
    /// A [`polygon`](Self::polygon) whose rings may cross themselves and each other, as those of maps do.
    /// It is all that the outline winds around, less all that any hole does.
    ///
    /// Rings that `polygon` accepts give that same shape. Otherwise points move by a few roundings of the
    /// largest coordinate, and if the area falls into pieces the shape is a
    /// [`compound`](Self::compound) of a polygon for each.
    ///
    /// ```
    /// use jostle::{Shape2, glam::{Vec2, vec2}};
    ///
    /// let bow_tie = [vec2(0.0, 0.0), vec2(4.0, 2.0), vec2(4.0, 0.0), vec2(0.0, 2.0)];
    /// assert!(Shape2::polygon(&bow_tie, &[]).is_err());
    /// let repaired = Shape2::repaired_polygon(&bow_tie, &[])?;
    /// assert!(repaired.at(Vec2::ZERO)?.contains(vec2(3.0, 1.0)));
    /// # Ok::<(), jostle::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a coordinate is not finite, or no area is left.
    #[doc(alias = "make_valid", alias = "self_intersecting")]
    pub fn repaired_polygon(outline: &[Vec2], holes: &[Vec<Vec2>]) -> Result<Self> {
        outline.iter().try_for_each(|&point| check_point("outline", point))?;
        holes.iter().flatten().try_for_each(|&point| check_point("holes", point))?;
        if let Ok(polygon) = Self::polygon(outline, holes) {
            return Ok(polygon);
        }
        let points = outline.iter().chain(holes.iter().flatten());
        let largest = points.map(|point| point.abs().max_element()).fold(0.0, f32::max);
        let step = f64::from(largest.next_up() - largest);
        // Each ring is resolved alone, so that those that wind in opposite ways do not cancel.
        let resolved = |ring: &[Vec2]| {
            let snapped = ring.iter().map(|point| (point.as_dvec2() / step).round().as_ivec2());
            let ring: Ring = snapped.map(|point| IntPoint::new(point.x, point.y)).collect();
            Overlay::from_subj(&ring).overlay(OverlayRule::Subject, FillRule::NonZero).concat()
        };
        let holes: Vec<Ring> = holes.iter().flat_map(|hole| resolved(hole)).collect();
        let pieces = Overlay::from_subj_and_clip(&resolved(outline), &holes)
            .overlay(OverlayRule::Difference, FillRule::NonZero);

        let length = |steps: i32| (f64::from(steps) * step) as f32;
        let placed =
            |ring: &Ring| ring.iter().map(|p| Vec2::new(length(p.x), length(p.y))).collect();
        let polygon = |rings: &Vec<Ring>| {
            let rings: Vec<Vec<Vec2>> = rings.iter().map(placed).collect();
            Self::polygon(&rings[0], &rings[1..])
        };
        match &pieces.iter().map(polygon).collect::<Result<Vec<_>>>()?[..] {
            [] => {
                let remedy =
                    "give three or more points off one line, and holes that leave some area";
                Err(Error::invalid("outline", "without area", remedy))
            }
            [polygon] => Ok(polygon.clone()),
            polygons => Self::compound(polygons.iter().map(|piece| (piece.clone(), Vec2::ZERO))),
        }
    }
}
