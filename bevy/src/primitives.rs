//! Shapes from Bevy's primitives.

use bevy_shape::*;
use jostle::glam::{Quat, Vec2, Vec3, vec2, vec3};
use jostle::{Result, Shape, Vector};

/// What a [`Collider`](crate::Collider) can be made of. For a primitive that is not listed, such as a
/// torus, use its mesh.
pub trait ToShape {
    /// `Vec2` or `Vec3`.
    type Vector: Vector;

    /// The exact shape. An infinite plane is the half-space behind it.
    ///
    /// # Errors
    /// If a length is negative or not finite, or a polygon crosses itself.
    fn to_shape(&self) -> Result<Shape<Self::Vector>>;
}

impl<V: Vector> ToShape for Shape<V> {
    type Vector = V;

    fn to_shape(&self) -> Result<Self> {
        Ok(self.clone())
    }
}

impl<T: ToShape> ToShape for &T {
    type Vector = T::Vector;

    fn to_shape(&self) -> Result<Shape<T::Vector>> {
        T::to_shape(self)
    }
}

macro_rules! primitives {
    ($vector:ty, $it:ident: $($primitive:ty => $shape:expr,)*) => {$(
        impl ToShape for $primitive {
            type Vector = $vector;

            fn to_shape(&self) -> Result<Shape<$vector>> {
                let $it = self;
                $shape
            }
        }
    )*};
}

primitives! { Vec2, it:
    Capsule2d => Shape::capsule(it.radius, it.half_length),
    Circle => Shape::sphere(it.radius),
    ConvexPolygon => Shape::convex_hull(it.vertices()),
    Ellipse => Shape::sphere(1.0)?.scaled(it.half_size),
    Plane2d => Shape::half_space(*it.normal),
    Polygon => Shape::polygon(&it.vertices, &[]),
    Polyline2d => Shape::polyline(&it.vertices, false),
    Rectangle => Shape::cuboid(it.half_size),
    RegularPolygon => Shape::convex_hull(&Vec::from_iter(it.vertices(0.0))),
    Rhombus => {
        let (x, y) = (vec2(it.half_diagonals.x, 0.0), vec2(0.0, it.half_diagonals.y));
        Shape::convex_hull(&[x, y, -x, -y])
    },
    Segment2d => Shape::convex_hull(&it.vertices),
    Triangle2d => Shape::convex_hull(&it.vertices),
}

primitives! { Vec3, it:
    Capsule3d => Shape::capsule(it.radius, it.half_length),
    Cone => Shape::cone(it.radius, it.height / 2.0),
    Cuboid => Shape::cuboid(it.half_size),
    Cylinder => Shape::cylinder(it.radius, it.half_height),
    InfinitePlane3d => Shape::half_space(*it.normal),
    Plane3d => {
        let (turn, Vec2 { x, y }) = (Quat::from_rotation_arc(Vec3::Y, *it.normal), it.half_size);
        let [one, other] = [turn * vec3(x, 0.0, y), turn * vec3(x, 0.0, -y)];
        Shape::convex_hull(&[one, other, -one, -other])
    },
    Segment3d => Shape::convex_hull(&it.vertices),
    Sphere => Shape::sphere(it.radius),
    Tetrahedron => Shape::convex_hull(&it.vertices),
    Triangle3d => Shape::convex_hull(&it.vertices),
}
