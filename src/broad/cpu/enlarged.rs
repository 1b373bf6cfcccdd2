//! Boxes that hold a moving proxy for several searches, as Box2D's enlarged boxes do. While it stays
//! inside, neither the trees nor the cached pairs change.
//!
//! Each box is stretched along the proxy's last move. All are renewed in the same search, which is
//! cheaper than one by one, after as many searches as keep their pairs under about twice the true
//! ones. They are given up while motion is too quick or erratic for that. None of this shows in a
//! result.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::Vec3A;

use crate::broad::Volumes;
use crate::bvh::FilteredAabb;
use crate::math::Aabb3;
use crate::protocol::proxy::{NO_RADIUS, Proxy, ProxySphere};
use crate::util::bit_set::{BitBlock, BitSet};
use crate::util::threads;

/// The mean [`Motion::rate`] that a box makes room for.
const ROOM: f32 = 0.8;
/// The searches that a box is to last. Fewer than the least would not repay the extra pairs.
const HORIZON: std::ops::RangeInclusive<u32> = 4..=32;
/// A proxy that would need more room than this has jumped, and is left as it is.
const MOST_ROOM: f32 = 6.0;
/// How far a proxy may drift from its course, as a share of the way, and of its size.
const DRIFT: f32 = 0.125;
const SKIN: f32 = 1.0 / 64.0;
/// Searches without enlarged boxes, once they have failed.
const PAUSE: u32 = 64;
/// The rate of one proxy in this many is measured.
const SAMPLED: u64 = 32;
/// Rates are summed as whole numbers, so that the order does not matter.
const RATE_UNIT: f32 = 65_536.0;

/// The proxies as a tree is to hold them.
#[derive(Clone, Copy)]
pub(super) struct ProxySource<'a> {
    exact: &'a [Proxy],
    /// Empty for the exact boxes.
    enlarged: &'a [Aabb3],
}

impl ProxySource<'_> {
    /// Static proxies are held as they are.
    pub(super) fn without_enlarged(self) -> Self {
        Self { enlarged: &[], ..self }
    }

    pub(super) fn len(self) -> usize {
        self.exact.len()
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
    /// By proxy. They count only for moving proxies, and while there is a `horizon`.
    boxes: Vec<Aabb3>,
    horizon: Option<u32>,
    /// Searches until the boxes are renewed, or if there are none until they are tried again.
    countdown: u32,
    /// How many proxies have left their boxes since the last renewal.
    escapes: usize,
    /// The sum and the number of the rates that were measured since the last search.
    samples: [AtomicU64; 2],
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
        let is_due = std::mem::replace(&mut self.is_torn, true) || self.countdown == 0;
        let (horizon, samples) = (self.horizon, &self.samples);
        if horizon.is_some() {
            self.boxes.resize(proxies.len(), aabb_of(&Proxy::default()));
        }
        let (mut boxes, escaped) =
            (self.boxes.chunks_mut(BitBlock::SPAN), escaped.blocks_mut(proxies.len()));
        let jobs = proxies.chunks_mut(BitBlock::SPAN).zip(stale.blocks().iter().zip(escaped));
        let jobs = jobs.enumerate().map(|job| (job, boxes.next().unwrap_or_default()));
        threads::alone_if(stale.len() < BitBlock::SPAN, || {
            threads::for_each(jobs, |((job, (proxies, (stale, escaped))), boxes)| {
                let (mut seen, mut sum) = (0, 0);
                escaped.add_where(
                    stale,
                    #[inline(always)]
                    |place| {
                        let (proxy, index) = (&mut proxies[place], job * BitBlock::SPAN + place);
                        if proxy.aabb.layers == 0 {
                            return true;
                        }
                        let Some(new) = volumes_of(index as u32) else { return true };
                        let moves = !proxy.is_static() && proxy.aabb.min.x <= proxy.aabb.max.x;
                        if moves && seen % SAMPLED == 0 {
                            let rate = Motion::between(&proxy.aabb, new).rate;
                            sum += (rate.min(ROOM / 2.0) * RATE_UNIT) as u64;
                        }
                        seen += u64::from(moves);
                        let stays = horizon.is_some() && moves && !is_due && new.fit(&boxes[place]);
                        if let Some(horizon) = horizon.filter(|_| !stays) {
                            let enlarged = moves.then(|| enlarge(&proxy.aabb, new, horizon));
                            boxes[place] = enlarged.flatten().unwrap_or(new.aabb());
                        }
                        new.write_to(proxy);
                        !stays
                    },
                );
                if seen > 0 {
                    samples[0].fetch_add(sum, Relaxed);
                    samples[1].fetch_add(seen.div_ceil(SAMPLED), Relaxed);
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
            (self.countdown, self.escapes) = (horizon, 0);
        } else {
            self.escapes += escaped;
        }
        self.countdown -= 1;
        if self.escapes > moving.len() / 3 {
            if horizon - self.countdown < *HORIZON.start() {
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

    /// What suits the moves since the last search, if there were any.
    fn take_wanted_horizon(&mut self) -> Option<u32> {
        let [sum, count] = self.samples.each_mut().map(|it| std::mem::take(it.get_mut()) as f32);
        (count > 0.0).then(|| ((ROOM * RATE_UNIT * count / sum) as u32).min(*HORIZON.end()))
    }

    fn try_to_start(&mut self, wanted: Option<u32>, proxies: &[Proxy], moving: &BitSet) {
        if self.countdown > 0 {
            self.countdown -= 1;
        } else if let Some(horizon) = wanted.filter(|it| HORIZON.contains(it)) {
            (self.horizon, self.escapes) = (Some(horizon), 0);
            self.boxes.resize(proxies.len(), aabb_of(&Proxy::default()));
            moving.iter().for_each(|at| self.boxes[at as usize] = aabb_of(&proxies[at as usize]));
        }
    }

    pub(super) fn give_up(&mut self) {
        (self.horizon, self.countdown) = (None, PAUSE);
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
    /// The box's middle side, which is fair to tall bodies and to flat ones.
    size: f32,
    /// About the share by which one such move more would raise the number of its pairs.
    rate: f32,
}

impl Motion {
    #[inline(always)]
    fn between(old: &FilteredAabb, Volumes { min, max, .. }: Volumes) -> Self {
        let (low, high, sides) =
            (min - Vec3A::from(old.min), max - Vec3A::from(old.max), max - min);
        let (shift, growth) = ((low + high) * 0.5, (high - low).abs().max_element() * 0.5);
        let size = sides.x.min(sides.y).max(sides.x.max(sides.y).min(sides.z));
        Self { shift, growth, size, rate: (shift.abs().element_sum() + 3.0 * growth) / size }
    }
}

/// A box about `new` and its next `horizon` moves, if they are like the last and not too long.
#[inline(always)]
fn enlarge(old: &FilteredAabb, new: Volumes, horizon: u32) -> Option<Aabb3> {
    let (Motion { shift, growth, size, rate }, horizon) =
        (Motion::between(old, new), horizon as f32);
    let (Volumes { min, max, sphere }, center) = (new, Vec3A::from_vec4(new.sphere));
    // However a body turns, it stays in its sphere.
    let min = (min - growth * horizon).max(center - sphere.w).min(min);
    let max = (max + growth * horizon).min(center + sphere.w).max(max);
    let way = shift * horizon;
    let skin = way.abs().max_element() * DRIFT + size * SKIN;
    let (min, max) = (min + way.min(Vec3A::splat(-skin)), max + way.max(Vec3A::splat(skin)));
    (rate * horizon <= MOST_ROOM).then(|| Aabb3::new(min.into(), max.into()))
}
