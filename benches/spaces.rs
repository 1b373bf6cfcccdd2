//! What spaces and a period cost: each case takes turns, frame by frame, with its twin in plain space.
//!
//! `cargo bench --bench spaces -- [FILTER]`, where a case is named like `period/resident`.

use std::time::{Duration, Instant};

use jostle::embed::{GpuContacts, GpuWorld};
use jostle::glam::{Vec3, uvec3};
use jostle::{Aabb, Agent, Backend, Body, BroadPhase, Detail, Neighbours, Period3, Target, World};
use jostle_scenes::host::{Host, Outcome};
use jostle_scenes::resident::{Rows, step};
use jostle_scenes::{Scene, gas};

/// Sixteen along each axis, when they are side by side.
const SPACES: u32 = 4096;
const EACH: u32 = 25;
const WARM_UP: usize = 8;
const FRAMES: usize = 41;
/// About 20 neighbours.
const RADIUS: f32 = 2.14;

struct Layout {
    scene: Scene<Vec3>,
    is_stacked: bool,
    period: Period3,
}

/// Moves on by a frame, and gives the time of the search and what it found.
type Frame = Box<dyn FnMut() -> Outcome<(Duration, usize)>>;

impl Layout {
    /// Small boxes of gas, of the usual density.
    fn boxes(is_stacked: bool) -> Self {
        let mut scene = gas((SPACES * EACH) as usize);
        for (index, body) in (0..).zip(&mut scene.bodies) {
            let (space, range) = (index / EACH, body.range);
            let pitch = range.half_extents() / 8.0 + 4.0;
            let place = uvec3(space % 16, space / 16 % 16, space / 256).as_vec3() * pitch;
            let small = |point: Vec3| point / 16.0 + if is_stacked { Vec3::ZERO } else { place };
            body.pose = body.pose.with_position(small(body.pose.position()));
            body.range = Aabb::new(small(range.min()), small(range.max()));
        }
        Self { scene, is_stacked, period: Period3::default() }
    }

    /// One box of gas, whose bodies bounce off its sides or pass through them.
    fn gas(wraps: bool) -> Outcome<Self> {
        let mut scene = gas(100_000);
        let period = Period3::new(scene.bodies[0].range.half_extents() * 2.0 * f32::from(wraps))?;
        for body in scene.bodies.iter_mut().filter(|_| wraps) {
            body.range = Aabb::new(Vec3::MIN, Vec3::MAX);
        }
        Ok(Self { scene, is_stacked: false, period })
    }

    fn space(&self, index: u32) -> Option<u32> {
        self.is_stacked.then_some(index / EACH)
    }

    fn bodies(&self) -> Outcome<Vec<Body<Vec3>>> {
        let shapes = self.scene.shapes()?;
        let bodies = (0..).zip(&self.scene.bodies);
        Ok(bodies
            .map(|(at, it)| Body::new(&shapes[it.form]).at(it.pose).with_space(self.space(at)))
            .collect())
    }

    fn world(mut self, backend: Backend) -> Outcome<Frame> {
        let mut world = World::new(backend)?;
        world.set_period(self.period);
        world.set_detail(Detail::Contacts);
        let ids =
            self.bodies()?.into_iter().map(|it| world.insert(it)).collect::<Result<Vec<_>, _>>()?;
        Ok(Box::new(move || {
            self.scene.advance();
            let started = Instant::now();
            world
                .set_poses(ids.iter().zip(&self.scene.bodies).map(|(&id, body)| (id, body.pose)))?;
            let found = world.step()?.overlaps().len();
            Ok((started.elapsed(), found))
        }))
    }

    fn broad(mut self, backend: Backend) -> Outcome<Frame> {
        let mut broad = BroadPhase::new(backend)?;
        broad.set_period(self.period);
        Ok(Box::new(move || {
            self.scene.advance();
            let bounds =
                (0..).zip(self.scene.bounds()).map(|(at, it)| it.with_space(self.space(at)));
            let (bounds, started) = (Vec::from_iter(bounds), Instant::now());
            let found = broad.find_pairs(&bounds)?.len();
            Ok((started.elapsed(), found))
        }))
    }

    fn neighbours(mut self, backend: Backend) -> Outcome<Frame> {
        let mut search = Neighbours::new(backend)?;
        search.set_period(self.period);
        Ok(Box::new(move || {
            self.scene.advance();
            let pair = |(at, body): (u32, &jostle_scenes::Body<Vec3>)| {
                let (position, space) = (body.pose.position(), self.space(at));
                (
                    Target::new(position).with_space(space),
                    Agent::new(position, RADIUS).with_space(space),
                )
            };
            let (targets, agents): (Vec<_>, Vec<_>) =
                (0..).zip(&self.scene.bodies).map(pair).unzip();
            let started = Instant::now();
            search.build(&targets)?;
            let found = search.within(&agents)?.total();
            Ok((started.elapsed(), found))
        }))
    }

    fn resident(self, host: Host) -> Outcome<Frame> {
        let (rows, shapes) = Rows::new(&host, &self.bodies()?, |at| self.scene.bodies[at].form);
        let (mut world, mut contacts) =
            (GpuWorld::new(&host.gpu, &shapes)?, GpuContacts::new(&host.gpu)?);
        world.set_period(self.period);
        Ok(Box::new(move || {
            let started = Instant::now();
            let report =
                pollster::block_on(step(&host, &mut world, &rows.source(), &mut contacts))?;
            Ok((started.elapsed(), report.count()))
        }))
    }
}

fn main() -> Outcome {
    let filter = std::env::args().skip(1).find(|it| !it.starts_with("--")).unwrap_or_default();
    let host = pollster::block_on(Host::open())?;
    println!(
        "{}\n{:<26}{:>10}{:>10}{:>7}  found",
        host.adapter(),
        "case",
        "plain ms",
        "with ms",
        "ratio"
    );
    for feature in ["spaces", "period"] {
        for job in [
            "step/cpu",
            "step/gpu",
            "resident",
            "broad/cpu",
            "broad/gpu",
            "within/cpu",
            "within/gpu",
        ] {
            let case = format!("{feature}/{job}");
            if !case.contains(&filter) {
                continue;
            }
            let frames = [false, true].map(|is_on| {
                let layout =
                    if feature == "spaces" { Layout::boxes(is_on) } else { Layout::gas(is_on)? };
                let backend =
                    if job.ends_with("cpu") { Backend::cpu() } else { Backend::from(&host.gpu) };
                match job.split('/').next() {
                    Some("step") => layout.world(backend),
                    Some("broad") => layout.broad(backend),
                    Some("within") => layout.neighbours(backend),
                    _ => layout.resident(host.clone()),
                }
            });
            compare(&case, frames.into_iter().collect::<Outcome<_>>()?)?;
        }
    }
    Ok(())
}

/// Means, since a world searches its trees in only some frames.
fn compare(case: &str, mut frames: Vec<Frame>) -> Outcome {
    let (mut totals, mut found) = ([Duration::ZERO; 2], [0; 2]);
    for number in 0..WARM_UP + FRAMES {
        for (side, frame) in frames.iter_mut().enumerate() {
            let time;
            (time, found[side]) = frame()?;
            totals[side] += if number < WARM_UP { Duration::ZERO } else { time };
        }
    }
    let [plain, with] = totals.map(|total| total.as_secs_f64() * 1e3 / FRAMES as f64);
    println!("{case:<26}{plain:>10.2}{with:>10.2}{:>7.2}  {found:?}", with / plain);
    Ok(())
}
