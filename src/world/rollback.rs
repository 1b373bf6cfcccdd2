//! Saving a world, and rewinding it.
//!
//! No result depends on the history of the broad phase. So a world that is restored keeps its own
//! proxies and trees, and only tells them which bodies differ. A saved world that never steps never
//! builds any.

use super::World;
use crate::backend::unique;
use crate::broad::BroadPhaseDriver;
use crate::math::{Vector, compiled_once};

impl<V: Vector> Clone for World<V> {
    /// A world with the same bodies, handles, settings and last step, which goes on as this one would.
    /// The two share their shapes, filter and device. The copy builds trees of its own when it is first
    /// stepped or queried, so rewind with [`clone_from`](Self::clone_from) and not by assignment.
    fn clone(&self) -> Self {
        compiled_once!(V, fn(&World<V>) -> World<V>, World::duplicate)(self)
    }

    /// Makes this world the same as `source`, at little more than the cost of the bodies that differ.
    /// It keeps its own back end. Its steps in flight can no longer be finished.
    ///
    /// Handles are restored too, with those that later insertions will give. So drop any that this
    /// world gave after `source` was saved: they may come to name other bodies.
    ///
    /// ```
    /// use jostle::{Backend, Body, Shape2, World2};
    ///
    /// let mut world = World2::new(Backend::cpu())?;
    /// let disc = Shape2::sphere(0.5)?;
    /// world.insert(Body::new(&disc))?;
    /// let saved = world.clone();
    /// let bullet = world.insert(Body::new(&disc))?;
    /// let checksum = world.step()?.checksum();
    ///
    /// world.clone_from(&saved);
    /// assert_eq!(world.insert(Body::new(&disc))?, bullet);
    /// assert_eq!(world.step()?.checksum(), checksum);
    /// # Ok::<(), jostle::Error>(())
    /// ```
    fn clone_from(&mut self, source: &Self) {
        compiled_once!(V, fn(&mut World<V>, &World<V>), World::restore)(self, source);
    }
}

impl<V: Vector> World<V> {
    fn duplicate(&self) -> Self {
        let driver = BroadPhaseDriver::with_dispatcher(self.driver.dispatcher.twin());
        let mut copy = Self::with_driver(driver);
        copy.adopt(self.bodies.duplicate());
        copy.restore_all_but_bodies(self);
        copy
    }

    /// Gives an empty world its bodies. The broad phase learns of them when it is first needed.
    pub(super) fn adopt(&mut self, bodies: super::BodySet<V>) {
        self.bodies = bodies;
        let proxies = self.proxies.edit();
        proxies.is_blank = true;
        proxies.tracked.set_period(self.bodies.period.to_3d());
    }

    fn restore(&mut self, source: &Self) {
        self.identity = unique();
        let proxies = self.proxies.edit();
        let has_other_period = self.bodies.period != source.bodies.period;
        for body in self.bodies.restore(&source.bodies, &mut proxies.restored) {
            proxies.classify(self.bodies.view(), body);
            proxies.restored.insert(body);
        }
        if has_other_period {
            proxies.tracked.set_period(source.bodies.period.to_3d());
        }
        if has_other_period || self.margin != source.margin {
            proxies.outdate_all(self.bodies.view());
        }
        self.restore_all_but_bodies(source);
    }

    fn restore_all_but_bodies(&mut self, source: &Self) {
        let proxies = self.proxies.edit();
        self.sweep_starts.drain().for_each(|body| proxies.restored.insert(body));
        for (body, start) in source.sweep_starts.iter() {
            self.sweep_starts.leave(body, start);
            proxies.restored.insert(body);
        }

        // The bodies that the next step must test are those that have changed since the source's last.
        proxies.restored.add(&proxies.stale);
        proxies.stale.clear();
        proxies.changed.clear();
        source.proxies.peek(|theirs| {
            proxies.stale.add(&theirs.stale);
            proxies.stale.add(&theirs.changed);
        });
        self.changes.clone_from(&source.changes);
        self.full.restore(&source.full);
        self.step.copy_from(&source.step);
        self.begun = source.begun;

        self.last_poses.clone_from(&source.last_poses);
        self.origin = source.origin;
        self.margin = source.margin;
        self.detail = source.detail;
        self.filter.clone_from(&source.filter);
        self.surfaces = source.surfaces;
    }
}
