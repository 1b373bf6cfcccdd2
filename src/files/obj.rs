//! Wavefront OBJ.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use glam::Vec3;

use super::groups::{Name, name};
use super::{MeshFile, text};

/// Faces wait until the end of the file, as their vertices may come later.
struct Face {
    /// Its run of `Reader::corners`.
    corners: Range<usize>,
    line: usize,
    object: Name,
    material: Name,
}

#[derive(Default)]
struct Reader {
    vertices: Vec<Vec3>,
    corners: Vec<u32>,
    faces: Vec<Face>,
    object: Name,
    /// The group's name is used where the file names no object.
    group: Name,
    material: Name,
}

pub fn parse(bytes: &[u8]) -> Result<MeshFile> {
    let text = text::decode(bytes);
    let mut reader = Reader::default();
    let mut lines = text::lines(&text).map(|(line, number)| (text::without_comment(line), number));
    let mut joined = String::new();
    while let Some((mut statement, number)) = lines.next() {
        // A path in any other statement may end in a backslash that continues nothing.
        if statement.ends_with('\\') && matches!(text::keyword(statement).0, "v" | "f") {
            joined.clear();
            while let Some(start) = statement.strip_suffix('\\') {
                joined.extend([start, " "]);
                statement = lines.next().map_or("", |(line, _)| line);
            }
            joined.push_str(statement);
            statement = &joined;
        }
        let place = || format!("line {number}, {}", text::quoted(statement));
        reader.read(statement, number).with_context(place)?;
    }
    reader.finish()
}

impl Reader {
    fn read(&mut self, statement: &str, line: usize) -> Result<()> {
        let (keyword, rest) = text::keyword(statement);
        match keyword {
            "v" => self.vertices.push(text::point(&mut rest.split_whitespace())?),
            "f" => {
                let first = self.corners.len();
                for corner in rest.split_whitespace() {
                    self.corners.push(self.vertex_of(corner)?);
                }
                let object = self.object.clone().or_else(|| self.group.clone());
                let corners = first..self.corners.len();
                let material = self.material.clone();
                self.faces.push(Face { corners, line, object, material });
            }
            "o" => self.object = name(rest),
            "g" => self.group = name(rest),
            "usemtl" => self.material = name(rest),
            _ => {}
        }
        Ok(())
    }

    /// Vertices count from 1, or back from the latest.
    fn vertex_of(&self, corner: &str) -> Result<u32> {
        let number: i64 = text::whole(corner.split('/').next())?;
        let index = if number < 0 { self.vertices.len() as i64 + number } else { number - 1 };
        u32::try_from(index).ok().with_context(|| format!("there is no vertex {number}"))
    }

    fn finish(mut self) -> Result<MeshFile> {
        let count = self.vertices.len();
        self.faces.retain(|face| face.corners.len() >= 3);
        if self.faces.is_empty() {
            return Ok(MeshFile::of_vertices(self.vertices));
        }
        // The vertices of lines and points are left out.
        let mut is_used = vec![false; count];
        for Face { corners, line, .. } in &self.faces {
            for &vertex in &self.corners[corners.clone()] {
                let number = u64::from(vertex) + 1;
                let fault = || format!("a face uses vertex {number}, but there are only {count}");
                ensure!((vertex as usize) < count, "line {line}: {}", fault());
                is_used[vertex as usize] = true;
            }
        }
        let mut used = Vec::new();
        let mut places = Vec::with_capacity(count);
        for (vertex, is_used) in self.vertices.into_iter().zip(is_used) {
            places.push(used.len() as u32);
            if is_used {
                used.push(vertex);
            }
        }
        let mut file = MeshFile::of_vertices(used);
        for face in self.faces {
            let corners = &mut self.corners[face.corners];
            for vertex in corners.iter_mut() {
                *vertex = places[*vertex as usize];
            }
            file.add_face(corners, &face.object, &face.material)?;
        }
        Ok(file)
    }
}
