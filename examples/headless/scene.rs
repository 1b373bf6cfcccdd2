//! The scene file.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use jostle::glam::{IVec2, IVec3, Quat, Vec2, Vec3};
use jostle::{Body, MeshFile, Period, Pose, Shape, Vector};
use jostle_scenes::Space;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::fields::{self, Fields, Integer, Whole};

/// The newest version of the format. Every older one stays readable.
const VERSION: u32 = 1;

/// The types of shape that can't move in the resident back end.
const LEVEL_TYPES: [&str; 4] = ["mesh", "heightfield", "polyline", "voxels"];

/// A body of the file.
#[cfg_attr(not(feature = "gpu"), expect(dead_code))]
pub struct Listed<V: Vector> {
    pub body: Body<V>,
    /// The same for bodies that share a shape.
    pub shape: usize,
    pub is_level: bool,
}

/// A scene whose bodies are not yet read.
pub struct SceneFile<'a> {
    dim: u32,
    margin: f32,
    fields: Fields<'a>,
    bodies: Vec<&'a RawValue>,
    folder: &'a Path,
}

impl<'a> SceneFile<'a> {
    /// Paths in the scene are relative to `folder`.
    pub fn parse(text: &'a str, folder: &'a Path) -> Result<Self> {
        let scene: Fields = serde_json::from_str(text).context("not a JSON scene")?;
        // The version comes first, as a newer file may well have fields that are unknown here.
        let Whole(version) = scene.required("version")?;
        ensure!(version == VERSION, "version is {version}: this program reads version {VERSION}");
        scene.allow(&["version", "dim", "margin", "period", "bodies"])?;
        let Whole(dim) = scene.required("dim")?;
        ensure!(dim == 2 || dim == 3, "dim is {dim}: use 2 or 3");
        let margin = scene.optional("margin")?.unwrap_or(0.0);
        Ok(Self { dim, margin, bodies: scene.required("bodies")?, fields: scene, folder })
    }

    pub fn dim(&self) -> u32 {
        self.dim
    }

    pub fn margin(&self) -> f32 {
        self.margin
    }

    pub fn period<V: Dimension>(&self) -> Result<Period<V>> {
        match self.fields.optional::<&RawValue>("period")? {
            Some(_) => Ok(Period::new(vector(&self.fields, "period")?)?),
            None => Ok(Period::default()),
        }
    }

    pub fn bodies<V: Dimension>(&self) -> Result<Vec<Listed<V>>> {
        let (mut shapes, mut spaces) = (HashMap::new(), HashMap::new());
        let body = |(index, &text)| {
            self.body(text, &mut shapes, &mut spaces).with_context(|| format!("body {index}"))
        };
        self.bodies.iter().enumerate().map(body).collect()
    }

    /// `shapes` holds every shape so far by its text, so that equal ones are built once and shared.
    /// `spaces` numbers the spaces from 0, as a file may use the number that stands for none.
    fn body<V: Dimension>(
        &self,
        text: &'a RawValue,
        shapes: &mut HashMap<&'a str, Listed<V>>,
        spaces: &mut HashMap<u32, u32>,
    ) -> Result<Listed<V>> {
        let body: Fields = fields::parse(text)?;
        body.allow(&["shape", "position", V::ROTATION, "layers", "mask", "space"])?;
        let text: &RawValue = body.required("shape")?;
        let count = shapes.len();
        let model = match shapes.entry(text.get()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let body = Body::new(&shape(text, self.folder).context("shape")?);
                let kind: String = fields::parse::<Fields>(text)?.required("type")?;
                new.insert(Listed { body, shape: count, is_level: LEVEL_TYPES.contains(&&*kind) })
            }
        };
        let rotation = body.optional(V::ROTATION)?.map(V::rotation).unwrap_or_default();
        let next = spaces.len() as u32;
        let space =
            body.optional("space")?.map(|Whole(space)| *spaces.entry(space).or_insert(next));
        let body = Body::clone(&model.body)
            .with_space(space)
            .at(Pose::new(vector(&body, "position")?, rotation))
            .with_layers(body.optional("layers")?.map_or(1, |Whole(bits)| bits))
            .with_mask(body.optional("mask")?.map_or(u32::MAX, |Whole(bits)| bits));
        Ok(Listed { body, ..*model })
    }
}

fn shape<V: Dimension>(text: &RawValue, folder: &Path) -> Result<Shape<V>> {
    let shape: Fields = fields::parse(text)?;
    let kind: String = shape.required("type")?;
    Ok(match &*kind {
        "sphere" => {
            shape.allow(&["type", "radius"])?;
            Shape::sphere(shape.required("radius")?)?
        }
        "aabb" | "box" => {
            shape.allow(&["type", "half_extents"])?;
            let make = if kind == "box" { Shape::cuboid } else { Shape::aabb };
            make(vector(&shape, "half_extents")?)?
        }
        "capsule" => upright(&shape, Shape::capsule)?,
        "convex" => {
            shape.allow(&["type", "points"])?;
            Shape::convex_hull(&vectors(shape.required("points")?))?
        }
        "voxels" => {
            shape.allow(&["type", "cells", "size"])?;
            let cells: Vec<V::CellCoordinates> = shape.required("cells")?;
            Shape::voxels(
                &cells.into_iter().map(V::cell).collect::<Vec<_>>(),
                shape.required("size")?,
            )?
        }
        _ => V::own_shape(&kind, &shape, folder)?,
    })
}

fn upright<V: Vector>(
    shape: &Fields,
    make: fn(f32, f32) -> jostle::Result<Shape<V>>,
) -> Result<Shape<V>> {
    shape.allow(&["type", "radius", "half_height"])?;
    Ok(make(shape.required("radius")?, shape.required("half_height")?)?)
}

fn vector<V: Dimension>(fields: &Fields, name: &'static str) -> Result<V> {
    fields.required::<V::Coordinates>(name).map(Into::into)
}

fn vectors<V: Dimension>(list: Vec<V::Coordinates>) -> Vec<V> {
    list.into_iter().map(Into::into).collect()
}

/// What differs between 2D and 3D files.
pub trait Dimension: Space {
    type Coordinates: DeserializeOwned + Serialize + From<Self> + Into<Self>;
    type CellCoordinates: DeserializeOwned;
    type Turn: DeserializeOwned;

    /// The name of a body's rotation.
    const ROTATION: &str;

    fn rotation(turn: Self::Turn) -> Self::Rotation;

    fn cell(coordinates: Self::CellCoordinates) -> Self::Cell;

    /// A shape that the other dimension lacks.
    fn own_shape(kind: &str, shape: &Fields, folder: &Path) -> Result<Shape<Self>>;
}

impl Dimension for Vec2 {
    type Coordinates = [f32; 2];
    type CellCoordinates = [Integer; 2];
    type Turn = f32;

    const ROTATION: &str = "angle";

    fn rotation(angle: f32) -> f32 {
        angle
    }

    fn cell(coordinates: [Integer; 2]) -> IVec2 {
        coordinates.map(|coordinate| coordinate.0).into()
    }

    fn own_shape(kind: &str, shape: &Fields, _: &Path) -> Result<Shape<Self>> {
        match kind {
            "polygon" => {
                shape.allow(&["type", "points", "holes"])?;
                let holes: Vec<_> = shape.optional("holes")?.unwrap_or_default();
                let holes: Vec<_> = holes.into_iter().map(vectors).collect();
                Ok(Shape::polygon(&vectors(shape.required("points")?), &holes)?)
            }
            "polyline" => {
                shape.allow(&["type", "points", "closed"])?;
                let closed = shape.optional("closed")?.unwrap_or(false);
                Ok(Shape::polyline(&vectors(shape.required("points")?), closed)?)
            }
            _ => bail!(
                "type is `{kind}`: in 2D use sphere, aabb, box, capsule, convex, polygon, \
                 polyline or voxels"
            ),
        }
    }
}

impl Dimension for Vec3 {
    type Coordinates = [f32; 3];
    type CellCoordinates = [Integer; 3];
    type Turn = [f32; 4];

    const ROTATION: &str = "rotation";

    fn rotation(quaternion: [f32; 4]) -> Quat {
        Quat::from_array(quaternion)
    }

    fn cell(coordinates: [Integer; 3]) -> IVec3 {
        coordinates.map(|coordinate| coordinate.0).into()
    }

    fn own_shape(kind: &str, shape: &Fields, folder: &Path) -> Result<Shape<Self>> {
        match kind {
            "cylinder" => upright(shape, Shape::cylinder),
            "cone" => upright(shape, Shape::cone),
            "mesh" => mesh(shape, folder),
            "heightfield" => {
                shape.allow(&["type", "heights", "spacing"])?;
                let heights: Vec<Vec<Option<f32>>> = shape.required("heights")?;
                Ok(Shape::height_field(&heights, vector(shape, "spacing")?)?)
            }
            _ => bail!(
                "type is `{kind}`: in 3D use sphere, aabb, box, capsule, cylinder, cone, \
                 convex, mesh, heightfield or voxels"
            ),
        }
    }
}

fn mesh(shape: &Fields, folder: &Path) -> Result<Shape<Vec3>> {
    shape.allow(&["type", "vertices", "triangles", "path", "solid"])?;
    let make = if shape.optional("solid")? == Some(true) { Shape::solid_mesh } else { Shape::mesh };
    let path: Option<String> = shape.optional("path")?;
    match (path, shape.optional("vertices")?, shape.optional::<Vec<[Whole; 3]>>("triangles")?) {
        (Some(path), None, None) => {
            // A scene that was written on Windows may have backslashes.
            let as_written = Some(folder.join(&path)).filter(|path| path.exists());
            let path = as_written.unwrap_or_else(|| folder.join(path.replace('\\', "/")));
            let file = MeshFile::read(&path)?;
            make(file.vertices(), file.triangles()).with_context(|| path.display().to_string())
        }
        (None, Some(vertices), Some(triangles)) => {
            let triangles: Vec<_> = triangles.into_iter().map(|t| t.map(|index| index.0)).collect();
            Ok(make(&vectors(vertices), &triangles)?)
        }
        _ => bail!("a mesh takes either `path`, or both `vertices` and `triangles`"),
    }
}
