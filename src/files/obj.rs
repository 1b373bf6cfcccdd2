//! Wavefront OBJ.

use anyhow::{Result, anyhow};
use glam::Vec3;

use super::faces::triangulate;
use super::{MeshFile, text};

pub fn parse(bytes: &[u8]) -> Result<MeshFile> {
    let text = text(bytes);
    let lines = geometry_lines(&text);
    let models = load(&lines).map_err(|fault| {
        // tobj gives no position, so find the shortest start of the file that fails alike.
        let ends: Vec<_> = (1..=lines.len()).collect();
        let line = ends.partition_point(|&end| load(&lines[..end]).err() != Some(fault));
        anyhow!("line {}, `{}`: {fault}", line + 1, text.lines().nth(line).unwrap_or_default())
    })?;

    let mut mesh = MeshFile::EMPTY;
    for tobj::Mesh { positions, indices, face_arities, .. } in models.into_iter().map(|m| m.mesh) {
        let vertices: Vec<_> = positions.chunks_exact(3).map(Vec3::from_slice).collect();
        let (mut rest, mut triangles) = (&indices[..], Vec::new());
        // tobj lists no arities if every face is a triangle.
        let mut arities = face_arities.iter().map(|&arity| arity as usize);
        while let Some(face) = rest.split_off(..arities.next().unwrap_or(3)) {
            triangles.extend(triangulate(face, &vertices));
        }
        mesh.append(&vertices, &triangles, false)?;
    }
    Ok(mesh)
}

fn load(lines: &[String]) -> Result<Vec<tobj::Model>, tobj::LoadError> {
    let options = tobj::LoadOptions::default();
    let no_materials = |_: &_| Ok(Default::default());
    Ok(tobj::load_obj_buf(&mut lines.join("\n").as_bytes(), &options, no_materials)?.0)
}

/// One string a line, holding only positions and faces. tobj refuses trailing comments, continued
/// lines, colours with alpha and faults in data that collision has no use for.
fn geometry_lines(text: &str) -> Vec<String> {
    let mut statement = String::new();
    let simplify = |line: &str| {
        let line = line.split('#').next().unwrap_or_default().trim_end();
        statement.extend([line.trim_end_matches('\\'), " "]);
        if line.ends_with('\\') {
            return String::new();
        }
        let statement = std::mem::take(&mut statement);
        let words = statement.split_whitespace();
        let kept: Vec<_> = match words.clone().next() {
            Some("v") => words.take(4).collect(),
            Some("f") => words.filter_map(|corner| corner.split('/').next()).collect(),
            _ => Vec::new(),
        };
        kept.join(" ")
    };
    text.lines().map(simplify).collect()
}
