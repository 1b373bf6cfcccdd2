//! A hash of everything that a world finds in each scene, so that no answer changes unnoticed.

use std::fmt::Write;
use std::hash::Hasher;

use jostle::glam::{Quat, Vec2, Vec3, vec2, vec3};
use jostle::{Backend, Body, BodyId, Hit, Pose, Ray, Result, Shape, Step, World};

use crate::{AnyScene, Kind, Scene, Space, pile, plaza};

/// What [`hashes`] gives on every platform, back end and thread count. A commit that changes it
/// says why.
pub const PINNED: &str = include_str!("../answers.txt");

/// More bodies than one thread takes at a time.
const BODIES: usize = 4500;
const BODIES_OF_EVERY_SHAPE: usize = 600;
const FRAMES: usize = 3;
/// One body in this many is fast, and casts a ray and its own shape. The next has an expected motion.
const STRIDE: usize = 40;

/// A line for each scene, with its name and its hash.
pub async fn hashes(backend: &Backend) -> Result<String> {
    let mut lines = String::new();
    let mut list = |name: &str, hash: u64| writeln!(lines, "{name} {hash:016x}").unwrap_or(());
    for kind in Kind::named() {
        let hash = match kind.build(BODIES) {
            AnyScene::Dim2(scene) => hash(&scene.shapes()?, scene, backend).await?,
            AnyScene::Dim3(scene) => hash(&scene.shapes()?, scene, backend).await?,
        };
        list(&kind.to_string(), hash);
    }
    list("shapes2", hash(&every_shape_2d()?, plaza(BODIES_OF_EVERY_SHAPE), backend).await?);
    list("shapes3", hash(&every_shape_3d()?, pile(BODIES_OF_EVERY_SHAPE), backend).await?);
    Ok(lines)
}

async fn hash<V: Space>(shapes: &[Shape<V>], mut scene: Scene<V>, on: &Backend) -> Result<u64> {
    let (mut world, mut hash) = (World::new(on.clone())?, Hash::default());
    world.set_margin(0.02)?;
    for (index, body) in scene.bodies.iter().enumerate() {
        let new = Body::new(&shapes[body.form % shapes.len()]).at(body.pose);
        let new = new.with_static(body.is_static).with_fast(index % STRIDE == 0);
        let looks_ahead = index % STRIDE == 1;
        let motion = if looks_ahead { body.velocity * 20.0 } else { V::default() };
        world.insert(new.with_expected_motion(motion))?;
    }
    let ids: Vec<_> = world.ids().collect();
    for _ in 0..FRAMES {
        scene.advance();
        world.set_poses(ids.iter().zip(&scene.bodies).map(|(&id, body)| (id, body.pose)))?;
        let pending = world.begin_step()?;
        hash.step(world.finish_step_async(pending).await?);
    }
    for (id, body) in ids.chunks(1).zip(&scene.bodies).step_by(STRIDE) {
        let heading = body.velocity * 40.0 + V::from_vec3(vec3(0.3, -0.5, 0.2));
        let query = world.query().excluding(id);
        let ray = Ray::new(body.pose.position() - heading * 3.0, heading, 50.0)?;
        query.cast_ray_all(&ray).iter().for_each(|hit| hash.hit(hit));
        let shape = world.body(id[0])?.shape().clone();
        let start = shape.at(body.pose.with_position(ray.origin()))?;
        query.cast_shape(&start, heading * 9.0)?.inspect(|hit| hash.hit(hit));
    }
    Ok(hash.0.finish())
}

#[derive(Default)]
struct Hash(fnv::FnvHasher);

impl Hash {
    fn words<const N: usize>(&mut self, words: [u32; N]) {
        words.iter().for_each(|word| self.0.write(&word.to_le_bytes()));
    }

    fn step<V: Space>(&mut self, step: &Step<V>) {
        self.0.write(&step.checksum().to_le_bytes());
    }

    fn hit<V: Space>(&mut self, (body, hit): &(BodyId, Hit<V>)) {
        self.words([body.index() as u32, hit.part(), hit.distance().to_bits()]);
        for vector in [hit.normal(), hit.point()] {
            self.words(vector.to_vec3().to_array().map(f32::to_bits));
        }
    }
}

fn every_shape_2d() -> Result<Vec<Shape<Vec2>>> {
    let corners = [(-5, -5), (5, -5), (5, 5), (2, 5), (2, -1), (-2, -1), (-2, 5), (-5, 5)];
    let cup = Shape::polygon(&corners.map(|(x, y)| vec2(x as f32, y as f32) / 8.0), &[])?;
    with_common_shapes(vec![cup], 1.0)
}

fn every_shape_3d() -> Result<Vec<Shape<Vec3>>> {
    let site = |i: u32| vec3((i % 3) as f32, (i * i % 5) as f32 / 8.0, (i / 3) as f32) / 2.0 - 0.4;
    let triangles = [0, 1, 3, 4].map(|i| [[i, i + 3, i + 1], [i + 1, i + 3, i + 4]]);
    let mesh = Shape::mesh(&(0..9).map(site).collect::<Vec<_>>(), triangles.as_flattened())?;
    let own = vec![mesh, Shape::cylinder(0.3, 0.4)?, Shape::cone(0.4, 0.3)?];
    with_common_shapes(own, Quat::from_xyzw(0.6, 0.0, 0.0, 0.8))
}

fn with_common_shapes<V: Space>(
    mut shapes: Vec<Shape<V>>,
    turn: V::Rotation,
) -> Result<Vec<Shape<V>>> {
    let point = |x, y, z| V::from_vec3(vec3(x, y, z));
    let (ball, brick) = (Shape::sphere(0.3)?, Shape::cuboid(point(0.4, 0.2, 0.3))?);
    let tips = [point(0.5, 0.0, 0.0), point(-0.2, 0.5, 0.1), point(-0.3, -0.4, 0.4), V::default()];
    let parts = [
        (ball.clone(), point(0.3, 0.2, 0.0).into()),
        (brick.clone(), Pose::new(V::default(), turn)),
    ];
    shapes.extend([
        Shape::compound(parts)?,
        Shape::convex_hull(&tips)?,
        Shape::capsule(0.2, 0.3)?,
        Shape::aabb(point(0.2, 0.3, 0.4))?,
        shapes[0].scaled(point(0.5, 1.5, 1.0))?,
        ball.scaled(point(2.0, 1.0, 0.5))?,
        ball,
        brick,
    ]);
    Ok(shapes)
}
