//! Seeded bodies of every kind, and a `GpuWorld` of them.

use std::sync::LazyLock;

use fastrand::Rng;
use jostle::embed::{BodySource, GpuContacts, GpuWorld, Report};
use jostle::glam::{Quat, Vec2, Vec3, vec2, vec3};
use jostle::{Backend, Body, Detail, Period, Pose, Shape, Shape2, Shape3, World};
use jostle_scenes::Space;
use jostle_scenes::host::Host;
use jostle_scenes::resident::{Contact, Rows, level_after, read_contacts};

use crate::host;

/// The device with default limits.
pub static HOST: LazyLock<Host> = LazyLock::new(|| Host {
    device: host::HOST.device.clone(),
    queue: host::HOST.queue.clone(),
    gpu: host::HOST.gpu.clone(),
});

pub fn read<T: bytemuck::Pod + Send>(buffer: &jostle::wgpu::Buffer, count: usize) -> Vec<T> {
    pollster::block_on(HOST.read(buffer, count)).unwrap()
}

/// Runs one step, whatever its room.
pub fn step<V: Space>(
    world: &mut GpuWorld<V>,
    bodies: &BodySource<'_, V>,
    contacts: &mut GpuContacts,
) -> Report {
    let pending = HOST.submit(|encoder| {
        world.record(encoder, bodies, contacts).and_then(|()| contacts.request_report(encoder))
    });
    pollster::block_on(HOST.report(pending.unwrap())).unwrap()
}

pub fn new_contacts() -> GpuContacts {
    GpuContacts::new(&HOST.gpu).unwrap()
}

pub trait Dimension: Space {
    fn any_rotation(rng: &mut Rng) -> Self::Rotation;
    /// Convex shapes that the other dimension lacks, which are curved.
    fn curved(size: f32) -> Vec<Shape<Self>>;
    fn concave() -> Vec<Shape<Self>>;
}

impl Dimension for Vec2 {
    fn any_rotation(rng: &mut Rng) -> f32 {
        (rng.f32() - 0.5) * 40.0
    }

    fn curved(_: f32) -> Vec<Shape2> {
        Vec::new()
    }

    fn concave() -> Vec<Shape2> {
        let star = (0..10).map(|k| Vec2::from_angle(k as f32 * 0.628) * [0.9, 0.35][k % 2]);
        let square = |half: f32| {
            [(1., 1.), (-1., 1.), (-1., -1.), (1., -1.)].map(|(x, y)| vec2(x, y) * half)
        };
        let frame = Shape2::polygon(&square(0.8), &[square(0.5).to_vec()]);
        vec![Shape2::polygon(&star.collect::<Vec<_>>(), &[]).unwrap(), frame.unwrap()]
    }
}

impl Dimension for Vec3 {
    fn any_rotation(rng: &mut Rng) -> Quat {
        Quat::from_vec4(vector::<Vec3>(rng).extend(rng.f32() - 0.5)).normalize()
    }

    fn curved(size: f32) -> Vec<Shape3> {
        let sizes = [(0.5, 0.6), (0.7, 0.1), (0.1, 0.7)].map(|(r, h)| (r * size, h * size));
        sizes
            .iter()
            .flat_map(|&(r, h)| [Shape3::cylinder(r, h).unwrap(), Shape3::cone(r, h).unwrap()])
            .collect()
    }

    fn concave() -> Vec<Shape3> {
        Vec::new()
    }
}

/// Each coordinate is from -0.5 to 0.5.
pub fn vector<V: Space>(rng: &mut Rng) -> V {
    V::from_vec3(vec3(rng.f32(), rng.f32(), rng.f32()) - 0.5)
}

/// Flat shapes of every kind, each of a size from a half to one times `size`.
pub fn flat<V: Dimension>(rng: &mut Rng, size: f32) -> Vec<Shape<V>> {
    let half = V::from_vec3(vec3(0.6, 0.3, 0.45) * size);
    let mut hull = |count: usize, offset: f32| {
        let mut point =
            |_| V::from_vec3(vector::<V>(rng).to_vec3().normalize() * 0.8 + offset) * size;
        Shape::convex_hull(&(0..count).map(&mut point).collect::<Vec<_>>()).unwrap()
    };
    let mirror = V::from_vec3(vec3(-1.0, 0.8, 1.0));
    let mut shapes = vec![hull(2, 0.0), hull(3, 0.0), hull(6, 0.3), hull(30, 0.0), hull(150, 0.0)];
    shapes.extend([hull(12, 0.1).scaled(mirror), Shape::sphere(0.5 * size)].map(Result::unwrap));
    shapes.extend(
        [Shape::capsule(0.3 * size, 0.5 * size), Shape::cuboid(half), Shape::aabb(half)]
            .map(Result::unwrap),
    );
    shapes
}

pub fn convex<V: Dimension>(rng: &mut Rng, size: f32) -> Vec<Shape<V>> {
    [flat(rng, size), V::curved(size)].concat()
}

/// Compounds, one of them nested, and in 2D polygons.
pub fn composite<V: Dimension>(rng: &mut Rng) -> Vec<Shape<V>> {
    let compound = |rng: &mut Rng, parts: Vec<Shape<V>>| {
        Shape::compound(
            parts.into_iter().map(|part| (part, Pose::new(vector(rng), V::any_rotation(rng)))),
        )
        .unwrap()
    };
    let parts = convex(rng, 0.4);
    let (all, few) = (compound(rng, parts.clone()), compound(rng, parts[6..9].to_vec()));
    [vec![compound(rng, vec![few.clone(), few.clone(), parts[3].clone()]), all, few], V::concave()]
        .concat()
}

/// Bodies in a cube about `center` that gives each a cube of side `spacing`.
pub fn heap<V: Dimension>(
    rng: &mut Rng,
    shapes: &[Shape<V>],
    count: usize,
    (center, spacing): (V, f32),
) -> Vec<Body<V>> {
    let side = spacing * (count as f32).powf(1.0 / V::DIM as f32);
    let body = |index: usize| {
        Body::new(&shapes[index % shapes.len()])
            .at(Pose::new(center + vector::<V>(rng) * side, V::any_rotation(rng)))
    };
    (0..count).map(body).collect()
}

/// Squares of two triangles each, from -`half` to `half`, at the heights of a function.
pub fn terrain(cells: u32, half: f32, height: impl Fn(Vec2) -> f32) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let place = |k: u32| {
        (vec2((k % (cells + 1)) as f32, (k / (cells + 1)) as f32) / cells as f32 * 2.0 - 1.0) * half
    };
    let vertices = (0..(cells + 1).pow(2)).map(place).map(|at| vec3(at.x, height(at), at.y));
    (vertices.collect(), jostle_scenes::grid_triangles(cells))
}

/// A height field of 12 × 12 with a few holes, whose heights are within `bump` of 0.
pub fn hills(rng: &mut Rng, bump: f32) -> Shape3 {
    let mut sample = || (rng.u8(..) > 4).then(|| (2.0 * rng.f32() - 1.0) * bump);
    let heights: [[_; 17]; 13] = std::array::from_fn(|_| std::array::from_fn(|_| sample()));
    Shape3::height_field(&heights, vec2(0.75, 1.0)).unwrap()
}

/// The vertices and triangles of a closed mesh with dents, from 0.6 to 1 times `size` from its middle.
pub fn lump(rng: &mut Rng, size: f32) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    const AROUND: u32 = 9;
    const RINGS: u32 = 5;
    let direction = |k: u32| {
        let down = Quat::from_rotation_x(
            std::f32::consts::PI * (1 + k / AROUND) as f32 / (RINGS + 1) as f32,
        );
        Quat::from_rotation_y(std::f32::consts::TAU * k as f32 / AROUND as f32) * down * Vec3::Y
    };
    let directions = (0..AROUND * RINGS).map(direction).chain([Vec3::Y, -Vec3::Y]);
    let vertices = directions.map(|direction| direction * size * (0.6 + 0.4 * rng.f32())).collect();
    let vertex = |ring: u32, k: u32| match ring {
        0 => AROUND * RINGS,
        _ if ring > RINGS => AROUND * RINGS + 1,
        _ => (ring - 1) * AROUND + k % AROUND,
    };
    let quads = (0..=RINGS).flat_map(|ring| (0..AROUND).map(move |k| (ring, k)));
    let triangles = quads.flat_map(|(ring, k)| {
        let [a, b, c, d] =
            [vertex(ring, k), vertex(ring + 1, k), vertex(ring + 1, k + 1), vertex(ring, k + 1)];
        [[a, b, c], [a, c, d]]
    });
    (vertices, triangles.filter(|&[a, b, c]| b != c && a != c).collect())
}

/// A [`lump`] as a solid mesh.
pub fn rock(rng: &mut Rng, size: f32) -> Shape3 {
    let (vertices, triangles) = lump(rng, size);
    Shape3::solid_mesh(&vertices, &triangles).unwrap()
}

/// The points of a polyline that winds out from the origin.
pub fn spiral() -> Vec<Vec2> {
    (5..90).map(|k| Vec2::from_angle(k as f32 * 0.3) * k as f32 * 0.12).collect()
}

/// The same bodies on the device and in a world on the CPU.
pub struct Both<V: Dimension> {
    pub bodies: Vec<Body<V>>,
    moving_count: u32,
    pub rows: Rows,
    pub gpu: GpuWorld<V>,
    pub cpu: World<V>,
}

impl<V: Dimension> Both<V> {
    pub fn new(moving: &[Body<V>], level: &[Body<V>], margin: f32) -> Self {
        let mut both = Self::in_period(moving, level, Period::default());
        both.gpu.set_margin(margin).and(both.cpu.set_margin(margin)).unwrap();
        both
    }

    pub fn in_period(moving: &[Body<V>], level: &[Body<V>], period: Period<V>) -> Self {
        let (rows, shapes) = Rows::new(&HOST, moving, |index| index);
        let (mut gpu, mut cpu) =
            (GpuWorld::new(&HOST.gpu, &shapes).unwrap(), World::new(Backend::cpu()).unwrap());
        gpu.set_period(period);
        cpu.set_period(period);
        HOST.submit(|encoder| gpu.record_level(encoder, level)).unwrap();
        cpu.set_detail(Detail::Contacts);
        let level = level.iter().map(|body| body.clone().with_static(true));
        let bodies: Vec<_> = moving.iter().cloned().chain(level).collect();
        for body in &bodies {
            cpu.insert(body.clone()).unwrap();
        }
        Self { bodies, moving_count: moving.len() as u32, rows, gpu, cpu }
    }

    /// The index in `bodies` of a body on the device.
    pub fn index_of(&self, body: u32) -> usize {
        level_after(body, self.moving_count as usize) as usize
    }

    /// The contacts name bodies by their indices in `bodies`.
    pub fn read(&mut self, into: &mut GpuContacts) -> Vec<Contact> {
        let found =
            pollster::block_on(read_contacts(&HOST, &mut self.gpu, &self.rows.source(), into));
        Vec::from_iter(
            found
                .unwrap()
                .unwrap()
                .iter()
                .map(|it| it.with_level_after(self.moving_count as usize)),
        )
    }

    pub fn contacts(&mut self) -> Vec<Contact> {
        self.read(&mut GpuContacts::new(&HOST.gpu).unwrap())
    }

    pub fn manifolds(&mut self) -> Vec<Contact> {
        self.read(&mut GpuContacts::new(&HOST.gpu).unwrap().with_manifolds())
    }

    /// The two bodies of a pair, with all the level's counted as its first. They are one surface, so where
    /// they overlap deeply a contact may be with any of them.
    pub fn surfaces(&self, [a, b]: [u32; 2]) -> [u32; 2] {
        [a, b.min(self.moving_count)]
    }

    pub fn posed(&self, body: u32) -> jostle::Posed<'_, V> {
        self.bodies[body as usize].shape().at(self.bodies[body as usize].pose()).unwrap()
    }

    /// The signed distance of a point from a body.
    pub fn height(&self, body: u32, point: Vec3) -> f32 {
        let dot = Shape::sphere(0.0).unwrap();
        self.posed(body).contact(&dot.at(V::from_vec3(point)).unwrap(), 1e6).unwrap().distance()
    }
}
