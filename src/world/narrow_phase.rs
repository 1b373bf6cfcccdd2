//! Tests the true shapes of one job's candidates.

use std::sync::Arc;

use super::body_set::{Bodies, Snapshot};
use super::page::{Page, State};
use super::static_surface::SurfaceSettings;
use super::sweep_starts::Sweeps;
use super::{Detail, Pair};
use crate::math::Vector;
use crate::query::wide::Batches;
use crate::query::{Impact, Posed};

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
        let start = |body: u32| is_fast(body).then(|| self.sweeps.origin_of(body)).flatten();
        Some(bodies.image_offset(pair, self.margin, pair.map(start)))
    }

    /// That image of the second body.
    #[inline(always)]
    pub(super) fn image<'a>(&self, bodies: Bodies<'a, V>, pair: [u32; 2]) -> Option<Posed<'a, V>> {
        let posed = bodies.posed(pair[1])?;
        Some(self.image_offset(bodies, pair).map_or(posed, |offset| posed.shifted(offset)))
    }

    /// Pushes each of `pairs` onto `page`, in order. Those that `keeps` refuses are not tested.
    pub(super) fn collide(
        &self,
        pairs: &[[u32; 2]],
        keeps: &(dyn Fn(Pair) -> bool + Sync),
        page: &mut Page<V>,
        impacts: &mut Vec<(Pair, Impact<V>)>,
    ) {
        let bodies = self.bodies.view();
        let (keeps_all, is_open) =
            (self.filter.is_none() && bodies.ignored.is_empty(), bodies.period.is_open());
        let mut batches = Batches::new(self.margin, self.detail != Detail::Overlaps);
        pairs.iter().take(LOOKAHEAD).flatten().for_each(|&body| bodies.prefetch(body));
        for (at, &[a, b]) in pairs.iter().enumerate() {
            pairs.get(at + LOOKAHEAD).into_iter().flatten().for_each(|&body| bodies.prefetch(body));
            let pair = Pair::ordered(bodies.id(a), bodies.id(b));
            let (ours, theirs) = (&bodies.slots[a as usize], &bodies.slots[b as usize]);
            let is_kept = || ours.is_enabled && theirs.is_enabled && (keeps_all || keeps(pair));
            let Some((first, second)) =
                ours.shape.as_ref().zip(theirs.shape.as_ref()).filter(|_| is_kept())
            else {
                page.push(pair, State::Vetoed, None, 0..0);
                continue;
            };
            if ours.is_fast || theirs.is_fast {
                impacts.extend(self.impact(bodies, [a, b]).map(|impact| (pair, impact)));
            }
            let place = page.len();
            page.push(pair, State::Apart, None, 0..0);
            if (ours.is_sensor || theirs.is_sensor) && self.detail != Detail::Overlaps {
                self.collide_one(Detail::Overlaps, page, place);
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
                None => self.collide_one(self.detail, page, place),
            }
        }
        Batches::<V>::all().for_each(|kind| self.run_batch(&mut batches, kind, page));
    }

    fn run_batch(&self, batches: &mut Batches<V>, kind: usize, page: &mut Page<V>) {
        let manifolds = (self.detail == Detail::Manifolds).then_some(&mut page.manifolds);
        let Some(outcome) = batches.run(kind, manifolds) else { return };
        for (place, contact, manifolds) in outcome.touching() {
            page.touch(place as usize, contact, manifolds);
        }
        outcome.undecided().for_each(|place| self.collide_one(self.detail, page, place as usize));
    }

    /// Tests the pair at `place`.
    #[inline(never)]
    fn collide_one(&self, detail: Detail, page: &mut Page<V>, place: usize) {
        let (bodies, [a, b]) = (self.bodies.view(), page.entry(place).indices);
        let (Some(a), Some(b)) = (&bodies.posed(a), &self.image(bodies, [a, b])) else { return };
        let start = page.manifolds.len();
        let contact = match detail {
            Detail::Overlaps => None,
            Detail::Contacts => a.contact(b, self.margin),
            Detail::Manifolds => {
                a.contact_and_manifolds(b, self.margin, self.surfaces.merging, &mut page.manifolds)
            }
        };
        if contact.is_some() || (detail == Detail::Overlaps && a.within(b, self.margin)) {
            page.touch(place, contact, start..page.manifolds.len());
        }
    }

    fn impact(&self, bodies: Bodies<'_, V>, pair: [u32; 2]) -> Option<Impact<V>> {
        let (mut sweep_starts, mut ends) = (
            pair.map(|body| self.sweeps.origin_of(body)),
            pair.map(|body| bodies.poses[body as usize]),
        );
        sweep_starts[0].or(sweep_starts[1])?;
        if let Some(offset) = self.image_offset(bodies, pair) {
            sweep_starts[1] = sweep_starts[1].map(|start| start.shifted(offset));
            ends[1] = ends[1].shifted(offset);
        }
        let [first, second] = [0, 1]
            .map(|side| bodies.posed_at(pair[side], sweep_starts[side].unwrap_or(ends[side])));
        // The only error is a bad pose, and these have been checked.
        first?.sweep_with(ends[0], &second?, ends[1], self.surfaces.sweeps).ok()?
    }
}
