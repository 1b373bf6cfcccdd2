//! Geomview's Object File Format.

use anyhow::{Context, Result, bail, ensure};

use super::limits::Counts;
use super::{MeshFile, text};

pub fn parse(bytes: &[u8]) -> Result<MeshFile> {
    let text = text::decode(bytes);
    let lines = text::lines(&text).map(|(line, number)| (text::without_comment(line), number));
    let mut lines = lines.filter(|(line, _)| !line.is_empty());

    let (mut counts, mut number) = lines.next().context("not an OFF file: it is empty")?;
    // The keyword may be left out, and the counts may follow it with no space.
    if let Some((prefix, rest)) = counts.split_once("OFF") {
        let adds_only_attributes = prefix.chars().all(|letter| "STCN".contains(letter));
        let is_plain = adds_only_attributes && !rest.contains("BINARY");
        ensure!(is_plain, "it is {}: save it as text, in 3D", text::quoted(counts));
        (counts, number) = match rest {
            "" => lines.next().context("the file ends before its counts")?,
            _ => (rest, number),
        };
    }
    let counts = read_counts(counts).with_context(|| format!("not an OFF file: line {number}"))?;
    counts.check()?;

    let mut file = MeshFile::of_vertices(Vec::new());
    let mut next = |noun: &str, index: usize| {
        lines.next().with_context(|| format!("{noun} {index}: the file ends too soon"))
    };
    for index in 0..counts.vertices {
        let (line, number) = next("vertex", index)?;
        let vertex = text::point(&mut line.split_whitespace());
        file.mesh.vertices.push(vertex.with_context(|| format!("vertex {index}: line {number}"))?);
    }
    for index in 0..counts.triangles {
        let (line, number) = next("face", index)?;
        read_face(line)
            .and_then(|face| file.add_face(&face, &None, &None))
            .with_context(|| format!("face {index}: line {number}"))?;
    }
    // A wrong count would shift the rest or leave faces out. A line of two numbers is an edge.
    let is_face = |line: &str| read_face(line).is_ok_and(|corners| corners.len() > 2);
    if let Some((_, number)) = lines.find(|(line, _)| is_face(line)) {
        bail!("line {number} is past the last face that the header counts");
    }
    Ok(file)
}

/// Each face counts as one triangle.
fn read_counts(line: &str) -> Result<Counts> {
    let mut words = line.split_whitespace();
    Ok(Counts { vertices: text::whole(words.next())?, triangles: text::whole(words.next())? })
}

/// A colour may follow the corners.
fn read_face(line: &str) -> Result<Vec<u32>> {
    let mut words = line.split_whitespace();
    let count: usize = text::whole(words.next())?;
    (0..count).map(|_| text::whole(words.next())).collect()
}
