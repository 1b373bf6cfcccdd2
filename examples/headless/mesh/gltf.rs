//! glTF and GLB: the default scene at rest, with its node transforms applied.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use base64::Engine;
use gltf::accessor::{Accessor, DataType, Dimensions};
use gltf::buffer::{Buffer, Source};
use gltf::mesh::{Mode, Primitive};
use gltf::{Document, Gltf, Semantic};
use jostle::glam::{Mat4, Vec3};

use super::{Mesh, fan, locate};
use crate::text;

pub fn parse(mut bytes: Vec<u8>, folder: &Path) -> Result<Mesh> {
    if !bytes.starts_with(b"glTF") {
        bytes = text::decode(&bytes).into_bytes();
    }
    let file = Gltf::from_slice_without_validation(&bytes).context("not a glTF file")?;
    let document = geometry_of(file.document)?;
    let buffers = document.buffers().map(|buffer| load(&buffer, file.blob.as_deref(), folder));
    let buffers = buffers.collect::<Result<Vec<_>>>()?;

    let mut mesh = Mesh::default();
    for (source, to_world) in instances(&document)? {
        for primitive in source.primitives() {
            append(&mut mesh, &primitive, to_world, &buffers).with_context(|| {
                format!("mesh {}, primitive {}", source.index(), primitive.index())
            })?;
        }
    }
    Ok(mesh)
}

/// Validates the document without its appearance, whose extensions and faults do not matter here.
fn geometry_of(document: Document) -> Result<Document> {
    let mut root = document.into_json();
    let cosmetic = ["material", "texture", "light"];
    let matters = |name: &&String| !cosmetic.iter().any(|word| name.contains(word));
    if let Some(name) = root.extensions_required.iter().find(matters) {
        bail!("the file needs {name}: export it without that extension");
    }
    root.extensions_required.clear();
    root.materials.clear();
    root.textures.clear();
    root.images.clear();
    root.animations.clear();
    for primitive in root.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        primitive.material = None;
        // The crate's validation indexes with these before it checks them.
        let exists =
            primitive.attributes.values().all(|index| index.value() < root.accessors.len());
        ensure!(exists, "a primitive uses an accessor that does not exist");
    }
    Ok(Document::from_json(root)?)
}

fn load(buffer: &Buffer, blob: Option<&[u8]>, folder: &Path) -> Result<Vec<u8>> {
    let Source::Uri(uri) = buffer.source() else {
        return Ok(blob.context("the binary chunk is missing")?.to_vec());
    };
    if let Some((_, data)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,"))
    {
        let bytes = base64::prelude::BASE64_STANDARD.decode(data);
        return bytes.with_context(|| format!("buffer {}", buffer.index()));
    }
    let path = locate(folder, &percent_encoding::percent_decode_str(uri).decode_utf8_lossy());
    std::fs::read(&path).with_context(|| format!("cannot read the buffer {}", path.display()))
}

/// Every use of a mesh, with its transform. A file with no scene gives each mesh once.
fn instances(document: &Document) -> Result<Vec<(gltf::Mesh<'_>, Mat4)>> {
    let Some(scene) = document.default_scene().or_else(|| document.scenes().next()) else {
        return Ok(document.meshes().map(|mesh| (mesh, Mat4::IDENTITY)).collect());
    };
    let mut nodes: Vec<_> = scene.nodes().map(|node| (node, Mat4::IDENTITY)).collect();
    let mut seen = vec![false; document.nodes().len()];
    let (mut next, mut instances) = (0, Vec::new());
    while let Some((node, parent)) = nodes.get(next).cloned() {
        next += 1;
        let again = std::mem::replace(&mut seen[node.index()], true);
        ensure!(!again, "node {} has two parents, or is its own ancestor", node.index());
        let to_world = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
        instances.extend(node.mesh().map(|mesh| (mesh, to_world)));
        nodes.extend(node.children().map(|child| (child, to_world)));
    }
    Ok(instances)
}

fn append(
    mesh: &mut Mesh,
    primitive: &Primitive,
    to_world: Mat4,
    buffers: &[Vec<u8>],
) -> Result<()> {
    let assemble: fn(&[u32]) -> Vec<[u32; 3]> = match primitive.mode() {
        Mode::Triangles => |indices| indices.as_chunks().0.to_vec(),
        Mode::TriangleStrip => |indices| indices.array_windows().copied().collect(),
        Mode::TriangleFan => fan,
        _ => return Ok(()),
    };
    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(Vec::as_slice));
    let positions = primitive.get(&Semantic::Positions).context("there are no positions")?;
    check(&positions, Dimensions::Vec3, &[DataType::F32])?;
    let positions = reader.read_positions().context("the positions run past their buffer")?;
    let vertices: Vec<_> = positions.map(|p| to_world.transform_point3(Vec3::from(p))).collect();
    let indices: Vec<_> = match primitive.indices() {
        Some(indices) => {
            check(&indices, Dimensions::Scalar, &[DataType::U8, DataType::U16, DataType::U32])?;
            reader.read_indices().context("the indices run past their buffer")?.into_u32().collect()
        }
        None => (0..vertices.len() as u32).collect(),
    };
    mesh.append(&vertices, assemble(&indices))
}

/// Refuses what the crate's reader would misread or panic on.
fn check(accessor: &Accessor, dimensions: Dimensions, types: &[DataType]) -> Result<()> {
    let counts = 1..=u32::MAX as usize;
    let stride = accessor.view().and_then(|view| view.stride());
    let sound = accessor.dimensions() == dimensions
        && types.contains(&accessor.data_type())
        && counts.contains(&accessor.count())
        && accessor.sparse().is_none_or(|sparse| counts.contains(&sparse.count()))
        && stride.is_none_or(|stride| stride >= accessor.size());
    ensure!(sound, "accessor {} is not a list of {dimensions:?} of {types:?}", accessor.index());
    Ok(())
}
