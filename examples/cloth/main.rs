//! Finds the collisions of a cloth as it moves from one mesh file to another, or its close pairs in one file.
//!
//! ```sh
//! cargo run --release --example cloth -- start.ply end.ply
//! cargo run --release --example cloth -- --distance 0.002 frame.ply
//! ```

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use jostle::{Element, MeshFile, SoftMesh3};
use serde::Serialize;

#[derive(Parser)]
#[command(about = "Finds the collisions of a cloth between two frames, or its close pairs in one")]
struct Arguments {
    /// The cloth at the start of its motion
    start: PathBuf,
    /// The same vertices at the end
    #[arg(required_unless_present = "distance")]
    end: Option<PathBuf>,
    /// Lists the pairs of one frame that are within this distance
    #[arg(long, conflicts_with = "end")]
    distance: Option<f32>,
    /// Prints every pair with its time or distance
    #[arg(long)]
    json: bool,
    /// Where the search runs
    #[arg(long, default_value = "cpu", value_parser = ["cpu"])]
    backend: String,
}

/// Each pair ends in its time or its distance.
#[derive(Default, Serialize)]
struct Pairs {
    vertex_face: Vec<(u32, u32, f64)>,
    edge_edge: Vec<(u32, u32, u32, u32, f64)>,
}

impl Pairs {
    fn add(&mut self, elements: [Element; 2], value: f32) {
        match elements {
            [Element::Vertex(vertex), Element::Triangle(face)] => {
                self.vertex_face.push((vertex, face, value.into()));
            }
            [Element::Edge([a, b]), Element::Edge([c, d])] => {
                self.edge_edge.push((a, b, c, d, value.into()));
            }
            // Two vertices that no face uses.
            _ => {}
        }
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let start = MeshFile::read(&arguments.start)?;
    let end = arguments.end.map(MeshFile::read).transpose()?;
    let mut cloth = SoftMesh3::new(start.vertices().len(), start.triangles(), &[])?;

    let started = Instant::now();
    let mut pairs = Pairs::default();
    if let Some(end) = end {
        ensure!(start.triangles() == end.triangles(), "the two files have different triangles");
        for collision in cloth.collisions(start.vertices(), end.vertices(), 0.0)? {
            pairs.add(collision.elements(), collision.time());
        }
    } else {
        let distance = arguments.distance.context("give a second file, or a distance")?;
        for near in cloth.proximity(start.vertices(), distance)? {
            pairs.add(near.elements(), near.distance());
        }
    }

    if arguments.json {
        println!("{}", serde_json::to_string(&pairs)?);
    } else {
        println!(
            "{} pairs of a vertex and a face and {} of two edges, in {:.1?} on the {}",
            pairs.vertex_face.len(),
            pairs.edge_edge.len(),
            started.elapsed(),
            arguments.backend.to_uppercase(),
        );
    }
    Ok(())
}
