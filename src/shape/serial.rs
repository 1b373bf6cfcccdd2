//! Shapes and poses as the arguments of their constructors, so that reading one checks it.

use glam::{IVec3, Vec2, Vec3, uvec2};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::composite::{Composite, Kind};
use super::recipe::{Recipe, RecipeOf};
use super::{Geometry, Shape, Shape2, Shape3};
use crate::error::{Error, Result};
use crate::math::{PerDimension, Pose, Vector};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Pose", deny_unknown_fields)]
struct PoseFields<V, R> {
    position: V,
    rotation: R,
}

impl<V: Vector<Rotation: Serialize> + Serialize> Serialize for Pose<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        PoseFields { position: self.position(), rotation: self.rotation() }.serialize(serializer)
    }
}

impl<'de, V: Vector<Rotation: Deserialize<'de>> + Deserialize<'de>> Deserialize<'de> for Pose<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let PoseFields { position, rotation } = PoseFields::deserialize(deserializer)?;
        let pose = Self::new(position, rotation);
        pose.check().map(|()| pose).map_err(de::Error::custom)
    }
}

impl<V: Vector> Shape<V> {
    /// The arguments that make this shape again.
    pub(super) fn whole_recipe(&self) -> Result<RecipeOf<'_, V>> {
        let kept = self.0.recipe.as_ref().ok_or_else(|| {
            Error::invalid("shape", "custom, and can't be serialised", "store its parameters")
        })?;
        Ok(self.filled_recipe().unwrap_or_else(|| kept.clone()))
    }

    pub(super) fn from_recipe(recipe: RecipeOf<V>) -> Result<Self> {
        struct Constructor;
        impl PerDimension for Constructor {
            type Of<V: Vector> = fn(RecipeOf<V>) -> Result<Shape<V>>;
        }
        V::choose::<Constructor>(&(from_recipe_2d, from_recipe_3d))(recipe)
    }

    /// The recipe of a hull, a mesh, a polyline or a grid, with its lists filled in from the geometry.
    fn filled_recipe(&self) -> Option<RecipeOf<'_, V>> {
        Some(match (self.0.recipe.as_ref()?, self.geometry()) {
            (Recipe::ConvexHull { .. }, _) => Recipe::ConvexHull { points: self.hull_corners() },
            (recipe, Geometry::Composite(Composite { kind: Kind::Mesh(mesh), .. })) => {
                let (vertices, triangles) = (mesh.lists().0.into(), mesh.lists().1.into());
                let points = || mesh.lists().0.iter().map(|point| point.truncate()).collect();
                match *recipe {
                    Recipe::Mesh { .. } => Recipe::Mesh { vertices, triangles },
                    Recipe::OneSidedMesh { .. } => Recipe::OneSidedMesh { vertices, triangles },
                    Recipe::SolidMesh { .. } => Recipe::SolidMesh { vertices, triangles },
                    Recipe::Polyline { closed, .. } => {
                        Recipe::Polyline { points: points(), closed }
                    }
                    Recipe::OneSidedPolyline { closed, .. } => {
                        Recipe::OneSidedPolyline { points: points(), closed }
                    }
                    _ => return None,
                }
            }
            (
                &Recipe::HeightField { spacing, ground_depth, .. },
                Geometry::Composite(Composite { kind: Kind::HeightField(field), .. }),
            ) => {
                let row = |j| (0..field.samples().x).map(|i| field.height(uvec2(i, j))).collect();
                let heights = (0..field.samples().y).map(row).collect();
                Recipe::HeightField { heights, spacing, ground_depth }
            }
            (recipe, Geometry::Composite(Composite { kind: Kind::Voxels(voxels), .. })) => {
                match *recipe {
                    Recipe::Voxels { size, .. } => Recipe::Voxels { cells: voxels.cells(), size },
                    Recipe::Tiles { size, .. } => {
                        let cells = voxels.cells().into_iter().map(IVec3::truncate).collect();
                        Recipe::Tiles { cells, size }
                    }
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    /// Builds the shapes that both dimensions have, and refuses the rest.
    fn from_common_recipe(recipe: RecipeOf<V>) -> Result<Self> {
        let elsewhere = |name, remedy| Err(Error::invalid("shape", name, remedy));
        match recipe {
            Recipe::Sphere { radius } => Self::sphere(radius),
            Recipe::Aabb { half_extents } => Self::aabb(half_extents),
            Recipe::Cuboid { half_extents } => Self::cuboid(half_extents),
            Recipe::Capsule { radius, half_height } => Self::capsule(radius, half_height),
            Recipe::ConvexHull { points } => Self::convex_hull(&points),
            Recipe::HalfSpace { normal } => Self::half_space(normal),
            Recipe::Compound { parts } => Self::compound(parts),
            Recipe::Scaled { shape, scale } => shape.scaled(scale),
            Recipe::Rounded { shape, radius } => shape.rounded(radius),
            Recipe::ConvexDecomposition { .. } => {
                elsewhere("a convex decomposition", "read it as a 3D shape")
            }
            Recipe::Polygon { .. } => elsewhere("a polygon", "read it as a 2D shape"),
            Recipe::Cylinder { .. } => elsewhere("a cylinder", "read it as a 3D shape"),
            Recipe::Cone { .. } => elsewhere("a cone", "read it as a 3D shape"),
            Recipe::Mesh { .. } | Recipe::OneSidedMesh { .. } | Recipe::SolidMesh { .. } => {
                elsewhere("a mesh", "read it as a 3D shape")
            }
            Recipe::HeightField { .. } => elsewhere("a height field", "read it as a 3D shape"),
            Recipe::Polyline { .. } | Recipe::OneSidedPolyline { .. } => {
                elsewhere("a polyline", "read it as a 2D shape")
            }
            Recipe::Voxels { .. } => elsewhere("a grid of voxels", "read it as a 3D shape"),
            Recipe::Tiles { .. } => elsewhere("a grid of tiles", "read it as a 2D shape"),
        }
    }
}

fn from_recipe_2d(recipe: RecipeOf<Vec2>) -> Result<Shape2> {
    match recipe {
        Recipe::Polygon { outline, holes } => Shape::polygon(&outline, &holes),
        Recipe::Polyline { points, closed } => Shape::polyline(&points, closed),
        Recipe::OneSidedPolyline { points, closed } => Shape::one_sided_polyline(&points, closed),
        Recipe::Tiles { cells, size } => Shape2::any_voxels(&cells, size),
        recipe => Shape::from_common_recipe(recipe),
    }
}

fn from_recipe_3d(recipe: RecipeOf<Vec3>) -> Result<Shape3> {
    match recipe {
        Recipe::Cylinder { radius, half_height } => Shape::cylinder(radius, half_height),
        Recipe::Cone { radius, half_height } => Shape::cone(radius, half_height),
        Recipe::Mesh { vertices, triangles } => Shape::mesh(&vertices, &triangles),
        Recipe::OneSidedMesh { vertices, triangles } => {
            Shape::one_sided_mesh(&vertices, &triangles)
        }
        Recipe::SolidMesh { vertices, triangles } => Shape::solid_mesh(&vertices, &triangles),
        Recipe::HeightField { heights, spacing, ground_depth } => {
            Shape::height_field(&heights, spacing)?.with_ground_depth(ground_depth)
        }
        Recipe::Voxels { cells, size } => Shape3::any_voxels(&cells, size),
        Recipe::ConvexDecomposition { parts, mass } => Shape::of_convex_parts(parts, mass),
        recipe => Shape::from_common_recipe(recipe),
    }
}

impl<V: Vector<Rotation: Serialize> + Serialize> Serialize for Shape<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.whole_recipe().map_err(ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de, V: Vector<Rotation: Deserialize<'de>> + Deserialize<'de>> Deserialize<'de> for Shape<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_recipe(RecipeOf::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
