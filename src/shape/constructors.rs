//! The constructors of shapes, which check every value once. Those of level geometry are in `levels`.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::composite::{Composite, Form};
use super::custom::{Custom, Support};
use super::kind::Recipe;
use super::{Convex, Core, Geometry, Moments, Polytope, Shape, Shape2, Shape3, decompose_polygon};
use crate::error::{Error, Result};
use crate::math::{
    Pose, Vector, check_length, check_point, enclosing_polygon, enclosing_polytope, hull_2d, widen,
};

/// Queries recurse through compounds, so this bounds their stack.
const MAX_NESTING: u8 = 16;

impl<V: Vector> Shape<V> {
    /// A solid sphere, or a disc in 2D. A radius of 0 makes a point.
    pub fn sphere(radius: f32) -> Result<Self> {
        check_length("radius", radius)?;
        Ok(Self::convex(Core::Point, radius, Recipe::Sphere { radius }))
    }

    /// A box that stays aligned with the axes: it ignores the rotation of its pose.
    pub fn aabb(half_extents: V) -> Result<Self> {
        let convex = Convex::new(checked_cuboid(half_extents)?, 0.0, V::DIM == 2);
        let geometry = Geometry::Convex(Convex { upright: true, ..convex });
        Ok(Self::new(geometry, Recipe::Aabb { half_extents }))
    }

    /// A box that turns with its pose.
    pub fn cuboid(half_extents: V) -> Result<Self> {
        Ok(Self::convex(checked_cuboid(half_extents)?, 0.0, Recipe::Cuboid { half_extents }))
    }

    /// Everything within `radius` of the segment from `-half_height` to `half_height` on the Y axis.
    pub fn capsule(radius: f32, half_height: f32) -> Result<Self> {
        let recipe = Recipe::Capsule { radius, half_height };
        check_length("radius", radius)?;
        let half_height = checked_length("half_height", half_height)?;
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
        Ok(Self::convex(core, 0.0, Recipe::ConvexHull))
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
        let mut placed = Vec::with_capacity(parts.len());
        for (index, (shape, pose)) in parts.iter().enumerate() {
            pose.check()?;
            if shape.reach().is_infinite() {
                let value = format!("unbounded at index {index}");
                return Err(Error::invalid("parts", value, "give a half-space a body of its own"));
            }
            placed.push((shape.geometry().clone(), shape.frame(pose, widen(pose.position()))));
        }
        let geometry = Geometry::Composite(Composite::compound(placed, None));
        Ok(Self::nested(geometry, Recipe::Compound { parts }, nesting))
    }

    /// A convex shape of your own, known by its support function.
    pub fn custom(shape: impl Support<V>) -> Result<Self> {
        let core = Core::Custom(Arc::new(Custom::new(shape)?));
        Ok(Self::convex(core, 0.0, Recipe::Custom))
    }

    /// A compound whose mass is not the sum of its parts'.
    pub(crate) fn of_convex_parts(parts: Vec<(Self, Pose<V>)>, mass: Moments) -> Result<Self> {
        if !mass.is_possible() {
            return Err(Error::invalid("mass", format!("{mass:?}"), "decompose the mesh again"));
        }
        let whole = Self::compound(parts.iter().cloned())?;
        let recipe = Recipe::ConvexDecomposition { parts, mass };
        Ok(Self::nested(whole.geometry().clone(), recipe, whole.0.nesting))
    }

    fn convex(core: Core, radius: f32, recipe: Recipe<V>) -> Self {
        Self::new(Geometry::Convex(Convex::new(core, radius.into(), V::DIM == 2)), recipe)
    }

    pub(super) fn of_mesh(
        vertices: &[V],
        triangles: &[[u32; 3]],
        form: Form,
        recipe: Recipe<V>,
    ) -> Self {
        let vertices = vertices.iter().map(|vertex| vertex.to_vec3()).collect();
        Self::new(Geometry::Composite(Composite::mesh(vertices, triangles.into(), form)), recipe)
    }
}

impl Shape2 {
    /// A solid polygon, which may be concave and have holes. Each ring may wind either way.
    ///
    /// Contacts number the parts as [`decompose_polygon`] lists them. Rings that cross are refused:
    /// `repaired_polygon`, with the `repair` feature, takes those.
    pub fn polygon(outline: &[Vec2], holes: &[Vec<Vec2>]) -> Result<Self> {
        let geometry = Geometry::Composite(Composite::polygon(&decompose_polygon(outline, holes)?));
        let recipe = Recipe::Polygon { outline: outline.to_vec(), holes: holes.to_vec() };
        Ok(Self::new(geometry, recipe))
    }
}

impl Shape3 {
    /// A solid cylinder along the Y axis.
    pub fn cylinder(radius: f32, half_height: f32) -> Result<Self> {
        let recipe = Recipe::Cylinder { radius, half_height };
        let radius = checked_length("radius", radius)?;
        let half_height = checked_length("half_height", half_height)?;
        Ok(Self::convex(Core::Cylinder { radius, half_height }, 0.0, recipe))
    }

    /// A solid cone with its base at `-half_height` on the Y axis and its apex at `half_height`.
    pub fn cone(radius: f32, half_height: f32) -> Result<Self> {
        let recipe = Recipe::Cone { radius, half_height };
        let radius = checked_length("radius", radius)?;
        let half_height = checked_length("half_height", half_height)?;
        Ok(Self::convex(Core::Cone { radius, half_height }, 0.0, recipe))
    }

    /// A two-sided surface of one or more triangles, with no inside. Vertices need not be welded,
    /// and triangles may have no area. Contacts number the triangles in this order.
    #[doc(alias = "trimesh")]
    pub fn mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self> {
        check_mesh(vertices, triangles)?;
        Ok(Self::of_mesh(vertices, triangles, Form::Surface { one_sided: false }, Recipe::Mesh))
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
        check_mesh(vertices, triangles)?;
        Ok(Self::of_mesh(
            vertices,
            triangles,
            Form::Surface { one_sided: true },
            Recipe::OneSidedMesh,
        ))
    }
}

pub(crate) fn check_max_corners<V: Vector>(max_corners: usize) -> Result<()> {
    let box_corners = 1 << V::DIM;
    if max_corners < box_corners {
        let remedy = format!("allow at least {box_corners}, as a box has");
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

fn checked_cuboid<V: Vector>(half_extents: V) -> Result<Core> {
    for half_extent in half_extents.to_vec3().to_array() {
        check_length("half_extents", half_extent)?;
    }
    Ok(Core::Cuboid { half: widen(half_extents).abs() })
}

/// The length in double precision, with 0 in place of -0.
fn checked_length(field: &'static str, length: f32) -> Result<f64> {
    check_length(field, length)?;
    Ok(length.abs().into())
}
