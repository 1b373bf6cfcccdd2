//! Keeps the broad phase's proxies, and its trees, in step with the bodies.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};

use super::body_set::Bodies;
use super::sweep_starts::SweepStarts;
use crate::broad::cpu::TrackedPairs;
use crate::bvh::FilteredAabb;
use crate::error::Result;
use crate::math::Vector;
use crate::protocol::proxy::Proxy;
use crate::util::bit_set::BitSet;

#[derive(Default)]
pub(super) struct Proxies {
    /// By body.
    pub list: Vec<Proxy>,
    /// Memory for `list` without its free slots.
    pub packed_list: Vec<Proxy>,
    /// The bodies whose proxies are out of date.
    pub stale: BitSet,
    /// Those whose proxies alone are out of date, as their results came with a restored step.
    pub restored: BitSet,
    /// Whether `list` and the trees know no body yet, as in a new clone of a world.
    pub is_blank: bool,
    /// Those that have been refreshed since the last step began.
    pub changed: BitSet,
    /// Steps and queries share its trees. They lag behind `list` for as long as neither needs them.
    pub tracked: TrackedPairs,
    /// The moving ones and the static ones. They have no bounds, and so an empty proxy.
    pub half_spaces: [BTreeSet<u32>; 2],
    /// Whether some proxy may be too wide for the period.
    is_any_wide: AtomicBool,
}

/// How a body takes part in the broad phase.
#[derive(Clone, Copy)]
enum Kind {
    Bounded(Proxy),
    HalfSpace,
}

impl Proxies {
    /// Notes a body that has come, gone, or changed in more than its pose.
    pub(super) fn reclassify<V: Vector>(&mut self, bodies: Bodies<'_, V>, body: u32) {
        self.classify(bodies, body);
        self.stale.insert(body);
    }

    /// As [`Self::reclassify`], but the caller must have the proxy refreshed. The body may be past the
    /// last slot, which a restored world has given up.
    pub(super) fn classify<V: Vector>(&mut self, bodies: Bodies<'_, V>, body: u32) {
        let Some(slot) = bodies.slots.get(body as usize) else {
            return self.set_proxy(body, None, false);
        };
        let (filter, kin) = bodies.filter(body);
        let shape = slot.shape.as_ref().filter(|_| filter.layers != 0);
        let aabb = FilteredAabb { layers: filter.layers, mask: filter.mask, ..FilteredAabb::NONE };
        let proxy = Proxy { aabb, sphere: kin, space: bodies.space(body) };
        let kind = shape.map(|shape| match shape.reach().is_finite() {
            true => Kind::Bounded(proxy),
            false => Kind::HalfSpace,
        });
        self.set_proxy(body, kind, slot.is_static);
    }

    /// `kind` is `None` for a body that can't pair.
    fn set_proxy(&mut self, body: u32, kind: Option<Kind>, is_static: bool) {
        self.list.resize(self.list.len().max(body as usize + 1), Proxy::default());
        self.list[body as usize] = match kind {
            Some(Kind::Bounded(proxy)) => proxy,
            _ => Proxy::default(),
        };
        let forests = [&mut self.tracked.trees.moving, &mut self.tracked.trees.statics];
        for (group, (forest, planes)) in forests.into_iter().zip(&mut self.half_spaces).enumerate()
        {
            let kind = kind.filter(|_| group == usize::from(is_static));
            forest.set_member(body, matches!(kind, Some(Kind::Bounded(_))));
            match kind {
                Some(Kind::HalfSpace) => planes.insert(body),
                _ => planes.remove(&body),
            };
        }
    }

    /// How many static bodies can be in a pair, sensors included.
    pub(super) fn static_count(&self) -> usize {
        let [_, static_planes] = &self.half_spaces;
        self.tracked.trees.statics.len() + static_planes.len()
    }

    pub(super) fn outdate_all<V: Vector>(&mut self, bodies: Bodies<'_, V>) {
        (0..bodies.slots.len() as u32).for_each(|body| self.stale.insert(body));
    }

    pub(super) fn refresh<V: Vector>(
        &mut self,
        bodies: Bodies<'_, V>,
        sweep_starts: &SweepStarts<V>,
        margin: f32,
    ) {
        if std::mem::take(&mut self.is_blank) {
            for body in 0..bodies.slots.len() as u32 {
                self.classify(bodies, body);
                self.restored.insert(body);
            }
        }
        self.restored.add(&self.stale);
        let period = bodies.period.to_3d();
        self.tracked.refresh(
            &mut self.list,
            &self.restored,
            #[inline(always)]
            |body| {
                let start = sweep_starts.origin_of(body);
                let start = start.map(|&start| bodies.sweep_start(body, start));
                let volumes = bodies.volumes(body, margin, start);
                if period.is_open() {
                    return volumes;
                }
                let shape = bodies.slots[body as usize].shape.as_ref()?;
                let wrapped = volumes?.wrapped(&period, shape.reach());
                if !period.fits(wrapped.min, wrapped.max) {
                    self.is_any_wide.store(true, Ordering::Relaxed);
                }
                Some(wrapped)
            },
        );
        self.changed.add(&self.stale);
        self.stale.clear();
        self.restored.clear();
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
