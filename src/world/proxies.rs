//! Keeps the broad phase's proxies, and its trees, in step with the bodies.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};

use super::body_set::Bodies;
use super::flags::Flag;
use super::sweep_starts::SweepStarts;
use crate::broad::cpu::TrackedPairs;

use crate::error::Result;
use crate::math::Vector;
use crate::protocol::proxy::Proxy;
use crate::util::bit_set::BitSet;

#[derive(Default)]
pub(super) struct Proxies {
    /// Each body's proxy.
    pub list: Vec<Proxy>,
    /// Memory for `list` without its free slots.
    pub packed_list: Vec<Proxy>,
    /// The bodies whose proxies are out of date.
    pub stale: BitSet,
    /// The bodies whose proxies alone are out of date, as their results came with a restored step.
    pub restored: BitSet,
    /// Whether `list` and the trees know no body yet, as in a new clone of a world.
    pub is_blank: bool,
    /// The bodies that have been refreshed since the last step began.
    pub changed: BitSet,
    /// Steps and queries share its trees. They lag behind `list` for as long as neither needs them.
    pub tracked: TrackedPairs,
    pub half_spaces: HalfSpaces,
    /// Whether some proxy may be too wide for the period.
    is_any_wide: AtomicBool,
}

/// The bodies that are half-spaces. They have no bounds, and so an empty proxy.
#[derive(Default)]
pub(super) struct HalfSpaces {
    pub moving: BTreeSet<u32>,
    pub statics: BTreeSet<u32>,
}

impl HalfSpaces {
    pub(super) fn len(&self) -> usize {
        self.moving.len() + self.statics.len()
    }

    /// The moving half-spaces in order, and then the static ones.
    pub(super) fn iter(&self) -> impl Iterator<Item = u32> {
        self.moving.iter().chain(&self.statics).copied()
    }
}

/// How a body takes part in the broad phase.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// The slot is free, or its body is on no layer or not enabled.
    Absent,
    Bounded {
        is_static: bool,
    },
    HalfSpace {
        is_static: bool,
    },
}

impl Role {
    /// The body may be past the last slot, which a restored world has given up.
    fn of<V: Vector>(bodies: Bodies<'_, V>, body: u32) -> Self {
        let Some(slot) = bodies.slots.get(body as usize) else { return Self::Absent };
        let Some(shape) = slot.enabled_shape() else { return Self::Absent };
        let is_static = slot.is(Flag::Static);
        if bodies.filter_data[body as usize].layers == 0 {
            Self::Absent
        } else if shape.reach().is_finite() {
            Self::Bounded { is_static }
        } else {
            Self::HalfSpace { is_static }
        }
    }
}

impl Proxies {
    /// Notes a body that has come, gone, or changed in more than its pose.
    pub(super) fn reclassify<V: Vector>(&mut self, bodies: Bodies<'_, V>, body: u32) {
        self.classify(bodies, body);
        self.stale.insert(body);
    }

    /// As [`Self::reclassify`], but the caller must have the proxy refreshed.
    pub(super) fn classify<V: Vector>(&mut self, bodies: Bodies<'_, V>, body: u32) {
        let role = Role::of(bodies, body);
        self.list.resize(self.list.len().max(body as usize + 1), Proxy::default());
        self.list[body as usize] = match role {
            Role::Bounded { .. } => bodies.filter(body),
            Role::Absent | Role::HalfSpace { .. } => Proxy::default(),
        };
        let trees = &mut self.tracked.trees;
        trees.moving.set_member(body, role == Role::Bounded { is_static: false });
        trees.statics.set_member(body, role == Role::Bounded { is_static: true });
        self.half_spaces.moving.remove(&body);
        self.half_spaces.statics.remove(&body);
        if let Role::HalfSpace { is_static } = role {
            let HalfSpaces { moving, statics } = &mut self.half_spaces;
            let planes = if is_static { statics } else { moving };
            planes.insert(body);
        }
    }

    /// How many static bodies can be in a pair, sensors included.
    pub(super) fn static_count(&self) -> usize {
        self.tracked.trees.statics.len() + self.half_spaces.statics.len()
    }

    pub(super) fn outdate_all<V: Vector>(&mut self, bodies: Bodies<'_, V>) {
        (0..bodies.slots.len() as u32).for_each(|body| self.stale.insert(body));
    }

    /// Gives the stale and the restored bodies new bounds. Only the stale ones count as changed.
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

    /// Refuses the first body that could meet two images of another. The proxies must be up to date.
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
        if period.is_open() {
            return Ok(());
        }
        for body in self.half_spaces.iter() {
            let normal = bodies.posed(body).and_then(|posed| posed.plane_normal());
            period
                .check_plane(normal.unwrap_or_default())
                .map_err(|error| error.of("body", body as usize))?;
        }
        Ok(())
    }
}
