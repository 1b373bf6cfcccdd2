//! The tree that scene queries walk, brought up to date by the first query after a change.

use std::sync::{Mutex, OnceLock, PoisonError};

use super::body_set::Bodies;
use super::proxies::proxy_of;
use crate::bvh::{Bvh, FilteredAabb};
use crate::math::Vector;
use crate::util::radix_sort::Sorter;
use crate::util::threads;

const NO_SLOT: u32 = u32::MAX;
/// Bodies that may wait outside the tree, and be tested by every query, before it is rebuilt.
const MOST_LOOSE: usize = 64;

#[derive(Default)]
pub(super) struct QueryBvh {
    pub tree: Bvh,
    /// Bodies that have come since the tree was built.
    pub loose: Vec<u32>,
    slot_of: Vec<u32>,
    changed: Vec<u32>,
    /// Changes that can still be made in place. Each spoils the order a little, and costs about as
    /// much as eight bodies of a rebuild.
    allowance: usize,
    items: Vec<Option<FilteredAabb>>,
    sorter: Sorter,
}

#[derive(Default)]
pub(super) struct LazyBvh {
    fresh: OnceLock<QueryBvh>,
    stale: Mutex<QueryBvh>,
}

impl LazyBvh {
    /// The tree, for noting changes in.
    pub(super) fn changes(&mut self) -> &mut QueryBvh {
        let stale = self.stale.get_mut().unwrap_or_else(PoisonError::into_inner);
        if let Some(tree) = self.fresh.take() {
            *stale = tree;
        }
        stale
    }

    pub(super) fn get<V: Vector>(&self, bodies: Bodies<'_, V>) -> &QueryBvh {
        self.fresh.get_or_init(|| {
            let mut tree =
                std::mem::take(&mut *self.stale.lock().unwrap_or_else(PoisonError::into_inner));
            threads::alone(|| tree.refresh(bodies));
            tree
        })
    }
}

fn item_of<V: Vector>(bodies: Bodies<'_, V>, body: u32) -> Option<FilteredAabb> {
    proxy_of(bodies, body, None, 0.0).map(|proxy| FilteredAabb { mask: u32::MAX, ..proxy.item })
}

impl QueryBvh {
    #[inline]
    pub(super) fn note(&mut self, body: u32) {
        if self.allowance > 0 {
            self.allowance -= 1;
            self.changed.push(body);
        }
    }

    fn refresh<V: Vector>(&mut self, bodies: Bodies<'_, V>) {
        while let Some(body) = self.changed.pop().filter(|_| self.allowance > 0) {
            let item = item_of(bodies, body);
            match self.slot_of.get(body as usize).filter(|&&slot| slot != NO_SLOT) {
                Some(&slot) => self.tree.update(slot as usize, item.unwrap_or(FilteredAabb::NONE)),
                None => {
                    self.loose.retain(|&other| other != body);
                    self.loose.extend(item.map(|_| body));
                    if self.loose.len() > MOST_LOOSE {
                        self.allowance = 0;
                    }
                }
            }
        }
        if self.allowance == 0 {
            self.rebuild(bodies);
        }
    }

    fn rebuild<V: Vector>(&mut self, bodies: Bodies<'_, V>) {
        let count = bodies.slots.len();
        self.items.clear();
        self.items.extend((0..count as u32).map(|body| item_of(bodies, body)));
        self.tree.rebuild(&mut self.sorter, count, |body| self.items[body]);
        self.slot_of.clear();
        self.slot_of.resize(count, NO_SLOT);
        (0..).zip(self.tree.order()).for_each(|(slot, &body)| self.slot_of[body as usize] = slot);
        self.loose.clear();
        self.changed.clear();
        self.allowance = count / 4 + MOST_LOOSE;
    }
}
