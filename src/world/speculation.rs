//! The last part of the narrow phase, which adds the speculative contacts of bodies that have an
//! expected motion.
//!
//! A mover is cast at all the bodies of the static surface together, so a step that tests one of those
//! pairs must test them all. Any other pair is cast alone, by its relative motion.

use glam::DVec3;

use super::body_set::Bodies;
use super::narrow_phase::{Findings, StepInput};
use super::page::{Entry, Page};
use super::{BodyId, Detail, World};
use crate::error::Result;
use crate::math::tolerance::SPECULATIVE_CLEARANCE;
use crate::math::{Vector, check_point, compiled_once, widen};
use crate::query::Manifold;
use crate::query::speculative::{Limit, Obstacle, Speculation};
use crate::util::threads;

impl<V: Vector> World<V> {
    /// Says how far a body is about to move: for a solver, its velocity times the time step. It holds
    /// until it is set again.
    ///
    /// Steps then give the body *speculative* contacts and manifolds with what it would hit on that
    /// way, and with the static bodies that it would slide into next. Each has the normal of the
    /// hit, and as its distance the gap along that normal now. A solver that closes no more than
    /// each gap so stops the body at the surface. What it would pass by gives no contact, and no
    /// overlap or event changes.
    ///
    /// ```
    /// use jostle::{Backend, Body, Shape3, World3, glam::Vec3};
    ///
    /// let mut world = World3::new(Backend::cpu())?;
    /// world.insert(Body::new(&Shape3::half_space(Vec3::Y)?).with_static(true))?;
    /// let ball = world.insert(Body::new(&Shape3::sphere(0.25)?).at(Vec3::Y))?;
    /// world.set_expected_motion(ball, Vec3::new(3.0, -2.0, 0.0))?;
    /// let step = world.step()?;
    /// let (_, contact) = step.contacts_of(ball).next().unwrap();
    /// assert!((contact.distance() - 0.75).abs() < 1e-6 && step.overlaps().is_empty());
    /// # Ok::<(), jostle::Error>(())
    /// ```
    #[doc(alias = "speculative", alias = "set_velocity", alias = "soft_ccd")]
    pub fn set_expected_motion(&mut self, body: BodyId, motion: V) -> Result<()> {
        compiled_once!(V, fn(&mut World<V>, BodyId, V) -> Result<()>, |world, body, motion| {
            world.bodies.get(body)?;
            check_point("expected_motion", motion).map_err(|it| it.of("body", body.index()))?;
            let mut lookahead = world.bodies.view().lookahead(body.index).unwrap_or_default();
            lookahead.motion = motion;
            if world.bodies.set_lookahead(body.index, lookahead) {
                world.proxies.edit().stale.insert(body.index);
            }
            Ok(())
        })(self, body, motion)
    }
}

impl<V: Vector> Bodies<'_, V> {
    #[inline]
    pub(super) fn expected_motion(&self, body: u32) -> DVec3 {
        self.lookahead(body).map_or(DVec3::ZERO, |lookahead| widen(lookahead.motion))
    }
}

/// A pair in which one body is expected to move against the other.
#[derive(Clone, Copy)]
struct MovingPair {
    /// Whether the partner is part of the static surface.
    is_joined: bool,
    /// The body that is cast.
    mover: u32,
    partner: u32,
    page: usize,
    place: usize,
}

/// Adds the speculative contacts to the `pages`, which must have all their other results. Each page has
/// its own `findings`.
pub(super) fn add_contacts<V: Vector>(
    input: &StepInput<V>,
    pages: &mut [Page<V>],
    findings: &[Findings<V>],
) {
    let mut pairs = Vec::new();
    for (page, found) in findings.iter().enumerate() {
        let places = found.moving_pairs.iter().map(|&place| place as usize);
        pairs.extend(places.map(|place| MovingPair::new(input, pages, page, place)));
    }
    if pairs.is_empty() {
        return;
    }
    // The sort is stable, so a mover's partners stay in order.
    pairs.sort_by_key(|pair| (pair.is_joined, pair.mover));
    let groups = pairs.chunk_by(|one, next| one.is_joined && one.mover == next.mover);
    let groups: Vec<_> = groups.collect();
    let found = threads::map(&groups, |group| speculate(input, pages, group));

    let mut manifolds = Vec::new();
    for (group, mut found) in groups.into_iter().zip(found) {
        found.sort_by_key(|&(member, _)| member);
        for of_one_pair in found.chunk_by(|(one, _), (other, _)| one == other) {
            let (member, _) = of_one_pair[0];
            manifolds.clear();
            manifolds.extend(of_one_pair.iter().map(|&(_, manifold)| manifold));
            group[member].add_results(&manifolds, input.detail, pages);
        }
    }
}

impl MovingPair {
    fn new<V: Vector>(input: &StepInput<V>, pages: &[Page<V>], page: usize, place: usize) -> Self {
        let bodies = input.bodies.view();
        let indices @ [a, b] = pages[page].entry(place).indices;
        let other_than = |body: u32| if body == a { b } else { a };
        let size = |body: u32| bodies.posed(body).map(|posed| posed.geometry().extent().size);
        let on_surface = bodies.mover_of(indices).filter(|&mover| {
            input.surfaces.is_seamless
                && size(mover).is_some_and(f64::is_finite)
                && bodies.expected_motion(other_than(mover)) == DVec3::ZERO
        });
        // Of any other pair, the smaller body is cast.
        let mover = on_surface.unwrap_or(if size(b) < size(a) { b } else { a });
        Self { is_joined: on_surface.is_some(), mover, partner: other_than(mover), page, place }
    }

    /// Gives the pair its speculative manifolds, and the nearest of them as its contact if it has none.
    fn add_results<V: Vector>(
        self,
        manifolds: &[Manifold<V>],
        detail: Detail,
        pages: &mut [Page<V>],
    ) {
        let nearest = manifolds.iter().min_by(|p, q| p.distance().total_cmp(&q.distance()));
        let Some(nearest) = nearest else { return };
        let kept = if detail == Detail::Manifolds { manifolds } else { &[] };
        pages[self.page].add_results(self.place, nearest.to_contact(), kept);
    }

    fn entry<V: Vector>(self, pages: &[Page<V>]) -> Entry<'_, V> {
        pages[self.page].entry(self.place)
    }
}

/// The speculative manifolds of one mover's `group`, each with the place of its pair in that.
fn speculate<V: Vector>(
    input: &StepInput<V>,
    pages: &[Page<V>],
    group: &[MovingPair],
) -> Vec<(usize, Manifold<V>)> {
    let bodies = input.bodies.view();
    let MovingPair { is_joined, mover, partner, .. } = group[0];
    let motion = bodies.expected_motion(mover) - bodies.expected_motion(partner);
    let Some(shape) = bodies.posed(mover).filter(|posed| posed.shape().reach().is_finite()) else {
        return Vec::new();
    };
    let obstacle = |pair: &MovingPair| {
        let posed = input.image(bodies, [mover, pair.partner])?;
        let margin = input.margin_of(bodies, pair.entry(pages).indices);
        Some(Obstacle { posed, is_first: pair.partner < mover, margin })
    };
    let Some(obstacles) = group.iter().map(obstacle).collect::<Option<Vec<_>>>() else {
        return Vec::new();
    };
    let mut limits = Vec::new();
    for (pair, obstacle) in group.iter().zip(&obstacles) {
        let entry = pair.entry(pages);
        let manifolds = entry.manifolds().iter();
        limits.extend(manifolds.map(|it| Limit::new(obstacle, it.normal(), it.distance())));
        if let (Some(contact), []) = (entry.contact(), entry.manifolds()) {
            limits.push(Limit::new(obstacle, contact.normal(), contact.distance()));
        }
    }

    let merging = input.surfaces.merging;
    let speculation = Speculation { shape, motion, obstacles: &obstacles, is_joined, merging };
    let mut found = speculation.manifolds(limits);
    // In space that repeats, a result is given at the first body of its pair.
    for (member, manifold) in &mut found {
        let partner = group[*member].partner;
        if partner < mover
            && let Some(offset) = input.image_offset(bodies, [partner, mover])
        {
            *manifold = manifold.shifted(offset);
        }
    }
    found
}

impl<V: Vector> StepInput<V> {
    /// Whether a pair may have speculative contacts, or decide another's.
    #[inline(never)]
    pub(super) fn may_meet_on_way(&self, [a, b]: [u32; 2]) -> bool {
        let bodies = self.bodies.view();
        let motion = bodies.expected_motion(b) - bodies.expected_motion(a);
        if motion == DVec3::ZERO {
            return false;
        }
        // A mover that slides can hit static bodies that are off its straight path.
        if bodies.mover_of([a, b]).is_some() {
            return true;
        }
        let Some((first, second)) = bodies.posed(a).zip(self.image(bodies, [a, b])) else {
            return false;
        };
        // Compare the bounding spheres at their closest approach.
        let apart = second.position() - first.position();
        let time = (-apart.dot(motion) / motion.length_squared()).clamp(0.0, 1.0);
        let reach = first.shape().reach() + second.shape().reach() + self.margin_of(bodies, [a, b]);
        (apart + motion * time).length() <= f64::from(reach) * (1.0 + SPECULATIVE_CLEARANCE)
    }
}
