//! Boxes that hold a moving proxy for several searches, as Box2D's enlarged boxes do. While it stays
//! inside, neither the trees nor the cached pairs change.
//!
//! Each box is stretched along the proxy's last move. All are renewed in the same search, which is
//! cheaper than one by one, after as many searches as keep their pairs under about twice the true
//! ones. They are given up while motion is too quick or erratic for that. None of this shows in a
//! result.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::{Vec3, Vec3A};

use crate::broad::Volumes;
use crate::bvh::FilteredAabb;
use crate::math::{Aabb3, Space};
use crate::protocol::proxy::{NO_RADIUS, Proxy, ProxySphere};
use crate::util::bit_set::{BitBlock, BitSet};
use crate::util::threads;

/// The horizon is chosen so that it times the mean [`Motion::rate`] is this.
const TARGET_ENLARGEMENT: f32 = 0.8;
/// The *horizon* is the number of searches that a box is to last. A shorter one than these would
/// not repay the extra pairs.
const HORIZON: std::ops::RangeInclusive<u32> = 4..=32;
/// A proxy whose rate times the horizon is more than this has jumped, and its box is not enlarged.
const MAX_ENLARGEMENT: f32 = 6.0;
/// How far a proxy may drift from its course, as a share of its expected travel.
const DRIFT: f32 = 0.125;
/// How much farther it may drift, as a share of its size.
const SKIN: f32 = 1.0 / 64.0;
/// How many searches go without enlarged boxes, once those have failed.
const PAUSE: u32 = 64;
/// The rate of one proxy in this many is measured.
const SAMPLE_STRIDE: u64 = 32;
/// Rates are summed as whole numbers, so that the order does not matter.
const RATE_UNIT: f32 = 65_536.0;

/// The proxies as a tree is to hold them.
#[derive(Clone, Copy)]
pub(super) struct ProxySource<'a> {
    exact: &'a [Proxy],
    /// It is empty if the trees are to hold the exact boxes.
    enlarged: &'a [Aabb3],
}

impl<'a> ProxySource<'a> {
    pub(super) fn exact(proxies: &'a [Proxy]) -> Self {
        Self { exact: proxies, enlarged: &[] }
    }

    /// Static proxies are held as they are.
    pub(super) fn without_enlarged(self) -> Self {
        Self { enlarged: &[], ..self }
    }

    pub(super) fn len(self) -> usize {
        self.exact.len()
    }

    /// The centre and the space by which a proxy is ordered.
    #[inline(always)]
    pub(super) fn place(self, index: usize) -> (Vec3, Space) {
        let proxy = self.get(index);
        (proxy.aabb.center(), proxy.space)
    }

    #[inline(always)]
    pub(super) fn get(self, index: usize) -> Proxy {
        let Proxy { aabb, sphere, space } = self.exact[index];
        self.enlarged.get(index).map_or(Proxy { aabb, sphere, space }, |wider| Proxy {
            aabb: FilteredAabb { min: wider.min(), max: wider.max(), ..aabb },
            sphere: ProxySphere { radius: NO_RADIUS, ..sphere },
            space,
        })
    }
}

#[derive(Default)]
pub(super) struct EnlargedBoxes {
    /// Each proxy's enlarged box. These count only for moving proxies, and while there is a `horizon`.
    boxes: Vec<Aabb3>,
    horizon: Option<u32>,
    /// How many searches remain until the boxes are renewed, or if there are none until
    /// they are tried again.
    countdown: u32,
    /// How many proxies have left their boxes since the last renewal.
    escapes: usize,
    /// The sum of the rates that were measured since the last search, in [`RATE_UNIT`]s, and their
    /// number.
    rate_sum: AtomicU64,
    rate_count: AtomicU64,
    /// Whether a panic of the user's code cut the last refresh short, and may have hidden an escape.
    is_torn: bool,
}

impl EnlargedBoxes {
    pub(super) fn are_used(&self) -> bool {
        self.horizon.is_some()
    }

    pub(super) fn source<'a>(&'a self, exact: &'a [Proxy]) -> ProxySource<'a> {
        ProxySource { exact, enlarged: if self.are_used() { &self.boxes } else { &[] } }
    }

    /// Gives the `stale` proxies new volumes, and adds those that the trees must take anew to
    /// `escaped`.
    pub(super) fn refresh(
        &mut self,
        proxies: &mut [Proxy],
        stale: &BitSet,
        escaped: &mut BitSet,
        volumes_of: impl Fn(u32) -> Option<Volumes> + Sync,
    ) {
        let renews_all = self.is_torn || self.countdown == 0;
        self.is_torn = true;
        let horizon = self.horizon;
        if horizon.is_some() {
            self.boxes.resize(proxies.len(), aabb_of(&Proxy::default()));
        }
        let escaped = escaped.blocks_mut(proxies.len());
        let mut boxes = self.boxes.chunks_mut(BitBlock::SPAN);
        let blocks = proxies.chunks_mut(BitBlock::SPAN).zip(stale.blocks().iter().zip(escaped));
        let jobs = blocks.enumerate().map(|(block, (proxies, sets))| {
            let job = RefreshJob {
                first: block * BitBlock::SPAN,
                proxies,
                boxes: boxes.next().unwrap_or_default(),
                horizon,
                renews_all,
                moved_count: 0,
                rate_sum: 0,
            };
            (job, sets)
        });
        threads::alone_if(stale.len() < BitBlock::SPAN, || {
            threads::for_each(jobs, |(mut job, (stale, escaped))| {
                escaped.add_where(
                    stale,
                    #[inline(always)]
                    |place| job.refresh(place, &volumes_of),
                );
                if job.moved_count > 0 {
                    self.rate_sum.fetch_add(job.rate_sum, Relaxed);
                    self.rate_count.fetch_add(job.moved_count.div_ceil(SAMPLE_STRIDE), Relaxed);
                }
            });
        });
        self.is_torn = false;
    }

    /// Takes note of a full search, before which `escaped` of the `moving` proxies got new boxes.
    pub(super) fn plan_after_all(&mut self, proxies: &[Proxy], moving: &BitSet, escaped: usize) {
        let wanted = self.take_wanted_horizon();
        let Some(horizon) = self.horizon else { return self.try_to_start(wanted, proxies, moving) };
        if self.countdown == 0 {
            self.countdown = horizon;
            self.escapes = 0;
        } else {
            self.escapes += escaped;
        }
        self.countdown -= 1;
        // Once a third of the proxies have escaped, all boxes are renewed early, or given up if
        // that was soon.
        if self.escapes > moving.len() / 3 {
            let searches_lasted = horizon - self.countdown;
            if searches_lasted < *HORIZON.start() {
                return self.give_up();
            }
            self.countdown = 0;
        }
        if self.countdown == 0 {
            self.horizon = wanted.or(self.horizon).filter(|it| HORIZON.contains(it));
        }
    }

    /// Takes note of a search for a few proxies. Their boxes are renewed only as they escape.
    pub(super) fn plan_after_few(&mut self, proxies: &[Proxy], moving: &BitSet) {
        let wanted = self.take_wanted_horizon();
        if self.horizon.is_none() {
            self.try_to_start(wanted, proxies, moving);
        }
        self.countdown = self.countdown.max(u32::from(self.are_used()));
    }

    /// The horizon that suits the moves since the last search, if there were any.
    fn take_wanted_horizon(&mut self) -> Option<u32> {
        let sum = std::mem::take(self.rate_sum.get_mut()) as f32;
        let count = std::mem::take(self.rate_count.get_mut()) as f32;
        (count > 0.0)
            .then(|| ((TARGET_ENLARGEMENT * RATE_UNIT * count / sum) as u32).min(*HORIZON.end()))
    }

    fn try_to_start(&mut self, wanted: Option<u32>, proxies: &[Proxy], moving: &BitSet) {
        if self.countdown > 0 {
            self.countdown -= 1;
        } else if let Some(horizon) = wanted.filter(|it| HORIZON.contains(it)) {
            self.horizon = Some(horizon);
            self.escapes = 0;
            self.boxes.resize(proxies.len(), aabb_of(&Proxy::default()));
            moving.iter().for_each(|at| self.boxes[at as usize] = aabb_of(&proxies[at as usize]));
        }
    }

    pub(super) fn give_up(&mut self) {
        self.horizon = None;
        self.countdown = PAUSE;
    }
}

/// One thread's share of a refresh.
struct RefreshJob<'a> {
    /// The index of the first of `proxies`.
    first: usize,
    proxies: &'a mut [Proxy],
    /// Their enlarged boxes, if there is a `horizon`.
    boxes: &'a mut [Aabb3],
    horizon: Option<u32>,
    /// Whether even a proxy that is still inside its box gets a new one.
    renews_all: bool,
    moved_count: u64,
    rate_sum: u64,
}

impl RefreshJob<'_> {
    /// Gives one proxy its new volumes, and returns whether the trees must take it anew.
    #[inline(always)]
    fn refresh(&mut self, place: usize, volumes_of: &impl Fn(u32) -> Option<Volumes>) -> bool {
        let proxy = &mut self.proxies[place];
        if proxy.aabb.layers == 0 {
            return true;
        }
        let Some(new) = volumes_of((self.first + place) as u32) else { return true };
        // A proxy with a new filter has an empty box, and so no move to measure.
        let has_moved = !proxy.is_static() && proxy.aabb.min.x <= proxy.aabb.max.x;
        if has_moved && self.moved_count.is_multiple_of(SAMPLE_STRIDE) {
            let rate = Motion::between(&proxy.aabb, new).rate;
            self.rate_sum += (rate.min(TARGET_ENLARGEMENT / 2.0) * RATE_UNIT) as u64;
        }
        self.moved_count += u64::from(has_moved);

        let keeps_box = self.horizon.is_some()
            && has_moved
            && !self.renews_all
            && new.is_inside(&self.boxes[place]);
        if let Some(horizon) = self.horizon
            && !keeps_box
        {
            let enlarged = if has_moved { enlarge(&proxy.aabb, new, horizon) } else { None };
            self.boxes[place] = enlarged.unwrap_or(new.aabb());
        }
        new.write_to(proxy);
        !keeps_box
    }
}

#[inline(always)]
fn aabb_of(proxy: &Proxy) -> Aabb3 {
    Aabb3::new(proxy.aabb.min, proxy.aabb.max)
}

/// How a box changed from one search to the next.
struct Motion {
    shift: Vec3A,
    /// The most that a half extent changed, as it does when the body turns.
    growth: f32,
    /// The length of the box's median side, which is fair to tall bodies and to flat ones.
    size: f32,
    /// About the share by which one such move more would raise the number of its pairs.
    rate: f32,
}

impl Motion {
    #[inline(always)]
    fn between(old: &FilteredAabb, Volumes { min, max, .. }: Volumes) -> Self {
        let min_shift = min - Vec3A::from(old.min);
        let max_shift = max - Vec3A::from(old.max);
        let shift = (min_shift + max_shift) * 0.5;
        let growth = (max_shift - min_shift).abs().max_element() * 0.5;
        let sides = max - min;
        let size = sides.x.min(sides.y).max(sides.x.max(sides.y).min(sides.z));
        Self { shift, growth, size, rate: (shift.abs().element_sum() + 3.0 * growth) / size }
    }
}

/// A box about `new` and its next `horizon` moves, if they are like the last and not too long.
#[inline(always)]
fn enlarge(old: &FilteredAabb, new: Volumes, horizon: u32) -> Option<Aabb3> {
    let Motion { shift, growth, size, rate } = Motion::between(old, new);
    let horizon = horizon as f32;
    let Volumes { min, max, sphere } = new;
    let center = Vec3A::from_vec4(sphere);
    // However a body turns, it stays in its sphere.
    let min = (min - growth * horizon).max(center - sphere.w).min(min);
    let max = (max + growth * horizon).min(center + sphere.w).max(max);
    let travel = shift * horizon;
    let skin = travel.abs().max_element() * DRIFT + size * SKIN;
    let min = min + travel.min(Vec3A::splat(-skin));
    let max = max + travel.max(Vec3A::splat(skin));
    (rate * horizon <= MAX_ENLARGEMENT).then(|| Aabb3::new(min.into(), max.into()))
}
