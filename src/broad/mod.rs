//! The broad phase: bounds in, candidate pairs out. It knows no shapes.

mod bounds;
pub(crate) mod cpu;
mod driver;
mod volumes;

use std::sync::atomic::{AtomicBool, Ordering};

pub use bounds::{Bounds, Bounds2, Bounds3};
use bytemuck::TransparentWrapper;
pub(crate) use driver::BroadPhaseDriver;
pub use driver::PendingPairs;
use glam::{Vec2, Vec3};
pub(crate) use volumes::Volumes;

use crate::backend::{Backend, BackendInfo, Dispatcher};
use crate::error::Result;
use crate::math::{Period, Vector, compiled_once};
use crate::protocol::proxy::{Proxy, invalid_bounds};
use crate::stats::Stats;
use crate::util::pair_set::PairSet;
use crate::util::radix_sort::{Sorter, sort_index_pairs};
use crate::util::threads;

const BODIES_PER_JOB: usize = 8192;

/// Finds the pairs of [`Bounds`] that overlap, for programs that have their own shapes.
///
/// A pair is two indices into the slice, the lower first. Pairs come in any order, each once.
///
/// ```
/// use jostle::{Backend, Bounds, BroadPhase3, Sphere, glam::Vec3};
///
/// let bodies = [0.0, 0.8, 5.0].map(|x| Bounds::from_sphere(Sphere::new(Vec3::X * x, 0.5)));
/// let mut broad = BroadPhase3::new(Backend::auto())?;
/// assert_eq!(broad.find_pairs(&bodies)?, [[0, 1]]);
/// # Ok::<(), jostle::Error>(())
/// ```
#[doc(alias("b2DynamicTree", "Bvh"))]
pub struct BroadPhase<V> {
    driver: BroadPhaseDriver,
    period: Period<V>,
    /// Memory for the bodies' images in the primary box.
    wrapped: Vec<Proxy>,
    sorter: Sorter,
    sorted: Vec<[u32; 2]>,
}

/// A [`BroadPhase`] in 2D.
pub type BroadPhase2 = BroadPhase<Vec2>;
/// A [`BroadPhase`] in 3D.
pub type BroadPhase3 = BroadPhase<Vec3>;

impl<V: Vector> BroadPhase<V> {
    /// A broad phase on `backend`.
    ///
    /// # Errors
    /// If a demanded adapter is missing.
    pub fn new(backend: Backend) -> Result<Self> {
        Ok(Self {
            driver: BroadPhaseDriver::new(backend, V::DIM)?,
            period: Period::default(),
            wrapped: Vec::new(),
            sorter: Sorter::default(),
            sorted: Vec::new(),
        })
    }

    /// See [`Self::set_period`].
    pub fn period(&self) -> Period<V> {
        self.period
    }

    /// Makes space repeat. Each body must then be less than half a period wide, and
    /// [`Period::image_offset`] of the middles of a pair's boxes says which image was met.
    pub fn set_period(&mut self, period: Period<V>) {
        self.period = period;
    }

    /// Leaves these pairs of indices out of every search, in place of any given before. They still
    /// count towards the pair limit.
    ///
    /// # Errors
    /// If a pair names one body twice.
    pub fn set_ignored(&mut self, pairs: &[[u32; 2]]) -> Result<()> {
        self.driver.ignored = PairSet::new(pairs)?.into();
        Ok(())
    }

    /// Finds the pairs and waits for them.
    ///
    /// # Errors
    /// If a body's bounds are not finite, are inside out or are too wide for the period, a limit is
    /// passed, or the device fails.
    pub fn find_pairs(&mut self, bodies: &[Bounds<V>]) -> Result<&[[u32; 2]]> {
        let pending = self.begin(bodies)?;
        self.finish(pending)
    }

    /// As [`Self::find_pairs`], in order of the first index and then of the second.
    ///
    /// # Errors
    /// As [`Self::find_pairs`].
    pub fn find_sorted_pairs(&mut self, bodies: &[Bounds<V>]) -> Result<&[[u32; 2]]> {
        self.find_pairs(bodies)?;
        sort_index_pairs(&mut self.sorter, self.driver.pairs(), bodies.len(), &mut self.sorted);
        Ok(&self.sorted)
    }

    /// Starts a search without waiting for the device. Any number can be in flight.
    ///
    /// # Errors
    /// As [`Self::find_pairs`]. Some show only when the search is finished.
    pub fn begin(&mut self, bodies: &[Bounds<V>]) -> Result<PendingPairs> {
        compiled_once!(
            V,
            fn(&mut BroadPhase<V>, &[Bounds<V>]) -> Result<PendingPairs>,
            |broad, bodies| {
                let begun = broad.wrap_and_begin(bodies);
                begun.map_err(|error| Bounds::first_fault(bodies, &broad.period).unwrap_or(error))
            }
        )(self, bodies)
    }

    fn wrap_and_begin(&mut self, bodies: &[Bounds<V>]) -> Result<PendingPairs> {
        let period = self.period.to_3d();
        if period.is_open() {
            return self.driver.begin(Bounds::peel_slice(bodies), period, None);
        }
        self.wrap(bodies)?;
        self.driver.begin(&self.wrapped, period, None)
    }

    /// Fills `wrapped`, on all threads.
    fn wrap(&mut self, bodies: &[Bounds<V>]) -> Result<()> {
        self.wrapped.resize(bodies.len(), Proxy::default());
        let jobs = self.wrapped.chunks_mut(BODIES_PER_JOB).zip(bodies.chunks(BODIES_PER_JOB));
        let has_fault = AtomicBool::new(false);
        threads::for_each(jobs, |(wrapped, bodies)| {
            let period = self.period;
            let mut are_valid = true;
            for (body, image) in bodies.iter().zip(wrapped) {
                are_valid &= body.wrap_into(&period, image);
            }
            if !are_valid {
                has_fault.store(true, Ordering::Relaxed);
            }
        });
        if has_fault.into_inner() { Err(invalid_bounds()) } else { Ok(()) }
    }

    /// The search's pairs if they are ready. It never waits.
    ///
    /// # Errors
    /// As [`Self::find_pairs`], and if this search has already given its pairs or an error, or
    /// began elsewhere.
    pub fn try_finish(&mut self, pending: &mut PendingPairs) -> Result<Option<&[[u32; 2]]>> {
        Ok(self.driver.advance(pending)?.then(|| self.driver.pairs()))
    }

    /// Waits for the search's pairs.
    ///
    /// # Errors
    /// As [`Self::try_finish`].
    pub fn finish(&mut self, mut pending: PendingPairs) -> Result<&[[u32; 2]]> {
        self.driver.finish(&mut pending)?;
        Ok(self.driver.pairs())
    }

    /// Awaits the search's pairs, on any executor.
    ///
    /// # Errors
    /// As [`Self::try_finish`].
    pub async fn finish_async(&mut self, mut pending: PendingPairs) -> Result<&[[u32; 2]]> {
        self.driver.finish_async(&mut pending).await?;
        Ok(self.driver.pairs())
    }

    /// What the search that was finished last cost.
    pub fn stats(&self) -> &Stats {
        self.driver.stats()
    }

    /// The back end that took the last search.
    pub fn backend(&self) -> &BackendInfo {
        self.driver.dispatcher.info()
    }

    /// Goes on with another back end, which also takes over the searches in flight.
    ///
    /// # Errors
    /// If a demanded adapter is missing. The old back end then stays.
    pub fn set_backend(&mut self, backend: Backend) -> Result<()> {
        self.driver.dispatcher = Dispatcher::new(backend, V::DIM)?;
        Ok(())
    }
}

impl<V: Vector> std::fmt::Debug for BroadPhase<V> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("BroadPhase").field("backend", self.backend()).finish_non_exhaustive()
    }
}
