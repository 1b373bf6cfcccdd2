//! Wavefront OBJ.

use anyhow::{Result, anyhow};
use jostle::glam::{DVec3, Vec2, Vec3};

use super::{Mesh, fan};
use crate::text;

/// Of a face's width. A face that is warped by more has no outline to be concave in.
const FLATNESS: f64 = 1e-3;

pub fn parse(bytes: Vec<u8>) -> Result<Mesh> {
    let text = text::decode(&bytes);
    let lines = geometry_lines(&text);
    let models = load(&lines).map_err(|fault| {
        // tobj gives no position, so find the shortest start of the file that fails alike.
        let ends: Vec<_> = (1..=lines.len()).collect();
        let line = ends.partition_point(|&end| load(&lines[..end]).err() != Some(fault));
        anyhow!("line {}, `{}`: {fault}", line + 1, text.lines().nth(line).unwrap_or_default())
    })?;

    let mut mesh = Mesh::default();
    for tobj::Mesh { positions, indices, face_arities, .. } in models.into_iter().map(|m| m.mesh) {
        let vertices: Vec<_> = positions.chunks_exact(3).map(Vec3::from_slice).collect();
        let (mut rest, mut triangles) = (&indices[..], Vec::new());
        // tobj lists no arities if every face is a triangle.
        let mut arities = face_arities.iter().map(|&arity| arity as usize);
        while let Some(face) = rest.split_off(..arities.next().unwrap_or(3)) {
            triangles.extend(split_concave(face, &vertices).unwrap_or_else(|| fan(face)));
        }
        mesh.append(&vertices, triangles)?;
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

/// The triangles of a flat face that a fan would overshoot, unless it crosses itself.
fn split_concave(face: &[u32], vertices: &[Vec3]) -> Option<Vec<[u32; 3]>> {
    let place = |index: u32| vertices[index as usize].as_dvec3();
    let area = |[a, b, c]: [u32; 3]| (place(b) - place(a)).cross(place(c) - place(a));
    let blades: Vec<_> = fan(face).into_iter().map(area).collect();
    let normal: DVec3 = blades.iter().sum();
    if blades.iter().all(|blade| blade.dot(normal) >= 0.0) {
        return None;
    }
    let spokes = || face.iter().map(|&index| place(index) - place(face[0]));
    let width = spokes().map(DVec3::length).fold(0.0, f64::max);
    if spokes().any(|spoke| spoke.dot(normal).abs() > FLATNESS * width * normal.length()) {
        return None;
    }
    let axis = normal.abs().max_position();
    let [u, v] = if normal[axis] > 0.0 { [1, 2] } else { [2, 1] }.map(|k| (axis + k) % 3);
    let shadow = |&index: &u32| Vec2::new(vertices[index as usize][u], vertices[index as usize][v]);
    let outline: Vec<_> = face.iter().map(shadow).collect();
    let corner = |point: &Vec2| face.iter().copied().find(|index| shadow(index) == *point);
    let parts = jostle::decompose_polygon(&outline, &[]).ok()?;
    let fans = parts.iter().map(|part| fan(&part.iter().filter_map(corner).collect::<Vec<_>>()));
    Some(fans.flatten().collect())
}
