//! One shape of every kind, each within about 1.5 of its origin.

use jostle::glam::{DVec3, Quat, Vec2, Vec3, Vec3Swizzles, dvec3, vec2, vec3};
use jostle::{Pose, Result, Shape, Shape2, Shape3, Support, Vector};

/// A convex function of a point in a shape's coordinates, which is at most 0 exactly in the shape.
pub type Field = fn(DVec3) -> f64;

struct Ellipsoid(Vec3);

impl<V: Vector> Support<V> for Ellipsoid {
    fn support(&self, direction: V) -> V {
        V::from_vec3((direction.to_vec3() * self.0).normalize() * self.0)
    }
}

/// The convex shapes of either dimension, each with its field.
pub fn convex<V: Vector>() -> Result<Vec<(Shape<V>, Field)>> {
    let radii = vec3(1.0, 0.5, 0.25);
    let ellipsoid: Field = |p| (p / dvec3(1.0, 0.5, 0.25)).length() - 1.0;
    let tips = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(V::from_vec3);
    let diamond = Shape::convex_hull(&tips.collect::<Vec<_>>())?;
    Ok(vec![
        (Shape::sphere(0.75)?, |p| p.length() - 0.75),
        (Shape::cuboid(V::from_vec3(radii))?, |p| (p.abs() - dvec3(1.0, 0.5, 0.25)).max_element()),
        (Shape::capsule(0.25, 0.75)?, |p| p.with_y((p.y.abs() - 0.75).max(0.0)).length() - 0.25),
        (diamond.scaled(V::from_vec3(radii))?, |p| p.abs().dot(dvec3(1.0, 2.0, 4.0)) - 1.0),
        (diamond, |p| p.abs().element_sum() - 1.0),
        (Shape::custom(Ellipsoid(radii))?, ellipsoid),
        (Shape::sphere(1.0)?.scaled(V::from_vec3(radii))?, ellipsoid),
        (Shape::half_space(V::from_vec3(vec3(3.0, 4.0, 0.0)))?, |p| 0.6 * p.x + 0.8 * p.y),
    ])
}

pub fn convex_3d() -> Result<Vec<(Shape3, Field)>> {
    let mut all = convex()?;
    all.push((Shape::cylinder(0.5, 0.75)?, |p| (p.xz().length() - 0.5).max(p.y.abs() - 0.75)));
    all.push((Shape::cone(0.5, 1.0)?, |p| (p.xz().length() + (p.y - 1.0) / 4.0).max(-1.0 - p.y)));
    Ok(all)
}

/// A square of `cells` by `cells` pairs of triangles, from -1 to 1 in x and z.
pub fn terrain(cells: u32, height: fn(Vec2) -> f32) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let side = cells + 1;
    let site = |i: u32| vec2((i % side) as f32, (i / side) as f32) * 2.0 / cells as f32 - 1.0;
    let vertices = (0..side * side).map(site).map(|p| vec3(p.x, height(p), p.y)).collect();
    let corners = (0..cells * cells).map(|cell| cell + cell / cells);
    let halves = |i: u32| [[i, i + side, i + 1], [i + 1, i + side, i + side + 1]];
    (vertices, corners.flat_map(halves).collect())
}

pub fn hills(at: Vec2) -> f32 {
    0.3 * (4.0 * at.x).sin() * (3.0 * at.y).cos()
}

/// A cup, open towards +y, with a hole in its base.
pub fn cup() -> Result<Shape2> {
    let ring = |points: &[(i8, i8)]| -> Vec<Vec2> {
        points.iter().map(|&(x, y)| vec2(x.into(), y.into()) / 4.0).collect()
    };
    let outline = ring(&[(-4, -4), (4, -4), (4, 4), (3, 4), (3, 0), (-3, 0), (-3, 4), (-4, 4)]);
    Shape::polygon(&outline, &[ring(&[(-2, -3), (2, -3), (2, -1), (-2, -1)])])
}

pub fn all_2d() -> Result<Vec<Shape2>> {
    with_common(convex()?, vec![cup()?, cup()?.scaled(vec2(0.5, 1.25))?], 1.0)
}

pub fn all_3d() -> Result<Vec<Shape3>> {
    let (vertices, triangles) = terrain(4, hills);
    let mesh = Shape::mesh(&vertices, &triangles)?;
    let own = vec![mesh.scaled(vec3(0.5, 2.0, 1.25))?, mesh];
    with_common(convex_3d()?, own, Quat::from_rotation_x(1.0))
}

/// Adds the convex shapes, an upright box, a segment and a compound.
fn with_common<V: Vector>(
    convex: Vec<(Shape<V>, Field)>,
    mut shapes: Vec<Shape<V>>,
    turn: V::Rotation,
) -> Result<Vec<Shape<V>>> {
    let point = |x, y, z| V::from_vec3(vec3(x, y, z));
    let compound = Shape::compound([
        (Shape::sphere(0.25)?, point(-1.0, 0.5, 0.0).into()),
        (Shape::capsule(0.125, 0.5)?, Pose::new(point(0.0, -0.75, 0.5), turn)),
        (convex[3].0.scaled(point(0.5, 0.5, 0.5))?, Pose::new(point(0.75, 0.0, 0.0), turn)),
    ])?;
    let segment = Shape::convex_hull(&[point(0.25, 0.5, 0.0), point(1.0, -0.5, 0.5)])?;
    shapes.extend([compound, segment, Shape::aabb(point(0.25, 0.5, 0.75))?]);
    shapes.extend(convex.into_iter().map(|(shape, _)| shape));
    Ok(shapes)
}
