//! Seeded convex shapes and poses, each with a support function of its own to judge answers by.

use std::sync::Arc;

use fastrand::Rng;
use jostle::glam::{DQuat, DVec3, Quat, Vec2, Vec3, Vec3Swizzles};
use jostle::{Pose, Posed, Shape, Shape3, Support, Vector};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Sphere,
    Aabb,
    Cuboid,
    Capsule,
    Hull,
    ScaledHull,
    StretchedCapsule,
    Custom,
    Cylinder,
    Cone,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    Loose,
    Grazing,
    Aligned,
    Tilted,
    Concentric,
    Unequal,
    Far,
    Small,
    Large,
}

pub trait Space: Vector {
    const KINDS: &[Kind];
    fn rotation(turn: DQuat) -> Self::Rotation;
    fn turn(rotation: Self::Rotation) -> DQuat;
    fn lift(shape: Shape3) -> Shape<Self>;
}

const ALL: &[Kind] = {
    use Kind::*;
    &[Sphere, Aabb, Cuboid, Capsule, Hull, ScaledHull, StretchedCapsule, Custom, Cylinder, Cone]
};

impl Space for Vec2 {
    const KINDS: &[Kind] = ALL.split_at(8).0;
    fn rotation(turn: DQuat) -> f32 {
        (2.0 * turn.z.atan2(turn.w)) as f32
    }
    fn turn(angle: f32) -> DQuat {
        DQuat::from_rotation_z(angle.into())
    }
    fn lift(shape: Shape3) -> Shape<Self> {
        panic!("{shape:?} has no 2D form")
    }
}

impl Space for Vec3 {
    const KINDS: &[Kind] = ALL;
    fn rotation(turn: DQuat) -> Quat {
        turn.as_quat()
    }
    fn turn(rotation: Quat) -> DQuat {
        rotation.as_dquat().normalize()
    }
    fn lift(shape: Shape3) -> Shape3 {
        shape
    }
}

pub fn wide<V: Vector>(vector: V) -> DVec3 {
    vector.to_vec3().as_dvec3()
}

pub fn narrow<V: Vector>(vector: DVec3) -> V {
    V::from_vec3(vector.as_vec3())
}

/// A point of the cube from -1 to 1.
pub fn vector<V: Vector>(rng: &mut Rng) -> DVec3 {
    wide(narrow::<V>(DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0))
}

pub fn turn<V: Vector>(rng: &mut Rng, most: f64) -> DQuat {
    let axis = vector::<Vec3>(rng) * most;
    DQuat::from_scaled_axis(if V::DIM == 2 { DVec3::Z * axis.z } else { axis })
}

pub fn pose<V: Space>(position: DVec3, turn: DQuat) -> Pose<V> {
    Pose::new(narrow(position), V::rotation(turn))
}

/// A support function as a user would supply one.
pub struct Function(pub Arc<dyn Fn(DVec3) -> DVec3 + Send + Sync>);

impl<V: Vector> Support<V> for Function {
    fn support(&self, direction: V) -> V {
        narrow(self.0(wide(direction)))
    }
}

pub fn farthest(points: &[DVec3], direction: DVec3) -> DVec3 {
    *points.iter().max_by(|p, q| p.dot(direction).total_cmp(&q.dot(direction))).unwrap()
}

#[derive(Clone)]
pub struct Sample<V: Vector> {
    pub kind: Kind,
    pub shape: Shape<V>,
    pub pose: Pose<V>,
    local: Arc<dyn Fn(DVec3) -> DVec3 + Send + Sync>,
}

impl<V: Space> Sample<V> {
    pub fn new(rng: &mut Rng, kind: Kind, size: f64, style: Style) -> Self {
        let regular = matches!(style, Style::Aligned | Style::Tilted);
        let [x, y, z] = [(); 3].map(|()| {
            (size * if regular { [0.25, 0.5, 1.0][rng.usize(..3)] } else { 0.2 + 0.8 * rng.f64() })
                as f32
        });
        let half = V::from_vec3(Vec3::new(x, y, z));
        let (extents, r, h) = (wide(half), f64::from(x), f64::from(y));
        let count = [1, 2, 3, 4, 8, 40][rng.usize(..6)];
        let cloud: Vec<V> = (0..count).map(|_| narrow(vector::<V>(rng).normalize())).collect();
        let scaled: Vec<V> = cloud.iter().map(|&p| narrow(wide(p) * extents)).collect();
        let points: Vec<DVec3> = scaled.iter().map(|&p| wide(p)).collect();
        let capsule = |d: DVec3, r: f64, h: f64| d.normalize() * r + DVec3::Y * h.copysign(d.y);
        let rim = move |d: DVec3| (d.xz().normalize_or_zero() * r).extend(0.0).xzy();
        let local: Arc<dyn Fn(DVec3) -> DVec3 + Send + Sync> = match kind {
            Kind::Sphere => Arc::new(move |d| capsule(d, r, 0.0)),
            Kind::Aabb | Kind::Cuboid => Arc::new(move |d| extents.copysign(d)),
            Kind::Capsule => Arc::new(move |d| capsule(d, r, h)),
            Kind::Hull | Kind::ScaledHull => Arc::new(move |d| farthest(&points, d)),
            Kind::StretchedCapsule => Arc::new(move |d| capsule(d * extents, 0.5, 0.5) * extents),
            Kind::Custom => Arc::new(move |d| extents.copysign(d) * 0.7 + d.normalize() * r * 0.3),
            Kind::Cylinder => Arc::new(move |d| rim(d).with_y(h.copysign(d.y))),
            Kind::Cone => Arc::new(move |d| farthest(&[rim(d).with_y(-h), DVec3::Y * h], d)),
        };
        let shape = match kind {
            Kind::Sphere => Shape::sphere(x),
            Kind::Aabb => Shape::aabb(half),
            Kind::Cuboid => Shape::cuboid(half),
            Kind::Capsule => Shape::capsule(x, y),
            Kind::Hull => Shape::convex_hull(&scaled),
            Kind::ScaledHull => Shape::convex_hull(&cloud).unwrap().scaled(half),
            Kind::StretchedCapsule => Shape::capsule(0.5, 0.5).unwrap().scaled(half),
            Kind::Custom => Shape::custom(Function(local.clone())),
            Kind::Cylinder => Shape3::cylinder(x, y).map(V::lift),
            Kind::Cone => Shape3::cone(x, y).map(V::lift),
        };
        let most = match style {
            Style::Aligned => 0.0,
            Style::Tilted => [1e-6, 1e-5, 1e-3][rng.usize(..3)],
            _ => 3.0,
        };
        Self { kind, shape: shape.unwrap(), pose: pose(DVec3::ZERO, turn::<V>(rng, most)), local }
    }

    pub fn posed(&self) -> Posed<'_, V> {
        self.shape.at(self.pose).unwrap()
    }

    pub fn position(&self) -> DVec3 {
        wide(self.pose.position())
    }

    pub fn moved(&self, by: DVec3) -> Self {
        Self { pose: self.pose.with_position(narrow(self.position() + by)), ..self.clone() }
    }

    pub fn support(&self, direction: DVec3) -> DVec3 {
        let turn =
            if self.kind == Kind::Aabb { DQuat::IDENTITY } else { V::turn(self.pose.rotation()) };
        turn * (self.local)(turn.inverse() * direction) + self.position()
    }

    pub fn size(&self) -> f64 {
        let width = |axis: &DVec3| (self.support(*axis) - self.support(-*axis)).dot(*axis).powi(2);
        DVec3::AXES[..V::DIM].iter().map(width).sum::<f64>().sqrt() / 2.0
    }

    fn reach(&self) -> f64 {
        self.size() + (self.support(DVec3::X) - self.position()).length()
    }

    /// How far a point is from the surface, on either side.
    pub fn off_surface(&self, point: V) -> f64 {
        let probe = Shape::sphere(0.0).unwrap();
        let contact = self.posed().contact(&probe.at(point).unwrap(), f32::MAX).unwrap();
        contact.distance().abs().into()
    }
}

/// The gap between the shapes' shadows on an axis. The signed distance is its greatest value.
pub fn gap_along<V: Space>(a: &Sample<V>, b: &Sample<V>, axis: DVec3) -> f64 {
    (b.support(-axis) - a.support(axis)).dot(axis.normalize())
}

/// The documented accuracy of a distance.
pub fn tolerance<V: Space>(a: &Sample<V>, b: &Sample<V>) -> f64 {
    use Kind::*;
    let curved =
        [a.kind, b.kind].iter().any(|k| matches!(k, StretchedCapsule | Custom | Cylinder | Cone));
    let scale = a.reach() + b.reach() + a.position().distance(b.position());
    a.size().min(b.size()) * if curved { 1e-3 } else { 1e-4 }
        + 8.0 * f64::from(f32::EPSILON) * scale
}

/// The same for anything that passes through world coordinates.
pub fn point_tolerance<V: Space>(a: &Sample<V>, b: &Sample<V>) -> f64 {
    2.0 * tolerance(a, b) + 4.0 * f64::from(f32::EPSILON) * a.position().abs().max_element()
}

/// Calls `check` on `rounds` pairs of every two kinds in every style, with a name for failures.
pub fn for_all_pairs<V: Space>(
    seed: u64,
    rounds: usize,
    mut check: impl FnMut(&Sample<V>, &Sample<V>, &mut Rng, &str),
) {
    use Style::*;
    let rng = &mut Rng::with_seed(seed);
    for style in [Loose, Grazing, Aligned, Tilted, Concentric, Unequal, Far, Small, Large] {
        for (&first, &second) in V::KINDS.iter().flat_map(|a| V::KINDS.iter().map(move |b| (a, b)))
        {
            for round in 0..rounds {
                let size = match style {
                    Small => 1e-3,
                    Large => 1e3,
                    _ => 1.0,
                };
                let origin = vector::<V>(rng) * if style == Far { 1e4 } else { 0.0 };
                let a =
                    Sample::new(rng, first, size * if style == Unequal { 1e3 } else { 1.0 }, style);
                let b = Sample::new(rng, second, size, style);
                let random = vector::<V>(rng) * size * 1.2;
                let offset = match style {
                    Aligned | Tilted => (random * 2.0).round() / 2.0,
                    Concentric => DVec3::ZERO,
                    Grazing | Unequal => {
                        let gap = [0.0, 1e-6, -1e-6, 3e-3, -3e-3, -0.1][rng.usize(..6)];
                        a.support(random) - b.support(-random) + random * gap
                    }
                    _ => random,
                };
                let name = format!("{}D {first:?}-{second:?} {style:?} {round}", V::DIM);
                check(&a.moved(origin), &b.moved(origin + offset), rng, &name);
            }
        }
    }
}

/// Runs a generic test in 2D and in 3D.
macro_rules! in_both_dimensions {
    ($($name:ident),* $(,)?) => {
        mod both {
            $(#[test]
            fn $name() {
                super::$name::<jostle::glam::Vec2>();
                super::$name::<jostle::glam::Vec3>();
            })*
        }
    };
}
pub(crate) use in_both_dimensions;

#[track_caller]
pub fn assert_near<V: Vector>(found: V, expected: V, tolerance: f64) {
    assert!(wide(found).distance(wide(expected)) <= tolerance, "{found} is not {expected}");
}

#[track_caller]
pub fn assert_close(found: f32, expected: f32, tolerance: f32) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
}
