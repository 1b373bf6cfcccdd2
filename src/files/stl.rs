//! STL, binary or text.

use anyhow::{Context, Result, bail, ensure};
use glam::Vec3;

use super::groups::{Name, name};
use super::limits::Counts;
use super::{MeshFile, text};

/// The bytes of a binary file's header, which ends in the number of facets.
const HEADER: usize = 84;

/// The bytes of a facet: its normal, its corners and two spare ones.
const FACET: usize = 50;

pub fn parse(bytes: &[u8]) -> Result<MeshFile> {
    let binary = bytes
        .split_first_chunk::<HEADER>()
        .map(|(&[.., a, b, c, d], body)| (u32::from_le_bytes([a, b, c, d]) as usize, body));
    match binary {
        Some((count, body)) if count.checked_mul(FACET) == Some(body.len()) => {
            parse_binary(count, body)
        }
        _ if is_text(bytes) => parse_text(&text::decode(bytes)),
        Some((count, body)) => parse_binary(count, body),
        None => bail!("not an STL file: it does not begin with `solid`, or with a whole header"),
    }
}

/// A binary header may begin with "solid" too, but there are zero bytes in it or in the first facet.
fn is_text(bytes: &[u8]) -> bool {
    let start = text::decode(&bytes[..bytes.len().min(4 * HEADER)]).to_ascii_lowercase();
    let has_zeros = start.trim_end_matches('\0').contains('\0');
    start.trim_start().starts_with("solid") && !has_zeros
}

/// Some writers never go back to set the count, so whole facets past it are read too.
fn parse_binary(count: usize, body: &[u8]) -> Result<MeshFile> {
    let (mut facets, rest) = body.as_chunks::<FACET>();
    let present = facets.len();
    ensure!(count <= present, "facet {} of {count}: the file ends too soon", present + 1);
    if text::is_trailer(&body[count * FACET..]) {
        facets = &facets[..count];
    } else if count < present {
        let surplus = body.len() - count * FACET;
        ensure!(
            text::is_trailer(rest),
            "the header counts {count} facets, and the {surplus} bytes after those are not whole ones"
        );
    }
    Counts { vertices: 3 * facets.len(), triangles: facets.len() }.check()?;
    let corner = |bytes: &[u8; 12]| {
        Vec3::from(std::array::from_fn(|axis| f32::from_le_bytes(bytes.as_chunks().0[axis])))
    };
    let corners = facets.iter().flat_map(|facet| &facet.as_chunks().0[1..]);
    let mut file = MeshFile::of_vertices(corners.map(corner).collect());
    let triangles = (0..facets.len() as u32).map(|facet| [0, 1, 2].map(|k| 3 * facet + k));
    file.add_triangles(triangles, &None, &None);
    Ok(file)
}

struct TextReader {
    file: MeshFile,
    solid: Name,
    is_in_solid: bool,
    /// The vertices of the facet so far.
    corners: Vec<u32>,
    facets: usize,
}

fn parse_text(text: &str) -> Result<MeshFile> {
    let file = MeshFile::of_vertices(Vec::new());
    let mut reader =
        TextReader { file, solid: None, is_in_solid: false, corners: Vec::new(), facets: 0 };
    for (line, number) in text::lines(text) {
        reader.read(line).with_context(|| format!("facet {}: line {number}", reader.facets + 1))?;
    }
    ensure!(!reader.is_in_solid, "facet {}: the file ends before `endsolid`", reader.facets + 1);
    Ok(reader.file)
}

impl TextReader {
    fn read(&mut self, line: &str) -> Result<()> {
        let (first, rest) = text::keyword(line);
        if first.eq_ignore_ascii_case("solid") {
            self.solid = name(rest);
            self.is_in_solid = true;
            return Ok(());
        }
        let mut words = line.split_whitespace();
        while let Some(word) = words.next() {
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
            if is("vertex") {
                self.corners.push(self.file.vertices().len() as u32);
                self.file.mesh.vertices.push(text::point(&mut words)?);
                self.is_in_solid = true;
            } else if is("normal") {
                words.nth(2);
            } else if is("endfacet") {
                ensure!(self.corners.len() >= 3, "it has only {} vertices", self.corners.len());
                self.file.add_face(&self.corners, &self.solid, &None)?;
                self.corners.clear();
                self.facets += 1;
            } else if is("endsolid") || is("facet") {
                ensure!(self.corners.is_empty(), "`endfacet` is missing");
                self.is_in_solid = is("facet");
                if !self.is_in_solid {
                    break;
                }
            } else if is("color") || !self.is_in_solid {
                break;
            } else if !(is("outer") || is("loop") || is("endloop")) {
                bail!("{} is no keyword of STL", text::quoted(word));
            }
        }
        Ok(())
    }
}
