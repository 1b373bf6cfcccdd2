//! Keeps the broad phase's proxies, and its trees, in step with the bodies.

use std::collections::BTreeSet;

use glam::Vec3;

use super::body_set::Bodies;
use super::sweep_starts::SweepStarts;
use crate::broad::cpu::TrackedPairs;
use crate::bvh::FilteredAabb;
use crate::math::{Aabb3, Pose, Vector};
use crate::proxy::{NO_RADIUS, Proxy, ProxySphere};
use crate::util::bit_set::{BitBlock, BitSet};
use crate::util::threads;

#[derive(Default)]
pub(super) struct Proxies {
    /// By body.
    pub list: Vec<Proxy>,
    /// Memory for `list` without its free slots.
    pub packed_list: Vec<Proxy>,
    /// The bodies whose proxies are out of date.
    pub stale: BitSet,
    /// Those that have been refreshed since the last step began.
    pub changed: BitSet,
    /// Steps and queries share them. They lag behind `list` for as long as neither needs them.
    pub trees: TrackedPairs,
    /// The moving ones and the static ones. They have no bounds, and so an empty proxy.
    pub half_spaces: [BTreeSet<u32>; 2],
}

impl Proxies {
    /// Notes a body that has come, gone, or changed in more than its pose.
    pub(super) fn reclassify<V: Vector>(&mut self, bodies: Bodies<'_, V>, body: u32) {
        if body as usize == self.list.len() {
            self.list.push(Proxy::default());
        }
        self.stale.insert(body);
        let slot = &bodies.slots[body as usize];
        let shape = slot.shape.as_ref().filter(|_| bodies.filter(body).0.layers != 0);
        let is_bounded = shape.map(|shape| shape.reach().is_finite());
        let forests = [&mut self.trees.moving, &mut self.trees.statics];
        for (group, (forest, planes)) in forests.into_iter().zip(&mut self.half_spaces).enumerate()
        {
            let is_bounded = is_bounded.filter(|_| group == usize::from(slot.is_static));
            forest.set_member(body, is_bounded == Some(true));
            let _ =
                if is_bounded == Some(false) { planes.insert(body) } else { planes.remove(&body) };
        }
    }

    pub(super) fn refresh<V: Vector>(
        &mut self,
        bodies: Bodies<'_, V>,
        sweep_starts: &SweepStarts<V>,
        margin: f32,
    ) {
        let jobs = self.list.chunks_mut(BitBlock::SPAN).zip(self.stale.blocks()).enumerate();
        threads::alone_if(self.stale.len() < BitBlock::SPAN, || {
            threads::for_each(jobs, |(job, (proxies, stale))| {
                stale.iter().for_each(|place| {
                    let body = (job * BitBlock::SPAN + place) as u32;
                    let origin = sweep_starts.origin_of(body);
                    proxies[place] = proxy_of(bodies, body, origin, margin).unwrap_or_default();
                });
            });
        });
        self.trees.moving.note(&self.stale);
        self.trees.statics.note(&self.stale);
        self.changed.add_intersection(&self.stale, &self.stale);
        self.stale.clear();
    }
}

/// `None` for a slot that is free, or a body that is switched off or has no bounds.
#[inline]
fn proxy_of<V: Vector>(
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
    let (filter, kin) = bodies.filter(body);
    Some(Proxy {
        item: FilteredAabb { min: aabb.min(), max: aabb.max(), ..filter },
        ball: ProxySphere { center: sphere.center().to_vec3(), radius, ..kin },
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
