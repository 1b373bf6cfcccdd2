//! Neighbour searches: what each of many agents sees among many points.

pub(crate) mod agent;
mod cpu;
mod lists;
mod shortlist;

use std::time::Duration;

use agent::MAX_NEAREST;
pub use agent::{Agent, Agent2, Agent3, Target, Target2, Target3};
use bytemuck::TransparentWrapper;
use cpu::CpuNeighbours;
use glam::{Vec2, Vec3};
pub use lists::Lists;

use crate::backend::{Backend, BackendInfo, Dispatcher};
use crate::error::{Error, Result};
use crate::math::{Period, Vector, compiled_once};
use crate::protocol::proxy::{AgentProxy, NO_RADIUS};
use crate::protocol::sink::{Sink, Wait};
use crate::stats::{Stage, Stats};

/// The number of nearest targets that stands for all the targets in sight.
const ALL_IN_SIGHT: usize = 0;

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
#[doc(alias("Neighbors", "KdTree"))]
pub struct Neighbours<V> {
    dispatcher: Dispatcher,
    targets: Vec<Target<V>>,
    period: Period<V>,
    /// Memory for the agents' images in the primary box.
    wrapped: Vec<AgentProxy>,
    /// The dispatcher's epoch when the device took the targets.
    on_device: Option<u64>,
    /// Whether the CPU's tree holds the targets.
    on_cpu: bool,
    cpu: CpuNeighbours,
    lists: Lists,
    stats: Stats,
}

/// [`Neighbours`] in 2D.
pub type Neighbours2 = Neighbours<Vec2>;
/// [`Neighbours`] in 3D.
pub type Neighbours3 = Neighbours<Vec3>;

impl<V: Vector> Neighbours<V> {
    /// A search on `backend`, with no targets yet.
    ///
    /// # Errors
    /// If a demanded adapter is missing.
    pub fn new(backend: Backend) -> Result<Self> {
        Ok(Self {
            dispatcher: Dispatcher::new(backend, V::DIM)?,
            targets: Vec::new(),
            period: Period::default(),
            wrapped: Vec::new(),
            on_device: None,
            on_cpu: false,
            cpu: CpuNeighbours::default(),
            lists: Lists::default(),
            stats: Stats::default(),
        })
    }

    /// See [`Self::set_period`].
    pub fn period(&self) -> Period<V> {
        self.period
    }

    /// Makes space repeat, so that an agent sees the nearest image of each target. That lies at
    /// [`Period::displacement`] from it.
    ///
    /// A radius must then be under half a period, or in a search for the nearest be infinite.
    pub fn set_period(&mut self, period: Period<V>) {
        if std::mem::replace(&mut self.period, period) != period {
            self.outdate_trees();
        }
    }

    /// Replaces the targets. Their tree is built by the first search that follows.
    ///
    /// # Errors
    /// If a coordinate is not finite or is beyond 1e17. The old targets then stay.
    pub fn build(&mut self, targets: &[Target<V>]) -> Result<()> {
        compiled_once!(V, fn(&mut Neighbours<V>, &[Target<V>]) -> Result<()>, |search, targets| {
            targets.iter().enumerate().try_for_each(|(index, target)| {
                target.check().map_err(|error| error.of("target", index))
            })?;
            search.targets.clear();
            search.targets.extend_from_slice(targets);
            search.outdate_trees();
            Ok(())
        })(self, targets)
    }

    /// Every target that each agent sees, in order of index.
    ///
    /// # Errors
    /// If an agent has a bad value, a limit is passed, or the device fails.
    #[doc(alias("radius_search"))]
    pub fn within(&mut self, agents: &[Agent<V>]) -> Result<&Lists> {
        self.search_and_wait(agents, ALL_IN_SIGHT)
    }

    /// The `k` nearest targets that each agent sees: nearest first, and ties in order of index. A
    /// search for more than 32 runs on the CPU.
    ///
    /// # Errors
    /// As [`Self::within`], and if `k` is 0.
    #[doc(alias("knn"))]
    pub fn nearest(&mut self, agents: &[Agent<V>], k: usize) -> Result<&Lists> {
        self.search_and_wait(agents, at_least_one(k)?)
    }

    /// [`Self::within`], awaited on any executor.
    ///
    /// # Errors
    /// As [`Self::within`].
    pub async fn within_async(&mut self, agents: &[Agent<V>]) -> Result<&Lists> {
        self.search(agents, ALL_IN_SIGHT, Wait::Yielding).await
    }

    /// [`Self::nearest`], awaited on any executor.
    ///
    /// # Errors
    /// As [`Self::nearest`].
    pub async fn nearest_async(&mut self, agents: &[Agent<V>], k: usize) -> Result<&Lists> {
        self.search(agents, at_least_one(k)?, Wait::Yielding).await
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

    fn outdate_trees(&mut self) {
        self.on_device = None;
        self.on_cpu = false;
    }

    fn search_and_wait(&mut self, agents: &[Agent<V>], nearest: usize) -> Result<&Lists> {
        compiled_once!(
            V,
            fn(&mut Neighbours<V>, &[Agent<V>], usize) -> Result<()>,
            |neighbours, agents, nearest| {
                pollster::block_on(neighbours.search(agents, nearest, Wait::Blocking)).map(|_| ())
            }
        )(self, agents, nearest)?;
        Ok(&self.lists)
    }

    async fn search(&mut self, agents: &[Agent<V>], nearest: usize, wait: Wait) -> Result<&Lists> {
        let started = web_time::Instant::now();
        let mut stats = Stats::default();
        for (index, agent) in agents.iter().enumerate() {
            agent.check().map_err(|error| error.of("agent", index))?;
        }
        let mut agents = Agent::peel_slice(agents);
        let mut wrapped = std::mem::take(&mut self.wrapped);
        if !self.period.is_open() {
            self.wrap(agents, nearest, &mut wrapped)?;
            agents = &wrapped;
        }
        let suits_device = nearest <= MAX_NEAREST;
        let is_done =
            suits_device && self.search_on_device(agents, nearest, wait, &mut stats).await?;
        if !is_done {
            self.search_on_cpu(agents, nearest, &mut stats)?;
        }
        stats.add_time(Stage::Broad, started.elapsed());
        if suits_device {
            self.dispatcher.record(&stats);
        } else {
            self.dispatcher.leave_to_cpu("the shaders find at most 32 nearest neighbours");
        }
        self.stats = stats;
        self.wrapped = wrapped;
        Ok(&self.lists)
    }

    /// Lists the agents' images in the primary box. It refuses an agent that could see two images
    /// of a target.
    fn wrap(
        &self,
        agents: &[AgentProxy],
        nearest: usize,
        images: &mut Vec<AgentProxy>,
    ) -> Result<()> {
        images.clear();
        for (index, agent) in agents.iter().enumerate() {
            if nearest == ALL_IN_SIGHT || agent.radius != NO_RADIUS {
                self.period.check_radius(agent.radius).map_err(|error| error.of("agent", index))?;
            }
            images.push(AgentProxy { position: self.period.centered(agent.position), ..*agent });
        }
        Ok(())
    }

    fn search_on_cpu(
        &mut self,
        agents: &[AgentProxy],
        nearest: usize,
        stats: &mut Stats,
    ) -> Result<()> {
        if !self.on_cpu {
            self.on_cpu = true;
            stats.timed(Stage::Order, |_| {
                let target = |index: usize| self.targets[index].proxy(&self.period);
                self.cpu.build(self.targets.len(), self.period.to_3d(), target);
            });
        }
        let limit = self.dispatcher.pair_limit();
        stats.timed(Stage::Search, |_| self.cpu.search(agents, nearest, limit, &mut self.lists))
    }

    /// Returns false if the CPU is to do the search.
    async fn search_on_device(
        &mut self,
        agents: &[AgentProxy],
        nearest: usize,
        wait: Wait,
        stats: &mut Stats,
    ) -> Result<bool> {
        let is_built = self.on_device == Some(self.dispatcher.epoch());
        let targets = (!is_built).then(|| self.targets.iter().map(|it| it.proxy(&self.period)));
        let launched = self.dispatcher.launch(self.targets.len().max(agents.len()), |gpu| {
            gpu.begin_neighbours(targets, self.period.to_3d(), agents, nearest, stats)
        })?;
        let Some(mut submission) = launched else { return Ok(false) };
        self.on_device = Some(self.dispatcher.epoch());
        loop {
            submission.wait(wait).await?;
            let mut listing = Duration::ZERO;
            let append = &mut |is_first, offsets: &[u32], entries: &[u32]| {
                let started = web_time::Instant::now();
                self.lists.append(is_first, offsets, entries, nearest == ALL_IN_SIGHT);
                listing = started.elapsed();
            };
            let collected = self.dispatcher.collect(&mut submission, Sink::Lists(append), stats)?;
            stats.add_time(Stage::Lists, listing);
            let Some(is_complete) = collected else { return Ok(false) };
            if is_complete {
                return Ok(true);
            }
        }
    }
}

fn at_least_one(k: usize) -> Result<usize> {
    if k == 0 { Err(Error::invalid("k", k, "ask for 1 or more neighbours")) } else { Ok(k) }
}

impl<V: Vector> std::fmt::Debug for Neighbours<V> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Neighbours")
            .field("targets", &self.targets.len())
            .field("backend", self.backend())
            .finish_non_exhaustive()
    }
}
