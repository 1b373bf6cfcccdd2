//! The settings for surfaces, and the pass that makes touching static bodies one of them.
//!
//! The narrow phase tests each pair alone. Afterwards, a body that touches several static ones has
//! its contacts found again with all of those at once. They depend on nothing but that body and the
//! partners that it touches, so they need renewing only when one of its pairs does.

use super::body_set::Bodies;
use super::narrow_phase::StepInput;
use super::page::{Entry, Page, State};
use super::pair_table::{PairTable, Place};
use super::{Detail, Pair, Step, World};
use crate::math::Vector;
use crate::query::{CastOptions, Impact, Merging};
use crate::util::bit_set::BitSet;
use crate::util::threads;

const BODIES_PER_JOB: usize = 64;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct SurfaceSettings {
    pub is_seamless: bool,
    pub merging: Merging,
    pub sweeps: CastOptions,
}

impl<V: Vector> World<V> {
    /// See [`Self::set_seamless_statics`].
    pub fn seamless_statics(&self) -> bool {
        self.surfaces.is_seamless
    }

    /// Makes static bodies that touch act as one surface, as the parts of a compound do, for tile
    /// maps and terrain in chunks. It starts off.
    ///
    /// It covers contacts, impacts, rays and shape casts. Overlaps stay as they are, so one with a
    /// body that is touched only where others bury it has no contact. Sensors bury nothing, and nor
    /// do bodies that layers, the filter or a query leave out.
    ///
    /// ```
    /// use jostle::{Backend, Body, Ray, Shape2, World2, glam::{Vec2, vec2}};
    ///
    /// let (mut world, tile) = (World2::new(Backend::cpu())?, Shape2::cuboid(Vec2::splat(0.5))?);
    /// for x in [-0.5, 0.5] {
    ///     world.insert(Body::new(&tile).at(vec2(x, -0.5)).with_static(true))?;
    /// }
    /// world.set_seamless_statics(true);
    /// let (_, hit) = world.query().cast_ray(&Ray::new(Vec2::ONE, -Vec2::ONE, 9.0)?).unwrap();
    /// assert_eq!(hit.normal(), Vec2::Y);
    /// # Ok::<(), jostle::Error>(())
    /// ```
    #[doc(alias = "ghost_collisions", alias = "internal_edges")]
    pub fn set_seamless_statics(&mut self, is_seamless: bool) {
        self.set_surfaces(SurfaceSettings { is_seamless, ..self.surfaces });
    }

    /// See [`Self::set_merged_manifolds`].
    pub fn merged_manifolds(&self) -> bool {
        self.surfaces.merging == Merging::ByNormal
    }

    /// Makes each pair's manifolds those of [`Posed::merged_manifolds`](crate::Posed::merged_manifolds).
    /// It starts off.
    #[doc(alias = "manifold_reduction")]
    pub fn set_merged_manifolds(&mut self, is_merged: bool) {
        let merging = if is_merged { Merging::ByNormal } else { Merging::ByPart };
        self.set_surfaces(SurfaceSettings { merging, ..self.surfaces });
    }

    /// See [`Self::set_sliding_sweeps`].
    pub fn sliding_sweeps(&self) -> bool {
        self.surfaces.sweeps.is_sliding
    }

    /// Sweeps fast bodies [`with_sliding`](CastOptions::with_sliding), so that one that rolls along
    /// a floor has its impact with the wall. It starts off.
    pub fn set_sliding_sweeps(&mut self, is_sliding: bool) {
        self.surfaces.sweeps = self.surfaces.sweeps.with_sliding(is_sliding);
    }

    fn set_surfaces(&mut self, settings: SurfaceSettings) {
        if std::mem::replace(&mut self.surfaces, settings) != settings {
            self.invalidate_results();
        }
    }
}

impl<V: Vector> Bodies<'_, V> {
    pub(super) fn is_in_static_surface(&self, body: u32) -> bool {
        let slot = &self.slots[body as usize];
        slot.is_static && !slot.is_sensor
    }
}

#[derive(Default)]
pub(super) struct SurfacePass<V: Vector> {
    seen: BitSet,
    /// Those of them whose contacts with the surface may be out of date.
    bodies: Vec<u32>,
    jobs: Vec<Job<V>>,
}

#[derive(Default)]
struct Job<V: Vector> {
    page: Page<V>,
    places: Vec<Place>,
}

impl<V: Vector> SurfacePass<V> {
    /// `renewed` are the pairs that this step has tested alone, or removed.
    pub(super) fn run(
        &mut self,
        input: &StepInput<V>,
        renewed: impl Iterator<Item = [u32; 2]>,
        step: &mut Step<V>,
    ) {
        if !input.surfaces.is_seamless {
            return;
        }
        let (bodies, Step { table, impacts, .. }) = (input.bodies.view(), step);
        let slot = |body: u32| &bodies.slots[body as usize];
        self.bodies.clear();
        self.seen.clear();
        renewed.flatten().for_each(|body| self.seen.insert(body));
        self.seen.iter().for_each(|body| {
            self.bodies.extend((!(slot(body).is_static || slot(body).is_sensor)).then_some(body))
        });
        if self.bodies.is_empty() {
            return;
        }
        table.prepare_places();
        let joined = threads::map(impacts, |&(pair, impact)| {
            Some((pair, joined_impact(input, table, pair, impact)?))
        });
        impacts.clear();
        impacts.extend(joined.into_iter().flatten());
        if input.detail != Detail::Overlaps {
            let chunks = self.bodies.chunks(BODIES_PER_JOB);
            let jobs = threads::at_least(&mut self.jobs, chunks.len());
            threads::for_each(jobs.iter_mut().zip(chunks), |(job, chunk)| {
                job.page.clear();
                job.places.clear();
                chunk.iter().for_each(|&body| job.collide(input, table, body));
            });
            for Job { page, places } in jobs {
                places
                    .iter()
                    .zip(page.entries_from(0))
                    .for_each(|(&place, new)| table.set(place, new));
            }
            table.pack();
        }
    }
}

/// The entries of `body` with bodies of the surface, and those bodies, in order.
fn static_partners<'t, V: Vector>(
    bodies: Bodies<'t, V>,
    table: &'t PairTable<V>,
    body: u32,
) -> impl Iterator<Item = (Place, Entry<'t, V>, u32)> {
    table.places_of(body).filter_map(move |place| {
        let entry = table.at(place);
        let other = entry.indices[usize::from(entry.indices[0] == body)];
        let counts = entry.is_live() && !entry.is_vetoed() && bodies.is_in_static_surface(other);
        counts.then_some((place, entry, other))
    })
}

impl<V: Vector> Job<V> {
    /// Adds the results of `body` with each static body that it touches.
    fn collide(&mut self, input: &StepInput<V>, table: &PairTable<V>, body: u32) {
        let bodies = input.bodies.view();
        let touching = static_partners(bodies, table, body).filter_map(|(place, entry, other)| {
            Some(((place, entry.overlap()?), (input.image(bodies, [body, other])?, other < body)))
        });
        let (pairs, surface): (Vec<_>, Vec<_>) = touching.unzip();
        let Some(posed) = bodies.posed(body).filter(|_| !pairs.is_empty()) else { return };
        let merging = (input.detail == Detail::Manifolds).then_some(input.surfaces.merging);
        let found = posed.contacts_with_surface(&surface, input.margin, merging);
        for ((place, pair), (mut contact, mut manifolds)) in pairs.into_iter().zip(found) {
            // They were found about the body, and belong at the first of the pair.
            if pair.a().index != body
                && let Some(offset) = input.image_offset(bodies, pair.indices())
            {
                contact = contact.map(|contact| contact.shifted(offset));
                manifolds.iter_mut().for_each(|manifold| *manifold = manifold.shifted(offset));
            }
            let start = self.page.manifolds.len();
            self.page.manifolds.extend(manifolds);
            self.page.push(pair, State::Touching, contact, start..self.page.manifolds.len());
            self.places.push(place);
        }
    }
}

/// What becomes of an impact if it is with the surface. A static body that is swept is no part of it.
fn joined_impact<V: Vector>(
    input: &StepInput<V>,
    table: &PairTable<V>,
    pair: Pair,
    alone: Impact<V>,
) -> Option<Impact<V>> {
    let (bodies, [a, b]) = (input.bodies.view(), pair.indices());
    let is_still =
        |body: u32| bodies.is_in_static_surface(body) && input.sweeps.origin_of(body).is_none();
    let (mover, target) = if is_still(a) { (b, a) } else { (a, b) };
    if !is_still(target) || bodies.slots[mover as usize].is_sensor {
        return Some(alone);
    }
    let (start, posed) = (
        bodies.posed_at(mover, input.sweeps.origin_of(mover)?)?,
        input.image(bodies, [mover, target])?,
    );
    let others = |_| {
        let others = static_partners(bodies, table, mover).map(|(.., other)| other);
        others
            .filter(|&other| other != target && is_still(other))
            .filter_map(|other| input.image(bodies, [mover, other]))
            .collect()
    };
    let end = bodies.poses[mover as usize];
    let impact =
        posed.swept_by(posed.pose(), &start, end, input.surfaces.sweeps, Some(&others)).ok()??;
    if mover == a {
        return Some(impact);
    }
    Some(
        input
            .image_offset(bodies, [a, b])
            .map_or(impact, |offset| impact.shifted(offset))
            .flipped(),
    )
}
