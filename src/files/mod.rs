//! Triangles from mesh files. Only geometry is read, so missing materials and textures do no harm.

mod faces;
mod gltf;
mod obj;
mod ply;
mod stl;

use std::io;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use glam::Vec3;

use crate::error::{Error, ErrorKind, Result};
use crate::shape::TriangleMesh;

/// The most vertices that a file may give, and the most triangles.
const LIMIT: usize = 50_000_000;

/// The triangles of an OBJ, STL, PLY, glTF or GLB file, for any of the constructors of meshes and hulls.
///
/// ```
/// use jostle::{MeshFile, Shape3};
///
/// let file = MeshFile::parse(b"v 0 0 0\nv 0 0 1\nv 1 0 1\nv 1 0 0\nf 1 2 3 4", "obj")?;
/// assert_eq!(file.triangles(), [[0, 1, 2], [0, 2, 3]]);
/// let floor = Shape3::mesh(file.vertices(), file.triangles())?;
/// # Ok::<(), jostle::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct MeshFile(TriangleMesh<Vec3>);

impl MeshFile {
    /// Reads a file in the format that its extension names, and the buffers that a glTF file refers to.
    ///
    /// # Errors
    /// [`ErrorKind::Io`] if a file can't be read. [`ErrorKind::InvalidInput`] if it is malformed, has no
    /// triangles, or gives more than 50 million of them or of vertices. The message names the file.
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

    /// In the file's own units and axes. They are not welded.
    pub fn vertices(&self) -> &[Vec3] {
        self.0.vertices()
    }

    /// Indices of vertices, which run anticlockwise from the front.
    pub fn triangles(&self) -> &[[u32; 3]] {
        self.0.triangles()
    }

    const EMPTY: Self = Self(TriangleMesh { vertices: Vec::new(), triangles: Vec::new() });

    fn decode(bytes: &[u8], extension: &str, folder: Option<&Path>) -> anyhow::Result<Self> {
        let mesh = match &*extension.to_ascii_lowercase() {
            "obj" => obj::parse(bytes),
            "stl" => stl::parse(bytes),
            "ply" => ply::parse(bytes),
            "gltf" | "glb" => gltf::parse(bytes, folder),
            _ => bail!("the extension is `{extension}`: use obj, stl, ply, gltf or glb"),
        }?;
        ensure!(!mesh.triangles().is_empty(), "the file has no triangles");
        Ok(mesh)
    }

    /// [`TriangleMesh::append`], for a piece that has yet to be checked.
    fn append(
        &mut self,
        vertices: &[Vec3],
        triangles: &[[u32; 3]],
        is_mirrored: bool,
    ) -> anyhow::Result<()> {
        check_limit([
            self.vertices().len() + vertices.len(),
            self.triangles().len() + triangles.len(),
        ])?;
        check_indices(triangles.as_flattened(), vertices)?;
        self.0.append(vertices.iter().copied(), triangles, is_mirrored);
        Ok(())
    }
}

/// Takes a number of vertices and one of triangles.
fn check_limit(counts: [usize; 2]) -> anyhow::Result<()> {
    for (count, name) in counts.into_iter().zip(["vertices", "triangles"]) {
        let remedy = "simplify the mesh, or split it among files";
        ensure!(count <= LIMIT, "{count} {name} are over the limit of {LIMIT}: {remedy}");
    }
    Ok(())
}

fn check_indices(indices: &[u32], vertices: &[Vec3]) -> anyhow::Result<()> {
    match indices.iter().find(|&&index| index as usize >= vertices.len()) {
        Some(index) => bail!("a face uses vertex {index}, but there are only {}", vertices.len()),
        None => Ok(()),
    }
}

/// Marks a fault as the file system's. The crates report malformed files as I/O errors too.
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
    let kind = if fault.is::<Unreadable>() { ErrorKind::Io } else { ErrorKind::InvalidInput };
    Error::new(kind, format!("{fault:#}"))
}

/// Decodes UTF-8, or UTF-16 that has a byte-order mark. Other bytes become U+FFFD, which keeps every
/// digit and keyword. Lines may end in LF, CRLF or CR.
fn text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}
