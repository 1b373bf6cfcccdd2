//! Tests the true shapes of one job's candidates.

use std::sync::Arc;

use super::body_set::{Bodies, Snapshot};
use super::page::{Page, State};
use super::surface_settings::SurfaceSettings;
use super::sweep_starts::Sweeps;
use super::{Detail, Pair};
use crate::math::{Pose, Vector};
use crate::query::wide::Batches;
use crate::query::{CastOptions, Impact, Posed};
use crate::shape::{Geometry, Shape};

/// How many pairs ahead their bodies are asked for.
const LOOKAHEAD: usize = 16;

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
    /// The mover and the place of each pair that the pass over the static surface must look at.
    pub surface_pairs: Vec<[u32; 2]>,
    /// Whether it is left to that pass to say if some of them overlap.
    pub has_postponed: bool,
    /// The places of the pairs that may have speculative contacts.
    pub moving_pairs: Vec<u32>,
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

    /// What moves the second of two bodies to the image that the first can meet, if space repeats.
    #[inline(always)]
    pub(super) fn image_offset(&self, bodies: Bodies<'_, V>, pair: [u32; 2]) -> Option<V> {
        if bodies.period.is_open() {
            return None;
        }
        let ([a, b], is_fast) = (pair, |body: u32| bodies.slots[body as usize].is_fast);
        let are_small = bodies.is_small(a, self.margin) & bodies.is_small(b, self.margin);
        if are_small & !is_fast(a) & !is_fast(b) {
            let position = |body: u32| bodies.poses[body as usize].position();
            return Some(bodies.period.image_offset(position(a), position(b)));
        }
        let starts = pair.map(|body| self.sweep_start(bodies, body));
        Some(bodies.image_offset(pair, self.margin, starts))
    }

    /// That image of the second body.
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
        findings.impacts.clear();
        findings.surface_pairs.clear();
        findings.moving_pairs.clear();
        findings.has_postponed = false;
        let bodies = self.bodies.view();
        let keeps_all = self.filter.is_none() && bodies.ignored.is_empty();
        let is_open = bodies.period.is_open();
        let has_lookaheads = !bodies.lookaheads.is_empty();
        let wants_contacts = self.detail != Detail::Overlaps;
        // A batch has one margin and one detail, and a sensor has no margin and no contacts.
        let batches_sensors = !wants_contacts && self.margin == 0.0;
        let mut batches = Batches::new(self.margin, wants_contacts);
        pairs.iter().take(LOOKAHEAD).flatten().for_each(|&body| bodies.prefetch(body));
        for (place, &[a, b]) in pairs.iter().enumerate() {
            let later = pairs.get(place + LOOKAHEAD);
            later.into_iter().flatten().for_each(|&body| bodies.prefetch(body));
            let pair = Pair::ordered(bodies.id(a), bodies.id(b));
            let (ours, theirs) = (&bodies.slots[a as usize], &bodies.slots[b as usize]);
            let is_kept = || ours.is_enabled && theirs.is_enabled && (keeps_all || keeps(pair));
            let Some((first, second)) =
                ours.shape.as_ref().zip(theirs.shape.as_ref()).filter(|_| is_kept())
            else {
                page.push(pair, State::Vetoed);
                continue;
            };
            page.push(pair, State::Apart);
            let is_fast = ours.is_fast || theirs.is_fast;
            if ours.is_sensor || theirs.is_sensor {
                if is_fast || !batches_sensors {
                    self.sense(page, place, &mut findings.impacts);
                    continue;
                }
            } else if is_fast && let Some(impact) = self.impact([a, b], self.surfaces.sweeps) {
                findings.impacts.push((pair, impact));
            }
            let looks_ahead = has_lookaheads
                && (bodies.lookahead(a).is_some() || bodies.lookahead(b).is_some())
                && !(ours.is_sensor || theirs.is_sensor);
            if looks_ahead && wants_contacts && self.may_meet_on_way([a, b]) {
                findings.moving_pairs.push(place as u32);
            }
            if self.has_seams
                && let Some(mover) = bodies.mover_of([a, b])
            {
                page.mark_with_surface(place);
                findings.surface_pairs.push([mover, place as u32]);
                if wants_contacts && (has_parts(first) || has_parts(second)) {
                    page.postpone(place);
                    findings.has_postponed = true;
                    continue;
                }
            }
            if looks_ahead && self.margin_of(bodies, [a, b]) != self.margin {
                self.collide_one(page, place);
                continue;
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
        findings.surface_pairs.retain(|&[mover, place]| {
            let entry = page.entry(place as usize);
            entry.contact().is_some()
                || entry.is_postponed()
                || bodies.slots[mover as usize].is_fast
        });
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
        if has_entered || !self.surfaces.sweeps.is_sliding {
            impacts.extend(impact.map(|impact| (pair, impact)));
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

    /// `None` also if neither body is swept.
    fn impact(&self, pair: [u32; 2], options: CastOptions) -> Option<Impact<V>> {
        let bodies = self.bodies.view();
        let mut starts = pair.map(|body| self.sweep_start(bodies, body));
        let mut ends = pair.map(|body| bodies.poses[body as usize]);
        starts[0].or(starts[1])?;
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
        if bodies.slots[body as usize].is_fast { self.sweeps.origin_of(body) } else { None }
    }
}

#[inline]
fn has_parts<V: Vector>(shape: &Shape<V>) -> bool {
    matches!(shape.geometry(), Geometry::Composite(_))
}
