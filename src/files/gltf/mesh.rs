//! A glTF mesh, which is counted before any of it is decoded.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use glam::DVec3;
use serde_json::Value;

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::json::{self, DRACO, optional_whole};
use crate::files::groups::Name;
use crate::files::limits::Counts;
use crate::files::{MeshFile, check_indices, faces};
use crate::shape::triangle_mesh::fan;

/// The modes of a primitive.
const POINTS: usize = 0;
const TRIANGLES: usize = 4;
const STRIP: usize = 5;
const FAN: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Triangles,
    Points,
}

pub struct Mesh {
    pub name: Name,
    pub counts: Counts,
    /// The accessors of positions, which primitives often share. Each comes with the number of vertices before it.
    positions: Vec<(Accessor<3>, usize)>,
    primitives: Vec<Primitive>,
}

struct Primitive {
    mode: usize,
    /// Its place in `Mesh::positions`.
    positions: usize,
    indices: Option<Accessor<1>>,
    material: Option<usize>,
}

impl Mesh {
    pub fn open(buffers: &mut Buffers, index: usize, wanted: Wanted) -> Result<Self> {
        let source = json::item(buffers.root(), "meshes", index)?;
        let mut mesh = Self {
            name: json::name_of(source),
            counts: Counts::default(),
            positions: Vec::new(),
            primitives: Vec::new(),
        };
        let mut places = HashMap::new();
        for primitive in json::list(source, "primitives")? {
            let mode = optional_whole(primitive, "mode")?.unwrap_or(TRIANGLES);
            let is_wanted = match wanted {
                Wanted::Triangles => matches!(mode, TRIANGLES | STRIP | FAN),
                Wanted::Points => mode == POINTS,
            };
            let accessor = optional_whole(&primitive["attributes"], "POSITION")?;
            let Some(accessor) = accessor.filter(|_| is_wanted) else { continue };
            check_draco(primitive, &buffers.root()["accessors"][accessor])?;
            let place = *places.entry(accessor).or_insert(mesh.positions.len());
            if place == mesh.positions.len() {
                mesh.add_positions(Accessor::open(buffers, accessor)?);
            }
            if wanted == Wanted::Triangles {
                let indices = optional_whole(primitive, "indices")?;
                let indices = indices.map(|index| Accessor::open(buffers, index)).transpose()?;
                let material = optional_whole(primitive, "material").unwrap_or_default();
                mesh.add_primitive(Primitive { mode, positions: place, indices, material });
            }
        }
        Ok(mesh)
    }

    fn add_positions(&mut self, positions: Accessor<3>) {
        let first = self.counts.vertices;
        self.counts.add(Counts { vertices: positions.count, triangles: 0 }, 1);
        self.positions.push((positions, first));
    }

    fn add_primitive(&mut self, primitive: Primitive) {
        let vertices = self.positions[primitive.positions].0.count;
        let corners = primitive.indices.as_ref().map_or(vertices, |indices| indices.count);
        let triangles =
            if primitive.mode == TRIANGLES { corners / 3 } else { corners.saturating_sub(2) };
        self.counts.add(Counts { vertices: 0, triangles }, 1);
        self.primitives.push(primitive);
    }

    pub fn read(&self, materials: &[Name]) -> Result<MeshFile> {
        let mut vertices = Vec::with_capacity(self.counts.vertices);
        for (positions, _) in &self.positions {
            vertices.extend(positions.read(|numbers| DVec3::from(numbers).as_vec3())?);
        }
        let mut model = MeshFile::of_vertices(vertices);
        for primitive in &self.primitives {
            let (positions, first) = &self.positions[primitive.positions];
            let corners = match &primitive.indices {
                Some(indices) => indices.read(|[index]| index as i64 as u32)?,
                None => (0..positions.count as u32).collect(),
            };
            check_indices(&corners, positions.count)?;
            let triangles = match primitive.mode {
                STRIP => faces::strip(&corners),
                FAN => fan(&corners),
                _ => corners.as_chunks().0.to_vec(),
            };
            let triangles = triangles.into_iter().map(|it| it.map(|index| *first as u32 + index));
            let material = primitive.material.and_then(|index| materials.get(index));
            model.add_triangles(triangles, &None, material.unwrap_or(&None));
        }
        Ok(model)
    }
}

/// A file may hold a plain copy beside the compressed one.
fn check_draco(primitive: &Value, positions: &Value) -> Result<()> {
    let is_readable =
        primitive["extensions"][DRACO].is_null() || !positions["bufferView"].is_null();
    ensure!(is_readable, "it is compressed with Draco ({DRACO}): export it plain, or with meshopt");
    Ok(())
}
