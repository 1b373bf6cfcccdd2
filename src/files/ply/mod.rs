//! PLY, binary or text.

mod header;

use std::ops::Range;
use std::str::SplitWhitespace;

use anyhow::{Context, Result, bail, ensure};
use glam::Vec3;

use self::header::{Element, Encoding, Header, Property, Role};
use super::groups::{Name, name};
use super::limits::Counts;
use super::scalar::Scalar;
use super::{MeshFile, check_indices, faces, text};

const CUT_SHORT: &str = "the file ends too soon";

pub fn parse(bytes: &[u8]) -> Result<MeshFile> {
    let (head, body) = split(bytes);
    let Header { encoding, elements } = Header::read(&mut text::lines(&text::decode(head)))?;
    check_elements(&elements)?;
    let mut reader = Reader::default();
    // An element with no properties takes no room, whatever its count.
    let elements = elements.iter().filter(|element| !element.properties.is_empty());
    let records = elements.flat_map(|element| (0..element.count).map(move |it| (element, it)));
    let place = |element: &Element, index: usize| format!("{} {index}", element.name);

    if let Encoding::Binary { is_big_endian } = encoding {
        let mut values = Binary { bytes: body, is_big_endian };
        for (element, index) in records {
            reader.read(element, &mut values).with_context(|| place(element, index))?;
        }
        let surplus = values.bytes.len();
        let is_whole = text::is_trailer(values.bytes);
        ensure!(is_whole, "{surplus} bytes are past the last element that the header counts");
        return reader.finish();
    }

    let text = text::decode(bytes);
    let lines = text::lines(&text).skip_while(|(line, _)| *line != header::END);
    let mut lines = lines.filter(|(line, _)| !line.starts_with(['#', 'c'])).skip(1);
    for (element, index) in records {
        let (line, number) =
            lines.next().context(CUT_SHORT).with_context(|| place(element, index))?;
        let read = reader.read(element, &mut line.split_whitespace());
        read.with_context(|| format!("{}: line {number}", place(element, index)))?;
    }
    // A line too many, or a wrong count, would shift the rest or leave faces out.
    let starts_number = |letter: char| letter.is_ascii_digit() || letter == '-';
    if let Some((_, number)) = lines.find(|(line, _)| line.starts_with(starts_number)) {
        bail!("line {number} is past the last element that the header counts");
    }
    reader.finish()
}

/// The header, and what follows its last line. All of a file in UTF-16 counts as header.
fn split(bytes: &[u8]) -> (&[u8], &[u8]) {
    let mut end = 0;
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        end += line.len();
        if line.trim_ascii() == header::END.as_bytes() {
            break;
        }
    }
    bytes.split_at(end)
}

fn check_elements(elements: &[Element]) -> Result<()> {
    for element @ &Element { count, .. } in elements.iter().filter(|element| element.count > 0) {
        match &*element.name {
            "vertex" => {
                let is_placed = (0..3).all(|axis| element.has(Role::Coordinate(axis)));
                ensure!(is_placed, "the vertices lack x, y or z");
                Counts { vertices: count, triangles: 0 }.check()?;
            }
            name @ ("face" | "tristrips") => {
                ensure!(element.has(Role::Corners), "`{name}` has no list of `vertex_indices`");
                Counts { vertices: 0, triangles: count }.check()?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// The values of a line of text, or of a binary body.
trait Values {
    fn number(&mut self, scalar: Scalar) -> Result<f64>;

    /// Passes over a property, whatever it holds.
    fn pass(&mut self, property: &Property) -> Result<()>;

    fn length(&mut self, scalar: Scalar) -> Result<usize> {
        let length = self.number(scalar)?;
        ensure!(length >= 0.0 && length.fract() == 0.0, "{length} is not the length of a list");
        Ok(length as usize)
    }
}

impl Values for SplitWhitespace<'_> {
    fn number(&mut self, _: Scalar) -> Result<f64> {
        text::number(self.next())
    }

    fn pass(&mut self, property: &Property) -> Result<()> {
        let count = property.length.map_or(Ok(1), |length| self.length(length))?;
        self.take(count).for_each(drop);
        Ok(())
    }
}

struct Binary<'a> {
    bytes: &'a [u8],
    is_big_endian: bool,
}

impl Values for Binary<'_> {
    fn number(&mut self, scalar: Scalar) -> Result<f64> {
        let bytes = self.bytes.split_off(..scalar.size()).context(CUT_SHORT)?;
        Ok(scalar.read(bytes, self.is_big_endian))
    }

    fn pass(&mut self, property: &Property) -> Result<()> {
        let count = property.length.map_or(Ok(1), |length| self.length(length))?;
        self.bytes.split_off(..count.saturating_mul(property.scalar.size())).context(CUT_SHORT)?;
        Ok(())
    }
}

/// A face or a strip. It waits until the end of the file, as the vertices may come later.
struct Face {
    /// Its run of `Reader::corners`.
    corners: Range<usize>,
    is_strip: bool,
    material: Option<i32>,
}

#[derive(Default)]
struct Reader {
    vertices: Vec<Vec3>,
    corners: Vec<u32>,
    faces: Vec<Face>,
}

impl Reader {
    fn read(&mut self, element: &Element, values: &mut impl Values) -> Result<()> {
        let first_face = self.faces.len();
        let mut position = Vec3::ZERO;
        let mut material = None;
        for property in &element.properties {
            match (property.role, property.length) {
                (Role::Coordinate(axis), _) => {
                    position[axis] = values.number(property.scalar)? as f32;
                }
                (Role::Material, _) => material = Some(values.number(property.scalar)? as i32),
                (Role::Corners, Some(length)) => {
                    let count = values.length(length)?;
                    let indices = (0..count).map(|_| values.number(property.scalar));
                    self.add_faces(indices, element.name == "tristrips")?;
                }
                _ => values.pass(property)?,
            }
        }
        if element.name == "vertex" {
            self.vertices.push(position);
        }
        self.faces[first_face..].iter_mut().for_each(|face| face.material = material);
        Ok(())
    }

    /// One face, or strips that each end in -1.
    fn add_faces(
        &mut self,
        indices: impl Iterator<Item = Result<f64>>,
        is_strip: bool,
    ) -> Result<()> {
        let mut first = self.corners.len();
        for index in indices {
            let index = index?;
            if is_strip && (index == -1.0 || index == f64::from(u32::MAX)) {
                let corners = first..self.corners.len();
                first = corners.end;
                self.faces.push(Face { corners, is_strip, material: None });
                continue;
            }
            ensure!(f64::from(index as u32) == index, "{index} is not the index of a vertex");
            self.corners.push(index as u32);
        }
        self.faces.push(Face { corners: first..self.corners.len(), is_strip, material: None });
        Ok(())
    }

    fn finish(self) -> Result<MeshFile> {
        check_indices(&self.corners, self.vertices.len())?;
        let mut file = MeshFile::of_vertices(self.vertices);
        for run in self.faces.chunk_by(|face, next| face.material == next.material) {
            let material: Name = run[0].material.and_then(|index| name(&index.to_string()));
            for face in run {
                let corners = &self.corners[face.corners.clone()];
                if face.is_strip {
                    // Strips are stitched together by repeating a vertex.
                    let is_real = |&[a, b, c]: &[u32; 3]| a != b && b != c && c != a;
                    let triangles = faces::strip(corners).into_iter().filter(is_real);
                    file.add_triangles(triangles, &None, &material);
                } else {
                    file.add_face(corners, &None, &material)?;
                }
            }
        }
        Ok(file)
    }
}
