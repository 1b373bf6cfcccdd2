//! Tests the true shapes of one job's candidates.

use std::sync::Arc;

use super::body_set::{Bodies, Snapshot};
use super::flags::Flag;
use super::page::{Page, State};
use super::surface_settings::SurfaceSettings;
use super::sweep_starts::Sweeps;
use super::{Detail, Pair};
use crate::math::{Pose, Vector};
use crate::query::wide::Batches;
use crate::query::{CastOptions, Impact, Posed};
use crate::shape::{Geometry, Shape};

/// How many pairs ahead their bodies are asked for.
const PREFETCH_DISTANCE: usize = 16;

pub(super) type Filter = Arc<dyn Fn(Pair, [u64; 2]) -> bool + Send + Sync>;

/// All that a step's results depend on, fixed when it began.
///
/// A pair's results are kept from step to step until one of its two bodies changes. So a setter of
/// anything else that they depend on must call `World::invalidate_results`.
pub(super) struct StepInput<V: Vector> {
    pub bodies: Snapshot<V>,
    pub sweeps: Sweeps<V>,
    pub margin: f32,
    pub detail: Detail,
    pub filter: Option<Filter>,
    pub surfaces: SurfaceSettings,
    /// Whether static bodies are one surface, and there are enough of them for that to matter.
    pub has_seams: bool,
}

/// What one job finds, beside the results in its page.
#[derive(Default)]
pub(super) struct Findings<V: Vector> {
    pub impacts: Vec<(Pair, Impact<V>)>,
    /// The pairs that the pass over the static surface must look at.
    pub surface_pairs: Vec<SurfaceCandidate>,
    /// Whether it is left to that pass to say if some of them overlap.
    pub has_postponed: bool,
    /// The places of the pairs that may have speculative contacts.
    pub moving_pairs: Vec<u32>,
}

impl<V: Vector> Findings<V> {
    fn clear(&mut self) {
        self.impacts.clear();
        self.surface_pairs.clear();
        self.has_postponed = false;
        self.moving_pairs.clear();
    }
}

/// A pair of a body of the static surface with a *mover*, which is a body that is not static.
#[derive(Clone, Copy)]
pub(super) struct SurfaceCandidate {
    pub mover: u32,
    /// The pair's place in its page.
    pub place: u32,
}

/// How a pair's shapes are to be tested.
enum Route {
    /// In a SIMD batch, if there is one for its two shapes.
    Batched,
    /// Alone, because it has a margin of its own.
    Alone,
    /// Alone, as a pair with a sensor.
    Sensor,
    /// Later, by the pass over the static surface.
    Postponed,
}

impl<V: Vector> StepInput<V> {
    /// Asks the list of pairs to ignore, and the user's filter.
    #[inline]
    pub(super) fn keeps(&self, pair: Pair) -> bool {
        let bodies = self.bodies.view();
        let user_value = |body: u32| bodies.filter_data[body as usize].user_value;
        !bodies.ignores(pair.indices())
            && self
                .filter
                .as_ref()
                .is_none_or(|filter| filter(pair, pair.indices().map(user_value)))
    }

    /// The world's margin plus those of the two bodies.
    #[inline]
    pub(super) fn margin_of(&self, bodies: Bodies<'_, V>, [a, b]: [u32; 2]) -> f32 {
        self.margin + (bodies.own_margin(a) + bodies.own_margin(b))
    }

    /// The offset that moves the second of two bodies to the image that the first can meet, if
    /// space repeats.
    #[inline(always)]
    pub(super) fn image_offset(&self, bodies: Bodies<'_, V>, pair: [u32; 2]) -> Option<V> {
        if bodies.period.is_open() {
            return None;
        }
        let [a, b] = pair;
        let are_small = bodies.is_small(a, self.margin) & bodies.is_small(b, self.margin);
        if are_small & !bodies.is(a, Flag::Fast) & !bodies.is(b, Flag::Fast) {
            let position = |body: u32| bodies.poses[body as usize].position();
            return Some(bodies.period.image_offset(position(a), position(b)));
        }
        let starts = pair.map(|body| self.sweep_start(bodies, body));
        Some(bodies.image_offset(pair, self.margin, starts))
    }

    /// The image of the second body that the first can meet.
    #[inline(always)]
    pub(super) fn image<'a>(&self, bodies: Bodies<'a, V>, pair: [u32; 2]) -> Option<Posed<'a, V>> {
        let posed = bodies.posed(pair[1])?;
        Some(self.image_offset(bodies, pair).map_or(posed, |offset| posed.shifted(offset)))
    }

    /// Fills `page` with `pairs`, in order. Those that `keeps` refuses are not tested. The pass over
    /// the static surface must follow, and then that for speculative contacts.
    pub(super) fn collide(
        &self,
        pairs: &[[u32; 2]],
        keeps: &(dyn Fn(Pair) -> bool + Sync),
        page: &mut Page<V>,
        findings: &mut Findings<V>,
    ) {
        page.clear();
        findings.clear();
        let bodies = self.bodies.view();
        let keeps_all = self.filter.is_none() && bodies.ignored.is_empty();
        let is_open = bodies.period.is_open();
        let wants_contacts = self.detail != Detail::Overlaps;
        let mut batches = Batches::new(self.margin, wants_contacts);
        pairs.iter().take(PREFETCH_DISTANCE).flatten().for_each(|&body| bodies.prefetch(body));
        for (place, &[a, b]) in pairs.iter().enumerate() {
            if let Some(&[later_a, later_b]) = pairs.get(place + PREFETCH_DISTANCE) {
                bodies.prefetch(later_a);
                bodies.prefetch(later_b);
            }
            let pair = Pair::ordered(bodies.id(a), bodies.id(b));
            let (ours, theirs) = (&bodies.slots[a as usize], &bodies.slots[b as usize]);
            let [first, second] = match (ours.enabled_shape(), theirs.enabled_shape()) {
                (Some(first), Some(second)) if keeps_all || keeps(pair) => [first, second],
                _ => {
                    page.push(pair, State::Vetoed);
                    continue;
                }
            };
            page.push(pair, State::Apart);
            match self.route(bodies, pair, [first, second], page, findings) {
                Route::Batched => {}
                Route::Alone => {
                    self.collide_one(page, place);
                    continue;
                }
                Route::Sensor => {
                    self.sense(page, place, &mut findings.impacts);
                    continue;
                }
                Route::Postponed => {
                    page.postpone(place);
                    findings.has_postponed = true;
                    continue;
                }
            }
            let mut poses = [&bodies.poses[a as usize], &bodies.poses[b as usize]];
            let image;
            if !is_open {
                image = poses[1].shifted(self.image_offset(bodies, [a, b]).unwrap_or_default());
                poses[1] = &image;
            }
            match batches.add([first, second], poses, place as u32) {
                Some((kind, true)) => self.run_batch(&mut batches, kind, page),
                Some(_) => {}
                None => self.collide_one(page, place),
            }
        }
        Batches::<V>::all().for_each(|kind| self.run_batch(&mut batches, kind, page));

        // A static body that a mover does not touch matters only to its sweep.
        findings.surface_pairs.retain(|&SurfaceCandidate { mover, place }| {
            let entry = page.entry(place as usize);
            entry.contact().is_some() || entry.is_postponed() || bodies.is(mover, Flag::Fast)
        });
    }

    /// Decides how to test the pair that was pushed to `page` last. It also sweeps a fast pair, and
    /// notes the pair for the later passes that must see it.
    #[inline(always)]
    fn route(
        &self,
        bodies: Bodies<'_, V>,
        pair: Pair,
        shapes: [&Shape<V>; 2],
        page: &mut Page<V>,
        findings: &mut Findings<V>,
    ) -> Route {
        let indices @ [a, b] = pair.indices();
        let place = page.len() - 1;
        let wants_contacts = self.detail != Detail::Overlaps;
        let is_fast = bodies.is(a, Flag::Fast) || bodies.is(b, Flag::Fast);
        if bodies.is(a, Flag::Sensor) || bodies.is(b, Flag::Sensor) {
            // A batch has one margin and one detail, and a sensor has no margin and no contacts.
            let fits_batch = !is_fast && !wants_contacts && self.margin == 0.0;
            return if fits_batch { Route::Batched } else { Route::Sensor };
        }
        if is_fast && let Some(impact) = self.impact(indices, self.surfaces.sweeps) {
            findings.impacts.push((pair, impact));
        }
        let looks_ahead = !bodies.lookaheads.is_empty()
            && (bodies.lookahead(a).is_some() || bodies.lookahead(b).is_some());
        if looks_ahead && wants_contacts && self.may_meet_on_way(indices) {
            findings.moving_pairs.push(place as u32);
        }
        if self.has_seams
            && let Some(mover) = bodies.mover_of(indices)
        {
            page.mark_with_surface(place);
            findings.surface_pairs.push(SurfaceCandidate { mover, place: place as u32 });
            if wants_contacts && (has_parts(shapes[0]) || has_parts(shapes[1])) {
                return Route::Postponed;
            }
        }
        if looks_ahead && self.margin_of(bodies, indices) != self.margin {
            Route::Alone
        } else {
            Route::Batched
        }
    }

    fn run_batch(&self, batches: &mut Batches<V>, kind: usize, page: &mut Page<V>) {
        let manifolds = (self.detail == Detail::Manifolds).then_some(&mut page.manifolds);
        let Some(outcome) = batches.run(kind, manifolds) else { return };
        for (place, contact, manifolds) in outcome.touching() {
            page.touch(place as usize, contact, manifolds);
        }
        outcome.undecided().for_each(|place| self.collide_one(page, place as usize));
    }

    /// Tests the pair at `place`, as if no other body were near.
    #[inline(never)]
    pub(super) fn collide_one(&self, page: &mut Page<V>, place: usize) {
        let pair = page.entry(place).indices;
        let Some([a, b]) = &self.posed_pair(pair) else { return };
        let margin = self.margin_of(self.bodies.view(), pair);
        let start = page.manifolds.len();
        let contact = match self.detail {
            Detail::Overlaps => None,
            Detail::Contacts => a.contact(b, margin),
            Detail::Manifolds => {
                a.contact_and_manifolds(b, margin, self.surfaces.merging, &mut page.manifolds)
            }
        };
        if contact.is_some() || (self.detail == Detail::Overlaps && a.within(b, margin)) {
            page.touch(place, contact, start..page.manifolds.len());
        }
    }

    /// Tests the pair at `place`, which has a sensor in it. A sweep that enters the sensor is an
    /// overlap for this step even if it has left again, so that a crossing has its two events.
    #[inline(never)]
    fn sense(&self, page: &mut Page<V>, place: usize, impacts: &mut Vec<(Pair, Impact<V>)>) {
        let pair = page.entry(place).pair();
        // Nothing slides on a sensor: a body that starts in one simply does not enter it.
        let impact = self.impact(pair.indices(), CastOptions::default());
        let has_entered = impact.is_some_and(|impact| impact.time() > 0.0);
        if let Some(impact) = impact
            && (has_entered || !self.surfaces.sweeps.is_sliding)
        {
            impacts.push((pair, impact));
        }
        if has_entered || self.overlaps(pair.indices(), 0.0) {
            page.touch(place, None, 0..0);
        }
    }

    pub(super) fn overlaps(&self, pair: [u32; 2], margin: f32) -> bool {
        self.posed_pair(pair).is_some_and(|[a, b]| a.within(&b, margin))
    }

    #[inline(always)]
    fn posed_pair(&self, [a, b]: [u32; 2]) -> Option<[Posed<'_, V>; 2]> {
        let bodies = self.bodies.view();
        Some([bodies.posed(a)?, self.image(bodies, [a, b])?])
    }

    /// The first touch of a pair's sweeps. There is none if neither body is swept.
    fn impact(&self, pair: [u32; 2], options: CastOptions) -> Option<Impact<V>> {
        let bodies = self.bodies.view();
        let mut starts = pair.map(|body| self.sweep_start(bodies, body));
        let mut ends = pair.map(|body| bodies.poses[body as usize]);
        if starts.iter().all(Option::is_none) {
            return None;
        }
        if let Some(offset) = self.image_offset(bodies, pair) {
            starts[1] = starts[1].map(|start| start.shifted(offset));
            ends[1] = ends[1].shifted(offset);
        }
        let [first, second] =
            [0, 1].map(|side| bodies.posed_at(pair[side], starts[side].unwrap_or(ends[side])));
        // The only error is a bad pose, and these have been checked.
        first?.sweep_with(ends[0], &second?, ends[1], options).ok()?
    }

    #[inline]
    fn sweep_start(&self, bodies: Bodies<'_, V>, body: u32) -> Option<Pose<V>> {
        if bodies.is(body, Flag::Fast) { self.sweeps.origin_of(body) } else { None }
    }
}

#[inline]
fn has_parts<V: Vector>(shape: &Shape<V>) -> bool {
    matches!(shape.geometry(), Geometry::Composite(_))
}
