//! The first touch of two moving shapes: the first among their leaves, with the surface's normal.

use glam::DVec3;

use super::path::Paths;
use super::time_of_impact::{TimeOfImpact, first_touch, time_to_sink};
use crate::math::tolerance::{CAST_BACK_OFF, COPLANAR, PARALLEL, SLIDING_SLOPE, WELD};
use crate::math::{Isometry, higher};
use crate::query::convex::pair::ClosestPoints;
use crate::query::interior;
use crate::query::leaves::leaves_by_back;
use crate::query::sub_shapes::{PartId, STOP, Search, Span, SubShape, any_leaf_near};
use crate::query::surface::{self, Face};
use crate::shape::Geometry;

/// How many of the contacts at the start a sliding shape may slide along.
const MOST_RESTS: usize = 8;

/// Gives the target, and after it the other shapes of its surface that are near a shape in a frame.
/// All are in the cast's coordinates.
pub(super) type Surroundings<'s, 'a> = &'s dyn Fn(&Geometry, &Isometry, f64) -> Vec<SubShape<'a>>;

/// A moving shape, a, and its target, b.
pub(super) struct Cast<'s, 'a> {
    pub shapes: [&'a Geometry; 2],
    pub paths: Paths,
    /// `None` if the target is a surface by itself.
    pub surroundings: Option<Surroundings<'s, 'a>>,
    /// How far the target is from the origin of the world, if it is not.
    pub offset: f64,
}

/// A touch, and the parts that make it.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub time: f64,
    pub nearest: ClosestPoints,
    pub ids: [PartId; 2],
}

/// What a sliding shape rests on at the start.
#[derive(Default)]
struct Rests {
    /// In b's own frame.
    normals: Vec<DVec3>,
    /// The deepest that it is, which it may be in any other part too.
    depth: f64,
}

impl<'a> Cast<'_, 'a> {
    /// From time 0 to 1.
    pub fn first_touch(&self, is_sliding: bool) -> Option<Found> {
        let [a, b] = self.shapes.map(|shape| SubShape::whole(shape, &Isometry::IDENTITY));
        let is_plain = !(a.is_joined || b.is_joined || self.surroundings.is_some());
        let rests = is_sliding.then(|| self.rests());
        let mut best: Option<(Found, bool)> = None;
        let mut offer = |pair: [&SubShape<'a>; 2], span: Span| {
            let touch = match &rests {
                Some(rests) => self.deepening_touch(pair, span, rests),
                None => self.touch(pair, span),
            };
            if let Some(TimeOfImpact { time, nearest }) = touch {
                let ids = [pair[0].id, pair[1].id];
                if best.is_none_or(|(best, _)| (time, ids) < (best.time, best.ids)) {
                    let is_sure = is_plain || self.is_amid_face(pair, time, &nearest);
                    best = Some((Found { time, nearest, ids }, is_sure));
                }
            }
            best.map_or(1.0, |(best, _)| if best.time > 0.0 { best.time } else { STOP })
        };
        self.sunk_at_start([&a, &b], &mut |pair| _ = offer(pair, [0.0, 1.0]));
        self.paths.walk([&a, &b], [0.0, 1.0], &mut offer);
        let (found, is_sure) = best?;
        Some(match found.time == 0.0 && !is_sliding && !is_plain {
            true => self.at_start(found),
            false if is_sure => found,
            false => self.smoothed(found),
        })
    }

    /// Visits the pairs that [`interior::sunk`] finds at time 0, with their frames within their bodies.
    #[inline]
    fn sunk_at_start(&self, pair: [&SubShape<'a>; 2], visit: &mut dyn FnMut([&SubShape<'a>; 2])) {
        if self.shapes.iter().any(|shape| shape.has_interior()) {
            interior::sunk(self.placed(pair, 0.0).each_ref(), &mut |pair| {
                let mut leaves = pair.map(SubShape::clone);
                for (leaf, motion) in leaves.iter_mut().zip(&self.paths.motions) {
                    leaf.frame = motion.start.local(&leaf.frame);
                }
                visit(leaves.each_ref());
            });
        }
    }

    /// A one-sided triangle stops only what comes from its front.
    #[inline]
    fn touch(&self, pair: [&SubShape<'a>; 2], span: Span) -> Option<TimeOfImpact> {
        let [a, b] = self.paths.moving(pair);
        let touch = first_touch(a, b, self.paths.skin, span)?;
        if !(pair[0].is_one_sided || pair[1].is_one_sided)
            || (touch.time == 0.0 && touch.nearest.distance <= 0.0)
        {
            return Some(touch);
        }
        let [a, b] = self.placed(pair, touch.time);
        let closing = self.closing_velocity(touch.nearest.on_a, touch.time);
        (!leaves_by_back([&a, &b], touch.nearest.normal)
            && (touch.time == 0.0 || !leaves_by_back([&a, &b], closing)))
        .then_some(touch)
    }

    /// Two leaves as they stand at `time`.
    fn placed(&self, pair: [&SubShape<'a>; 2], time: f64) -> [SubShape<'a>; 2] {
        [0, 1].map(|side| {
            let mut leaf = pair[side].clone();
            leaf.frame = self.paths.motions[side].at(time).outer(&leaf.frame);
            leaf
        })
    }

    /// The two sides of the contacts at `time`, as far as they matter within `distance`.
    fn sides(&self, time: f64, distance: f64) -> (SubShape<'a>, Vec<SubShape<'a>>) {
        let [a, b] = [0, 1]
            .map(|side| SubShape::whole(self.shapes[side], &self.paths.motions[side].at(time)));
        let surface = self
            .surroundings
            .map_or_else(|| vec![b], |near| near(self.shapes[0], &a.frame, distance));
        (a, surface)
    }

    /// The velocity of a's material at `point`, relative to b's.
    fn closing_velocity(&self, point: DVec3, time: f64) -> DVec3 {
        let [a, b] = &self.paths.motions;
        a.velocity_at(point, time) - b.velocity_at(point, time)
    }

    /// Whether the touch is with a triangle's face, where it has no neighbour.
    fn is_amid_face(&self, pair: [&SubShape; 2], time: f64, nearest: &ClosestPoints) -> bool {
        let is_sure = |side: usize| {
            let (frame, seen) = (self.paths.motions[side].at(time), nearest.seen_from(side));
            !pair[side].is_joined
                || pair[side]
                    .is_amid_triangle(frame.local_point(seen.on_a), frame.local_vector(seen.normal))
        };
        time > 0.0 && self.surroundings.is_none() && is_sure(0) && is_sure(1)
    }

    /// The deepest contact of shapes that touch from the start. A walk stops at the first it finds.
    pub fn at_start(&self, found: Found) -> Found {
        let (a, surface) = self.sides(0.0, self.paths.skin);
        let margin = self.paths.skin.max(found.nearest.distance);
        match surface::deepest([&[a], &surface], margin) {
            Some(real) if real.ids[1].body == 0 => {
                Found { nearest: real.nearest, ids: real.ids, ..found }
            }
            Some(real) => found.with_normal(real.nearest.normal),
            None => found,
        }
    }

    /// Gives a touch with a buried edge or face the normal of the surface, which is that of the real
    /// contact that closes fastest just before.
    pub fn smoothed(&self, found: Found) -> Found {
        let Found { time, nearest, ids } = found;
        let (a, surface) = self.sides(time, self.paths.skin);
        let mut weld = 0.0f64;
        let is_buried =
            [std::slice::from_ref(&a), &surface].into_iter().enumerate().any(|(side, shapes)| {
                let ClosestPoints { on_a: point, normal: outward, .. } = nearest.seen_from(side);
                weld = shapes.iter().map(SubShape::weld).fold(weld, f64::max);
                shapes[0].is_joined
                    && any_leaf_near(shapes, point, weld, &mut |leaf| {
                        leaf.id != ids[side]
                            && leaf.buries(
                                point,
                                leaf.weld(),
                                outward,
                                point.dot(outward) + leaf.weld(),
                            )
                    })
            });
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
        let all = surface::contacts([&[a], &surface], margin);
        let most = all.iter().map(|real| closing(&real.nearest)).fold(0.0, f64::max);
        // Of contacts with much the same normal, the touch's own parts keep theirs.
        let fastest = all
            .iter()
            .filter(|real| closing(&real.nearest) > most * COPLANAR.powi(2) && most > WELD * speed);
        match fastest.min_by_key(|real| (real.ids != ids, real.ids[1].body)) {
            Some(real) if real.ids[1].body == 0 => {
                Found { ids: real.ids, ..found.with_normal(real.nearest.normal) }
            }
            Some(real) => found.with_normal(real.nearest.normal),
            None => found,
        }
    }

    fn rests(&self) -> Rests {
        let (a, surface) = self.sides(0.0, self.paths.skin);
        let weld = surface.iter().map(SubShape::weld).fold(a.weld(), f64::max);
        let mut rests = Rests::default();
        for real in surface::contacts([&[a], &surface], self.paths.skin + weld) {
            rests.depth = rests.depth.max(self.paths.skin - real.nearest.distance);
            let normal = self.paths.motions[1].start.local_vector(real.nearest.normal);
            if rests.normals.len() < MOST_RESTS
                && rests.normals.iter().all(|known| known.dot(normal) < COPLANAR)
            {
                rests.normals.push(normal);
            }
        }
        rests
    }

    /// The first touch of two leaves, unless there is an axis along which they overlap no more than
    /// the shapes did at the start, and along which the motion takes them no deeper.
    fn deepening_touch(
        &self,
        pair: [&SubShape<'a>; 2],
        [start, end]: Span,
        rests: &Rests,
    ) -> Option<TimeOfImpact> {
        let mut touch = self.touch(pair, [start, end])?;
        let ([a, b], skin) = (self.placed(pair, touch.time), self.paths.skin);
        let weld = a.weld().max(b.weld()).max(WELD * self.offset);
        let [first, second] = &self.paths.motions;
        let turn = first.spin.length() + second.spin.length();
        let travel = first.velocity.distance(second.velocity) + turn * a.size().min(b.size());
        let slack = (weld + WELD * travel).min(SLIDING_SLOPE * travel).max(WELD * weld);
        let depth = rests.depth.max(skin - touch.nearest.distance) + 2.0 * weld;
        let (mut latest, mut face) = (touch.time, (f64::MIN, None));
        let closing = self.closing_velocity(touch.nearest.on_a, touch.time);
        // An axis turns with the leaf on one side.
        let mut try_axis = |axis: DVec3, side: usize| {
            let gap = -b.top(-axis) - a.top(axis) - skin;
            let is_shallow = latest < f64::INFINITY && gap >= -depth;
            if is_shallow {
                let (moving, least) = (self.paths.moving(pair), skin + gap.min(0.0) - slack);
                let normal = if side == 1 { axis } else { -axis };
                let times = [touch.time, 1.0];
                latest =
                    latest.max(time_to_sink(moving[1 - side], moving[side], normal, least, times));
            }
            is_shallow
        };
        b.faces(|Face { normal, .. }| {
            if try_axis(-normal, 1) {
                face = higher(face, (closing.dot(normal), Some(-normal)));
            }
        });
        a.faces(|face| _ = try_axis(face.normal, 0));
        let steadier = usize::from(second.spin.length() <= first.spin.length());
        let frame = second.at(touch.time);
        for normal in
            rests.normals.iter().map(|&rest| frame.vector(rest)).chain([touch.nearest.normal])
        {
            try_axis(normal, steadier);
        }
        if latest > end {
            return None;
        } else if !self.paths.is_straight() {
            return self.touch(pair, [latest, end]);
        }
        // A shape that has sunk into a floor meets a ramp's buried edge before its face.
        if let Some(normal) = face.1.filter(|_| b.is_joined || self.surroundings.is_some())
            && rests.depth > 0.0
        {
            touch.nearest.normal = normal;
        }
        Some(touch)
    }
}

impl Found {
    /// At the same point of b.
    fn with_normal(self, normal: DVec3) -> Self {
        // Across so short a gap, rounding would show in a normal that is along an axis.
        let normal = normal.map(|share| if share.abs() < PARALLEL { 0.0 } else { share });
        let on_a = self.nearest.on_b() - normal * self.nearest.distance;
        Self { nearest: ClosestPoints { normal, on_a, ..self.nearest }, ..self }
    }
}
