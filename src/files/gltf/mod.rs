//! glTF and GLB: the default scene at rest, with its node transforms applied.

mod accessor;
mod buffers;
mod json;
mod mesh;
mod meshopt;
mod scene;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::Path;

use anyhow::{Context, Result};

use self::buffers::Buffers;
use self::mesh::{Mesh, Wanted};
use self::scene::Placement;
use super::MeshFile;
use super::groups::{Name, name};
use super::limits::Counts;

/// Buffers in other files are looked for in `folder`.
pub fn parse(bytes: &[u8], folder: Option<&Path>) -> Result<MeshFile> {
    let (root, binary_chunk) = json::open(bytes)?;
    let mut buffers = Buffers::new(&root, binary_chunk, folder, bytes.len());
    let placements = scene::placements(&mut buffers)?;
    let surfaces = read(&placements, &mut buffers, Wanted::Triangles)?;
    if !surfaces.vertices().is_empty() {
        return Ok(surfaces);
    }
    read(&placements, &mut buffers, Wanted::Points)
}

fn read(placements: &[Placement], buffers: &mut Buffers, wanted: Wanted) -> Result<MeshFile> {
    let mut meshes = BTreeMap::new();
    let mut total = Counts::default();
    for placement in placements {
        let index = placement.mesh;
        let mesh = match meshes.entry(index) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(
                Mesh::open(buffers, index, wanted).with_context(|| format!("mesh {index}"))?,
            ),
        };
        total.add(mesh.counts, placement.copies());
    }
    total.check_for(buffers.bytes_read)?;

    // One that has no name goes by its number.
    let materials = json::list(buffers.root(), "materials").unwrap_or_default().iter().enumerate();
    let materials: Vec<Name> = materials
        .map(|(index, material)| json::name_of(material).or_else(|| name(&index.to_string())))
        .collect();
    let mut models = BTreeMap::new();
    for (&index, mesh) in meshes.iter().filter(|(_, mesh)| mesh.counts.vertices > 0) {
        models.insert(index, mesh.read(&materials).with_context(|| format!("mesh {index}"))?);
    }
    let mut file = MeshFile::of_vertices(Vec::new());
    for placement in placements {
        let Some(model) = models.get(&placement.mesh) else { continue };
        let object = placement.name.clone().or_else(|| meshes[&placement.mesh].name.clone());
        for to_world in placement.transforms()? {
            file.add_instance(model, &to_world, &object, Name::clone);
        }
    }
    Ok(file)
}
