//! glTF and GLB: the default scene at rest, with its node transforms applied.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use base64::Engine;
use glam::{Mat4, Vec3};
use gltf::accessor::{Accessor, DataType, Dimensions};
use gltf::buffer::{Buffer, Source, View};
use gltf::json::validation::Checked;
use gltf::mesh::{Mode, Primitive};
use gltf::{Document, Gltf, Semantic};

use super::{MeshFile, Unreadable, check_limit, read_file, text};
use crate::shape::triangle_mesh::fan;

/// Buffers in other files are looked for in `folder`.
pub fn parse(bytes: &[u8], folder: Option<&Path>) -> Result<MeshFile> {
    let file = match bytes.strip_prefix(b"glTF") {
        // The crate takes the header's 12 bytes from this length unchecked.
        Some([_, _, _, _, 0..12, 0, 0, 0, ..]) => bail!("the GLB header gives too short a length"),
        Some(_) => Gltf::from_slice_without_validation(bytes),
        None => Gltf::from_slice_without_validation(text(bytes).as_bytes()),
    };
    let Gltf { document, blob } = file.context("not a glTF file")?;
    let document = geometry_of(document)?;
    let instances = instances(&document)?;

    // Sparse accessors and instances let a small file stand for any amount, so it is counted first.
    let sizes: Vec<_> = document.meshes().map(|mesh| total(mesh.primitives().map(size))).collect();
    check_limit(total(instances.iter().map(|(mesh, _)| sizes[mesh.index()])))?;

    let mut sources = Sources { blob: blob.map(Rc::new), folder, files: HashMap::new() };
    let buffers = document.buffers().map(|buffer| sources.load(&buffer));
    let buffers = buffers.collect::<Result<Vec<_>>>()?;
    let (mut all, mut meshes) = (MeshFile::EMPTY, vec![None; sizes.len()]);
    for (source, to_world) in instances {
        let mesh = match &mut meshes[source.index()] {
            Some(mesh) => mesh,
            unread => unread.insert(
                read(&source, &buffers).with_context(|| format!("mesh {}", source.index()))?,
            ),
        };
        let vertices: Vec<_> =
            mesh.vertices().iter().map(|&p| to_world.transform_point3(p)).collect();
        all.append(&vertices, mesh.triangles(), to_world.as_dmat4().determinant() < 0.0)?;
    }
    Ok(all)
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
    for mesh in &mut root.meshes {
        mesh.primitives
            .retain(|it| it.attributes.contains_key(&Checked::Valid(Semantic::Positions)));
    }
    for primitive in root.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        primitive.material = None;
        // The crate's validation indexes with these before it checks them.
        let exists =
            primitive.attributes.values().all(|index| index.value() < root.accessors.len());
        ensure!(exists, "a primitive uses an accessor that does not exist");
    }
    Ok(Document::from_json(root)?)
}

/// Where buffers come from. A file is read once, however many of them name it.
struct Sources<'a> {
    blob: Option<Rc<Vec<u8>>>,
    folder: Option<&'a Path>,
    files: HashMap<PathBuf, Rc<Vec<u8>>>,
}

impl Sources<'_> {
    fn load(&mut self, buffer: &Buffer) -> Result<Rc<Vec<u8>>> {
        let Source::Uri(uri) = buffer.source() else {
            return self.blob.clone().context("the binary chunk is missing");
        };
        let embedded = uri.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,"));
        if let Some((_, data)) = embedded {
            let bytes = base64::prelude::BASE64_STANDARD.decode(data);
            return bytes.map(Rc::new).with_context(|| format!("buffer {}", buffer.index()));
        }
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        self.file(&name).with_context(|| format!("the buffer {name}"))
    }

    fn file(&mut self, name: &str) -> Result<Rc<Vec<u8>>> {
        let folder =
            self.folder.context("it is in another file: use `MeshFile::read`, or a GLB")?;
        // Exporters on Windows write backslashes.
        let find = |name: &str| folder.join(name).canonicalize();
        let path = find(name).or_else(|_| find(&name.replace('\\', "/"))).map_err(Unreadable)?;
        if !self.files.contains_key(&path) {
            self.files.insert(path.clone(), Rc::new(read_file(&path)?));
        }
        Ok(self.files[&path].clone())
    }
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
        // Only its joints move a skinned mesh.
        let place = if node.skin().is_some() { Mat4::IDENTITY } else { to_world };
        instances.extend(node.mesh().map(|mesh| (mesh, place)));
        nodes.extend(node.children().map(|child| (child, to_world)));
    }
    Ok(instances)
}

/// How many vertices and triangles it gives.
fn size(primitive: Primitive) -> [usize; 2] {
    let vertices = primitive.get(&Semantic::Positions).map_or(0, |positions| positions.count());
    let corners = primitive.indices().map_or(vertices, |indices| indices.count());
    match primitive.mode() {
        Mode::Triangles => [vertices, corners / 3],
        Mode::TriangleStrip | Mode::TriangleFan => [vertices, corners.saturating_sub(2)],
        _ => [0; 2],
    }
}

fn total(sizes: impl Iterator<Item = [usize; 2]>) -> [usize; 2] {
    sizes.fold([0; 2], |sum, size| [0, 1].map(|k| sum[k].saturating_add(size[k])))
}

fn read(source: &gltf::Mesh, buffers: &[Rc<Vec<u8>>]) -> Result<MeshFile> {
    let mut mesh = MeshFile::EMPTY;
    for primitive in source.primitives() {
        let assemble: fn(&[u32]) -> Vec<[u32; 3]> = match primitive.mode() {
            Mode::Triangles => |indices| indices.as_chunks().0.to_vec(),
            Mode::TriangleStrip => strip,
            Mode::TriangleFan => fan,
            _ => continue,
        };
        let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(|it| &it[..]));
        let positions = primitive.get(&Semantic::Positions).context("there are no positions")?;
        check(&positions, Dimensions::Vec3, &[DataType::F32])?;
        let positions = reader.read_positions().context("the positions run past their buffer")?;
        let vertices: Vec<_> = positions.map(Vec3::from).collect();
        let indices: Vec<_> = match primitive.indices() {
            Some(indices) => {
                check(&indices, Dimensions::Scalar, &[DataType::U8, DataType::U16, DataType::U32])?;
                let indices = reader.read_indices().context("the indices run past their buffer")?;
                indices.into_u32().collect()
            }
            None => (0..vertices.len() as u32).collect(),
        };
        mesh.append(&vertices, &assemble(&indices), false)?;
    }
    Ok(mesh)
}

/// Every other triangle is turned, so that all face the same way.
fn strip(corners: &[u32]) -> Vec<[u32; 3]> {
    let turned =
        |(k, &[a, b, c]): (usize, &[u32; 3])| if k % 2 == 0 { [a, b, c] } else { [a, c, b] };
    corners.array_windows().enumerate().map(turned).collect()
}

/// Refuses what the crate's reader would misread or panic on.
fn check(accessor: &Accessor, dimensions: Dimensions, types: &[DataType]) -> Result<()> {
    // Whether `count` items of `size` bytes can be addressed, from `offset` in a view.
    let fits = |view: View, offset: usize, count: usize, size: usize| {
        let stride = view.stride().unwrap_or(size);
        let end = count.checked_mul(stride).and_then(|length| length.checked_add(offset));
        stride >= size && end.and(view.offset().checked_add(view.length())).is_some()
    };
    let sparse_fits = |sparse: gltf::accessor::sparse::Sparse| {
        let (indices, values, count) = (sparse.indices(), sparse.values(), sparse.count());
        count > 0
            && fits(indices.view(), indices.offset(), count, indices.index_type().size())
            && fits(values.view(), values.offset(), count, accessor.size())
    };
    let (offset, count) = (accessor.offset(), accessor.count());
    let sound = accessor.dimensions() == dimensions
        && types.contains(&accessor.data_type())
        && count > 0
        && accessor.view().is_none_or(|view| fits(view, offset, count, accessor.size()))
        && accessor.sparse().is_none_or(sparse_fits);
    ensure!(sound, "accessor {} is not a list of {dimensions:?} of {types:?}", accessor.index());
    Ok(())
}
