//! Where the bodies of each scene start, and how they move.

use std::f32::consts::{PI, TAU};
use std::ops::Range;

use jostle::glam::{Vec2, Vec3, vec2, vec3};
use jostle::{Aabb, Pose};

use crate::space::direction;
use crate::{Body, Form, Scene, Space};

/// How many shapes a scene of like-sized bodies draws from.
const PALETTE: usize = 384;

/// Spheres of radius 0.3 to 0.5, at 0.5 per m³: about one box pair a body.
pub fn gas(count: usize) -> Scene<Vec3> {
    let mut maker = Maker::new(1);
    let spheres = maker.forms(PALETTE, Maker::molecule);
    maker.scatter(count, spheres, cube(count, 0.5), Maker::drifter);
    maker.finish()
}

/// Upright capsules walking at 2 per m² on one ground box. One body in 100 is a static wall, 2 to
/// 8 m long and at any angle.
pub fn crowd(count: usize) -> Scene<Vec3> {
    let mut maker = Maker::new(2);
    let half = (count as f32 / 2.0).sqrt() / 2.0;
    // Feet sink a centimetre, so that rounding never decides whether they touch the ground.
    let floor = |y: f32| Aabb::new(vec3(-half, y - 0.01, -half), vec3(half, y - 0.01, half));
    let grounds = maker.ground(count, half + 1.0);
    let walls = maker
        .forms(32, |maker| Form::Box { half_extents: vec3(maker.between(1.0, 4.0), 1.25, 0.1) });
    maker.scatter(count / 100, walls, floor(1.25), |maker, form, range| {
        let yaw = Vec3::Y * maker.between(0.0, PI);
        maker.fixture(form, range).turned(yaw)
    });
    let person = maker.forms(1, |_| Form::Capsule { radius: 0.25, half_height: 0.6 });
    maker.scatter(count - grounds - count / 100, person, floor(0.85), |maker, form, range| {
        // A stroll to a jog at 60 frames a second.
        let step = direction(maker.between(0.0, TAU)) * maker.between(0.015, 0.05);
        Body { velocity: vec3(step.x, 0.0, step.y), is_static: false, ..maker.fixture(form, range) }
    });
    maker.finish()
}

/// Discs, turning boxes and polygons in 2D: about two candidate pairs a body.
pub fn plaza(count: usize) -> Scene<Vec2> {
    let mut maker = Maker::new(3);
    let forms = maker.forms(PALETTE, |maker| match maker.scene.forms.len() % 3 {
        0 => Form::Sphere { radius: maker.between(0.3, 0.5) },
        1 => Form::Box { half_extents: vec2(maker.between(0.3, 0.5), maker.between(0.15, 0.4)) },
        _ => {
            let sides = maker.rng.u64(3..=8);
            let radii = vec2(maker.between(0.4, 0.6), maker.between(0.3, 0.5));
            let angle = |i| (i as f32 + maker.between(0.0, 0.5)) * TAU / sides as f32;
            let points = (0..sides).map(angle).map(|angle| direction(angle) * radii);
            Form::Convex { points: points.collect() }
        }
    });
    maker.scatter(count, forms, cube(count, 1.7), Maker::tumbler);
    maker.finish()
}

/// Tumbling boxes, capsules and 32-point hulls: about six candidate pairs a body.
pub fn pile(count: usize) -> Scene<Vec3> {
    let mut maker = Maker::new(4);
    let forms = maker.forms(PALETTE, |maker| match maker.scene.forms.len() % 3 {
        0 => Form::Box { half_extents: maker.point(Vec3::splat(0.2), Vec3::splat(0.45)) },
        1 => Form::Capsule {
            radius: maker.between(0.15, 0.3),
            half_height: maker.between(0.2, 0.45),
        },
        _ => {
            let radii = maker.point(Vec3::splat(0.35), Vec3::splat(0.6));
            Form::Convex { points: (0..32).map(|_| maker.direction() * radii).collect() }
        }
    });
    maker.scatter(count, forms, cube(count, 2.8), Maker::tumbler);
    maker.finish()
}

/// Spheres and boxes from 0.1 to 100 m on a power law, over a ground. One body in 20 is a rod of 1
/// to 100 m at any angle. The largest size takes about 100,000 bodies to appear.
pub fn mixed(count: usize) -> Scene<Vec3> {
    /// The share of bodies above a size falls as this power of it.
    const EXPONENT: f32 = 1.75;
    /// The palette's steps in each factor of ten.
    const STEPS: usize = 32;

    let mut maker = Maker::new(5);
    let half = (count as f32 / 4.0).sqrt() / 2.0;
    let range = Aabb::new(vec3(-half, 0.0, -half), vec3(half, 1.0, half));
    let rest = count - maker.ground(count, half + 1.0);
    let (rods, boxes) = (rest / 20, rest * 9 / 20);
    let mut family = |count: usize, least: f32, decades: usize, form: fn(f32) -> Form<Vec3>| {
        let first = maker.scene.forms.len();
        let sizes = (0..=decades * STEPS).map(|k| least * libm::exp10f(k as f32 / STEPS as f32));
        maker.scene.forms.extend(sizes.map(form));
        // Even quantiles, so that the few giants do not depend on luck.
        for rank in 0..count {
            let share = (rank as f32 + 0.25) / count as f32;
            let step = (-libm::log10f(share) / EXPONENT * STEPS as f32) as usize;
            let body = maker.tumbler(first + step.min(decades * STEPS), range);
            maker.scene.bodies.push(body);
        }
    };
    family(rods, 1.0, 2, |size| Form::Capsule { radius: size / 100.0, half_height: size * 0.49 });
    family(boxes, 0.1, 3, |size| Form::Box { half_extents: vec3(0.4, 0.25, 0.15) * size });
    family(rest - rods - boxes, 0.1, 3, |size| Form::Sphere { radius: size / 2.0 });
    maker.finish()
}

/// Fifty clusters of spheres, each three times as dense as [`gas`], spread over 10 km, and five
/// bodies 10⁹ m away. Single precision is too coarse there for those five to move.
pub fn clusters(count: usize) -> Scene<Vec3> {
    const CLUSTERS: usize = 50;

    let mut maker = Maker::new(6);
    let spheres = maker.forms(PALETTE, Maker::molecule);
    let outliers = (count / 10).min(5);
    for cluster in 0..CLUSTERS {
        let members = (count - outliers + cluster) / CLUSTERS;
        let center = maker.point(Vec3::splat(-5000.0), Vec3::splat(5000.0));
        let cube = cube::<Vec3>(members, 1.5);
        let range = Aabb::new(center + cube.min(), center + cube.max());
        maker.scatter(members, spheres.clone(), range, Maker::drifter);
    }
    for _ in 0..outliers {
        let place = maker.direction() * 1e9;
        maker.scatter(1, spheres.clone(), Aabb::new(place, place), Maker::drifter);
    }
    maker.finish()
}

/// [`pile`] with 95% of the bodies static.
pub fn resting(count: usize) -> Scene<Vec3> {
    let mut scene = pile(count);
    let mut sleepers: Vec<_> = scene.bodies.iter_mut().collect();
    shuffle(&mut fastrand::Rng::with_seed(7), &mut sleepers);
    for body in sleepers.into_iter().skip(count.div_ceil(20)) {
        *body = Body { velocity: Vec3::ZERO, spin: Vec3::ZERO, is_static: true, ..*body };
    }
    scene
}

/// fastrand's own shuffle depends on the width of `usize`.
/// Two triangles for each of `cells` × `cells` squares. They face up if the vertices run along x, row
/// after row along z.
pub fn grid_triangles(cells: u32) -> Vec<[u32; 3]> {
    let halves = |cell: u32| {
        let (near, far) = (cell + cell / cells, cell + cell / cells + cells + 1);
        [[near, far, near + 1], [near + 1, far, far + 1]]
    };
    (0..cells * cells).flat_map(halves).collect()
}

pub(crate) fn shuffle<T>(rng: &mut fastrand::Rng, items: &mut [T]) {
    (1..items.len()).for_each(|last| items.swap(last, rng.u64(..=last as u64) as usize));
}

/// Spheres of radius 0.05, and 12% that are ten times as large, at 4 per m³.
pub fn grains(count: usize) -> Scene<Vec3> {
    let mut maker = Maker::new(8);
    let large = count * 12 / 100;
    for (members, radius) in [(count - large, 0.05), (large, 0.5)] {
        let sphere = maker.forms(1, |_| Form::Sphere { radius });
        maker.scatter(members, sphere, cube(count, 4.0), Maker::drifter);
    }
    maker.finish()
}

/// Storeys of static slabs in 2D, along which 100 boxes slide, or one body in 10 if that is fewer.
pub fn town2(count: usize) -> Scene<Vec2> {
    town(count, Vec3::Y * 4.0, 1)
}

/// Streets of static slabs between rows of static houses, with traffic as in [`town2`].
pub fn town3(count: usize) -> Scene<Vec3> {
    town(count, Vec3::Z * LOT, 3)
}

/// The width of the ground that one static box of a town has to itself.
const LOT: f32 = 2.0;

/// Rows of lots along x, each `row_step` from the last. One row in `street_every` is a street.
fn town<V: Space>(count: usize, row_step: Vec3, street_every: usize) -> Scene<V> {
    const HALF_CART: f32 = 0.4;

    let mut maker = Maker::<V>::new(9);
    let cuboid = |half: Vec3| Form::Box { half_extents: V::from_vec3(half) };
    let span = |from: Vec3, to: Vec3| Aabb::new(V::from_vec3(from), V::from_vec3(to));
    let carts = (count / 10).min(100);
    let lots = count - carts;
    let row_length = lots.isqrt().max(1);
    let rows = lots / row_length;
    let place = |column: usize, row: usize| {
        Vec3::X * LOT * (column as f32 - row_length as f32 / 2.0)
            + row_step * (row as f32 - rows as f32 / 2.0)
    };

    let half_heights = [0.25, 1.5, 3.0, 4.5];
    let forms = half_heights.map(|half| maker.forms(1, |_| cuboid(vec3(0.95, half, 0.95))).start);
    for lot in 0..lots {
        let (column, row) = (lot % row_length, lot / row_length);
        let is_street = row % street_every == 0;
        let storeys = if is_street { 0 } else { maker.rng.u8(1..4).into() };
        let lift = Vec3::Y * half_heights[storeys] * if is_street { -1.0 } else { 1.0 };
        let pose = V::from_vec3(place(column, row) + lift).into();
        // The range of every lot is the whole town, which is what a picture should show.
        let body = maker.fixture(forms[storeys], span(place(0, 0), place(row_length, rows)));
        maker.scene.bodies.push(Body { pose, ..body });
    }
    let cart = maker.forms(1, |_| cuboid(Vec3::splat(HALF_CART)));
    for _ in 0..carts {
        let row = maker.rng.u32(..rows.div_ceil(street_every) as u32) as usize * street_every;
        // They sink a centimetre, as the feet of a crowd do.
        let [from, to] = [0, row_length - 1].map(|x| place(x, row) + Vec3::Y * (HALF_CART - 0.01));
        maker.scatter(1, cart.clone(), span(from, to), |maker, form, range| {
            let speed = maker.between(0.015, 0.05) * if maker.rng.bool() { 1.0 } else { -1.0 };
            let velocity = V::from_vec3(Vec3::X * speed);
            Body { velocity, is_static: false, ..maker.fixture(form, range) }
        });
    }
    maker.finish()
}

/// The square or cube about the origin that holds `count` bodies at `density`.
fn cube<V: Space>(count: usize, density: f32) -> Aabb<V> {
    let half =
        V::from_vec3(Vec3::splat(libm::powf(count as f32 / density, 1.0 / V::DIM as f32) / 2.0));
    Aabb::new(-half, half)
}

impl<V: Space> Body<V> {
    fn turned(self, turn: Vec3) -> Self {
        Self {
            pose: Pose::new(self.pose.position(), V::turned(self.pose.rotation(), turn)),
            ..self
        }
    }
}

/// A scene in the making, and its source of chance.
struct Maker<V: Space> {
    rng: fastrand::Rng,
    scene: Scene<V>,
}

impl<V: Space> Maker<V> {
    fn new(seed: u64) -> Self {
        let scene = Scene { forms: Vec::new(), bodies: Vec::new() };
        Self { rng: fastrand::Rng::with_seed(seed), scene }
    }

    fn finish(mut self) -> Scene<V> {
        shuffle(&mut self.rng, &mut self.scene.bodies);
        self.scene
    }

    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.rng.f32()
    }

    fn point(&mut self, low: V, high: V) -> V {
        let (low, high) = (low.to_vec3(), high.to_vec3());
        V::from_vec3([0, 1, 2].map(|axis| self.between(low[axis], high[axis])).into())
    }

    fn direction(&mut self) -> V {
        let z = if V::DIM == 2 { 0.0 } else { self.between(-1.0, 1.0) };
        V::from_vec3((direction(self.between(0.0, TAU)) * (1.0 - z * z).sqrt()).extend(z))
    }

    /// Adds shapes to the palette, and gives their indices.
    fn forms(&mut self, count: usize, make: impl Fn(&mut Self) -> Form<V>) -> Range<usize> {
        let first = self.scene.forms.len();
        for _ in 0..count {
            let form = make(self);
            self.scene.forms.push(form);
        }
        first..first + count
    }

    fn molecule(&mut self) -> Form<V> {
        Form::Sphere { radius: self.between(0.3, 0.5) }
    }

    fn scatter(
        &mut self,
        count: usize,
        forms: Range<usize>,
        range: Aabb<V>,
        make: impl Fn(&mut Self, usize, Aabb<V>) -> Body<V>,
    ) {
        for _ in 0..count {
            let form = self.rng.u32(forms.start as u32..forms.end as u32) as usize;
            let body = make(self, form, range);
            self.scene.bodies.push(body);
        }
    }

    /// A static, unrotated body anywhere in `range`.
    fn fixture(&mut self, form: usize, range: Aabb<V>) -> Body<V> {
        let pose = self.point(range.min(), range.max()).into();
        Body { form, pose, velocity: V::default(), spin: Vec3::ZERO, is_static: true, range }
    }

    /// A body that travels 1 to 5% of its size a frame.
    fn drifter(&mut self, form: usize, range: Aabb<V>) -> Body<V> {
        let speed = 2.0 * self.scene.forms[form].reach() * self.between(0.01, 0.05);
        Body { velocity: self.direction() * speed, is_static: false, ..self.fixture(form, range) }
    }

    /// A drifter at any rotation, which turns 0.01 to 0.05 rad a frame.
    fn tumbler(&mut self, form: usize, range: Aabb<V>) -> Body<V> {
        let mut turn = |low, high| {
            let axis = self.direction().to_vec3();
            (if V::DIM == 2 { Vec3::Z * axis.x.signum() } else { axis }) * self.between(low, high)
        };
        // Three turns together are close to a uniform rotation.
        let (spin, turns) = (turn(0.01, 0.05), [(); 3].map(|()| turn(0.0, PI)));
        turns.into_iter().fold(Body { spin, ..self.drifter(form, range) }, Body::turned)
    }
}

impl Maker<Vec3> {
    /// Adds a static box whose top is y = 0, unless `count` is 0. Gives the number added.
    fn ground(&mut self, count: usize, half: f32) -> usize {
        let form = self.forms(1, |_| Form::Box { half_extents: vec3(half, 0.5, half) });
        self.scatter(count.min(1), form, Aabb::new(Vec3::Y * -0.5, Vec3::Y * -0.5), Self::fixture);
        count.min(1)
    }
}
