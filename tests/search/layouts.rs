//! Bodies whose pairs brute force can tell exactly: all values are small multiples of a power of two.

use fastrand::Rng;
use jostle::glam::Vec3;
use jostle::{Aabb, Bounds, Sphere, Vector};

#[derive(Clone, Copy, Debug)]
pub struct Plain {
    pub center: Vec3,
    pub half: Vec3,
    pub radius: Option<f32>,
    pub layers: u32,
    pub mask: u32,
    pub is_static: bool,
    pub owner: Option<u32>,
}

impl Plain {
    pub fn cuboid(center: Vec3, half: Vec3) -> Self {
        Self {
            center,
            half,
            radius: None,
            layers: 1,
            mask: u32::MAX,
            is_static: false,
            owner: None,
        }
    }

    pub fn ball(center: Vec3, radius: f32) -> Self {
        Self { radius: Some(radius), ..Self::cuboid(center, Vec3::splat(radius)) }
    }

    pub fn scaled(self, by: f32) -> Self {
        Self {
            center: self.center * by,
            half: self.half * by,
            radius: self.radius.map(|r| r * by),
            ..self
        }
    }

    pub fn bounds<V: Vector>(&self) -> Bounds<V> {
        let aabb =
            Aabb::new(V::from_vec3(self.center - self.half), V::from_vec3(self.center + self.half));
        let bounds = match self.radius {
            Some(radius) => Bounds::new(aabb, Sphere::new(V::from_vec3(self.center), radius)),
            None => Bounds::from_aabb(aabb),
        };
        let bounds =
            bounds.with_layers(self.layers).with_mask(self.mask).with_static(self.is_static);
        self.owner.map_or(bounds, |owner| bounds.with_owner(owner))
    }

    fn pairs_with<V: Vector>(&self, other: &Self) -> bool {
        let flat = |v: Vec3| V::from_vec3(v).to_vec3();
        let corners = |body: &Self| (flat(body.center - body.half), flat(body.center + body.half));
        let (ours, theirs) = (corners(self), corners(other));
        ours.0.cmple(theirs.1).all()
            && theirs.0.cmple(ours.1).all()
            && self.radius.zip(other.radius).is_none_or(|(a, b)| {
                let apart = flat(self.center).as_dvec3() - flat(other.center).as_dvec3();
                apart.length_squared() <= f64::from(a + b).powi(2)
            })
            && self.layers & other.mask != 0
            && other.layers & self.mask != 0
            && !(self.is_static && other.is_static)
            && (self.owner.is_none() || self.owner != other.owner)
    }
}

/// Tests every pair that overlaps along x.
pub fn brute_force<V: Vector>(bodies: &[Plain]) -> Vec<[u32; 2]> {
    let mut order: Vec<_> =
        (0u32..).zip(bodies).map(|(i, b)| (b.center.x - b.half.x, i, b)).collect();
    order.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut pairs = Vec::new();
    for (place, &(_, a, body)) in order.iter().enumerate() {
        let near =
            order[place + 1..].iter().take_while(|other| other.0 <= body.center.x + body.half.x);
        pairs.extend(
            near.filter(|other| body.pairs_with::<V>(other.2))
                .map(|&(_, b, _)| [a.min(b), a.max(b)]),
        );
    }
    pairs.sort();
    pairs
}

pub fn eighths(rng: &mut Rng, range: std::ops::RangeInclusive<f32>) -> f32 {
    rng.i32((range.start() * 8.0) as i32..=(range.end() * 8.0) as i32) as f32 / 8.0
}

pub fn point(rng: &mut Rng, range: std::ops::RangeInclusive<f32>) -> Vec3 {
    Vec3::from_array([0; 3].map(|_| eighths(rng, range.clone())))
}

/// Spheres and boxes of like size about the origin, with about one pair a body.
pub fn spread<V: Vector>(rng: &mut Rng, count: usize) -> Vec<Plain> {
    let half_side = (2.0 * count as f32).powf(1.0 / V::DIM as f32) / 2.0;
    let body = |_| match point(rng, -half_side..=half_side) {
        center if rng.bool() => Plain::ball(center, eighths(rng, 0.25..=0.5)),
        center => Plain::cuboid(center, point(rng, 0.25..=0.5)),
    };
    (0..count).map(body).collect()
}

/// Layouts that break broad phases.
pub fn awkward<V: Vector>(rng: &mut Rng) -> Vec<(&'static str, Vec<Plain>)> {
    let mut changed = |count, change: &dyn Fn(&mut Rng, usize, &mut Plain)| {
        let mut bodies = spread::<V>(rng, count);
        bodies.iter_mut().enumerate().for_each(|(index, body)| change(rng, index, body));
        bodies
    };
    let filters = [0, 1, 6, 1 << 31, u32::MAX];
    vec![
        (
            "filters",
            changed(5000, &|rng, _, body| {
                (body.layers, body.mask) = (filters[rng.usize(..5)], filters[rng.usize(..5)]);
                (body.is_static, body.owner) =
                    (rng.bool(), rng.choice([None, Some(0), Some(u32::MAX)]).unwrap());
            }),
        ),
        ("far from the origin", changed(5000, &|_, _, body| body.center += 131_072.0)),
        ("tiny", changed(5000, &|_, _, body| *body = body.scaled(0.5f32.powi(40)))),
        ("vast", changed(5000, &|_, _, body| *body = body.scaled(2f32.powi(40)))),
        ("points", changed(3000, &|_, _, body| *body = Plain::ball(body.center.round(), 0.0))),
        (
            "power law",
            changed(5000, &|rng, _, body| {
                let size = rng.f32().powf(-1.0 / V::DIM as f32).min(200.0).round();
                *body = Plain::cuboid(body.center, body.half * size);
            }),
        ),
        (
            "rods",
            changed(3000, &|rng, _, body| {
                *body = Plain::cuboid(body.center, Vec3::splat(1.0 / 64.0));
                body.half[rng.usize(..V::DIM)] = 6.0;
            }),
        ),
        (
            "plates",
            changed(3000, &|_, _, body| {
                *body = Plain::cuboid(body.center, Vec3::new(1.0, 0.0, 1.0))
            }),
        ),
        (
            "clusters and outliers",
            changed(5000, &|_, index, body| {
                body.center =
                    body.center / 2.0 + Vec3::new(1.0, -2.0, 3.0) * (index % 7 * 1024) as f32;
                if index < 6 {
                    body.center = Vec3::splat([1e9, -1e9, 3e37][index % 3]);
                }
            }),
        ),
        (
            "nested scales",
            changed(6000, &|_, index, body| {
                *body = body.scaled([1.0, 1.0 / 1024.0, 1.0 / 1048576.0][index % 3])
            }),
        ),
        ("coincident", changed(700, &|_, _, body| *body = Plain::ball(Vec3::ONE, 0.5))),
        (
            "single file",
            changed(3000, &|_, index, body| {
                *body = Plain::ball(Vec3::Y * index as f32 * 0.75, 0.5)
            }),
        ),
        (
            "widest boxes",
            changed(2000, &|_, index, body| {
                if index % 500 == 0 {
                    *body = Plain::cuboid(Vec3::ZERO, Vec3::MAX);
                }
            }),
        ),
        (
            "two ways of size",
            changed(4000, &|_, index, body| {
                if index % 2 == 0 {
                    *body = Plain::cuboid(body.center * 8.0, body.half * 16.0);
                }
            }),
        ),
    ]
}
