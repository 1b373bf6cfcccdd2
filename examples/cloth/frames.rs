//! The collisions of a cloth as it moves from one mesh file to another, or its close pairs in one file.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jostle::embed::{Column, GpuSoftContacts, GpuSoftMesh3};
use jostle::glam::Vec3;
use jostle::{Backend, Element, MeshFile, SoftMesh3};
use jostle_scenes::cloth::read_soft_contacts;
use jostle_scenes::host::{Host, Outcome};
use serde::Serialize;

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// A mesh file with a cloth at the start of its motion
    pub start: Option<PathBuf>,
    /// The same vertices at the end
    end: Option<PathBuf>,
    /// List the pairs of one frame that are within this distance
    #[arg(long, requires = "start", conflicts_with = "end")]
    distance: Option<f32>,
    /// Print every pair with its time or distance
    #[arg(long, requires = "start")]
    json: bool,
    /// Where the query on the files runs
    #[arg(long, value_enum, default_value = "cpu", requires = "start")]
    backend: Tier,
    /// Run it so many times, and print the median time
    #[arg(long, default_value = "1", requires = "start")]
    runs: NonZeroU32,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Tier {
    /// On the CPU
    Cpu,
    /// With candidates from the shaders, and decisions on the CPU
    Gpu,
    /// Wholly in the shaders
    Resident,
}

#[derive(Clone, Copy)]
enum Query<'a> {
    Collisions { end: &'a [Vec3] },
    Proximity { distance: f32 },
}

/// Each pair ends in its time or its distance.
#[derive(Default, Serialize)]
struct Pairs {
    vertex_face: Vec<(u32, u32, f64)>,
    edge_edge: Vec<(u32, u32, u32, u32, f64)>,
}

impl FromIterator<([Element; 2], f32)> for Pairs {
    fn from_iter<I: IntoIterator<Item = ([Element; 2], f32)>>(found: I) -> Self {
        let mut pairs = Self::default();
        for (elements, value) in found {
            match elements {
                [Element::Vertex(vertex), Element::Triangle(face)] => {
                    pairs.vertex_face.push((vertex, face, value.into()));
                }
                [Element::Edge([a, b]), Element::Edge([c, d])] => {
                    pairs.edge_edge.push((a, b, c, d, value.into()));
                }
                // Two vertices that no face uses.
                _ => {}
            }
        }
        pairs
    }
}

/// What the runs found, how long each took, and where.
#[derive(Default)]
struct Runs {
    pairs: Pairs,
    times: Vec<Duration>,
    place: String,
}

pub async fn run(start: &Path, arguments: &Arguments) -> Outcome {
    let start = MeshFile::read(start)?;
    let end = arguments.end.as_ref().map(MeshFile::read).transpose()?;
    let query = match (&end, arguments.distance) {
        (Some(end), _) if end.triangles() != start.triangles() => {
            return Err("the two files have different triangles".into());
        }
        (Some(end), _) => Query::Collisions { end: end.vertices() },
        (None, Some(distance)) => Query::Proximity { distance },
        (None, None) => return Err("give a second file, or a distance".into()),
    };
    let mut cloth = SoftMesh3::new(start.vertices().len(), start.triangles(), &[])?;
    if arguments.backend == Tier::Gpu {
        cloth.set_backend(Backend::gpu())?;
    }
    let Runs { pairs, mut times, place } = match arguments.backend {
        Tier::Resident => on_device(&cloth, start.vertices(), query, arguments.runs).await?,
        _ => on_host(&mut cloth, start.vertices(), query, arguments.runs)?,
    };

    if arguments.json {
        println!("{}", serde_json::to_string(&pairs)?);
    } else {
        times.sort_unstable();
        println!(
            "{} pairs of a vertex and a face and {} of two edges, in {:.2?} on {place}",
            pairs.vertex_face.len(),
            pairs.edge_edge.len(),
            times[times.len() / 2],
        );
    }
    Ok(())
}

fn on_host(
    cloth: &mut SoftMesh3,
    start: &[Vec3],
    query: Query,
    count: NonZeroU32,
) -> Outcome<Runs> {
    let mut runs = Runs::default();
    for _ in 0..count.get() {
        let started = Instant::now();
        runs.pairs = match query {
            Query::Collisions { end } => {
                let found = cloth.collisions(start, end, 0.0)?;
                found.iter().map(|it| (it.elements(), it.time())).collect()
            }
            Query::Proximity { distance } => {
                let found = cloth.proximity(start, distance)?;
                found.iter().map(|it| (it.elements(), it.distance())).collect()
            }
        };
        runs.times.push(started.elapsed());
    }
    Ok(Runs { place: cloth.backend().name().to_owned(), ..runs })
}

/// The times are the device's own, if it has timestamps.
async fn on_device(
    cloth: &SoftMesh3,
    start: &[Vec3],
    query: Query<'_>,
    count: NonZeroU32,
) -> Outcome<Runs> {
    let host = Host::open().await?;
    let mut mesh = GpuSoftMesh3::new(&host.gpu, cloth)?;
    let mut out = GpuSoftContacts::new(&host.gpu)?;
    let end = if let Query::Collisions { end } = query { end } else { start };
    if end.len() != start.len() {
        return Err("the two files have different numbers of vertices".into());
    }
    let buffers = [host.storage(start), host.storage(end)];
    let [start, end] = buffers.each_ref().map(|buffer| Column::new(buffer, 0, 12));

    let mut runs = Runs { place: host.adapter(), ..Runs::default() };
    for _ in 0..count.get() {
        let started = Instant::now();
        let (contacts, report) = read_soft_contacts(&host, &mut out, |encoder, out| match query {
            Query::Collisions { .. } => mesh.record_collisions(encoder, start, end, 0.0, out),
            Query::Proximity { distance } => mesh.record_proximity(encoder, start, distance, out),
        })
        .await?;
        if report.invalid() > 0 {
            return Err(format!("{} vertices are too far out", report.invalid()).into());
        }
        let stages = report.stats().times().map(|(_, time)| time);
        runs.times.push(stages.reduce(|sum, time| sum + time).unwrap_or(started.elapsed()));
        let is_moving = matches!(query, Query::Collisions { .. });
        runs.pairs = contacts
            .iter()
            .map(|it| (it.elements(), if is_moving { it.time } else { it.distance }))
            .collect();
    }
    Ok(runs)
}
