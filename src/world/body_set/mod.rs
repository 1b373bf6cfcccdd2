//! A world's bodies, in slots that are used again.

mod restore;
#[cfg(feature = "serde")]
mod stored;

use std::collections::BTreeSet;
use std::sync::Arc;

#[cfg(feature = "serde")]
pub(super) use self::stored::StoredBodies;
use super::body::{Body, BodyId, Settings};
use super::flags::{Flag, Flags};
use crate::backend::unique;
use crate::bvh::FilteredAabb;
use crate::error::{Error, ErrorKind, Result};
use crate::math::{Period, Pose, Space, Vector};
use crate::protocol::proxy::{Proxy, ProxySphere};
use crate::query::Posed;
use crate::shape::Shape;
use crate::util::cow_vec::CowVec;
use crate::util::prefetch::hint;

/// This limit leaves room for an index in a sort key's spare bits, and is beyond any machine's memory.
const MAX_BODIES: usize = 1 << 30;
/// A rewind compares this many slots whenever one of them has changed.
const SLOTS_PER_REVISION: usize = 64;

/// What the narrow phase reads of a body, beside its pose. Four fit a cache line.
#[derive(Clone, Debug, Default)]
pub(super) struct BodySlot<V: Vector> {
    /// `None` while the slot is free.
    pub shape: Option<Shape<V>>,
    pub generation: u32,
    pub flags: Flags,
}

impl<V: Vector> BodySlot<V> {
    #[inline]
    pub(super) fn is(&self, flag: Flag) -> bool {
        self.flags.has(flag)
    }

    /// The shape, if the slot holds a body and that is enabled.
    #[inline]
    pub(super) fn enabled_shape(&self) -> Option<&Shape<V>> {
        self.shape.as_ref().filter(|_| self.is(Flag::Enabled))
    }

    /// Whether the slot holds a body whose moves are swept.
    #[inline]
    pub(super) fn is_swept(&self) -> bool {
        self.enabled_shape().is_some() && self.is(Flag::Fast)
    }
}

/// The settings of a body that decide what it pairs with, and others that are seldom read.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct FilterData {
    pub layers: u32,
    pub mask: u32,
    pub owner: Option<u32>,
    pub user_value: u64,
    pub space: Space,
    /// How often the body has been teleported. A character compares it to tell a teleport from a move.
    pub teleports: u32,
}

/// How far beyond its shape a body looks for contacts. Most bodies have the default, which is not
/// at all.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Lookahead<V> {
    pub margin: f32,
    pub motion: V,
}

/// The bodies at one moment.
#[derive(Clone, Copy)]
pub(super) struct Bodies<'a, V: Vector> {
    pub slots: &'a [BodySlot<V>],
    pub poses: &'a [Pose<V>],
    pub filter_data: &'a [FilterData],
    /// The partners that each body ignores, up to the last body that has had one.
    pub ignored: &'a [BTreeSet<u32>],
    /// The list ends at the last body that has had a lookahead.
    pub lookaheads: &'a [Lookahead<V>],
    pub period: &'a Period<V>,
}

impl<'a, V: Vector> Bodies<'a, V> {
    #[inline]
    pub(super) fn id(&self, index: u32) -> BodyId {
        BodyId { index, generation: self.slots[index as usize].generation }
    }

    #[inline]
    pub(super) fn is(&self, index: u32, flag: Flag) -> bool {
        self.slots[index as usize].is(flag)
    }

    /// Asks for a body's slot and pose to be brought into the cache.
    #[inline]
    pub(super) fn prefetch(&self, index: u32) {
        hint(self.slots, index as usize);
        hint(self.poses, index as usize);
    }

    /// A body's proxy with its filter and space, and an empty box. A disabled body is on no layer.
    #[inline]
    pub(super) fn filter(&self, index: u32) -> Proxy {
        let slot = &self.slots[index as usize];
        let data = &self.filter_data[index as usize];
        let flags = (u32::from(slot.is(Flag::Static)) * ProxySphere::STATIC)
            | (u32::from(data.owner.is_some()) * ProxySphere::OWNED);
        let layers = if slot.is(Flag::Enabled) { data.layers } else { 0 };
        Proxy {
            aabb: FilteredAabb { layers, mask: data.mask, ..FilteredAabb::NONE },
            sphere: ProxySphere {
                owner: data.owner.unwrap_or_default(),
                flags,
                ..ProxySphere::default()
            },
            space: data.space,
        }
    }

    /// Whether the filters and spaces of two bodies let them pair.
    pub(super) fn may_pair(&self, one: u32, other: u32) -> bool {
        let (ours, theirs) = (self.filter(one), self.filter(other));
        ours.aabb.layers & theirs.aabb.mask != 0
            && theirs.aabb.layers & ours.aabb.mask != 0
            && !ours.sphere.related(&theirs.sphere)
            && ours.space.meets(theirs.space)
    }

    #[inline]
    pub(super) fn space(&self, index: u32) -> Space {
        self.filter_data[index as usize].space
    }

    #[inline]
    pub(super) fn ignores(&self, [a, b]: [u32; 2]) -> bool {
        self.ignored.get(a as usize).is_some_and(|partners| partners.contains(&b))
    }

    /// A body's lookahead, unless that is the default.
    #[inline]
    pub(super) fn lookahead(&self, index: u32) -> Option<Lookahead<V>> {
        self.lookaheads.get(index as usize).copied().filter(|it| *it != Lookahead::default())
    }

    #[inline]
    pub(super) fn own_margin(&self, index: u32) -> f32 {
        self.lookaheads.get(index as usize).map_or(0.0, |lookahead| lookahead.margin)
    }

    /// The body in a slot, if there is one and it is enabled.
    #[inline]
    pub(super) fn posed(&self, index: u32) -> Option<Posed<'a, V>> {
        self.posed_at(index, self.poses[index as usize])
    }

    #[inline]
    pub(super) fn posed_at(&self, index: u32, pose: Pose<V>) -> Option<Posed<'a, V>> {
        self.slots[index as usize].enabled_shape().map(|shape| Posed::trusted(shape, pose))
    }
}

/// The bodies as a step in flight was given them.
#[derive(Debug)]
pub(super) struct Snapshot<V: Vector> {
    slots: Arc<Vec<BodySlot<V>>>,
    poses: Arc<Vec<Pose<V>>>,
    filter_data: Arc<Vec<FilterData>>,
    ignored: Arc<Vec<BTreeSet<u32>>>,
    lookaheads: Arc<Vec<Lookahead<V>>>,
    period: Period<V>,
}

impl<V: Vector> Snapshot<V> {
    pub(super) fn view(&self) -> Bodies<'_, V> {
        let Self { slots, poses, filter_data, ignored, lookaheads, period } = self;
        Bodies { slots, poses, filter_data, ignored, lookaheads, period }
    }
}

#[derive(Default)]
pub(super) struct BodySet<V: Vector> {
    slots: CowVec<BodySlot<V>>,
    poses: CowVec<Pose<V>>,
    filter_data: CowVec<FilterData>,
    ignored: CowVec<BTreeSet<u32>>,
    lookaheads: CowVec<Lookahead<V>>,
    /// For each block of slots, a number that is new whenever their `slots`, `filter_data` or
    /// `ignored` change. Two sets with the same number agree in those.
    revisions: Vec<u64>,
    pub period: Period<V>,
    free: Vec<u32>,
    len: usize,
}

impl<V: Vector> BodySet<V> {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn view(&self) -> Bodies<'_, V> {
        let Self { slots, poses, filter_data, ignored, lookaheads, period, .. } = self;
        Bodies { slots, poses, filter_data, ignored, lookaheads, period }
    }

    pub(super) fn snapshot(&self) -> Snapshot<V> {
        Snapshot {
            slots: self.slots.share(),
            poses: self.poses.share(),
            filter_data: self.filter_data.share(),
            ignored: self.ignored.share(),
            lookaheads: self.lookaheads.share(),
            period: self.period,
        }
    }

    /// Lets go of the shapes that only dropped snapshots held.
    pub(super) fn release_shapes(&mut self) {
        self.slots.clear_retired();
    }

    #[inline]
    pub(super) fn get(&self, id: BodyId) -> Result<(&Shape<V>, &BodySlot<V>)> {
        match self.slots.get(id.index()) {
            Some(slot @ BodySlot { shape: Some(shape), .. })
                if slot.generation == id.generation =>
            {
                Ok((shape, slot))
            }
            _ => Err(Error::new(
                ErrorKind::Stale,
                "it was removed, or is not of this world: drop the handle",
            )
            .of("body", id.index())),
        }
    }

    pub(super) fn body(&self, id: BodyId) -> Result<Body<V>> {
        let (shape, &BodySlot { flags, .. }) = self.get(id)?;
        let FilterData { layers, mask, owner, user_value, space: Space(space), .. } =
            self.filter_data[id.index()];
        let Lookahead { margin, motion } = self.view().lookahead(id.index).unwrap_or_default();
        let settings = Settings {
            layers,
            mask,
            owner,
            flags,
            user_value,
            space,
            margin,
            expected_motion: motion.to_vec3(),
        };
        Ok(Body { shape: shape.clone(), pose: self.poses[id.index()], settings })
    }

    pub(super) fn insert(&mut self, body: Body<V>) -> Result<BodyId> {
        let index = self.free.last().map_or(self.slots.len(), |&index| index as usize);
        body.check().map_err(|error| error.of("body", index))?;
        if index >= MAX_BODIES {
            return Err(Error::new(
                ErrorKind::BodyLimit,
                format!("a world's limit is {MAX_BODIES} bodies: use several"),
            ));
        }
        if self.free.pop().is_none() {
            self.slots.push(BodySlot::default());
            self.poses.push(body.pose);
            self.filter_data.push(FilterData::default());
        }
        *self.poses.edit_at(index) = body.pose;
        let id = BodyId { index: index as u32, generation: self.slots[index].generation + 1 };
        self.set(id, body);
        self.len += 1;
        Ok(id)
    }

    /// Writes all of a body but its pose.
    pub(super) fn set(&mut self, BodyId { index, generation }: BodyId, body: Body<V>) {
        let Settings { layers, mask, owner, flags, user_value, space, margin, expected_motion } =
            body.settings;
        self.revise(index);
        self.set_lookahead(index, Lookahead { margin, motion: V::from_vec3(expected_motion) });
        let shape = Some(body.shape);
        *self.slots.edit_at(index as usize) = BodySlot { shape, generation, flags };
        let data = self.filter_data.edit_at(index as usize);
        *data = FilterData { layers, mask, owner, user_value, space: Space(space), ..*data };
    }

    /// Returns whether the lookahead has changed.
    pub(super) fn set_lookahead(&mut self, index: u32, lookahead: Lookahead<V>) -> bool {
        if self.view().lookahead(index).unwrap_or_default() == lookahead {
            return false;
        }
        self.lookaheads.resize(self.lookaheads.len().max(index as usize + 1));
        *self.lookaheads.edit_at(index as usize) = lookahead;
        true
    }

    fn revise(&mut self, index: u32) {
        let block = index as usize / SLOTS_PER_REVISION;
        self.revisions.resize(self.revisions.len().max(block + 1), 0);
        self.revisions[block] = unique();
    }

    pub(super) fn count_teleport(&mut self, index: u32) {
        self.revise(index);
        let data = self.filter_data.edit_at(index as usize);
        data.teleports = data.teleports.wrapping_add(1);
    }

    pub(super) fn remove(&mut self, id: BodyId) -> Result<Body<V>> {
        let body = self.body(id)?;
        self.slots.edit_at(id.index()).shape = None;
        self.revise(id.index);
        self.len -= 1;
        while let Some(&partner) = self.ignored.get(id.index()).and_then(BTreeSet::first) {
            self.set_pair_ignored([id.index, partner], false);
        }
        // A slot whose generations are used up is left empty, or an old handle would come alive.
        if id.generation < u32::MAX {
            self.free.push(id.index);
        }
        Ok(body)
    }

    /// Returns whether the pair's state has changed.
    pub(super) fn set_pair_ignored(&mut self, [a, b]: [u32; 2], is_ignored: bool) -> bool {
        if self.view().ignores([a, b]) == is_ignored {
            return false;
        }
        self.ignored.resize(self.ignored.len().max(a.max(b) as usize + 1));
        for (body, partner) in [(a, b), (b, a)] {
            self.revise(body);
            let partners = self.ignored.edit_at(body as usize);
            if is_ignored {
                partners.insert(partner);
            } else {
                partners.remove(&partner);
            }
        }
        true
    }

    #[inline]
    pub(super) fn pose_mut(&mut self, index: u32) -> &mut Pose<V> {
        self.poses.edit_at(index as usize)
    }

    #[inline]
    pub(super) fn poses_mut(&mut self) -> &mut [Pose<V>] {
        self.poses.edit()
    }
}
