//! Makes a body of any model: decomposes it, drops a heap of them on a mesh, and draws both.

#[path = "../common/canvas.rs"]
#[expect(dead_code, reason = "it draws no circles")]
mod canvas;
mod heap;
mod models;
mod picture;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use jostle::glam::Vec3;
use jostle::{Aabb3, ConvexDecomposition, DecompositionOptions, MeshFile, Shape3};

use self::heap::{Heap, SUNK};
use self::models::Model;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Decomposes a model into convex parts, drops a heap of them on a mesh, and draws both
#[derive(Parser)]
struct Arguments {
    /// An OBJ, STL, PLY, OFF, COLLADA or glTF file. With none it makes a mug
    file: Option<PathBuf>,
    /// How many to drop
    #[arg(long, default_value_t = 200)]
    props: u16,
    /// How long to run, in simulated seconds
    #[arg(long, default_value_t = 8)]
    seconds: u16,
    /// Where to write the picture
    #[arg(long, value_name = "FILE.png", default_value = "props.png")]
    image: PathBuf,
}

fn main() -> ExitCode {
    let Err(error) = run(Arguments::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

fn run(Arguments { file, props, seconds, image }: Arguments) -> Outcome {
    let model = normalised(match file {
        Some(path) => {
            let file = MeshFile::read(path)?;
            Model { vertices: file.vertices().into(), triangles: file.triangles().into() }
        }
        None => models::mug(),
    })?;

    let started = Instant::now();
    let options = DecompositionOptions::default();
    let found = ConvexDecomposition::new(&model.vertices, &model.triangles, options)?;
    let parts = picture::parts(found.shape())?;
    println!(
        "{} triangles became {} parts in {:.2} s. They stray by {:.1}% of the diagonal.",
        model.triangles.len(),
        parts.len(),
        started.elapsed().as_secs_f32(),
        found.error() * 100.0
    );

    let mut heap = Heap::new(found.shape(), props)?;
    let started = Instant::now();
    let steps = heap.settle(seconds)?;
    println!("A step of {props} props took {:.1?}.", started.elapsed() / steps.max(1));
    let depths = heap.depths(&model.vertices)?;
    let sunk = depths.iter().filter(|&&depth| depth > SUNK).count();
    let deepest = depths.into_iter().fold(0.0, f32::max);
    println!("{sunk} are sunk in the level. The deepest is {:.1} mm into it.", deepest * 1e3);
    picture::draw(&parts, &heap).save(&image)
}

/// With a diagonal of one metre, and its centre of mass at its origin, as the solver needs.
fn normalised(mut model: Model) -> Outcome<Model> {
    let solid = Shape3::solid_mesh(&model.vertices, &model.triangles)?;
    let center = solid.mass_properties().map_or(Vec3::ZERO, |mass| mass.center());
    let bounds = Aabb3::from_points(&model.vertices)?;
    let diagonal = bounds.min().distance(bounds.max());
    model.vertices.iter_mut().for_each(|vertex| *vertex = (*vertex - center) / diagonal);
    Ok(model)
}

#[test]
fn no_mug_of_a_small_heap_sinks_into_the_level() -> Outcome {
    let mug = normalised(models::mug())?;
    let mut heap = Heap::new(&Shape3::convex_decomposition(&mug.vertices, &mug.triangles)?, 40)?;
    heap.settle(3)?;
    let depths = heap.depths(&mug.vertices)?;
    assert!(depths.iter().all(|&depth| depth <= SUNK), "{depths:?}");
    assert!(depths.iter().filter(|&&depth| depth > -SUNK).count() > 20, "{depths:?}");
    Ok(())
}
