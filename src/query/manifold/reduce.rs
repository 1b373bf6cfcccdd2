//! The choice of a manifold's few points from the corners of a patch.
//!
//! After Gregorius, "Robust contact creation for physics simulations" (2015): two corners far apart,
//! then the two that add the most area. Unlike there, the choice does not start from the deepest
//! corner, which the slightest tilt changes. It starts from a direction that is fixed to one of the
//! shapes, and the deepest point comes in afterwards if no chosen one is as deep.

use std::hint::select_unpredictable;

use super::{ABSENT, Limits, WidePoint};
use crate::math::tolerance::{OBLONG, REDUCTION_BIAS};
use crate::math::{Lanes, Wide2};
use crate::query::convex::pair::WideContact;

/// A corner of a patch, as seen along the normal.
#[derive(Clone, Copy)]
pub(crate) struct Candidate<L> {
    pub at: Wide2<L>,
    /// The caller's own.
    pub tag: L,
    /// Positive in the lanes that have the corner, and otherwise 0.
    pub weight: L,
}

/// A candidate that is kept.
#[derive(Clone, Copy)]
pub(crate) struct Choice<L> {
    pub at: Wide2<L>,
    pub tag: L,
    /// [`ABSENT`] where there is no such choice, and otherwise for the caller to fill in.
    pub id: L,
}

impl<L: Lanes> Choice<L> {
    #[inline(always)]
    fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self {
            at: Wide2::select(mask, yes.at, no.at),
            tag: L::select(mask, yes.tag, no.tag),
            id: L::select(mask, yes.id, no.id),
        }
    }

    #[inline(always)]
    pub fn is_present(&self) -> L::Mask {
        self.id.below(self.id.splat(ABSENT))
    }

    #[inline(always)]
    fn only_if(self, mask: L::Mask) -> Self {
        Self { id: L::select(mask, self.id.splat(0.0), self.id.splat(ABSENT)), ..self }
    }
}

/// The candidate with the highest score above `least`, or `otherwise` if there is none.
#[inline(always)]
fn highest<L: Lanes>(
    candidates: &[Candidate<L>],
    (least, otherwise): (L, Choice<L>),
    mut score: impl FnMut(&Candidate<L>) -> L,
) -> (L, Choice<L>) {
    let (mut most, mut choice, mut place) = (least, otherwise, usize::MAX);
    for (index, candidate @ &Candidate { at, tag, .. }) in candidates.iter().enumerate() {
        let score = score(candidate);
        // One lane need only remember a place.
        if L::LEN == 1 {
            place = select_unpredictable(L::any(score.above(most)), index, place);
        } else {
            choice = Choice::select(score.above(most), Choice { at, tag, ..otherwise }, choice);
        }
        most = score.max(most);
    }
    (
        most,
        candidates.get(place).map_or(choice, |&Candidate { at, tag, .. }| Choice {
            at,
            tag,
            ..choice
        }),
    )
}

/// The candidate with the highest weighted score, or `otherwise` if none is positive.
#[inline(always)]
fn best<L: Lanes>(
    candidates: &[Candidate<L>],
    otherwise: Choice<L>,
    score: impl Fn(Wide2<L>) -> L,
) -> (L, Choice<L>) {
    highest(
        candidates,
        (otherwise.id.splat(0.0), otherwise),
        #[inline(always)]
        |candidate| score(candidate.at) * candidate.weight,
    )
}

/// Weights the candidates by how far they lie along `skew`, and returns the farthest and their number.
#[inline(always)]
fn weigh<L: Lanes>(candidates: &mut [Candidate<L>], skew: Wide2<L>) -> (Choice<L>, L) {
    let zero = skew.x.splat(0.0);
    let (mut low, mut count, least) = (zero.splat(f64::MAX), zero, zero.splat(f64::MIN));
    let (high, farthest) = highest(
        candidates,
        (least, Choice { at: Wide2::splat(zero), tag: zero, id: zero }),
        #[inline(always)]
        |&Candidate { at, weight, .. }| {
            let (present, along) = (weight.above(zero), at.dot(skew));
            (low, count) = (L::select(present, along, -least).min(low), count + weight);
            L::select(present, along, least)
        },
    );
    let per_length = zero.splat(REDUCTION_BIAS) / (high - low).max(zero.splat(1e-150));
    for Candidate { at, weight, .. } in candidates {
        // Nearly 1 / (1 - bias), with which no point inside an edge beats both its ends.
        let bias = (at.dot(skew) - low) * per_length;
        *weight = *weight * (bias * (bias + 1.0) + 1.0);
    }
    (farthest, count)
}

/// The candidate that adds the most area to a triangle, if any widens it by `spacing`.
#[inline(always)]
fn widest_addition<L: Lanes>(
    candidates: &[Candidate<L>],
    [p, q, r]: [Choice<L>; 3],
    spacing: Option<L>,
) -> Choice<L> {
    let winding = (q.at - p.at).cross(r.at - p.at).sign();
    let mut sides = [(p.at, winding); 3];
    for (side, (from, to)) in sides.iter_mut().zip([(p.at, q.at), (q.at, r.at), (r.at, p.at)]) {
        let along = (to - from) * winding;
        *side = (along, from.cross(along));
        if let Some(spacing) = spacing {
            side.1 = side.1 + along.length_squared().sqrt() * spacing;
        }
    }
    let [u, v, w] = sides;
    let (added, choice) = best(
        candidates,
        p,
        #[inline(always)]
        |at| (at.cross(u.0) - u.1).max(at.cross(v.0) - v.1).max(at.cross(w.0) - w.1),
    );
    choice.only_if(added.above(added.splat(0.0)) & r.is_present())
}

/// Up to four of the candidates, whose weights are 1 or 0, that span the patch. The choice does not
/// depend on those that a lane lacks.
#[inline(always)]
pub(crate) fn span<L: Lanes>(
    candidates: &mut [Candidate<L>],
    skew: Wide2<L>,
    spacing: L,
) -> [Choice<L>; 4] {
    let (start, count) = weigh(candidates, skew);
    let start = start.only_if(count.above(count.splat(0.0)));
    let none = Choice { id: count.splat(ABSENT), ..start };
    if candidates.len() < 2 {
        return [start, none, none, none];
    }
    let mut ends = [start; 2];
    for end in [1, 0] {
        let from = ends[1 - end];
        (_, ends[end]) = best(
            candidates,
            from,
            #[inline(always)]
            |at| (at - from.at).length_squared(),
        );
    }
    let (first, along) = (ends[0], ends[1].at - ends[0].at);
    let (length, least) = (along.length_squared(), spacing * spacing);
    let second = ends[1].only_if(length.above(least));
    if candidates.len() < 3 {
        return [first, second, none, none];
    }
    let (_, third) = best(
        candidates,
        first,
        #[inline(always)]
        |at| along.cross(at - first.at).abs(),
    );
    let area = along.cross(third.at - first.at);
    let third = third.only_if(second.is_present() & (area * area).above(least * length));
    if candidates.len() < 4 {
        return [first, second, third, none];
    }
    let fourth = widest_addition(candidates, [first, second, third], Some(spacing));
    let mut four = [first, second, third, fourth];
    // With more to choose from, each of the first three may have a better rival, given the rest.
    // A patch of many corners is round, and then the first two are as good as any.
    let mut has_more = count.above(count.splat(4.0)) & fourth.is_present();
    for (k, others) in [(2, [0, 1, 3]), (1, [0, 2, 3]), (0, [1, 2, 3])] {
        if L::any(has_more) {
            let rival = widest_addition(
                candidates,
                [four[others[0]], four[others[1]], four[others[2]]],
                None,
            );
            four[k] = Choice::select(has_more & rival.is_present(), rival, four[k]);
        }
        has_more = has_more & count.below(count.splat(8.0));
    }
    four
}

/// Puts the choices in order of id, and makes equal ids distinct. Of four, the one opposite the first
/// then comes last, and the longer side first: a solver that works its way around a face, or along
/// its short sides, sets a tall stack swaying.
#[inline(always)]
pub(crate) fn sort<L: Lanes>(choices: &mut [Choice<L>; 4]) {
    if !L::any(choices[1].is_present()) {
        return;
    }
    if L::LEN == 1 {
        let unsorted = *choices;
        for (k, choice) in unsorted.iter().enumerate() {
            let mut rank = 0;
            for (j, other) in unsorted.iter().enumerate() {
                rank += L::bits(if j < k {
                    other.id.at_most(choice.id)
                } else {
                    other.id.below(choice.id)
                });
            }
            choices[rank as usize % 4] = *choice;
        }
    } else {
        // Only neighbours are swapped, so that equal ids keep their order here too.
        for k in [0, 2, 1, 0, 2, 1] {
            let (p, q) = (choices[k], choices[k + 1]);
            let swap = q.id.below(p.id);
            (choices[k], choices[k + 1]) = (Choice::select(swap, q, p), Choice::select(swap, p, q));
        }
    }
    for k in 1..4 {
        choices[k].id = choices[k].id.max(choices[k - 1].id + 1.0);
    }
    let [first, p, q, r] = *choices;
    if L::any(r.is_present()) {
        let (u, v, w) = (p.at - first.at, q.at - first.at, r.at - first.at);
        let (zero, uv, vw, wu) = (r.id.splat(0.0), u.cross(v), v.cross(w), w.cross(u));
        let is_p = r.is_present() & (wu * uv).above(zero);
        let is_q = r.is_present() & (uv * vw).above(zero) & !is_p;
        let (second, third) = (Choice::select(is_p, q, p), Choice::select(is_p | is_q, r, q));
        let to_second = (second.at - first.at).length_squared();
        let swap =
            r.is_present() & (third.at - first.at).length_squared().above(to_second * OBLONG);
        choices[1] = Choice::select(swap, third, second);
        choices[2] = Choice::select(swap, second, third);
        choices[3] = Choice::select(is_p, p, Choice::select(is_q, q, r));
    }
}

/// The manifold of a patch that is a line with these ends. The third point is there only in 3D.
#[inline(always)]
pub(crate) fn line<L: Lanes>(
    [p, q]: [WidePoint<L>; 2],
    contact: &WideContact<L>,
    limits: &Limits<L>,
    planar: bool,
) -> [WidePoint<L>; 3] {
    let rise = q.distance - p.distance;
    let apart =
        ((q.on_a - p.on_a).length_squared() + rise * rise).above(limits.spacing * limits.spacing);
    let first = limits.admits(p.distance);
    let (p, q) = (p.only_if(first), q.only_if(limits.admits(q.distance) & (apart | !first)));
    let none = WidePoint { distance: rise.splat(ABSENT), ..p };
    if planar {
        let [p, q] = with_deepest([p, q], contact, limits);
        return [p, q, none];
    }
    with_deepest([p, q, none], contact, limits)
}

/// Sees that one of the points is as deep as the contact. If none is, the contact's own point takes
/// a free place, or else that of the nearest. It keeps the id only of one that is very near: a load
/// that is carried over to another place pumps a stack's sway.
#[inline(always)]
pub(crate) fn with_deepest<L: Lanes, const N: usize>(
    mut points: [WidePoint<L>; N],
    contact: &WideContact<L>,
    limits: &Limits<L>,
) -> [WidePoint<L>; N] {
    let absent = contact.distance.splat(ABSENT);
    let mut least = absent;
    for point in &points {
        least = point.distance.min(least);
    }
    let mut lacking = least.above(contact.distance + limits.slack);
    for point in &mut points {
        // So that the manifold and the contact state exactly the same depth.
        let is_deepest = point.distance.at_most(least) & !lacking;
        let within = point.distance.min(limits.margin).max(contact.distance);
        let distance = L::select(is_deepest, contact.distance, within);
        point.distance = L::select(point.is_present(), distance, absent);
    }
    // A contact of no known depth has no point of its own.
    lacking = lacking & contact.distance.above(contact.distance.splat(f64::MIN));
    if !L::any(lacking) {
        return points;
    }
    let (mut costs, mut cheapest) = ([absent; N], absent);
    let near = limits.corner_reach * limits.corner_reach;
    for (cost, point) in costs.iter_mut().zip(&points) {
        let away = (point.on_a - contact.on_a).length_squared();
        *cost = L::select(point.is_present(), away, near);
        cheapest = cost.min(cheapest);
    }
    let deepest = WidePoint::deepest(contact);
    for (cost, point) in costs.into_iter().zip(&mut points) {
        let here = lacking & cost.at_most(cheapest);
        let id = L::select(cost.below(near), point.id, deepest.id);
        *point = WidePoint::select(here, WidePoint { id, ..deepest }, *point);
        lacking = lacking & !here;
    }
    points
}
