//! The choice of a manifold's few points from the corners of a patch.
//!
//! After Gregorius, "Robust contact creation for physics simulations" (2015): two corners far
//! apart, then the two that add the most area. Unlike there, the choice does not start from the
//! deepest corner, which the slightest tilt changes. It starts from a direction that is fixed to
//! one of the shapes, and the deepest point comes in afterwards if no chosen one is as deep.

use std::hint::select_unpredictable;

use super::{ABSENT, Limits, WidePoint};
use crate::math::tolerance::{OBLONG, REDUCTION_BIAS};
use crate::math::{Lanes, Wide2};
use crate::query::convex::pair::WideContact;

/// A corner of a patch, as seen along the normal.
#[derive(Clone, Copy)]
pub(crate) struct Candidate<L> {
    pub at: Wide2<L>,
    /// Whatever the caller needs to recognise it by.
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

/// The highest score above `min_score` and its candidate, or `min_score` and `otherwise` if there
/// is none.
#[inline(always)]
fn highest<L: Lanes>(
    candidates: &[Candidate<L>],
    min_score: L,
    otherwise: Choice<L>,
    mut score: impl FnMut(&Candidate<L>) -> L,
) -> (L, Choice<L>) {
    let mut best_score = min_score;
    let mut choice = otherwise;
    let mut best_index = usize::MAX;
    for (index, candidate @ &Candidate { at, tag, .. }) in candidates.iter().enumerate() {
        let score = score(candidate);
        let is_better = score.above(best_score);
        // A single lane need only remember an index.
        if L::LEN == 1 {
            best_index = select_unpredictable(L::any(is_better), index, best_index);
        } else {
            choice = Choice::select(is_better, Choice { at, tag, ..otherwise }, choice);
        }
        best_score = score.max(best_score);
    }
    if let Some(&Candidate { at, tag, .. }) = candidates.get(best_index) {
        choice = Choice { at, tag, ..choice };
    }
    (best_score, choice)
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
        otherwise.id.splat(0.0),
        otherwise,
        #[inline(always)]
        |candidate| score(candidate.at) * candidate.weight,
    )
}

/// Weights the candidates by how far they lie along `skew`, and returns the farthest and their
/// number.
#[inline(always)]
fn weigh<L: Lanes>(candidates: &mut [Candidate<L>], skew: Wide2<L>) -> (Choice<L>, L) {
    let zero = skew.x.splat(0.0);
    let lowest = zero.splat(f64::MIN);
    let mut low = zero.splat(f64::MAX);
    let mut count = zero;
    let (high, farthest) = highest(
        candidates,
        lowest,
        Choice { at: Wide2::splat(zero), tag: zero, id: zero },
        #[inline(always)]
        |&Candidate { at, weight, .. }| {
            let is_present = weight.above(zero);
            let along = at.dot(skew);
            low = L::select(is_present, along, -lowest).min(low);
            count = count + weight;
            L::select(is_present, along, lowest)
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

/// The line of one side of an anticlockwise triangle.
#[derive(Clone, Copy)]
struct Side<L> {
    along: Wide2<L>,
    offset: L,
}

impl<L: Lanes> Side<L> {
    /// `winding` is 1 if the triangle is anticlockwise already, and otherwise -1. The side is moved
    /// outward by `spacing`.
    #[inline(always)]
    fn new(from: Wide2<L>, to: Wide2<L>, winding: L, spacing: Option<L>) -> Self {
        let along = (to - from) * winding;
        let mut offset = from.cross(along);
        if let Some(spacing) = spacing {
            offset = offset + along.length_squared().sqrt() * spacing;
        }
        Self { along, offset }
    }

    /// Twice the area that a point outside this side adds to the triangle.
    #[inline(always)]
    fn added_area(&self, at: Wide2<L>) -> L {
        at.cross(self.along) - self.offset
    }
}

/// The candidate that adds the most area to a triangle, if any widens it by `spacing`.
#[inline(always)]
fn widest_addition<L: Lanes>(
    candidates: &[Candidate<L>],
    [p, q, r]: [Choice<L>; 3],
    spacing: Option<L>,
) -> Choice<L> {
    let winding = (q.at - p.at).cross(r.at - p.at).sign();
    let pq = Side::new(p.at, q.at, winding, spacing);
    let qr = Side::new(q.at, r.at, winding, spacing);
    let rp = Side::new(r.at, p.at, winding, spacing);
    let (added, choice) = best(
        candidates,
        p,
        #[inline(always)]
        |at| pq.added_area(at).max(qr.added_area(at)).max(rp.added_area(at)),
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
    // The first two are the farthest from the start, and the farthest from that one.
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
    let first = ends[0];
    let along = ends[1].at - first.at;
    let length_squared = along.length_squared();
    let spacing_squared = spacing * spacing;
    let second = ends[1].only_if(length_squared.above(spacing_squared));
    if candidates.len() < 3 {
        return [first, second, none, none];
    }
    // The third is the farthest from the line through them.
    let (_, third) = best(
        candidates,
        first,
        #[inline(always)]
        |at| along.cross(at - first.at).abs(),
    );
    let area = along.cross(third.at - first.at);
    let third =
        third.only_if(second.is_present() & (area * area).above(spacing_squared * length_squared));
    if candidates.len() < 4 {
        return [first, second, third, none];
    }
    let fourth = widest_addition(candidates, [first, second, third], Some(spacing));
    improved([first, second, third, fourth], candidates, count)
}

/// With more than four of the `count` candidates to choose from, each of the first three choices
/// may have a better rival, given the rest. A patch of many corners is round, and there the first
/// two are as good as any.
#[inline(always)]
fn improved<L: Lanes>(
    mut four: [Choice<L>; 4],
    candidates: &[Candidate<L>],
    count: L,
) -> [Choice<L>; 4] {
    let mut has_more = count.above(count.splat(4.0)) & four[3].is_present();
    for (k, others) in [(2, [0, 1, 3]), (1, [0, 2, 3]), (0, [1, 2, 3])] {
        if L::any(has_more) {
            let triangle = [four[others[0]], four[others[1]], four[others[2]]];
            let rival = widest_addition(candidates, triangle, None);
            four[k] = Choice::select(has_more & rival.is_present(), rival, four[k]);
        }
        has_more = has_more & count.below(count.splat(8.0));
    }
    four
}

/// Puts the choices in order of id, and makes equal ids distinct. Of four, the one opposite the
/// first then comes last, and the longer side first: a solver that works its way around a face, or
/// along its short sides, sets a tall stack swaying.
#[inline(always)]
pub(crate) fn sort<L: Lanes>(choices: &mut [Choice<L>; 4]) {
    if !L::any(choices[1].is_present()) {
        return;
    }
    sort_by_id(choices);
    for k in 1..4 {
        choices[k].id = choices[k].id.max(choices[k - 1].id + 1.0);
    }
    if L::any(choices[3].is_present()) {
        put_opposite_last(choices);
    }
}

/// A stable sort with no branch.
#[inline(always)]
fn sort_by_id<L: Lanes>(choices: &mut [Choice<L>; 4]) {
    if L::LEN == 1 {
        // Each choice goes straight to its rank.
        let unsorted = *choices;
        for (k, choice) in unsorted.iter().enumerate() {
            let mut rank = 0;
            for (j, other) in unsorted.iter().enumerate() {
                let comes_first =
                    if j < k { other.id.at_most(choice.id) } else { other.id.below(choice.id) };
                rank += L::bits(comes_first);
            }
            choices[rank as usize % 4] = *choice;
        }
    } else {
        // This network swaps only neighbours, so equal ids keep their order.
        for k in [0, 2, 1, 0, 2, 1] {
            let (p, q) = (choices[k], choices[k + 1]);
            let swap = q.id.below(p.id);
            choices[k] = Choice::select(swap, q, p);
            choices[k + 1] = Choice::select(swap, p, q);
        }
    }
}

/// In the lanes that have four choices, puts the corner opposite the first last, and the far end of
/// the first's longer side second.
#[inline(always)]
fn put_opposite_last<L: Lanes>(choices: &mut [Choice<L>; 4]) {
    let [first, p, q, r] = *choices;
    let has_four = r.is_present();
    let zero = r.id.splat(0.0);
    let [to_p, to_q, to_r] = [p.at - first.at, q.at - first.at, r.at - first.at];
    let [pq, qr, rp] = [to_p.cross(to_q), to_q.cross(to_r), to_r.cross(to_p)];
    // The opposite corner has one of the others on each side of its diagonal.
    let p_is_opposite = has_four & (rp * pq).above(zero);
    let q_is_opposite = has_four & (pq * qr).above(zero) & !p_is_opposite;
    let second = Choice::select(p_is_opposite, q, p);
    let third = Choice::select(p_is_opposite | q_is_opposite, r, q);
    let to_second = (second.at - first.at).length_squared();
    let swap = has_four & (third.at - first.at).length_squared().above(to_second * OBLONG);
    choices[1] = Choice::select(swap, third, second);
    choices[2] = Choice::select(swap, second, third);
    choices[3] = Choice::select(p_is_opposite, p, Choice::select(q_is_opposite, q, r));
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
    let has_p = limits.admits(p.distance);
    let has_q = limits.admits(q.distance) & (apart | !has_p);
    let (p, q) = (p.only_if(has_p), q.only_if(has_q));
    let none = WidePoint { distance: rise.splat(ABSENT), ..p };
    if planar {
        let [p, q] = with_deepest([p, q], contact, limits);
        return [p, q, none];
    }
    with_deepest([p, q, none], contact, limits)
}

/// Makes sure that one of the points is as deep as the contact, and that none is deeper.
#[inline(always)]
pub(crate) fn with_deepest<L: Lanes, const N: usize>(
    mut points: [WidePoint<L>; N],
    contact: &WideContact<L>,
    limits: &Limits<L>,
) -> [WidePoint<L>; N] {
    let absent = contact.distance.splat(ABSENT);
    let mut min_distance = absent;
    for point in &points {
        min_distance = point.distance.min(min_distance);
    }
    let mut lacking = min_distance.above(contact.distance + limits.slack);
    for point in &mut points {
        // So that the manifold and the contact state exactly the same depth.
        let is_deepest = point.distance.at_most(min_distance) & !lacking;
        let within = point.distance.min(limits.margin).max(contact.distance);
        let distance = L::select(is_deepest, contact.distance, within);
        point.distance = L::select(point.is_present(), distance, absent);
    }
    // A contact of no known depth has no point of its own.
    lacking = lacking & contact.distance.above(contact.distance.splat(f64::MIN));
    if !L::any(lacking) {
        return points;
    }
    insert_deepest(points, lacking, contact, limits)
}

/// In the lanes that are `lacking` it, puts the contact's own point in a free place, or else in
/// that of the nearest point. It takes over the id only of a point that is very near, because a
/// solver that carries a load over to another place makes a stack sway.
#[inline(always)]
fn insert_deepest<L: Lanes, const N: usize>(
    mut points: [WidePoint<L>; N],
    mut lacking: L::Mask,
    contact: &WideContact<L>,
    limits: &Limits<L>,
) -> [WidePoint<L>; N] {
    let mut cheapest = contact.distance.splat(ABSENT);
    let mut costs = [cheapest; N];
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
