//! The first touch of two moving shapes: the first among their parts, with the surface's normal.

use std::cell::LazyCell;

use glam::DVec3;

use super::path::Paths;
use crate::math::Isometry;
use crate::math::tolerance::{CAST_BACK_OFF, COPLANAR, PARALLEL, WELD};
use crate::query::convex::pair::ClosestPoints;
use crate::query::interior;
use crate::query::part_pair::{exits_by_back, is_behind_line};
use crate::query::parts::{Part, PartId};
use crate::query::surface::{self, Surface};
use crate::query::time_of_impact::{TimeOfImpact, first_touch};
use crate::query::walk::{STOP, Search, Span};
use crate::shape::Geometry;

/// Gives the target, and after it the other shapes of its surface that are near a shape in a frame.
/// All are in the cast's coordinates.
pub(super) type Surroundings<'s, 'a> = &'s dyn Fn(&Geometry, &Isometry, f64) -> Vec<Part<'a>>;

/// A moving shape, a, and its target, b.
pub(super) struct Cast<'s, 'a> {
    pub shapes: [&'a Geometry; 2],
    pub paths: Paths,
    /// `None` if the target is a surface by itself.
    pub surroundings: Option<Surroundings<'s, 'a>>,
    /// How far the target is from the world's origin if it has surroundings, and otherwise 0.
    pub offset: f64,
}

/// A touch, and the parts that make it.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub time: f64,
    pub nearest: ClosestPoints,
    pub ids: [PartId; 2],
}

impl<'a> Cast<'_, 'a> {
    /// The first touch from time 0 to 1.
    pub fn first_touch(&self, is_sliding: bool) -> Option<Found> {
        let [a, b] = self.shapes.map(|shape| Part::whole(shape, &Isometry::IDENTITY));
        let has_seams = a.is_joined || b.is_joined || self.surroundings.is_some();
        let rests = is_sliding.then(|| LazyCell::new(|| self.rests()));
        let mut best = None::<Found>;
        let mut may_be_on_seam = false;
        let mut offer = |pair: [&Part<'a>; 2], span: Span| {
            let touch = match &rests {
                Some(rests) => self.deepening_touch(pair, span, rests),
                None => self.touch(pair, span),
            };
            if let Some(TimeOfImpact { time, nearest }) = touch {
                let ids = [pair[0].id, pair[1].id];
                if best.is_none_or(|best| (time, ids) < (best.time, best.ids)) {
                    best = Some(Found { time, nearest, ids });
                    may_be_on_seam = has_seams && !self.is_amid_face(pair, time, &nearest);
                }
            }
            best.map_or(1.0, |best| if best.time > 0.0 { best.time } else { STOP })
        };
        self.sunk_at_start([&a, &b], &mut |pair| _ = offer(pair, [0.0, 1.0]));
        self.paths.walk([&a, &b], [0.0, 1.0], &mut offer);

        let found = best?;
        if found.time == 0.0 && !is_sliding && has_seams {
            Some(self.at_start(found))
        } else if may_be_on_seam {
            Some(self.smoothed(found))
        } else {
            Some(found)
        }
    }

    /// Visits the pairs that [`interior::sunk`] finds at time 0, with their frames within their
    /// bodies.
    #[inline]
    fn sunk_at_start(&self, pair: [&Part<'a>; 2], visit: &mut dyn FnMut([&Part<'a>; 2])) {
        if self.shapes.iter().any(|shape| shape.has_interior()) {
            interior::sunk(self.placed(pair, 0.0).each_ref(), &mut |pair| {
                let mut parts = pair.map(Part::clone);
                for (part, motion) in parts.iter_mut().zip(&self.paths.motions) {
                    part.frame = motion.start.local(&part.frame);
                }
                visit(parts.each_ref());
            });
        }
    }

    /// The first touch of two parts. A one-sided surface stops only what comes from its front.
    #[inline]
    pub fn touch(&self, pair: [&Part<'a>; 2], span: Span) -> Option<TimeOfImpact> {
        let [a, b] = self.paths.moving(pair);
        let touch = first_touch(a, b, self.paths.skin, span)?;
        if !(pair[0].is_one_sided || pair[1].is_one_sided) {
            return Some(touch);
        }
        let [a, b] = self.placed(pair, touch.time);
        let is_from_front = if is_behind_line([&a, &b]) {
            false
        } else if touch.time == 0.0 {
            touch.nearest.distance <= 0.0 || !exits_by_back([&a, &b], touch.nearest.normal)
        } else {
            !exits_by_back([&a, &b], touch.nearest.normal) && self.meets_a_front([&a, &b], &touch)
        };
        is_from_front.then_some(touch)
    }

    /// Whether the motion is against the front of the surface at a touch. At a sharp ridge, that
    /// may be the front of a neighbour, while only the touched triangle looks along the normal.
    fn meets_a_front(&self, pair: [&Part<'a>; 2], touch: &TimeOfImpact) -> bool {
        let closing = self.closing_velocity(touch.nearest.on_a, touch.time);
        if !exits_by_back(pair, closing) {
            return true;
        }
        let (a, target) = self.sides(touch.time, self.paths.skin);
        let sides = [std::slice::from_ref(&a), &target];
        (0..2).filter(|&side| pair[side].is_one_sided).all(|side| {
            let ClosestPoints { on_a: point, .. } = touch.nearest.seen_from(side);
            let against = if side == 0 { closing } else { -closing };
            let weld = pair[side].weld();
            let mut is_met = |part: &Part| {
                part.front().is_some_and(|front| front.dot(against) > 0.0)
                    && part.touches(point, weld)
            };
            Surface::new(sides[side]).any_part([point; 2], weld, &mut is_met)
                && !is_covered(sides[side], touch.nearest.seen_from(side), pair[side].id)
        })
    }

    /// Two parts as they stand at `time`.
    pub fn placed(&self, pair: [&Part<'a>; 2], time: f64) -> [Part<'a>; 2] {
        [0, 1].map(|side| {
            let mut part = pair[side].clone();
            part.frame = self.paths.motions[side].at(time).outer(&part.frame);
            part
        })
    }

    /// The moving shape at `time`, and the shapes of the target's surface that may be within
    /// `distance`.
    pub fn sides(&self, time: f64, distance: f64) -> (Part<'a>, Vec<Part<'a>>) {
        let [a, b] =
            [0, 1].map(|side| Part::whole(self.shapes[side], &self.paths.motions[side].at(time)));
        let surface = match self.surroundings {
            Some(near) => near(self.shapes[0], &a.frame, distance),
            None => vec![b],
        };
        (a, surface)
    }

    /// The velocity of a's material at `point`, relative to b's.
    pub fn closing_velocity(&self, point: DVec3, time: f64) -> DVec3 {
        let [a, b] = &self.paths.motions;
        a.velocity_at(point, time) - b.velocity_at(point, time)
    }

    /// Whether the touch is with a triangle's face, where it has no neighbour.
    fn is_amid_face(&self, pair: [&Part; 2], time: f64, nearest: &ClosestPoints) -> bool {
        let is_clear_of_seams = |side: usize| {
            let frame = self.paths.motions[side].at(time);
            let seen = nearest.seen_from(side);
            !pair[side].is_joined
                || pair[side]
                    .is_amid_triangle(frame.local_point(seen.on_a), frame.local_vector(seen.normal))
        };
        time > 0.0 && self.surroundings.is_none() && is_clear_of_seams(0) && is_clear_of_seams(1)
    }

    /// Gives a touch at time 0 the deepest contact, as the walk stopped at the first one that it
    /// found.
    pub fn at_start(&self, found: Found) -> Found {
        let (a, surface) = self.sides(0.0, self.paths.skin);
        let margin = self.paths.skin.max(found.nearest.distance);
        match surface::deepest([&[a], &surface], margin) {
            Some(contact) if contact.ids[1].body == 0 => {
                Found { nearest: contact.nearest, ids: contact.ids, ..found }
            }
            Some(contact) => found.with_normal(contact.nearest.normal),
            None => found,
        }
    }

    /// Gives a touch with a buried edge or face the normal of the surface, which is that of the
    /// contact that closes fastest just before.
    pub fn smoothed(&self, found: Found) -> Found {
        let Found { time, nearest, ids } = found;
        let (a, surface) = self.sides(time, self.paths.skin);
        let weld = surface.iter().map(Part::weld).fold(a.weld(), f64::max);
        let is_buried = is_covered(std::slice::from_ref(&a), nearest, ids[0])
            || is_covered(&surface, nearest.flipped(), ids[1]);
        if !is_buried && time > 0.0 {
            return found;
        }
        let speed = self.closing_velocity(nearest.on_a, time).length();
        let before = (time - CAST_BACK_OFF * weld / speed).max(0.0);
        let margin = self.paths.skin.max(nearest.distance) + 2.0 * CAST_BACK_OFF * weld;
        let (a, surface) = self.sides(before, margin);
        let closing = |contact: &ClosestPoints| {
            self.closing_velocity(contact.on_a, before).dot(contact.normal)
        };
        let contacts = surface::contacts([&[a], &surface], margin);
        let max_closing =
            contacts.iter().map(|contact| closing(&contact.nearest)).fold(0.0, f64::max);
        let fastest = contacts.iter().filter(|contact| {
            closing(&contact.nearest) > max_closing * COPLANAR.powi(2) && max_closing > WELD * speed
        });
        // Among contacts with much the same normal, prefer the touch's own parts, and then the
        // target's.
        match fastest.min_by_key(|contact| (contact.ids != ids, contact.ids[1].body)) {
            Some(contact) if contact.ids[1].body == 0 => {
                Found { ids: contact.ids, ..found.with_normal(contact.nearest.normal) }
            }
            Some(contact) => found.with_normal(contact.nearest.normal),
            None => found,
        }
    }
}

/// Whether a neighbour of the part `own` goes on past the point of a touch, along its normal.
fn is_covered(shapes: &[Part], touch: ClosestPoints, own: PartId) -> bool {
    let ClosestPoints { on_a: point, normal, .. } = touch;
    let weld = shapes.iter().map(Part::weld).fold(0.0, f64::max);
    let mut covers = |part: &Part| {
        let rises = part.top(normal) > point.dot(normal) + part.weld();
        part.id != own && rises && part.touches(point, part.weld())
    };
    shapes[0].is_joined && Surface::new(shapes).any_part([point; 2], weld, &mut covers)
}

impl Found {
    /// The touch with another normal, at the same point of b.
    fn with_normal(self, normal: DVec3) -> Self {
        // Across so short a gap, rounding would show in a normal that is along an axis.
        let normal = normal.map(|share| if share.abs() < PARALLEL { 0.0 } else { share });
        let on_a = self.nearest.on_b() - normal * self.nearest.distance;
        Self { nearest: ClosestPoints { normal, on_a, ..self.nearest }, ..self }
    }
}
