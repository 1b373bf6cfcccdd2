//! COLLADA: the scene at rest, in metres. It keeps its axes whichever is up, as robot descriptions expect.

mod geometry;
mod xml;

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use glam::{DAffine3, DMat4, DVec3};

use self::xml::{Document, Element};
use super::groups::{Name, name};
use super::limits::Counts;
use super::{MeshFile, text};
use crate::math::trig;

/// Nodes may instance other nodes, so a small file can describe any number of them. It may have this many
/// instances for each of its bytes.
const MAX_USES_PER_BYTE: usize = 2;

/// A controller may deform another, but no exporter chains more than a skin and a morph.
const MAX_CONTROLLERS: usize = 4;

/// What a `<node>` holds. It is read once, however often it is used.
struct Node<'a> {
    name: Name,
    /// An error here is reported only if the node has geometry to move.
    transform: Result<DAffine3, Rc<str>>,
    uses: Vec<Use>,
    children: Vec<Element<'a>>,
}

/// A node's use of a geometry.
struct Use {
    model: Rc<MeshFile>,
    /// The place of a skinned mesh, which no node moves.
    bind_pose: Option<DAffine3>,
    /// The name of the material that each symbol stands for.
    materials: HashMap<Name, Name>,
}

#[derive(Default)]
struct Library<'a> {
    nodes: HashMap<usize, Rc<Node<'a>>>,
    models: HashMap<usize, Rc<MeshFile>>,
}

pub fn parse(bytes: &[u8]) -> Result<MeshFile> {
    let text = text::decode(bytes);
    let document = Document::parse(&text)?;
    let root =
        document.top().child("COLLADA").context("not a COLLADA file: it has no <COLLADA>")?;
    let to_metres = DAffine3::from_scale(DVec3::splat(unit(root)?));
    let mut library = Library::default();
    let mut file = MeshFile::of_vertices(Vec::new());
    let Some(scene) = scene(root) else {
        for geometry in root.all("library_geometries").flat_map(|list| list.all("geometry")) {
            let model = geometry::read(geometry)?;
            file.add_instance(&model, &to_metres, &name_of(geometry), Name::clone);
        }
        return Ok(file);
    };

    let mut total = Counts::default();
    library.walk(scene, bytes.len(), &mut |_, used, _| total.add(used.model.counts(), 1))?;
    total.check_for(bytes.len())?;
    library.walk(scene, bytes.len(), &mut |object, used, to_world| {
        let bound = |symbol: &Name| used.materials.get(symbol).unwrap_or(symbol).clone();
        file.add_instance(&used.model, &(to_metres * to_world), object, bound);
    })?;
    Ok(file)
}

fn unit(root: Element) -> Result<f64> {
    let Some(unit) = root.child("asset").and_then(|asset| asset.child("unit")) else {
        return Ok(1.0);
    };
    let metres = unit.attribute("meter").map_or(Ok(1.0), |it| text::number(Some(it.trim())));
    let metres: f64 = metres.with_context(|| unit.place())?;
    ensure!(metres > 0.0 && metres.is_finite(), "{}: `meter` must be above 0", unit.place());
    Ok(metres)
}

/// The scene that the file names, or else its first.
fn scene(root: Element) -> Option<Element> {
    let named = root.child("scene").and_then(|scene| scene.child("instance_visual_scene"));
    let named = named.and_then(|instance| instance.target("url", "visual_scene"));
    named.or_else(|| root.child("library_visual_scenes")?.child("visual_scene"))
}

fn name_of(element: Element) -> Name {
    ["name", "id"].into_iter().find_map(|attribute| name(element.attribute(attribute)?))
}

impl<'a> Library<'a> {
    /// Visits each use of a geometry in the order of the file, with its object's name and its transform.
    fn walk(
        &mut self,
        scene: Element<'a>,
        bytes: usize,
        visit: &mut dyn FnMut(&Name, &Use, DAffine3),
    ) -> Result<()> {
        let max_count = bytes.saturating_mul(MAX_USES_PER_BYTE);
        let mut count = 0;
        let mut stack = vec![(scene, Ok(DAffine3::IDENTITY))];
        while let Some((element, parent)) = stack.pop() {
            let node = self.node(element)?;
            count += node.uses.len() + node.children.len();
            let fault = "a node is its own ancestor, or the nodes have too many instances";
            ensure!(count <= max_count, "{}: {fault}", element.place());
            let to_world = parent.and_then(|parent: DAffine3| Ok(parent * node.transform.clone()?));
            for used in &node.uses {
                match (used.bind_pose, &to_world) {
                    (Some(place), _) | (None, &Ok(place)) => visit(&node.name, used, place),
                    (None, Err(fault)) => bail!("{}", Rc::<str>::clone(fault)),
                }
            }
            stack.extend(node.children.iter().rev().map(|&child| (child, to_world.clone())));
        }
        Ok(())
    }

    fn node(&mut self, element: Element<'a>) -> Result<Rc<Node<'a>>> {
        if let Some(node) = self.nodes.get(&element.index) {
            return Ok(node.clone());
        }
        let transform = transform(element).map_err(|fault| format!("{fault:#}").into());
        let mut node =
            Node { name: name_of(element), transform, uses: Vec::new(), children: Vec::new() };
        for child in element.children() {
            match child.tag() {
                "node" => node.children.push(child),
                "instance_node" => node.children.push(child.required_target("url", "node")?),
                "instance_geometry" | "instance_controller" => node.uses.push(self.used(child)?),
                _ => {}
            }
        }
        Ok(self.nodes.entry(element.index).or_insert(Rc::new(node)).clone())
    }

    fn used(&mut self, instance: Element) -> Result<Use> {
        let (geometry, bind_pose) = match instance.tag() {
            "instance_geometry" => (instance.required_target("url", "geometry")?, None),
            _ => controlled(instance.required_target("url", "controller")?)?,
        };
        let model = match self.models.get(&geometry.index) {
            Some(model) => model.clone(),
            None => Rc::new(geometry::read(geometry)?),
        };
        self.models.insert(geometry.index, model.clone());
        let bindings = instance.all("bind_material").flat_map(|it| it.all("technique_common"));
        let materials = bindings.flat_map(|it| it.all("instance_material")).filter_map(|binding| {
            let material = binding.target("target", "material")?;
            Some((name(binding.attribute("symbol")?), name_of(material)))
        });
        Ok(Use { model, bind_pose, materials: materials.collect() })
    }
}

/// The geometry that a controller deforms, and its bind pose if it has a skin.
fn controlled(mut controller: Element) -> Result<(Element, Option<DAffine3>)> {
    let mut bind_pose = None;
    for _ in 0..MAX_CONTROLLERS {
        let deformer = controller.required("skin").or_else(|_| controller.required("morph"))?;
        if deformer.tag() == "skin" {
            let matrix = deformer.child("bind_shape_matrix").map(matrix).transpose()?;
            bind_pose = Some(matrix.unwrap_or(DAffine3::IDENTITY));
        }
        match deformer.target("source", "controller") {
            Some(next) if deformer.target("source", "geometry").is_none() => controller = next,
            _ => return Ok((deformer.required_target("source", "geometry")?, bind_pose)),
        }
    }
    bail!("{}: it deforms itself", controller.place())
}

fn transform(node: Element) -> Result<DAffine3> {
    let mut total = DAffine3::IDENTITY;
    for step in node.children() {
        total *= match step.tag() {
            "matrix" => matrix(step)?,
            "translate" => DAffine3::from_translation(step.array()?.into()),
            "scale" => DAffine3::from_scale(step.array()?.into()),
            "rotate" => {
                let [x, y, z, degrees] = step.array()?;
                let Some(axis) = DVec3::new(x, y, z).try_normalize() else { continue };
                DAffine3::from_quat(trig::rotation(axis, degrees.to_radians()))
            }
            "lookat" | "skew" => bail!("{}: export the transform as a matrix", step.place()),
            _ => continue,
        };
    }
    Ok(total)
}

/// COLLADA writes a matrix row by row.
fn matrix(element: Element) -> Result<DAffine3> {
    Ok(DAffine3::from_mat4(DMat4::from_cols_array(&element.array()?).transpose()))
}
