//! The character mover.

mod crowds;
mod exact_fits;
mod far_away;
mod ground;
mod overlaps;
mod platforms;
mod random;
mod walls;

use jostle::glam::{Vec2, Vec3, vec3};
use jostle::{Backend, Body, Ground, Move, Mover, Result, Shape, World};

/// The shapes that differ between the dimensions.
trait Space: crate::Space {
    fn cylinder(radius: f32, half_height: f32) -> Option<Shape<Self>>;

    /// The surface of a shape, with no inside. In 2D the shape is convex.
    fn surface(shape: &Shape<Self>) -> Result<Shape<Self>>;

    /// A surface through these points, as seen along z, whose front is on their right.
    fn one_sided(points: &[(f32, f32)]) -> Result<Shape<Self>>;

    /// Has one side, which faces up, and reaches 2 to each side of the y axis.
    fn platform(y: f32) -> Result<Shape<Self>> {
        Self::one_sided(&[2.0, 0.5, -2.0].map(|x| (x, y)))
    }
}

impl Space for Vec2 {
    fn cylinder(_: f32, _: f32) -> Option<Shape<Self>> {
        None
    }

    fn surface(shape: &Shape<Self>) -> Result<Shape<Self>> {
        Shape::polyline(shape.triangle_mesh(8)?.vertices(), true)
    }

    fn one_sided(points: &[(f32, f32)]) -> Result<Shape<Self>> {
        Shape::one_sided_polyline(&points.iter().map(|&it| it.into()).collect::<Vec<_>>(), false)
    }
}

impl Space for Vec3 {
    fn cylinder(radius: f32, half_height: f32) -> Option<Shape<Self>> {
        Shape::cylinder(radius, half_height).ok()
    }

    fn surface(shape: &Shape<Self>) -> Result<Shape<Self>> {
        let mesh = shape.triangle_mesh(8)?;
        Shape::mesh(mesh.vertices(), mesh.triangles())
    }

    fn one_sided(points: &[(f32, f32)]) -> Result<Shape<Self>> {
        let vertices = points.iter().flat_map(|&(x, y)| [2.0, -2.0].map(|z| vec3(x, y, z)));
        let quad = |k: u32| [[0, 1, 3], [0, 3, 2]].map(|it| it.map(|corner| 2 * k + corner));
        let triangles: Vec<_> = (0..points.len() as u32 - 1).flat_map(quad).collect();
        Shape::one_sided_mesh(&vertices.collect::<Vec<_>>(), &triangles)
    }
}

/// Of every character's shape.
const HALF: Vec3 = vec3(0.4, 0.9, 0.4);

/// More than a character's skin.
const GAP: f32 = 1e-3;

/// The corners of a convex part of a level, as seen along z.
type Profile = Vec<(f32, f32)>;

fn shapes<V: Space>() -> Result<Vec<Shape<V>>> {
    let mut shapes = vec![
        Shape::capsule(HALF.x, HALF.y - HALF.x)?,
        Shape::cuboid(V::from_vec3(HALF))?,
        Shape::sphere(1.0)?.scaled(V::from_vec3(HALF))?,
    ];
    shapes.push(Shape::convex_hull(shapes[0].triangle_mesh(8)?.vertices())?);
    shapes.extend(V::cylinder(HALF.x, HALF.y));
    Ok(shapes)
}

fn block(x: [f32; 2], y: [f32; 2]) -> Profile {
    vec![(x[0], y[0]), (x[1], y[0]), (x[1], y[1]), (x[0], y[1])]
}

fn floor() -> Profile {
    block([-20.0, 20.0], [-1.0, 0.0])
}

/// Rises from the origin at so many degrees, to the right or with a negative angle to the left.
fn ramp(degrees: f32) -> Profile {
    let (sin, cos) = degrees.abs().to_radians().sin_cos();
    let run = 12.0 * cos.copysign(degrees);
    vec![(0.0, 0.0), (run, 0.0), (run, 12.0 * sin)]
}

fn prism<V: Space>(profile: &Profile) -> Result<Shape<V>> {
    let corners = profile.iter().flat_map(|&(x, y)| [-20.0, 20.0].map(|z| vec3(x, y, z)));
    Shape::convex_hull(&corners.map(V::from_vec3).collect::<Vec<_>>())
}

fn world_of<V: Space>(shapes: &[Shape<V>]) -> Result<World<V>> {
    let mut world = World::new(Backend::cpu())?;
    shapes.iter().try_for_each(|it| world.insert(Body::new(it).with_static(true)).map(drop))?;
    Ok(world)
}

/// Runs `test` for every shape of character, standing at (`x`, `y`), in a level that is made of
/// bodies, of one compound, and of its surface alone.
fn in_every_way<V: Space>(
    level: &[Profile],
    (x, y): (f32, f32),
    test: impl Fn(&World<V>, &mut Character<V>) -> Result<()>,
) -> Result<()> {
    let parts = level.iter().map(prism).collect::<Result<Vec<Shape<V>>>>()?;
    let whole = Shape::compound(parts.iter().map(|part| (part.clone(), V::default())))?;
    let surfaces = parts.iter().map(V::surface).collect::<Result<Vec<_>>>()?;
    for (name, level) in [("bodies", parts), ("a compound", vec![whole]), ("surfaces", surfaces)] {
        let world = world_of(&level)?;
        for shape in shapes()? {
            println!("{shape:?} among {name}");
            test(&world, &mut Character::new(&shape, V::xy(x, y + HALF.y)))?;
        }
    }
    Ok(())
}

#[derive(Clone, Debug)]
struct Character<V: Space> {
    mover: Mover<V>,
    shape: Shape<V>,
    position: V,
    ground: Option<Ground<V>>,
}

impl<V: Space> Character<V> {
    fn new(shape: &Shape<V>, position: V) -> Self {
        let mover = Mover::default().with_step_height(0.3);
        Self { mover, shape: shape.clone(), position, ground: None }
    }

    fn at(&self) -> Vec3 {
        self.position.to_vec3()
    }

    fn feet(&self) -> f32 {
        self.at().y - HALF.y
    }

    /// One move, which must end clear of everything.
    fn go(&mut self, world: &World<V>, motion: Vec3) -> Result<Move<V>> {
        let moved = self.go_unchecked(world, motion)?;
        assert!(!moved.is_overlapping(), "{self:?}");
        assert_eq!(world.query().overlapping(&self.shape.at(self.position)?), [], "{self:?}");
        Ok(moved)
    }

    fn go_unchecked(&mut self, world: &World<V>, motion: Vec3) -> Result<Move<V>> {
        let (shape, motion) = (self.shape.at(self.position)?, V::from_vec3(motion));
        let moved = self.mover.move_shape(&world.query(), &shape, motion, self.ground)?;
        (self.position, self.ground) = (moved.position(), moved.ground());
        Ok(moved)
    }

    /// Falls until it stands.
    fn land(&mut self, world: &World<V>) -> Result<()> {
        for _ in 0..100 {
            if self.go(world, Vec3::NEG_Y * 0.25)?.ground().is_some() {
                return Ok(());
            }
        }
        panic!("{self:?} never lands")
    }

    /// Walks under gravity, and must stay on the ground.
    fn walk(&mut self, world: &World<V>, stride: Vec3, frames: u32) -> Result<()> {
        for _ in 0..frames {
            assert!(self.go(world, stride - Vec3::Y * 0.003)?.ground().is_some(), "{self:?}");
        }
        Ok(())
    }
}

#[track_caller]
fn assert_near(found: f32, expected: f32) {
    assert!((found - expected).abs() <= GAP, "{found} is not {expected}");
}
