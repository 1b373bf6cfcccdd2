//! The convex shapes of the query cases, which are about a metre across.

use fastrand::Rng;
use jostle::glam::{Vec2, Vec3, vec2, vec3};
use jostle_scenes::Form;

use crate::chance;
use crate::geometry::{Dimension, Extra3, Geometry};

/// A shape's name, and how to make it.
pub type Named<V> = (&'static str, fn(&mut Rng) -> Geometry<V>);

pub const SPHERE: Named<Vec3> = ("sphere", round);
pub const BOX: Named<Vec3> =
    ("box", |_| Geometry::Form(Form::Box { half_extents: vec3(0.5, 0.3, 0.4) }));
pub const CAPSULE: Named<Vec3> = ("capsule", capsule);
pub const HULL: Named<Vec3> = ("hull32", hull::<32>);

pub const SOLIDS: [Named<Vec3>; 6] = [
    SPHERE,
    BOX,
    CAPSULE,
    ("cylinder", |_| Geometry::Extra(Extra3::Cylinder { radius: 0.35, half_height: 0.5 })),
    HULL,
    ("hull256", hull::<256>),
];

pub const FLATS: [Named<Vec2>; 3] = [
    ("disc", round),
    ("rectangle", |_| Geometry::Form(Form::Box { half_extents: vec2(0.5, 0.3) })),
    ("octagon", octagon),
];

fn round<V: Dimension>(_: &mut Rng) -> Geometry<V> {
    Geometry::Form(Form::Sphere { radius: 0.4 })
}

fn capsule(_: &mut Rng) -> Geometry<Vec3> {
    Geometry::Form(Form::Capsule { radius: 0.25, half_height: 0.4 })
}

fn hull<const POINTS: usize>(rng: &mut Rng) -> Geometry<Vec3> {
    let on_ellipsoid = |_| chance::direction::<Vec3>(rng) * vec3(0.7, 0.4, 0.5);
    Geometry::Form(Form::Convex { points: (0..POINTS).map(on_ellipsoid).collect() })
}

fn octagon(rng: &mut Rng) -> Geometry<Vec2> {
    let angle = |k: u8| (f32::from(k) + 0.6 * rng.f32()) * std::f32::consts::FRAC_PI_4;
    let on_ellipse = |angle| Vec2::from_angle(angle) * vec2(0.7, 0.4);
    Geometry::Form(Form::Convex { points: (0..8).map(angle).map(on_ellipse).collect() })
}
