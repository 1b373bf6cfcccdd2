//! Bodies that have just run into a level, and the laws that their contacts must obey.
//!
//! A body comes in along a line until it overlaps, and then goes on by a small *push*. Going back by
//! that clears it, which is all that the laws need to know. `overlaps` is the only oracle.

use std::f32::consts::TAU;

use fastrand::Rng;
use jostle::glam::{IVec3, Vec2, Vec3, ivec3, vec2, vec3};
use jostle::{Body, Pose, Shape, Shape2, Shape3};
use jostle_scenes::Space;

pub const MARGIN: f32 = 0.02;
/// How far apart following the contacts leaves the shapes.
const SKIN: f32 = 0.002;
/// A longer push may hook a body round a thin wall, from where no contact leads back.
const MAX_PUSH_UNDONE: f32 = 0.075;

pub type Named<T> = Vec<(&'static str, T)>;
/// The way out and the distance of each contact of a body.
pub type Pushes = Vec<(Vec3, f32)>;

pub struct Trial<V: Space> {
    /// Where it is clear of the level.
    pub start: Pose<V>,
    pub heading: V,
    /// How far along the heading it first overlaps, to a tenth of a millimetre.
    pub first_overlap: f32,
    pub push: f32,
}

impl<V: Space> Trial<V> {
    pub fn at(&self, distance: f32) -> Pose<V> {
        self.start.with_position(self.start.position() + self.heading * distance)
    }
}

fn overlaps<V: Space>(level: &[Body<V>], body: &Shape<V>, pose: Pose<V>) -> bool {
    level.iter().any(|it| it.shape().at(it.pose()).unwrap().overlaps(&body.at(pose).unwrap()))
}

fn random_vector<V: Space>(rng: &mut Rng) -> Vec3 {
    V::from_vec3(vec3(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0).to_vec3()
}

/// Every third body is nearly upright.
fn random_rotation<V: Space>(rng: &mut Rng) -> V::Rotation {
    let facing = V::turned(Default::default(), Vec3::Y * (0.01 + rng.f32() * TAU));
    V::turned(facing, random_vector::<Vec3>(rng) * [0.02, 3.0, 3.0][rng.usize(..3)])
}

/// The last distance at which a body is clear and the first at which it is in, a tenth of a millimetre apart.
fn first_overlap(is_in: impl Fn(f32) -> bool) -> Option<(f32, f32)> {
    const STRIDE: f32 = 0.02;
    let strides = (0..170).find(|&k| is_in(k as f32 * STRIDE)).filter(|&k| k > 0)?;
    let (mut clear, mut inside) = ((strides - 1) as f32 * STRIDE, strides as f32 * STRIDE);
    while inside - clear > 1e-4 {
        let middle = clear.midpoint(inside);
        *(if is_in(middle) { &mut inside } else { &mut clear }) = middle;
    }
    Some((clear, inside))
}

/// Levels have their tops near y = 0, within 2 of the origin.
pub fn trials<V: Space>(
    level: &[Body<V>],
    body: &Shape<V>,
    seed: u64,
    count: usize,
) -> Vec<Trial<V>> {
    let rng = &mut Rng::with_seed(seed);
    let attempt = || {
        let rotation = random_rotation::<V>(rng);
        let heading = random_vector::<V>(rng).with_y(-0.9).normalize();
        let aim = random_vector::<V>(rng).with_y(0.0) * 2.0;
        let start = Pose::new(V::from_vec3(aim - heading * 2.5), rotation);
        let push = 0.003 * 25f32.powf(rng.f32());
        let mut trial = Trial { start, heading: V::from_vec3(heading), first_overlap: 0.0, push };
        let is_in = |distance: f32| overlaps(level, body, trial.at(distance));
        let (_, inside) = first_overlap(is_in)?;
        let stays_in = is_in(inside + push);
        trial.first_overlap = inside;
        stays_in.then_some(trial)
    };
    std::iter::repeat_with(attempt).flatten().take(count).collect()
}

/// Bodies that have dropped to the floor of one of the [`rooms`] and slid to a wall, and are then pushed into
/// both. The longest pushes take a body's middle into the wall.
pub fn cornered_trials<V: Space>(
    level: &[Body<V>],
    body: &Shape<V>,
    seed: u64,
    count: usize,
) -> Vec<Trial<V>> {
    let rng = &mut Rng::with_seed(seed);
    let slide = |pose: Pose<V>, direction: Vec3| {
        let at =
            |distance| pose.with_position(pose.position() + V::from_vec3(direction * distance));
        first_overlap(|distance| overlaps(level, body, at(distance))).map(|(clear, _)| at(clear))
    };
    let attempt = || {
        let place = (random_vector::<V>(rng) * 1.2).with_y(0.9);
        let in_air = Pose::new(V::from_vec3(place), random_rotation::<V>(rng));
        let ahead = random_vector::<V>(rng).with_y(0.0).normalize();
        let start = slide(slide(in_air, Vec3::NEG_Y)?, ahead)?;
        let heading = V::from_vec3(ahead.with_y(-0.02 * 50f32.powf(rng.f32())).normalize());
        let push = 0.005 * 100f32.powf(rng.f32().sqrt());
        Some(Trial { start, heading, first_overlap: 0.0, push })
    };
    std::iter::repeat_with(attempt).flatten().take(count).collect()
}

/// The least motion that leaves each contact a skin apart, by projected Gauss-Seidel.
fn least_motion(pushes: &Pushes) -> Vec3 {
    let mut amounts = vec![0.0; pushes.len()];
    let mut motion = Vec3::ZERO;
    for _ in 0..100 {
        for (amount, &(out, distance)) in amounts.iter_mut().zip(pushes) {
            let wanted = (*amount + SKIN - distance - out.dot(motion)).max(0.0);
            motion += out * (wanted - *amount);
            *amount = wanted;
        }
    }
    motion
}

/// The trials in which following the contacts did not get the body out. A few may be wedged.
#[derive(Default)]
pub struct Stuck {
    cases: Vec<String>,
    tried: usize,
}

impl Stuck {
    pub fn assert_rare(&self) {
        assert!(
            self.tried > 0 && 500 * self.cases.len() <= self.tried,
            "of {}: {:#?}",
            self.tried,
            self.cases
        );
    }
}

/// Asserts that no contact is deeper than twice the push, and notes the bodies that four rounds of
/// following their contacts do not get out by a motion of about that size.
pub fn check_contacts<V: Space>(
    case: &str,
    (level, body): (&[Body<V>], &Shape<V>),
    trials: &[Trial<V>],
    stuck: &mut Stuck,
    mut contacts: impl FnMut(&[Pose<V>]) -> Vec<Pushes>,
) {
    let sunk: Vec<_> =
        trials.iter().map(|trial| trial.at(trial.first_overlap + trial.push)).collect();
    let mut poses = sunk.clone();
    for round in 0..4 {
        for ((pushes, pose), trial) in contacts(&poses).iter().zip(&mut poses).zip(trials) {
            let depth = pushes.iter().map(|push| -push.1).fold(0.0, f32::max);
            let is_bounded = round > 0 || depth <= 2.0 * trial.push + SKIN;
            assert!(is_bounded, "{case}: pushed {} to {pose:?}, it has {pushes:?}", trial.push);
            *pose = pose.with_position(pose.position() + V::from_vec3(least_motion(pushes)));
        }
    }
    for ((trial, sunk), pose) in trials.iter().zip(sunk).zip(poses) {
        if trial.push > MAX_PUSH_UNDONE {
            continue;
        }
        stuck.tried += 1;
        let moved = (pose.position() - sunk.position()).to_vec3().length();
        if overlaps(level, body, pose) || moved > 4.0 * trial.push + 0.02 {
            stuck
                .cases
                .push(format!("{case}: pushed {} to {sunk:?}, it moved {moved}", trial.push));
        }
    }
}

fn alone<V: Space>(shape: jostle::Result<Shape<V>>, position: Vec3) -> Vec<Body<V>> {
    vec![Body::new(&shape.unwrap()).at(V::from_vec3(position)).with_static(true)]
}

type MakeMesh = fn(&[Vec3], &[[u32; 3]]) -> jostle::Result<Shape3>;

pub fn meshed(make: MakeMesh, shape: &Shape3) -> jostle::Result<Shape3> {
    let mesh = shape.triangle_mesh(10)?;
    make(mesh.vertices(), mesh.triangles())
}

/// Columns of cells, whose tops are 0, 1 or 2 cells below y = 0.
fn steps(rng: &mut Rng, depth: std::ops::Range<i32>) -> Vec<IVec3> {
    let mut cells = Vec::new();
    for (x, z) in (-3..3).flat_map(|x| depth.clone().map(move |z| (x, z))) {
        cells.extend((-4..-[0, 0, 1, 2][rng.usize(..4)]).map(|y| ivec3(x, y, z)));
    }
    cells
}

const CELL: f32 = 0.7;

/// The same cells as a compound and as separate bodies.
fn blocks<V: Space>(cells: &[IVec3]) -> (Shape<V>, Vec<Body<V>>) {
    let cube = Shape::cuboid(V::from_vec3(Vec3::splat(CELL / 2.0))).unwrap();
    let places = cells.iter().map(|cell| V::from_vec3((cell.as_vec3() + 0.5) * CELL));
    let compound = Shape::compound(places.clone().map(|at| (cube.clone(), at))).unwrap();
    (compound, places.map(|at| Body::new(&cube).at(at).with_static(true)).collect())
}

pub fn levels_3d(seed: u64) -> Named<Vec<Body<Vec3>>> {
    let rng = &mut Rng::with_seed(seed);
    let heights: [[f32; 24]; 24] =
        std::array::from_fn(|_| std::array::from_fn(|_| 0.25 * rng.f32()));
    let hills = Shape3::height_field(&heights, Vec2::splat(0.45)).unwrap();
    let corner = vec3(-5.0, 0.0, -5.0);
    let mut samples = [[Some(0.0); 7]; 7];
    samples[3][2] = None;
    let table = Shape3::cuboid(vec3(1.3, 0.04, 1.6)).unwrap();
    let spire = Shape3::cone(0.5, 1.5).unwrap();
    let cells = steps(rng, -3..3);
    let (compound, separate) = blocks::<Vec3>(&cells);
    vec![
        ("a rough mesh", alone(meshed(Shape3::mesh, &hills), corner)),
        ("a one-sided mesh", alone(meshed(Shape3::one_sided_mesh, &hills), corner)),
        ("a height field", alone(Ok(hills), corner)),
        (
            "ground with walls",
            alone(Shape3::height_field(&samples, Vec2::splat(0.5)), vec3(-1.5, 0.0, -1.5)),
        ),
        ("a thin closed mesh", alone(meshed(Shape3::mesh, &table), Vec3::ZERO)),
        ("a mesh of closed cubes", alone(meshed(Shape3::mesh, &compound), Vec3::ZERO)),
        ("voxels", alone(Shape3::voxels(&cells, CELL), Vec3::ZERO)),
        ("static bodies", separate),
        ("a solid with inner walls", alone(meshed(Shape3::solid_mesh, &compound), Vec3::ZERO)),
        ("a solid spire", alone(meshed(Shape3::solid_mesh, &spire), Vec3::Y * -1.2)),
    ]
}

pub fn levels_2d(seed: u64) -> Named<Vec<Body<Vec2>>> {
    let rng = &mut Rng::with_seed(seed);
    let ridge: Vec<_> = (-14..=14).map(|k| vec2(k as f32 * -0.4, 0.3 * rng.f32())).collect();
    let teeth = (0..9).map(|k| vec2(2.0 - k as f32 / 2.0, [0.0, -1.3][k % 2]));
    let saw: Vec<_> = teeth.chain([vec2(-2.3, -3.0), vec2(2.3, -3.0)]).collect();
    let cells = steps(rng, 0..1);
    let tiles: Vec<_> = cells.iter().map(|cell| cell.truncate()).collect();
    vec![
        ("a polyline", alone(Shape2::polyline(&ridge, false), Vec3::ZERO)),
        ("a one-sided polyline", alone(Shape2::one_sided_polyline(&ridge, false), Vec3::ZERO)),
        ("a one-sided saw", alone(Shape2::one_sided_polyline(&saw, true), Vec3::ZERO)),
        ("a polygon", alone(Shape2::polygon(&saw, &[]), Vec3::ZERO)),
        ("tiles", alone(Shape2::voxels(&tiles, CELL), Vec3::ZERO)),
        ("static bodies", blocks(&cells).1),
    ]
}

/// Floors at y = 0 with walls that stand a little in them, so that each hides a part of the other.
pub fn rooms<V: Space>() -> Named<Vec<Body<V>>> {
    let block = |min: Vec3, max: Vec3| {
        let shape = Shape::cuboid(V::from_vec3((max - min) / 2.0)).unwrap();
        Body::new(&shape).at(V::from_vec3(min.midpoint(max))).with_static(true)
    };
    let slab = |bottom, top| block(vec3(-30.0, bottom, -30.0), vec3(30.0, top, 30.0));
    let wall =
        |x: [f32; 2], z: [f32; 2], top| block(vec3(x[0], -0.01, z[0]), vec3(x[1], top, z[1]));
    // Two walls are end to end, and a third crosses them.
    let mut walls = vec![wall([0.7, 0.9], [-4.0, 0.5], 2.5), wall([0.7, 0.9], [0.5, 4.0], 2.5)];
    if V::DIM == 3 {
        walls.push(wall([-4.0, 4.0], [-0.9, -0.7], 2.5));
    }
    let pit = |top| {
        let sides = [[-9.0, -0.6], [0.6, 9.0]];
        let mut blocks = vec![slab(-1.0, 0.0)];
        blocks.extend(sides.map(|x| wall(x, [-9.0, 9.0], top)));
        if V::DIM == 3 {
            blocks.extend(sides.map(|z| wall([-0.6, 0.6], z, top)));
        }
        blocks
    };
    let compound = |blocks: &[Body<V>]| {
        alone(Shape::compound(blocks.iter().map(|it| (it.shape().clone(), it.pose()))), Vec3::ZERO)
    };
    let storey = [&[slab(-0.05, 0.0), slab(2.0, 2.5)], &walls[..]].concat();
    vec![
        ("thin walls on a slab", [&[slab(-1.0, 0.0)], &walls[..]].concat()),
        ("a storey in one compound", compound(&storey)),
        ("a storey", storey),
        ("a shallow pit", pit(1.0)),
        ("a shallow pit in one compound", compound(&pit(1.0))),
        ("a deep pit in one compound", compound(&pit(3.0))),
    ]
}

/// Bodies that either dimension has, and that a device can move.
pub fn bodies<V: Space>() -> Named<Shape<V>> {
    let cuboid = |x, y, z| Shape::cuboid(V::from_vec3(vec3(x, y, z))).unwrap();
    let at = |x, y| V::from_vec3(vec3(x, y, 0.0));
    let spike =
        [vec3(0.0, -0.5, 0.0), vec3(0.3, 0.3, 0.2), vec3(-0.3, 0.3, 0.2), vec3(0.0, 0.3, -0.3)];
    let wall = cuboid(0.012, 0.2, 0.3);
    let tray = [
        (cuboid(0.4, 0.012, 0.3), at(0.0, -0.212)),
        (wall.clone(), at(-0.388, 0.0)),
        (wall, at(0.388, 0.0)),
    ];
    vec![
        ("a ball", Shape::sphere(0.3).unwrap()),
        ("a capsule", Shape::capsule(0.2, 0.45).unwrap()),
        ("a box", cuboid(0.5, 0.35, 0.4)),
        ("a plank", cuboid(0.8, 0.09, 0.15)),
        ("a spike", Shape::convex_hull(&spike.map(V::from_vec3)).unwrap()),
        ("a tray", Shape::compound(tray).unwrap()),
    ]
}

/// Bodies that reach far above a floor, and are little wider than a thin wall or narrower.
pub fn tall_bodies<V: Space>() -> Named<Shape<V>> {
    let post = |width| Shape::cuboid(V::from_vec3(vec3(width, 0.85, width))).unwrap();
    vec![("a post", post(0.2)), ("a pole", post(0.05))]
}

pub fn curved_bodies() -> Named<Shape3> {
    vec![
        ("a can", Shape3::cylinder(0.3, 0.45).unwrap()),
        ("a cone", Shape3::cone(0.35, 0.45).unwrap()),
    ]
}
