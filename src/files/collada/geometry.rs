//! The triangles of a COLLADA `<geometry>`. Each material is named by its symbol.

use anyhow::{Context, Result, bail, ensure};
use glam::Vec3;

use super::xml::Element;
use crate::files::groups::name;
use crate::files::{MeshFile, faces};
use crate::shape::triangle_mesh::fan;

const SURFACES: [&str; 5] = ["triangles", "polylist", "polygons", "trifans", "tristrips"];

/// The model is empty if the geometry has only lines or splines.
pub fn read(geometry: Element) -> Result<MeshFile> {
    if let Some(solid) = geometry.child("brep") {
        bail!("{}: export the model as a mesh", solid.place());
    }
    let is_surface = |child: &Element| SURFACES.contains(&child.tag()) && has_faces(*child);
    let mesh = geometry.child("mesh").filter(|mesh| mesh.children().any(|it| is_surface(&it)));
    let Some(mesh) = mesh else { return Ok(MeshFile::of_vertices(Vec::new())) };
    let mut model = MeshFile::of_vertices(positions(mesh)?);
    for surface in mesh.children().filter(is_surface) {
        let triangles = triangles(surface, model.vertices())?;
        model.add_triangles(triangles, &None, &surface.attribute("material").and_then(name));
    }
    Ok(model)
}

fn has_faces(surface: Element) -> bool {
    surface.child("p").or(surface.child("ph")).is_some()
}

fn input<'a>(owner: Element<'a>, semantic: &str) -> Result<Element<'a>> {
    let found = owner.all("input").find(|input| input.attribute("semantic") == Some(semantic));
    found.with_context(|| format!("{}: it has no {semantic} input", owner.place()))
}

fn positions(mesh: Element) -> Result<Vec<Vec3>> {
    let input = input(mesh.required("vertices")?, "POSITION")?;
    // Some exporters repeat ids from one mesh to the next, so only the mesh's own sources are tried.
    let id = input.attribute("source").map(|url| url.trim_start_matches('#'));
    let source = mesh.all("source").find(|source| source.attribute("id") == id);
    let source = source.with_context(|| format!("{}: its source is missing", input.place()))?;
    let numbers: Vec<f32> = source.required("float_array")?.numbers()?;
    let accessor = source.required("technique_common")?.required("accessor")?;
    let stride = accessor.whole("stride")?.unwrap_or(3);
    ensure!(stride >= 3, "{}: a position must have three numbers", accessor.place());
    let numbers = numbers.get(accessor.whole("offset")?.unwrap_or(0)..).unwrap_or_default();
    let items = numbers.chunks(stride).filter(|item| item.len() >= 3);
    let count = accessor.whole("count")?.unwrap_or(usize::MAX);
    Ok(items.take(count).map(Vec3::from_slice).collect())
}

/// Each corner has an index for every offset among the inputs, one of which is its vertex.
struct Layout {
    offset: usize,
    stride: usize,
    vertices: usize,
}

impl Layout {
    fn of(surface: Element, vertices: usize) -> Result<Self> {
        let mut stride = 1;
        for input in surface.all("input") {
            stride = stride.max(input.whole("offset")?.unwrap_or(0).saturating_add(1));
        }
        let offset = input(surface, "VERTEX")?.whole("offset")?.unwrap_or(0);
        Ok(Self { offset, stride, vertices })
    }

    fn corners(&self, list: Element) -> Result<Vec<u32>> {
        let Self { stride, vertices: count, .. } = *self;
        let indices = list.indices()?;
        let is_whole = indices.len().is_multiple_of(stride);
        ensure!(is_whole, "{}: each corner must have {stride} indices", list.place());
        let vertex = |index: i64| {
            let fault = || format!("a face uses vertex {index}, but there are only {count}");
            ensure!((0..count as i64).contains(&index), "{}: {}", list.place(), fault());
            Ok(index as u32)
        };
        indices.into_iter().skip(self.offset).step_by(stride).map(vertex).collect()
    }
}

fn triangles(surface: Element, vertices: &[Vec3]) -> Result<Vec<[u32; 3]>> {
    let layout = Layout::of(surface, vertices.len())?;
    let mut triangles = Vec::new();
    if surface.tag() == "polylist" {
        let corners = layout.corners(surface.required("p")?)?;
        let sizes = surface.required("vcount")?;
        let mut rest = &corners[..];
        let mismatch = || format!("{}: it does not add up to the corners in <p>", sizes.place());
        for size in sizes.indices()? {
            let face = rest.split_off(..size as usize).with_context(mismatch)?;
            triangles.extend(faces::triangulate(face, &[], vertices));
        }
        ensure!(rest.is_empty(), mismatch());
        return Ok(triangles);
    }
    for face in surface.children() {
        triangles.extend(match (surface.tag(), face.tag()) {
            ("triangles", "p") => {
                let corners = layout.corners(face)?;
                ensure!(corners.len().is_multiple_of(3), "{}: it ends mid-triangle", face.place());
                corners.as_chunks().0.to_vec()
            }
            ("trifans", "p") => fan(&layout.corners(face)?),
            ("tristrips", "p") => faces::strip(&layout.corners(face)?),
            (_, "p") => faces::triangulate(&layout.corners(face)?, &[], vertices),
            (_, "ph") => {
                let holes = face.all("h").map(|hole| layout.corners(hole));
                let holes = holes.collect::<Result<Vec<_>>>()?;
                faces::triangulate(&layout.corners(face.required("p")?)?, &holes, vertices)
            }
            _ => continue,
        });
    }
    Ok(triangles)
}
