//! Triangles from mesh files. Only geometry and its names are read, so nothing else can spoil a file.

mod collada;
mod faces;
mod gltf;
mod groups;
mod limits;
mod obj;
mod off;
mod ply;
mod scalar;
mod stl;
mod text;

use std::io;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use glam::{DAffine3, Vec3};

pub use self::groups::MeshGroup;
use self::groups::Name;
use self::limits::Counts;
use crate::error::{Error, ErrorKind, Result};
use crate::shape::TriangleMesh;

/// The triangles of an OBJ, STL, PLY, OFF, COLLADA, glTF or GLB file, for any of the constructors of
/// meshes and hulls.
///
/// ```
/// use jostle::{MeshFile, Shape3};
///
/// let text = "v 0 0 0\nv 0 0 1\nv 1 0 1\nv 1 0 0\nusemtl grass\nf 1 2 3 4";
/// let file = MeshFile::parse(text.as_bytes(), "obj")?;
/// assert_eq!(file.triangles(), [[0, 1, 2], [0, 2, 3]]);
/// assert_eq!(file.group_of(1).unwrap().material(), Some("grass"));
/// let floor = Shape3::mesh(file.vertices(), file.triangles())?;
/// # Ok::<(), jostle::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct MeshFile {
    mesh: TriangleMesh<Vec3>,
    groups: Vec<MeshGroup>,
}

impl MeshFile {
    /// Reads a file in the format that its extension names, and the buffers that a glTF file refers to.
    ///
    /// # Errors
    /// [`ErrorKind::Io`] if a file can't be read. [`ErrorKind::InvalidInput`] if it is malformed, has no
    /// vertices, gives more than 50 million of them or of triangles, or gives more than 256 of either
    /// for each of its bytes. The message names the file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        read_file(path)
            .and_then(|bytes| Self::decode(&bytes, &extension, path.parent()))
            .with_context(|| path.display().to_string())
            .map_err(as_error)
    }

    /// The same for a file in memory, given its extension, such as `"glb"`. It opens no other file, so a
    /// glTF file must hold its own buffers.
    pub fn parse(bytes: &[u8], extension: &str) -> Result<Self> {
        Self::decode(bytes, extension, None).map_err(as_error)
    }

    /// The vertices, which are not welded. They keep the file's axes. They keep its units too, except that
    /// COLLADA's are converted to metres.
    pub fn vertices(&self) -> &[Vec3] {
        self.mesh.vertices()
    }

    /// Indices of vertices, which run anticlockwise from the front. A point cloud has none.
    pub fn triangles(&self) -> &[[u32; 3]] {
        self.mesh.triangles()
    }

    /// The runs of triangles that share an object and a material, in order. Every triangle is in one.
    pub fn groups(&self) -> &[MeshGroup] {
        &self.groups
    }

    /// The group of a triangle, such as the `part` of a contact or a hit. `None` if there is no such
    /// triangle.
    pub fn group_of(&self, triangle: u32) -> Option<&MeshGroup> {
        let is_earlier = |group: &MeshGroup| group.triangles().end <= triangle as usize;
        self.groups.get(self.groups.partition_point(is_earlier))
    }

    fn decode(bytes: &[u8], extension: &str, folder: Option<&Path>) -> anyhow::Result<Self> {
        let file = match &*extension.to_ascii_lowercase() {
            "obj" => obj::parse(bytes),
            "stl" => stl::parse(bytes),
            "ply" => ply::parse(bytes),
            "off" => off::parse(bytes),
            "dae" => collada::parse(bytes),
            "gltf" | "glb" => gltf::parse(bytes, folder),
            _ => bail!("the extension is `{extension}`: use obj, stl, ply, off, dae, gltf or glb"),
        }?;
        file.counts().check()?;
        ensure!(!file.vertices().is_empty(), "the file has no triangles and no points");
        Ok(file)
    }

    /// A file that has no triangles yet.
    fn of_vertices(vertices: Vec<Vec3>) -> Self {
        Self { mesh: TriangleMesh { vertices, triangles: Vec::new() }, groups: Vec::new() }
    }

    fn counts(&self) -> Counts {
        Counts { vertices: self.vertices().len(), triangles: self.triangles().len() }
    }

    /// The caller has checked that the indices are in range.
    fn add_triangles(
        &mut self,
        triangles: impl IntoIterator<Item = [u32; 3]>,
        object: &Name,
        material: &Name,
    ) {
        let first = self.triangles().len();
        self.mesh.triangles.extend(triangles);
        groups::add(&mut self.groups, first..self.mesh.triangles.len(), object, material);
    }

    /// Adds a face with any number of corners.
    fn add_face(&mut self, face: &[u32], object: &Name, material: &Name) -> anyhow::Result<()> {
        check_indices(face, self.vertices().len())?;
        match *face {
            [a, b, c] => self.add_triangles([[a, b, c]], object, material),
            _ => {
                self.add_triangles(faces::triangulate(face, &[], self.vertices()), object, material)
            }
        }
        Ok(())
    }

    /// Adds a copy of `model` as one object. `material` gives the name that each of its materials stands for.
    fn add_instance(
        &mut self,
        model: &Self,
        to_world: &DAffine3,
        object: &Name,
        material: impl Fn(&Name) -> Name,
    ) {
        let first = self.triangles().len();
        let place = |vertex: &Vec3| to_world.transform_point3(vertex.as_dvec3()).as_vec3();
        let is_mirrored = to_world.matrix3.determinant() < 0.0;
        self.mesh.append(model.vertices().iter().map(place), model.triangles(), is_mirrored);
        for group in &model.groups {
            let run = first + group.triangles.start..first + group.triangles.end;
            groups::add(&mut self.groups, run, object, &material(&group.material));
        }
    }
}

fn check_indices(indices: &[u32], vertices: usize) -> anyhow::Result<()> {
    match indices.iter().find(|&&index| index as usize >= vertices) {
        Some(index) => bail!("a face uses vertex {index}, but there are only {vertices}"),
        None => Ok(()),
    }
}

/// Marks a fault as the file system's.
#[derive(Debug)]
struct Unreadable(io::Error);

impl std::fmt::Display for Unreadable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "cannot read the file: {}", self.0)
    }
}

impl std::error::Error for Unreadable {}

fn read_file(path: &Path) -> anyhow::Result<Vec<u8>> {
    // A device or a pipe may never end.
    ensure!(path.metadata().map_err(Unreadable)?.is_file(), "not a regular file");
    Ok(std::fs::read(path).map_err(Unreadable)?)
}

fn as_error(fault: anyhow::Error) -> Error {
    match fault.downcast_ref() {
        Some(Unreadable(cause)) => Error::io(cause.kind(), format!("{fault:#}")),
        None => Error::new(ErrorKind::InvalidInput, format!("{fault:#}")),
    }
}
