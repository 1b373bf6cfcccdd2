//! Where a glTF file's nodes put its meshes.

use anyhow::{Context, Result, ensure};
use glam::{DAffine3, DMat4, DQuat, DVec3};
use serde_json::Value;

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::json::{self, as_whole, item, list, numbers, optional_whole};
use crate::files::groups::Name;

/// A use of a mesh.
pub struct Placement {
    pub mesh: usize,
    pub name: Name,
    to_world: DAffine3,
    instances: Instances,
}

/// The attributes of `EXT_mesh_gpu_instancing`, which all have one length.
#[derive(Default)]
struct Instances {
    translations: Option<Accessor<3>>,
    rotations: Option<Accessor<4>>,
    scales: Option<Accessor<3>>,
}

/// The placements of the default scene, or else of the first scene that has nodes. If there is no such scene,
/// the nodes that have no parent stand for one. If there are no nodes, each mesh is placed once.
pub fn placements(buffers: &mut Buffers) -> Result<Vec<Placement>> {
    let root = buffers.root();
    let nodes = list(root, "nodes")?;
    if nodes.is_empty() {
        let to_world = DAffine3::IDENTITY;
        let count = list(root, "meshes")?.len();
        let plain =
            |mesh| Placement { mesh, name: None, to_world, instances: Instances::default() };
        return Ok((0..count).map(plain).collect());
    }
    let mut queue: Vec<_> = roots(root)?.into_iter().map(|it| (it, DAffine3::IDENTITY)).collect();
    let mut is_seen = vec![false; nodes.len()];
    let mut placements = Vec::new();
    let mut next = 0;
    while let Some(&(index, parent)) = queue.get(next) {
        next += 1;
        let node = item(root, "nodes", index)?;
        let is_again = std::mem::replace(&mut is_seen[index], true);
        ensure!(!is_again, "node {index} has two parents, or is its own ancestor");
        let mut visit = || -> Result<()> {
            let children = list(node, "children")?;
            let mesh = optional_whole(node, "mesh")?;
            if mesh.is_none() && children.is_empty() {
                return Ok(());
            }
            let to_world = parent * transform(node)?;
            for child in children {
                queue.push((as_whole(child)?, to_world));
            }
            if let Some(mesh) = mesh {
                // Only its joints move a skinned mesh.
                let to_world = if node["skin"].is_null() { to_world } else { DAffine3::IDENTITY };
                let instances = Instances::of(node, buffers)?;
                placements.push(Placement { mesh, name: json::name_of(node), to_world, instances });
            }
            Ok(())
        };
        visit().with_context(|| format!("node {index}"))?;
    }
    Ok(placements)
}

fn roots(root: &Value) -> Result<Vec<usize>> {
    let default = optional_whole(root, "scene")?.map(|index| &root["scenes"][index]);
    for scene in default.into_iter().chain(list(root, "scenes")?) {
        let nodes = list(scene, "nodes")?;
        if !nodes.is_empty() {
            return nodes.iter().map(as_whole).collect();
        }
    }
    let nodes = list(root, "nodes")?;
    let mut is_child = vec![false; nodes.len()];
    for node in nodes {
        for child in list(node, "children")? {
            if let Some(is_child) = is_child.get_mut(as_whole(child)?) {
                *is_child = true;
            }
        }
    }
    Ok((0..nodes.len()).filter(|&index| !is_child[index]).collect())
}

fn transform(node: &Value) -> Result<DAffine3> {
    if let Some(columns) = numbers(node, "matrix")? {
        return Ok(DAffine3::from_mat4(DMat4::from_cols_array(&columns)));
    }
    Ok(compose(numbers(node, "translation")?, numbers(node, "rotation")?, numbers(node, "scale")?))
}

fn compose(
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
) -> DAffine3 {
    // A quantised rotation is not quite of unit length.
    let rotation = rotation.and_then(|numbers| glam::DVec4::from(numbers).try_normalize());
    DAffine3::from_scale_rotation_translation(
        scale.map_or(DVec3::ONE, DVec3::from),
        rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4),
        translation.map_or(DVec3::ZERO, DVec3::from),
    )
}

impl Instances {
    fn of(node: &Value, buffers: &mut Buffers) -> Result<Self> {
        fn open<const N: usize>(
            buffers: &mut Buffers,
            attributes: &Value,
            name: &str,
        ) -> Result<Option<Accessor<N>>> {
            optional_whole(attributes, name)?.map(|it| Accessor::open(buffers, it)).transpose()
        }
        let attributes = &node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
        let instances = Self {
            translations: open(buffers, attributes, "TRANSLATION")?,
            rotations: open(buffers, attributes, "ROTATION")?,
            scales: open(buffers, attributes, "SCALE")?,
        };
        let are_alike = instances.counts().min() == instances.counts().max();
        ensure!(are_alike, "the attributes of its instances differ in length");
        Ok(instances)
    }

    fn counts(&self) -> impl Iterator<Item = usize> {
        let vectors = self.translations.iter().chain(&self.scales).map(|it| it.count);
        vectors.chain(self.rotations.iter().map(|it| it.count))
    }
}

impl Placement {
    pub fn copies(&self) -> usize {
        self.instances.counts().next().unwrap_or(1)
    }

    /// A transform for each copy.
    pub fn transforms(&self) -> Result<impl Iterator<Item = DAffine3>> {
        fn read<const N: usize>(accessor: &Option<Accessor<N>>) -> Result<Vec<[f64; N]>> {
            accessor.as_ref().map_or(Ok(Vec::new()), |it| it.read(|numbers| numbers))
        }
        let translations = read(&self.instances.translations)?;
        let rotations = read(&self.instances.rotations)?;
        let scales = read(&self.instances.scales)?;
        Ok((0..self.copies()).map(move |k| {
            let translation = translations.get(k).copied();
            let scale = scales.get(k).copied();
            self.to_world * compose(translation, rotations.get(k).copied(), scale)
        }))
    }
}
