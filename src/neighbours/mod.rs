//! Neighbour searches: what each of many agents sees among many points.

pub(crate) mod agent;
mod cpu;
mod lists;

use agent::check_k;
pub use agent::{Agent, Agent2, Agent3, Target, Target2, Target3};
use bytemuck::TransparentWrapper;
use cpu::CpuNeighbours;
use glam::{Vec2, Vec3};
pub use lists::Lists;

use crate::backend::{Backend, BackendInfo, Dispatcher};
use crate::bvh::FilteredAabb;
use crate::error::Result;
use crate::gpu::Submission;
use crate::math::Vector;
use crate::proxy::{AgentProxy, Proxy};
use crate::stats::{Stage, Stats};
use crate::util::radix_sort::Sorter;

/// Finds, for all agents at once, the targets that each one sees.
///
/// Give it the targets once a frame, then search them as often as needed. Seeing is one-way, and
/// an agent need not be a target. A GPU is quickest when agent `i` stands at target `i`, for all.
///
/// ```
/// use jostle::{Agent, Backend, Neighbours2, Target, glam::Vec2};
///
/// let fish = [0.0, 1.0, 3.0].map(|x| Vec2::new(x, 0.0));
/// let mut search = Neighbours2::new(Backend::auto())?;
/// search.build(&fish.map(Target::new))?;
/// let agents: Vec<_> = (0..).zip(fish).map(|(me, at)| Agent::new(at, 2.0).excluding(me)).collect();
/// assert_eq!(search.within(&agents)?[1], [0, 2]);
/// assert_eq!(search.nearest(&agents, 1)?[1], [0]);
/// # Ok::<(), jostle::Error>(())
/// ```
pub struct Neighbours<V> {
    dispatcher: Dispatcher,
    targets: Vec<Target<V>>,
    /// The targets as the device takes them, and the engine's epoch when it did.
    proxies: Vec<Proxy>,
    on_device: Option<u64>,
    on_cpu: bool,
    cpu: CpuNeighbours,
    pairs: Vec<[u32; 2]>,
    sorter: Sorter,
    lists: Lists,
    stats: Stats,
}

/// [`Neighbours`] in 2D.
pub type Neighbours2 = Neighbours<Vec2>;
/// [`Neighbours`] in 3D.
pub type Neighbours3 = Neighbours<Vec3>;

/// How a search waits for the device.
#[derive(Clone, Copy)]
enum Wait {
    Blocking,
    Yielding,
}

impl<V: Vector> Neighbours<V> {
    /// A search on `backend`, with no targets yet.
    ///
    /// # Errors
    /// If a demanded adapter is missing.
    pub fn new(backend: Backend) -> Result<Self> {
        Ok(Self {
            dispatcher: Dispatcher::new(backend, V::DIM)?,
            targets: Vec::new(),
            proxies: Vec::new(),
            on_device: None,
            on_cpu: false,
            cpu: CpuNeighbours::default(),
            pairs: Vec::new(),
            sorter: Sorter::default(),
            lists: Lists::default(),
            stats: Stats::default(),
        })
    }

    /// Replaces the targets. Their tree is built by the first search that follows.
    ///
    /// # Errors
    /// If a coordinate is not finite or is beyond 1e17. The old targets then stay.
    pub fn build(&mut self, targets: &[Target<V>]) -> Result<()> {
        targets.iter().enumerate().try_for_each(|(index, target)| {
            target.check().map_err(|error| error.of("target", index))
        })?;
        self.targets.clear();
        self.targets.extend_from_slice(targets);
        (self.on_device, self.on_cpu) = (None, false);
        Ok(())
    }

    /// Every target that each agent sees, in order of index.
    ///
    /// # Errors
    /// If an agent has a bad value, a limit is passed, or the device fails.
    pub fn within(&mut self, agents: &[Agent<V>]) -> Result<&Lists> {
        pollster::block_on(self.search(agents, 0, Wait::Blocking))
    }

    /// The `k` nearest targets that each agent sees: nearest first, and ties in order of index.
    ///
    /// # Errors
    /// As [`Self::within`], and unless `k` is from 1 to 32.
    pub fn nearest(&mut self, agents: &[Agent<V>], k: usize) -> Result<&Lists> {
        pollster::block_on(self.search(agents, check_k(k)?, Wait::Blocking))
    }

    /// [`Self::within`], awaited on any executor.
    ///
    /// # Errors
    /// As [`Self::within`].
    pub async fn within_async(&mut self, agents: &[Agent<V>]) -> Result<&Lists> {
        self.search(agents, 0, Wait::Yielding).await
    }

    /// [`Self::nearest`], awaited on any executor.
    ///
    /// # Errors
    /// As [`Self::nearest`].
    pub async fn nearest_async(&mut self, agents: &[Agent<V>], k: usize) -> Result<&Lists> {
        self.search(agents, check_k(k)?, Wait::Yielding).await
    }

    /// What the last search cost, with the tree if it built that.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// The back end that took the last search.
    pub fn backend(&self) -> &BackendInfo {
        self.dispatcher.info()
    }

    /// Goes on with another back end and the same targets.
    ///
    /// # Errors
    /// If a demanded adapter is missing. The old back end then stays.
    pub fn set_backend(&mut self, backend: Backend) -> Result<()> {
        self.dispatcher = Dispatcher::new(backend, V::DIM)?;
        Ok(())
    }

    async fn search(&mut self, agents: &[Agent<V>], nearest: usize, wait: Wait) -> Result<&Lists> {
        let (started, mut stats) = (web_time::Instant::now(), Stats::default());
        agents.iter().enumerate().try_for_each(|(index, agent)| {
            agent.check().map_err(|error| error.of("agent", index))
        })?;
        let agents = Agent::peel_slice(agents);
        let mut whole = None;
        if let Some(mut submission) = self.launch(agents, nearest, &mut stats)? {
            while whole != Some(true) {
                match wait {
                    Wait::Blocking => submission.wait()?,
                    Wait::Yielding => submission.ready().await,
                }
                whole = self.dispatcher.collect(&mut submission, &mut self.pairs, &mut stats)?;
                if whole.is_none() {
                    break;
                }
            }
        }
        if whole.is_none() {
            if !std::mem::replace(&mut self.on_cpu, true) {
                stats.timed(Stage::Order, |_| {
                    self.cpu.build(self.targets.len(), |index| self.targets[index].item())
                });
            }
            let limit = self.dispatcher.pair_limit();
            stats.timed(Stage::Search, |_| {
                self.cpu.search(agents, nearest, limit, &mut self.lists)
            })?;
        } else {
            stats.timed(Stage::Lists, |_| {
                self.lists.fill(&mut self.sorter, &self.pairs, agents.len(), nearest == 0)
            });
        }
        stats.add_time(Stage::Broad, started.elapsed());
        self.stats = stats;
        Ok(&self.lists)
    }

    fn launch(
        &mut self,
        agents: &[AgentProxy],
        nearest: usize,
        stats: &mut Stats,
    ) -> Result<Option<Submission>> {
        let is_built = self.on_device == Some(self.dispatcher.epoch());
        let submission =
            self.dispatcher.launch(self.targets.len().max(agents.len()), |gpu_backend| {
                if !is_built {
                    let items = self.targets.iter().map(Target::item);
                    self.proxies.clear();
                    self.proxies
                        .extend(items.map(|item: FilteredAabb| Proxy { item, ..Proxy::default() }));
                }
                gpu_backend.begin_neighbours(
                    (!is_built).then_some(&self.proxies),
                    agents,
                    nearest,
                    stats,
                )
            })?;
        if submission.is_some() {
            self.on_device = Some(self.dispatcher.epoch());
        }
        Ok(submission)
    }
}

impl<V: Vector> std::fmt::Debug for Neighbours<V> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Neighbours")
            .field("targets", &self.targets.len())
            .field("backend", self.backend())
            .finish_non_exhaustive()
    }
}
