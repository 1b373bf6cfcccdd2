//! Keeps the broad phase's records in step with the bodies.

use std::collections::BTreeSet;

use glam::Vec3;

use super::body_set::Bodies;
use super::sweep_starts::Sweeps;
use crate::bvh::FilteredAabb;
use crate::math::{Aabb3, Pose, Vector};
use crate::proxy::{NO_RADIUS, Proxy, ProxySphere};
use crate::util::threads;

const BODIES_PER_JOB: usize = 4096;

#[derive(Default)]
pub(super) struct Proxies {
    proxies: Vec<Proxy>,
    is_stale: Vec<bool>,
    /// Bodies with no bounds, such as half-spaces. The broad phase never sees them.
    unbounded: BTreeSet<u32>,
}

impl Proxies {
    #[inline]
    pub(super) fn mark(&mut self, body: u32) {
        self.is_stale[body as usize] = true;
    }

    pub(super) fn mark_all(&mut self) {
        self.is_stale.fill(true);
    }

    /// Notes a body that has come, gone or changed its shape.
    pub(super) fn reshape(&mut self, body: u32, is_unbounded: bool) {
        if body as usize == self.proxies.len() {
            self.proxies.push(Proxy::default());
            self.is_stale.push(true);
        }
        self.mark(body);
        let _ =
            if is_unbounded { self.unbounded.insert(body) } else { self.unbounded.remove(&body) };
    }

    pub(super) fn unbounded(&self) -> impl Iterator<Item = u32> {
        self.unbounded.iter().copied()
    }

    pub(super) fn refresh<V: Vector>(
        &mut self,
        bodies: Bodies<'_, V>,
        sweeps: &Sweeps<V>,
        margin: f32,
    ) -> &[Proxy] {
        let jobs =
            self.proxies.chunks_mut(BODIES_PER_JOB).zip(self.is_stale.chunks_mut(BODIES_PER_JOB));
        threads::for_each(jobs.enumerate(), |(job, (proxies, is_stale))| {
            for (body, (proxy, is_stale)) in
                ((job * BODIES_PER_JOB) as u32..).zip(proxies.iter_mut().zip(is_stale))
            {
                if *is_stale {
                    let origin = bodies.slots[body as usize]
                        .settings
                        .is_fast
                        .then(|| sweeps.origin_of(body))
                        .flatten();
                    *proxy = proxy_of(bodies, body, origin, margin).unwrap_or_default();
                    // Swept bounds hold for one step only.
                    *is_stale = origin.is_some();
                }
            }
        });
        &self.proxies
    }
}

/// `None` for a slot that is free, or a body that is switched off or has no bounds.
#[inline]
pub(super) fn proxy_of<V: Vector>(
    bodies: Bodies<'_, V>,
    body: u32,
    origin: Option<Pose<V>>,
    margin: f32,
) -> Option<Proxy> {
    let (aabb, sphere) = bodies.posed(body)?.padded_bounds(margin)?;
    let (mut aabb, mut radius) = (aabb.to_3d(), sphere.radius());
    if let Some(origin) = origin {
        (aabb, radius) = (aabb.union(&swept(bodies, body, origin, margin)?), NO_RADIUS);
    }
    let (item, ball) = bodies.slots[body as usize].settings.filter();
    Some(Proxy {
        item: FilteredAabb { min: aabb.min(), max: aabb.max(), ..item },
        ball: ProxySphere { center: sphere.center().to_vec3(), radius, ..ball },
    })
}

/// With the body's box at the end of its move, this holds all that it passes through.
fn swept<V: Vector>(
    bodies: Bodies<'_, V>,
    body: u32,
    origin: Pose<V>,
    margin: f32,
) -> Option<Aabb3> {
    let (start, end) = (
        bodies.posed_at(body, origin)?.padded_bounds(margin)?.0.to_3d(),
        bodies.poses[body as usize],
    );
    if origin.rotation() == end.rotation() {
        return Some(start);
    }
    let (from, to) = (origin.position().to_vec3(), end.position().to_vec3());
    // Wider than the narrow phase's tolerance, and than the rounding of the sums below.
    let reach = bodies.slots[body as usize].shape.as_ref()?.reach() * 1.01 + margin;
    let reach = V::from_vec3(Vec3::splat(reach) + from.abs().max(to.abs()) * (2.0 * f32::EPSILON))
        .to_vec3();
    Some(start.union(&Aabb3::new(from.min(to) - reach, from.max(to) + reach)))
}
