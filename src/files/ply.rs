//! PLY, binary or text.

use anyhow::{Context, Result, bail};
use glam::Vec3;
use ply_rs_bw::parser::{Parser, Reader};
use ply_rs_bw::ply::{ElementDef, Encoding, Property, PropertyAccess, PropertyAccessResult};

use super::faces::triangulate;
use super::{MeshFile, check_indices, check_limit, text};
use crate::shape::TriangleMesh;

const END_HEADER: &str = "end_header";

/// What matters of a vertex or of a face.
#[derive(Default)]
struct Element {
    position: [Option<f32>; 3],
    corners: Option<Vec<u32>>,
}

impl PropertyAccess for Element {
    fn new() -> Self {
        Self::default()
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        match name {
            "x" => self.position[0] = property.to_f32_lossy(),
            "y" => self.position[1] = property.to_f32_lossy(),
            "z" => self.position[2] = property.to_f32_lossy(),
            "vertex_indices" | "vertex_index" => self.corners = property.to_u32_list(),
            _ => return PropertyAccessResult::Ignored,
        }
        PropertyAccessResult::Set
    }
}

pub fn parse(bytes: &[u8]) -> Result<MeshFile> {
    let (parser, (head, mut body)) = (Parser::<Element>::new(), split(bytes));
    // The crate refuses blank and indented lines.
    let head = text(head);
    let tidy = |line| if str::trim(line).is_empty() { "comment" } else { str::trim(line) };
    let head = head.lines().map(tidy).collect::<Vec<_>>().join("\n");
    let header = parser.read_header(&mut Reader::new(head.as_bytes())).context("not a PLY file")?;
    check_limit(["vertex", "face"].map(|name| header.elements.get(name).map_or(0, |it| it.count)))?;

    let whole = if header.encoding == Encoding::Ascii { text(bytes) } else { String::new() };
    let lines = whole.lines().map(str::trim).zip(1..).skip_while(|line| line.0 != END_HEADER);
    let mut lines = lines.skip(1).filter(|line| !line.0.is_empty());
    let mut read = |kind: &ElementDef| match header.encoding {
        Encoding::BinaryBigEndian => Ok(parser.read_big_endian_element(&mut body, kind)?),
        Encoding::BinaryLittleEndian => Ok(parser.read_little_endian_element(&mut body, kind)?),
        Encoding::Ascii => {
            let (line, number): (_, usize) = lines.next().context("the file ends too soon")?;
            let element = respelled(line).and_then(|it| Ok(parser.read_ascii_element(&it, kind)?));
            element.with_context(|| format!("line {number}"))
        }
    };

    let (mut vertices, mut corners, mut ends) = (Vec::new(), Vec::new(), vec![0]);
    for kind in header.elements.values().filter(|kind| !kind.properties.is_empty()) {
        for index in 0..kind.count {
            let element = read(kind).with_context(|| format!("{} {index}", kind.name))?;
            match (&*kind.name, element) {
                ("vertex", Element { position: [Some(x), Some(y), Some(z)], .. }) => {
                    vertices.push(Vec3::new(x, y, z));
                }
                ("face", Element { corners: Some(face), .. }) => {
                    corners.extend(face);
                    ends.push(corners.len());
                }
                ("vertex", _) => bail!("the vertices lack x, y or z"),
                ("face", _) => {
                    bail!("face {index} has no `vertex_indices` of whole numbers from 0")
                }
                _ => {}
            }
        }
    }
    // A line too many, or a wrong count, would shift the rest or leave faces out.
    if let Some((_, number)) = lines.find(|line| line.0.starts_with(|it: char| it.is_ascii_digit()))
    {
        bail!("line {number} is past the last element that the header counts");
    }
    check_indices(&corners, &vertices)?;
    let faces = ends.windows(2).map(|ends| triangulate(&corners[ends[0]..ends[1]], &vertices));
    let triangles: Vec<_> = faces.flatten().collect();
    check_limit([vertices.len(), triangles.len()])?;
    Ok(MeshFile(TriangleMesh { vertices, triangles }))
}

/// The header, and what follows its last line. All of a file in UTF-16 counts as header.
fn split(bytes: &[u8]) -> (&[u8], &[u8]) {
    let lines = bytes.split_inclusive(|&byte| byte == b'\n');
    let ends = lines.scan(0, |end, line| {
        *end += line.len();
        Some((*end, line))
    });
    let mut last = ends.filter(|(_, line)| line.trim_ascii() == END_HEADER.as_bytes());
    bytes.split_at(last.next().map_or(bytes.len(), |(end, _)| end))
}

/// The crate refuses numbers such as `.5`, and the `nan` that scanners write for a normal. That becomes a
/// number too large to be finite.
fn respelled(line: &str) -> Result<String> {
    let respell = |word: &str| {
        let number: f64 = word.parse().with_context(|| format!("`{word}` is not a number"))?;
        Ok(if number.is_finite() { number.to_string() } else { "1e999".into() })
    };
    Ok(line.split_whitespace().map(respell).collect::<Result<Vec<_>>>()?.join(" "))
}
