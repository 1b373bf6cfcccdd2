//! STL, binary or text.

use std::io::Cursor;

use anyhow::{Context, Result};
use glam::Vec3;

use super::{MeshFile, text};

pub fn parse(bytes: &[u8]) -> Result<MeshFile> {
    let mut bytes = bytes.to_vec();
    // A binary header may begin with "solid" too, but a binary file always has zero bytes.
    let text = text(&bytes).to_ascii_lowercase();
    if text.trim_start().starts_with("solid") && !text.trim_end_matches('\0').contains('\0') {
        bytes = one_solid(&text).into_bytes();
    } else if let Some(first) = bytes.first_mut() {
        *first = 0;
    }
    let mut mesh = MeshFile::EMPTY;
    let mut file = Cursor::new(bytes);
    for (facet, number) in stl_io::create_stl_reader(&mut file).context("not an STL file")?.zip(1..)
    {
        let corners = facet.with_context(|| format!("facet {number}"))?.vertices;
        mesh.append(&corners.map(|corner| Vec3::from(corner.0)), &[[0, 1, 2]], false)?;
    }
    Ok(mesh)
}

/// stl_io stops after the first solid, and refuses one with no name or with a normal that is NaN.
fn one_solid(text: &str) -> String {
    let mut joined = String::from("solid all\n");
    let mut closed = false;
    for line in text.lines() {
        let Some(keyword) = line.split_whitespace().next() else { continue };
        closed = keyword == "endsolid" || (closed && keyword != "solid");
        match keyword {
            "facet" => joined.push_str("facet normal 0 0 0\n"),
            _ if closed || keyword == "solid" => {}
            _ => joined.extend([line, "\n"]),
        }
    }
    // A file that was cut short stays unclosed, and is refused.
    if closed { joined + "endsolid\n" } else { joined }
}
