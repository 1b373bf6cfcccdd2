//! Shapes: their constructors, which check every value once, and the geometry behind them.

mod composite;
mod convex;
mod custom;
mod decompose;
mod edit;
mod geometry;
mod hull_planes;
mod kind;
mod levels;
mod mass;
mod moments;
mod polytope;
mod recipe;
#[cfg(feature = "repair")]
mod repair;
mod rounding;
mod scaling;
#[cfg(feature = "serde")]
mod serial;
mod solid_moments;
mod support_map;
#[cfg(feature = "serde")]
mod table;
pub(crate) mod triangle_mesh;
mod wireframe;

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

pub(crate) use composite::{
    Composite, LONGEST_LIST, ListedTriangle, PartGeometry, Probe, TriangleList,
};
pub(crate) use composite::{FieldTiles, Version, depth_first};
pub(crate) use convex::{Convex, Core, Placed, Primitive};
pub use custom::Support;
pub use decompose::decompose_polygon;
pub(crate) use geometry::Geometry;
use glam::{Vec2, Vec3};
pub(crate) use hull_planes::{HullPlanes, Planes};
pub use kind::ShapeKind;
pub use mass::{MassProperties, MassProperties2, MassProperties3};
pub(crate) use moments::Moments;
pub(crate) use polytope::{Polytope, Side};
#[cfg(feature = "serde")]
pub(crate) use table::{ShapeTable, ShapeTableWriter};
pub use triangle_mesh::{TriangleMesh, TriangleMesh2, TriangleMesh3};

use self::composite::Form;
use self::recipe::{Recipe, RecipeOf};
use crate::error::{Error, Result};
use crate::math::{
    Isometry, MAX_LENGTH, Pose, Vector, check_length, check_point, enclosing_polygon,
    enclosing_polytope, hull_2d, round, widen,
};

/// Queries recurse through compounds, so this bounds their stack.
const MAX_NESTING: u8 = 16;

/// A shape about its own origin. Clones share it, so many bodies can have one shape.
///
/// [`at`](Self::at) places it for queries:
///
/// ```
/// use jostle::{Shape3, glam::Vec3};
///
/// let (ball, floor) = (Shape3::sphere(0.5)?, Shape3::cuboid(Vec3::new(9.0, 1.0, 9.0))?);
/// let contact = floor.at(Vec3::ZERO)?.contact(&ball.at(Vec3::Y * 1.25)?, 0.0).unwrap();
/// assert_eq!((contact.distance(), contact.normal()), (-0.25, Vec3::Y));
/// # Ok::<(), jostle::Error>(())
/// ```
///
/// # Errors
/// A constructor refuses a negative length, a value that is not finite or is beyond 1e17, and an
/// empty list. The error names the argument.
#[derive(Clone)]
pub struct Shape<V: Vector>(Arc<Data<V>>);

/// A [`Shape`] in 2D.
pub type Shape2 = Shape<Vec2>;
/// A [`Shape`] in 3D.
pub type Shape3 = Shape<Vec3>;

struct Data<V: Vector> {
    geometry: Geometry,
    padding: f64,
    /// How many compounds deep the shape goes.
    nesting: u8,
    /// `None` for a custom shape.
    recipe: Option<RecipeOf<'static, V>>,
}

impl<V: Vector> Shape<V> {
    /// A solid sphere, or a disc in 2D. A radius of 0 makes a point.
    pub fn sphere(radius: f32) -> Result<Self> {
        check_length("radius", radius)?;
        Ok(Self::convex(Core::Point, radius, Recipe::Sphere { radius }))
    }

    /// A box that stays aligned with the axes: it ignores the rotation of its pose.
    pub fn aabb(half_extents: V) -> Result<Self> {
        let convex = Convex::new(cuboid(half_extents)?, 0.0, V::DIM == 2);
        let geometry = Geometry::Convex(Convex { upright: true, ..convex });
        Ok(Self::new(geometry, Recipe::Aabb { half_extents }))
    }

    /// A box that turns with its pose.
    pub fn cuboid(half_extents: V) -> Result<Self> {
        Ok(Self::convex(cuboid(half_extents)?, 0.0, Recipe::Cuboid { half_extents }))
    }

    /// Everything within `radius` of the segment from `-half_height` to `half_height` on the Y axis.
    pub fn capsule(radius: f32, half_height: f32) -> Result<Self> {
        let recipe = Recipe::Capsule { radius, half_height };
        let (_, half_height) = axial(radius, half_height)?;
        Ok(Self::convex(Core::Segment { half_height }, radius, recipe))
    }

    /// The convex hull of one or more points, in any order. It may be flat, a segment or a point.
    pub fn convex_hull(points: &[V]) -> Result<Self> {
        if points.is_empty() {
            return Err(Error::invalid("points", "empty", "give at least one point"));
        }
        points.iter().try_for_each(|&point| check_point("points", point))?;
        let points = points.iter().map(|point| point.to_vec3());
        let core = if V::DIM == 2 {
            let hull = hull_2d(&points.map(Vec3::truncate).collect::<Vec<_>>());
            Core::polygon(hull.iter().map(|point| point.as_dvec2()))
        } else {
            let polytope = Arc::new(Polytope::new(&points.collect::<Vec<_>>()));
            Core::Hull { polytope, scale: None }
        };
        Ok(Self::convex(core, 0.0, Recipe::ConvexHull { points: Vec::new() }))
    }

    /// A convex hull of at most `max_corners` corners that holds all the points, and little more.
    /// Fewer corners make contacts cheaper. It is their own hull if that has no more.
    ///
    /// ```
    /// use jostle::{Shape3, ShapeKind, glam::Vec3};
    ///
    /// let ball = Shape3::sphere(1.0)?.triangle_mesh(64)?;
    /// let rock = Shape3::enclosing_hull(ball.vertices(), 32)?;
    /// let ShapeKind::ConvexHull { points, .. } = rock.kind() else { unreachable!() };
    /// assert_eq!(points.len(), 32);
    /// let rock = rock.at(Vec3::ZERO)?;
    /// assert!(ball.vertices().iter().all(|&vertex| rock.contains(vertex)));
    /// # Ok::<(), jostle::Error>(())
    /// ```
    ///
    /// # Errors
    /// Also if `max_corners` is less than a box has: 8, or 4 in 2D.
    #[doc(alias = "simplify", alias = "max_vertices")]
    pub fn enclosing_hull(points: &[V], max_corners: usize) -> Result<Self> {
        check_max_corners::<V>(max_corners)?;
        points.iter().try_for_each(|&point| check_point("points", point))?;
        let points: Vec<_> = points.iter().map(|point| point.to_vec3()).collect();
        let corners = if V::DIM == 2 {
            let points: Vec<_> = points.into_iter().map(Vec3::truncate).collect();
            enclosing_polygon(&points, max_corners).into_iter().map(|it| it.extend(0.0)).collect()
        } else {
            enclosing_polytope(&points, max_corners).vertices
        };
        Self::convex_hull(&corners.into_iter().map(V::from_vec3).collect::<Vec<_>>())
    }

    /// Everything behind the plane (in 2D, the line) through the origin that faces along `normal`.
    /// Two half-spaces never touch each other.
    pub fn half_space(normal: V) -> Result<Self> {
        let refuse = || Error::invalid("normal", normal, "use a finite, non-zero vector");
        let unit = widen(normal).try_normalize().ok_or_else(refuse)?;
        Ok(Self::new(Geometry::HalfSpace(unit), Recipe::HalfSpace { normal }))
    }

    /// One or more bounded shapes, each at a pose. Contacts number the parts in this order.
    ///
    /// An [`aabb`](Self::aabb) part stays aligned with the compound's axes, and turns with them.
    pub fn compound<P: Into<Pose<V>>>(parts: impl IntoIterator<Item = (Self, P)>) -> Result<Self> {
        let parts: Vec<_> = parts.into_iter().map(|(shape, pose)| (shape, pose.into())).collect();
        let Some(nesting) = parts.iter().map(|(shape, _)| shape.0.nesting + 1).max() else {
            return Err(Error::invalid("parts", "empty", "give at least one part"));
        };
        if nesting > MAX_NESTING {
            let value = format!("{nesting} compounds deep");
            return Err(Error::invalid("parts", value, "list the inner parts in one compound"));
        }
        let place = |(index, (shape, pose)): (usize, &(Self, Pose<V>))| {
            pose.check()?;
            if shape.reach().is_infinite() {
                let value = format!("unbounded at index {index}");
                return Err(Error::invalid("parts", value, "give a half-space a body of its own"));
            }
            Ok((shape.geometry().clone(), shape.frame(pose, widen(pose.position()))))
        };
        let placed = parts.iter().enumerate().map(place).collect::<Result<_>>()?;
        let geometry = Geometry::Composite(Composite::compound(placed, None));
        let padding = geometry.padding();
        Ok(Self(Arc::new(Data {
            geometry,
            padding,
            nesting,
            recipe: Some(Recipe::Compound { parts }),
        })))
    }

    /// A convex shape of your own, known by its support function.
    pub fn custom(shape: impl Support<V>) -> Result<Self> {
        let core = Core::Custom(Arc::new(custom::Custom::new(shape)?));
        Ok(Self::new(Geometry::Convex(Convex::new(core, 0.0, V::DIM == 2)), None))
    }

    /// The shape stretched along its own axes. A negative factor mirrors it, and a one-sided mesh
    /// keeps its front. The data of a 3D hull, a mesh or a grid is shared, not copied.
    ///
    /// Unequal factors are refused for a compound if they would shear one of its turned parts.
    pub fn scaled(&self, scale: V) -> Result<Self> {
        let refuse = |remedy| Error::invalid("scale", scale, remedy);
        let in_plane =
            |v: V| if V::DIM == 2 { widen(v).with_z(widen(v).x.abs()) } else { widen(v) };
        let (shape, total) = match &self.0.recipe {
            Some(Recipe::Scaled { shape, scale: earlier }) => {
                (shape, round(widen(*earlier) * widen(scale)))
            }
            _ => (self, scale),
        };
        let factors = in_plane(total);
        if !(factors.is_finite() && factors.abs().min_element() > 0.0) {
            return Err(refuse("use finite factors other than 0"));
        }
        let geometry = scaling::scaled(shape.geometry(), factors).ok_or_else(|| {
            refuse("it shears a turned part; scale the parts, or use equal factors")
        })?;
        let aabb = geometry.local_aabb();
        if aabb.is_some_and(|aabb| aabb.max.max(-aabb.min).max_element() > MAX_LENGTH.into()) {
            return Err(refuse("keep the shape's coordinates within 1e17"));
        }
        let (padding, nesting) = (geometry.padding(), shape.0.nesting);
        let recipe = Some(Recipe::Scaled { shape: shape.clone(), scale: total });
        Ok(Self(Arc::new(Data { geometry, padding, nesting, recipe })))
    }

    fn new(geometry: Geometry, recipe: impl Into<Option<RecipeOf<'static, V>>>) -> Self {
        Self(Arc::new(Data {
            padding: geometry.padding(),
            geometry,
            nesting: 0,
            recipe: recipe.into(),
        }))
    }

    fn convex(core: Core, radius: f32, recipe: RecipeOf<'static, V>) -> Self {
        Self::new(Geometry::Convex(Convex::new(core, radius.into(), V::DIM == 2)), recipe)
    }

    fn of_mesh(
        vertices: &[V],
        triangles: &[[u32; 3]],
        form: Form,
        recipe: RecipeOf<'static, V>,
    ) -> Self {
        let vertices = vertices.iter().map(|vertex| vertex.to_vec3()).collect();
        Self::new(Geometry::Composite(Composite::mesh(vertices, triangles.into(), form)), recipe)
    }

    #[inline(always)]
    pub(crate) fn geometry(&self) -> &Geometry {
        &self.0.geometry
    }

    /// The frame that a checked pose gives this shape, at `position`.
    #[inline(always)]
    pub(crate) fn frame(&self, pose: &Pose<V>, position: glam::DVec3) -> Isometry {
        if self.geometry().is_upright() {
            Isometry::at(position)
        } else {
            Isometry::turned(pose, position)
        }
    }

    /// How far bounds must stand off the shape to hold everything that touches it.
    #[inline(always)]
    pub(crate) fn padding(&self) -> f64 {
        self.0.padding
    }

    /// The greatest distance from the shape's origin, or infinity if it is unbounded.
    #[inline]
    pub(crate) fn reach(&self) -> f32 {
        (self.geometry().extent().reach as f32).next_up()
    }
}

impl Shape2 {
    /// A solid polygon, which may be concave and have holes. Each ring may wind either way.
    ///
    /// Contacts number the parts as [`decompose_polygon`] lists them. Rings that cross are refused:
    /// `repaired_polygon`, with the `repair` feature, takes those.
    pub fn polygon(outline: &[Vec2], holes: &[Vec<Vec2>]) -> Result<Self> {
        let geometry = Geometry::Composite(Composite::polygon(&decompose_polygon(outline, holes)?));
        Ok(Self::new(
            geometry,
            Recipe::Polygon { outline: outline.to_vec().into(), holes: holes.to_vec().into() },
        ))
    }
}

impl Shape3 {
    /// A solid cylinder along the Y axis.
    pub fn cylinder(radius: f32, half_height: f32) -> Result<Self> {
        let recipe = Recipe::Cylinder { radius, half_height };
        let (radius, half_height) = axial(radius, half_height)?;
        Ok(Self::convex(Core::Cylinder { radius, half_height }, 0.0, recipe))
    }

    /// A solid cone with its base at `-half_height` on the Y axis and its apex at `half_height`.
    pub fn cone(radius: f32, half_height: f32) -> Result<Self> {
        let recipe = Recipe::Cone { radius, half_height };
        let (radius, half_height) = axial(radius, half_height)?;
        Ok(Self::convex(Core::Cone { radius, half_height }, 0.0, recipe))
    }

    /// A compound whose mass is not the sum of its parts'.
    pub(crate) fn of_convex_parts(parts: Vec<(Self, Pose<Vec3>)>, mass: Moments) -> Result<Self> {
        if !mass.is_possible() {
            return Err(Error::invalid("mass", format!("{mass:?}"), "decompose the mesh again"));
        }
        let whole = Self::compound(parts.iter().cloned())?;
        let Data { geometry, padding, nesting, .. } = &*whole.0;
        let recipe = Some(Recipe::ConvexDecomposition { parts, mass });
        let (geometry, padding, nesting) = (geometry.clone(), *padding, *nesting);
        Ok(Self(Arc::new(Data { geometry, padding, nesting, recipe })))
    }

    /// A two-sided surface of one or more triangles, with no inside. Vertices need not be welded,
    /// and triangles may have no area. Contacts number the triangles in this order.
    #[doc(alias = "trimesh")]
    pub fn mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self> {
        let recipe = Recipe::Mesh { vertices: Cow::default(), triangles: Cow::default() };
        check_mesh(vertices, triangles)?;
        Ok(Self::of_mesh(vertices, triangles, Form::Surface { one_sided: false }, recipe))
    }

    /// A [`mesh`](Self::mesh) that pushes only to its front: the side from which a triangle's
    /// corners run anticlockwise. Rays and casts pass through it from behind.
    ///
    /// ```
    /// use jostle::{Shape3, glam::Vec3};
    ///
    /// let floor = Shape3::one_sided_mesh(&[Vec3::Z, Vec3::X, -Vec3::X - Vec3::Z], &[[0, 1, 2]])?;
    /// let ball = Shape3::sphere(0.5)?;
    /// let sunken = floor.at(Vec3::ZERO)?.contact(&ball.at(Vec3::Y * -0.25)?, 0.0).unwrap();
    /// assert_eq!((sunken.distance(), sunken.normal()), (-0.75, Vec3::Y));
    /// # Ok::<(), jostle::Error>(())
    /// ```
    #[doc(alias = "oriented")]
    pub fn one_sided_mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self> {
        let recipe = Recipe::OneSidedMesh { vertices: Cow::default(), triangles: Cow::default() };
        check_mesh(vertices, triangles)?;
        Ok(Self::of_mesh(vertices, triangles, Form::Surface { one_sided: true }, recipe))
    }
}

impl<V: Vector> fmt::Debug for Shape<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0.recipe {
            Some(Recipe::ConvexHull { .. }) => f.write_str("ConvexHull"),
            Some(Recipe::ConvexDecomposition { .. }) => f.write_str("ConvexDecomposition"),
            Some(Recipe::Mesh { .. }) => f.write_str("Mesh"),
            Some(Recipe::OneSidedMesh { .. }) => f.write_str("OneSidedMesh"),
            Some(Recipe::SolidMesh { .. }) => f.write_str("SolidMesh"),
            Some(Recipe::HeightField { .. }) => f.write_str("HeightField"),
            Some(Recipe::Polyline { .. }) => f.write_str("Polyline"),
            Some(Recipe::OneSidedPolyline { .. }) => f.write_str("OneSidedPolyline"),
            Some(Recipe::Voxels { .. } | Recipe::Tiles { .. }) => f.write_str("Voxels"),
            Some(recipe) => recipe.fmt(f),
            None => f.write_str("Custom"),
        }
    }
}

pub(crate) fn check_max_corners<V: Vector>(max_corners: usize) -> Result<()> {
    let least = 1 << V::DIM;
    if max_corners < least {
        let remedy = format!("allow at least {least}, as a box has");
        return Err(Error::invalid("max_corners", max_corners, &remedy));
    }
    Ok(())
}

pub(crate) fn check_mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<()> {
    vertices.iter().try_for_each(|&vertex| check_point("vertices", vertex))?;
    if triangles.is_empty() {
        return Err(Error::invalid("triangles", "empty", "give at least one triangle"));
    }
    let count = vertices.len();
    if let Some(at) = triangles.iter().position(|t| t.iter().any(|&v| v as usize >= count)) {
        let value = format!("{:?} at index {at}", triangles[at]);
        let remedy = format!("use indices below the number of vertices, {count}");
        return Err(Error::invalid("triangles", value, &remedy));
    }
    Ok(())
}

fn cuboid<V: Vector>(half_extents: V) -> Result<Core> {
    half_extents
        .to_vec3()
        .to_array()
        .into_iter()
        .try_for_each(|h| check_length("half_extents", h))?;
    Ok(Core::Cuboid { half: widen(half_extents).abs() })
}

fn axial(radius: f32, half_height: f32) -> Result<(f64, f64)> {
    check_length("radius", radius)?;
    check_length("half_height", half_height)?;
    Ok((radius.abs().into(), half_height.abs().into()))
}
