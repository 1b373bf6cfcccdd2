//! Triangles from mesh files. Only geometry is read, so missing materials and textures do no harm.

mod gltf;
mod obj;
mod stl;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use jostle::glam::Vec3;

#[derive(Debug, Default, PartialEq)]
pub struct Mesh {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, std::fs::read(path).context("cannot read the mesh")?)
    }

    /// `path` gives the format, and the folder of any files that the mesh refers to.
    pub fn parse(path: &Path, bytes: Vec<u8>) -> Result<Self> {
        let mesh = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("obj") => obj::parse(bytes),
            Some("stl") => stl::parse(bytes),
            Some("gltf" | "glb") => gltf::parse(bytes, path.parent().unwrap_or(path)),
            _ => bail!("unknown mesh format: use a file ending in .obj, .stl, .gltf or .glb"),
        }?;
        ensure!(!mesh.triangles.is_empty(), "the file has no triangles");
        Ok(mesh)
    }

    /// Adds a piece whose triangles index its own vertices.
    fn append(&mut self, vertices: &[Vec3], triangles: Vec<[u32; 3]>) -> Result<()> {
        let (first, count) = (self.vertices.len() as u32, vertices.len());
        if let Some(index) = triangles.iter().flatten().find(|&&index| index as usize >= count) {
            bail!("a triangle uses vertex {index}, but there are only {count}");
        }
        self.vertices.extend(vertices);
        self.triangles.extend(triangles.into_iter().map(|triangle| triangle.map(|i| first + i)));
        Ok(())
    }
}

/// The file that `name` means, also if it was written on Windows, with backslashes.
pub fn locate(folder: &Path, name: &str) -> PathBuf {
    let as_written = folder.join(name);
    if as_written.exists() { as_written } else { folder.join(name.replace('\\', "/")) }
}

fn fan(corners: &[u32]) -> Vec<[u32; 3]> {
    corners.windows(2).skip(1).map(|edge| [corners[0], edge[0], edge[1]]).collect()
}
