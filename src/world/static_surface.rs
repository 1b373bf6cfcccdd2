//! The second half of the narrow phase, which makes the static bodies one surface.
//!
//! The first half tests each convex pair alone, as that is the quickest way to learn whether it
//! overlaps, and postpones the pairs of the surface in which a shape has parts. Here those pairs are
//! grouped by their *mover*, the body that is not static. A mover that touches one static body
//! keeps what it has, and one on a flat floor of several has only its buried contacts turned.
//! Any other has its contacts found with all of them at once.
//!
//! So a mover's contacts depend on all the static bodies that it touches, and a step that tests one
//! of those pairs must test them all.

use super::body_set::Bodies;
use super::flags::Flag;
use super::narrow_phase::{Findings, StepInput};
use super::page::{Entry, PAGE, Page, State};
use super::{Detail, Pair};
use crate::math::{Aabb3, Vector};
use crate::query::{Contact, FlatFloor, Impact, Manifold, Posed};
use crate::util::pair_lists::key;
use crate::util::radix_sort::{Sorter, sort_pairs};
use crate::util::threads;

const PAIRS_PER_JOB: usize = 256;

impl<V: Vector> Bodies<'_, V> {
    pub(super) fn is_in_static_surface(&self, body: u32) -> bool {
        let slot = &self.slots[body as usize];
        slot.is(Flag::Static) && !slot.is(Flag::Sensor)
    }

    /// The body of a pair that is not static, if the other is in the surface and neither is a sensor.
    #[inline]
    pub(super) fn mover_of(&self, [a, b]: [u32; 2]) -> Option<u32> {
        let [first, second] = [a, b].map(|body| &self.slots[body as usize]);
        let is_solid = !first.is(Flag::Sensor) && !second.is(Flag::Sensor);
        let mover = if first.is(Flag::Static) { b } else { a };
        (is_solid && first.is(Flag::Static) != second.is(Flag::Static)).then_some(mover)
    }
}

/// A mover's pair with a body of the surface.
#[derive(Clone, Copy, Default)]
struct SurfacePair {
    mover: u32,
    /// The number of its page times [`PAGE`], plus its place there.
    address: u32,
}

impl SurfacePair {
    fn page(self) -> usize {
        self.address as usize / PAGE
    }

    fn place(self) -> usize {
        self.address as usize % PAGE
    }
}

#[derive(Default)]
pub(super) struct SurfacePass<V: Vector> {
    /// The mover and the address of each pair, in order of address.
    listed: Vec<[u32; 2]>,
    sorter: Sorter,
    /// The same pairs in order of mover, and so for each mover in order of its partners.
    grouped: Vec<SurfacePair>,
    jobs: Vec<Job<V>>,
}

impl<V: Vector> SurfacePass<V> {
    /// Completes the `pages` that [`StepInput::collide`] has filled, each with its `findings`, and
    /// lists the step's `impacts`.
    pub(super) fn run(
        &mut self,
        input: &StepInput<V>,
        pages: &mut [Page<V>],
        findings: &[Findings<V>],
        impacts: &mut Vec<(Pair, Impact<V>)>,
    ) {
        threads::concatenate(findings.iter().map(|found| &found.impacts[..]), impacts);
        if findings.iter().all(|found| found.surface_pairs.is_empty()) {
            return;
        }
        self.group_by_mover(findings, input.bodies.view().slots.len());

        let grouped = &self.grouped[..];
        let first_half = FirstHalf { input, bodies: input.bodies.view(), pages, impacts };
        let jobs = threads::at_least(&mut self.jobs, grouped.len().div_ceil(PAIRS_PER_JOB));
        threads::for_each(jobs.iter_mut().enumerate(), |(number, job)| {
            let start = start_of_group(grouped, number * PAIRS_PER_JOB);
            let end = start_of_group(grouped, (number + 1) * PAIRS_PER_JOB);
            job.run(&first_half, &grouped[start..end]);
        });

        for job in jobs.iter() {
            for (pair, new) in job.replaced.iter().zip(job.page.entries_from(0)) {
                pages[pair.page()].set(pair.place(), new);
            }
        }
        replace_impacts(jobs, impacts);
    }

    fn group_by_mover(&mut self, findings: &[Findings<V>], body_count: usize) {
        self.listed.clear();
        for (page, found) in findings.iter().enumerate() {
            debug_assert!(found.surface_pairs.iter().all(|pair| (pair.place as usize) < PAGE));
            let start = (page * PAGE) as u32;
            let pairs = found.surface_pairs.iter();
            self.listed.extend(pairs.map(|pair| [pair.mover, start + pair.place]));
        }
        let named = |[mover, address]: [u32; 2]| SurfacePair { mover, address };
        sort_pairs(&mut self.sorter, &self.listed, body_count, false, &mut self.grouped, named);
    }
}

/// The first place from `from` on at which a new mover's pairs start, or else the end.
fn start_of_group(grouped: &[SurfacePair], from: usize) -> usize {
    let is_start = |&at: &usize| at == 0 || grouped[at - 1].mover != grouped[at].mover;
    (from..grouped.len()).find(is_start).unwrap_or(grouped.len())
}

fn replace_impacts<V: Vector>(jobs: &[Job<V>], impacts: &mut Vec<(Pair, Impact<V>)>) {
    // The default pair names no bodies, so it can mark the impacts to remove.
    let removed = Pair::default();
    for joined in jobs.iter().flat_map(|job| &job.impacts) {
        let (pair, impact) = &mut impacts[joined.place];
        match joined.impact {
            Some(new) => *impact = new,
            None => *pair = removed,
        }
    }
    impacts.retain(|(pair, _)| *pair != removed);
}

/// What the first half of the narrow phase was given, and what it found.
struct FirstHalf<'a, V: Vector> {
    input: &'a StepInput<V>,
    bodies: Bodies<'a, V>,
    pages: &'a [Page<V>],
    impacts: &'a [(Pair, Impact<V>)],
}

/// What becomes of an impact once the neighbours of the body that was hit are taken into account.
struct JoinedImpact<V: Vector> {
    /// Its place among the step's impacts.
    place: usize,
    /// `None` if the mover only slides over a seam.
    impact: Option<Impact<V>>,
}

/// The results that some movers get in place of those of the first half.
#[derive(Default)]
struct Job<V: Vector> {
    page: Page<V>,
    /// The pair of each entry of `page`.
    replaced: Vec<SurfacePair>,
    impacts: Vec<JoinedImpact<V>>,
    /// The pairs in which the mover at hand overlaps its partner.
    touched: Vec<SurfacePair>,
}

impl<V: Vector> Job<V> {
    fn run<'a>(&mut self, first_half: &FirstHalf<'a, V>, pairs: &[SurfacePair]) {
        self.page.clear();
        self.replaced.clear();
        self.impacts.clear();
        // These borrow the bodies, so they can't be kept from step to step.
        let mut surface = Vec::new();
        let mut obstacles = Vec::new();
        for group in pairs.chunk_by(|one, other| one.mover == other.mover) {
            if first_half.input.detail != Detail::Overlaps {
                self.find_contacts(first_half, group, &mut surface);
            }
            if group.len() > 1 && first_half.bodies.is(group[0].mover, Flag::Fast) {
                self.join_impacts(first_half, group, &mut obstacles);
            }
        }
    }

    /// Completes the contacts of `group`, which holds the pairs of one mover.
    fn find_contacts<'a>(
        &mut self,
        first_half: &FirstHalf<'a, V>,
        group: &[SurfacePair],
        surface: &mut Vec<(Posed<'a, V>, bool)>,
    ) {
        if let [only] = *group {
            return self.finish_alone(first_half, only);
        }
        self.touched.clear();
        for &pair in group {
            let entry = first_half.entry(pair);
            if !entry.is_postponed() {
                if entry.overlap().is_some() {
                    self.touched.push(pair);
                }
            } else if first_half.input.overlaps(entry.indices, first_half.margin(pair)) {
                self.touched.push(pair);
            } else {
                self.replace(first_half, pair);
            }
        }
        match self.touched[..] {
            [] => {}
            [only] => self.finish_alone(first_half, only),
            _ => match first_half.flat_floor(&self.touched) {
                Some((floor, deepest)) => self.rest_on_floor(first_half, &floor, deepest),
                None => self.join_contacts(first_half, surface),
            },
        }
    }

    /// Starts new results for a pair, in which it is apart, and returns their place.
    fn replace(&mut self, first_half: &FirstHalf<'_, V>, pair: SurfacePair) -> usize {
        let place = self.page.len();
        self.page.push(first_half.entry(pair).pair(), State::Apart);
        self.page.mark_with_surface(place);
        self.replaced.push(pair);
        place
    }

    /// Tests a postponed pair whose mover touches no other body of the surface.
    fn finish_alone(&mut self, first_half: &FirstHalf<'_, V>, pair: SurfacePair) {
        if first_half.entry(pair).is_postponed() {
            let place = self.replace(first_half, pair);
            first_half.input.collide_one(&mut self.page, place);
        }
    }

    /// Gives each of the mover's pairs the normal of the `deepest`, unless it has that already.
    fn rest_on_floor(&mut self, first_half: &FirstHalf<'_, V>, floor: &FlatFloor, deepest: usize) {
        let FirstHalf { input, bodies, .. } = *first_half;
        for at in (0..self.touched.len()).filter(|&at| at != deepest) {
            let pair = self.touched[at];
            let needs_contact = !floor.is_touched_once();
            if needs_contact
                && first_half.lone_contact(pair).is_some_and(|it| floor.has_contact(&it))
            {
                continue;
            }
            let partner = first_half.partner(pair);
            let tile = input.image(bodies, [pair.mover, partner]).filter(|_| needs_contact);
            let margin = first_half.margin(pair);
            let found =
                tile.and_then(|tile| floor.contact_with(&tile, partner < pair.mover, margin));
            let (contact, manifold) = found.unzip();
            self.replace_with(
                first_half,
                pair,
                contact,
                manifold.filter(|_| input.detail == Detail::Manifolds),
            );
        }
    }

    /// Gives a pair that overlaps these results, which were found beside the mover.
    fn replace_with(
        &mut self,
        first_half: &FirstHalf<'_, V>,
        pair: SurfacePair,
        mut contact: Option<Contact<V>>,
        manifolds: impl IntoIterator<Item = Manifold<V>>,
    ) {
        let place = self.replace(first_half, pair);
        let start = self.page.manifolds.len();
        self.page.manifolds.extend(manifolds);
        if let Some(offset) = first_half.offset_to_first(pair) {
            contact = contact.map(|contact| contact.shifted(offset));
            for manifold in &mut self.page.manifolds[start..] {
                *manifold = manifold.shifted(offset);
            }
        }
        self.page.touch(place, contact, start..self.page.manifolds.len());
    }

    /// Finds the contacts of the mover at hand with the surface of all that it touches.
    fn join_contacts<'a>(
        &mut self,
        first_half: &FirstHalf<'a, V>,
        surface: &mut Vec<(Posed<'a, V>, bool)>,
    ) {
        let FirstHalf { input, bodies, .. } = *first_half;
        let mover = self.touched[0].mover;
        let Some(posed) = bodies.posed(mover) else { return };
        surface.clear();
        surface.extend(self.touched.iter().filter_map(|&pair| {
            let partner = first_half.partner(pair);
            Some((input.image(bodies, [mover, partner])?, partner < mover))
        }));
        debug_assert_eq!(surface.len(), self.touched.len(), "bodies that touch are enabled");

        let merging = (input.detail == Detail::Manifolds).then_some(input.surfaces.merging);
        // One surface has one margin.
        let margin = self.touched.iter().map(|&pair| first_half.margin(pair)).fold(0.0, f32::max);
        let found = posed.contacts_with_surface(surface, margin, merging);
        for (at, (contact, manifolds)) in found.into_iter().enumerate() {
            self.replace_with(first_half, self.touched[at], contact, manifolds);
        }
    }

    /// Sweeps a mover again at each static body that it hit alone, now with the others beside that.
    /// They can only take an impact away or change it, so a miss needs no second look.
    fn join_impacts<'a>(
        &mut self,
        first_half: &FirstHalf<'a, V>,
        group: &[SurfacePair],
        obstacles: &mut Vec<Obstacle<'a, V>>,
    ) {
        if group.iter().all(|&pair| first_half.place_of_impact(pair).is_none()) {
            return;
        }
        obstacles.clear();
        obstacles.extend(group.iter().filter_map(|&pair| first_half.obstacle(pair)));
        if obstacles.len() < 2 {
            return;
        }
        for target in obstacles.iter() {
            if let Some(place) = first_half.place_of_impact(target.pair) {
                let impact = first_half.joined_impact(target, obstacles);
                self.impacts.push(JoinedImpact { place, impact });
            }
        }
    }
}

/// A body of the surface on the way of a fast mover, at the image that the mover can meet.
struct Obstacle<'a, V: Vector> {
    pair: SurfacePair,
    posed: Posed<'a, V>,
    /// `None` for a half-space.
    bounds: Option<Aabb3>,
}

impl<'a, V: Vector> FirstHalf<'a, V> {
    fn entry(&self, pair: SurfacePair) -> Entry<'a, V> {
        self.pages[pair.page()].entry(pair.place())
    }

    fn margin(&self, pair: SurfacePair) -> f32 {
        self.input.margin_of(self.bodies, self.entry(pair).indices)
    }

    fn partner(&self, pair: SurfacePair) -> u32 {
        let [a, b] = self.entry(pair).indices;
        if a == pair.mover { b } else { a }
    }

    /// In space that repeats, the offset that takes a result from beside the mover to the first
    /// body of the pair.
    fn offset_to_first(&self, pair: SurfacePair) -> Option<V> {
        let indices @ [first, _] = self.entry(pair).indices;
        if first == pair.mover { None } else { self.input.image_offset(self.bodies, indices) }
    }

    /// The plane of a convex mover's deepest contact, and that contact's place among the `touched`, if
    /// all the bodies that it touches are convex and end in that plane.
    fn flat_floor(&self, touched: &[SurfacePair]) -> Option<(FlatFloor<'a>, usize)> {
        let mut deepest = self.lone_contact(touched[0])?;
        let mut deepest_place = 0;
        for (at, &pair) in touched.iter().enumerate().skip(1) {
            let contact = self.lone_contact(pair)?;
            if contact.distance() < deepest.distance() {
                deepest = contact;
                deepest_place = at;
            }
        }
        let floor = FlatFloor::new(&self.bodies.posed(touched[0].mover)?, &deepest)?;
        let is_flush = |&pair: &SurfacePair| {
            let tile = || self.input.image(self.bodies, [pair.mover, self.partner(pair)]);
            self.lone_contact(pair).is_some_and(|contact| floor.has_contact(&contact))
                || tile().is_some_and(|tile| floor.has_tile(&tile))
        };
        touched.iter().all(is_flush).then_some((floor, deepest_place))
    }

    /// The contact that the first half found for a pair. It is given beside the mover, and with the
    /// mover as the second body.
    fn lone_contact(&self, pair: SurfacePair) -> Option<Contact<V>> {
        let entry = self.entry(pair);
        let contact = *entry.contact()?;
        if entry.indices[0] == pair.mover {
            return Some(contact.flipped());
        }
        Some(self.offset_to_first(pair).map_or(contact, |offset| contact.shifted(-offset)))
    }

    fn place_of_impact(&self, pair: SurfacePair) -> Option<usize> {
        let sought = key(self.entry(pair).indices);
        self.impacts.binary_search_by_key(&sought, |(pair, _)| key(pair.indices())).ok()
    }

    /// The mover's partner, unless that is swept itself and so is no part of the surface for impacts.
    fn obstacle(&self, pair: SurfacePair) -> Option<Obstacle<'a, V>> {
        let partner = self.partner(pair);
        if self.input.sweeps.origin_of(partner).is_some() {
            return None;
        }
        let posed = self.input.image(self.bodies, [pair.mover, partner])?;
        let bounds = posed.padded_bounds(0.0).map(|(aabb, _)| aabb.to_3d());
        Some(Obstacle { pair, posed, bounds })
    }

    /// Sweeps the mover at `target`, with the other `obstacles` as the neighbours of that.
    fn joined_impact(
        &self,
        target: &Obstacle<'a, V>,
        obstacles: &[Obstacle<'a, V>],
    ) -> Option<Impact<V>> {
        let mover = target.pair.mover;
        let start = self.bodies.posed_at(mover, self.input.sweeps.origin_of(mover)?)?;
        let end = self.bodies.poses[mover as usize];
        let neighbours = |region: Aabb3| {
            let is_neighbour = |other: &&Obstacle<'a, V>| {
                other.pair.address != target.pair.address
                    && other.bounds.is_none_or(|bounds| bounds.overlaps(&region))
            };
            obstacles.iter().filter(is_neighbour).map(|other| other.posed).collect()
        };
        let options = self.input.surfaces.sweeps;
        // The only error is a bad pose, and these have been checked.
        let swept =
            target.posed.swept_by(target.posed.pose(), &start, end, options, Some(&neighbours));
        let impact = swept.ok()??;
        if mover < self.partner(target.pair) {
            return Some(impact);
        }
        let offset = self.offset_to_first(target.pair);
        Some(offset.map_or(impact, |offset| impact.shifted(offset)).flipped())
    }
}
