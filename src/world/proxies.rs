//! Keeps the broad phase's proxies, and its trees, in step with the bodies.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};

use super::body_set::Bodies;
use super::bounds::{padded, swept};
use super::sweep_starts::SweepStarts;
use crate::broad::cpu::TrackedPairs;
use crate::bvh::FilteredAabb;
use crate::error::Result;
use crate::math::Vector;
use crate::proxy::Proxy;
use crate::util::bit_set::BitSet;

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
    /// Steps and queries share its trees. They lag behind `list` for as long as neither needs them.
    pub tracked: TrackedPairs,
    /// The moving ones and the static ones. They have no bounds, and so an empty proxy.
    pub half_spaces: [BTreeSet<u32>; 2],
    /// Whether some proxy may be too wide for the period.
    is_any_wide: AtomicBool,
}

impl Proxies {
    /// Notes a body that has come, gone, or changed in more than its pose.
    pub(super) fn reclassify<V: Vector>(&mut self, bodies: Bodies<'_, V>, body: u32) {
        let slot = &bodies.slots[body as usize];
        let (filter, kin) = bodies.filter(body);
        let shape = slot.shape.as_ref().filter(|_| filter.layers != 0);
        let is_bounded = shape.map(|shape| shape.reach().is_finite());
        let aabb = FilteredAabb { layers: filter.layers, mask: filter.mask, ..FilteredAabb::NONE };
        self.list.resize(self.list.len().max(body as usize + 1), Proxy::default());
        let proxy = Proxy { aabb, sphere: kin, space: bodies.space(body) };
        self.list[body as usize] = if is_bounded == Some(true) { proxy } else { Proxy::default() };
        self.stale.insert(body);
        let forests = [&mut self.tracked.trees.moving, &mut self.tracked.trees.statics];
        for (group, (forest, planes)) in forests.into_iter().zip(&mut self.half_spaces).enumerate()
        {
            let is_bounded = is_bounded.filter(|_| group == usize::from(slot.is_static));
            forest.set_member(body, is_bounded == Some(true));
            let _ =
                if is_bounded == Some(false) { planes.insert(body) } else { planes.remove(&body) };
        }
    }

    /// How many static bodies can be in a pair, sensors included.
    pub(super) fn static_count(&self) -> usize {
        let [_, static_planes] = &self.half_spaces;
        self.tracked.trees.statics.len() + static_planes.len()
    }

    pub(super) fn outdate_all(&mut self) {
        (0..self.list.len() as u32).for_each(|body| self.stale.insert(body));
    }

    pub(super) fn refresh<V: Vector>(
        &mut self,
        bodies: Bodies<'_, V>,
        sweep_starts: &SweepStarts<V>,
        margin: f32,
    ) {
        let period = bodies.period.to_3d();
        self.tracked.refresh(
            &mut self.list,
            &self.stale,
            #[inline(always)]
            |body| {
                let (shape, pose) =
                    (bodies.slots[body as usize].shape.as_ref()?, &bodies.poses[body as usize]);
                let volumes = match sweep_starts.origin_of(body) {
                    None => padded(shape, pose, margin),
                    Some(&start) => swept(shape, [&bodies.sweep_start(body, start), pose], margin),
                };
                if period.is_open() {
                    return volumes;
                }
                let wrapped = volumes?.wrapped(&period, shape.reach());
                if !period.fits(wrapped.min, wrapped.max) {
                    self.is_any_wide.store(true, Ordering::Relaxed);
                }
                Some(wrapped)
            },
        );
        self.changed.add(&self.stale);
        self.stale.clear();
    }

    /// Refuses the first body, of fresh proxies, that could meet two images of another.
    pub(super) fn check_period<V: Vector>(&mut self, bodies: Bodies<'_, V>) -> Result<()> {
        let period = bodies.period;
        if *self.is_any_wide.get_mut() {
            for (body, Proxy { aabb, .. }) in self.list.iter().enumerate() {
                if aabb.layers != 0 && !period.fits(aabb.min.into(), aabb.max.into()) {
                    return Err(period.too_wide(aabb.min, aabb.max).of("body", body));
                }
            }
            *self.is_any_wide.get_mut() = false;
        }
        self.half_spaces.iter().flatten().take_while(|_| !period.is_open()).try_for_each(|&body| {
            let normal = bodies.posed(body).and_then(|posed| posed.plane_normal());
            period
                .check_plane(normal.unwrap_or_default())
                .map_err(|it| it.of("body", body as usize))
        })
    }
}
