//! Axis-aligned boxes and spheres fitted to points.
//!
//! The minimal sphere follows Gärtner's pivoting ("Fast and robust smallest enclosing balls",
//! 1999): the farthest point joins a support of at most four. The small problem is solved in its
//! dual form, by trying every subset, so coplanar and cospherical points need no special case.

use glam::{DMat3, DVec3};

use super::{Aabb, Sphere, Vector, check_point, round_up, widen};
use crate::error::{Error, Result};

impl<V: Vector> Aabb<V> {
    /// The smallest axis-aligned box that holds the points.
    ///
    /// # Errors
    ///
    /// If there is no point, or a coordinate is not finite.
    pub fn from_points(points: &[V]) -> Result<Self> {
        points.iter().try_for_each(|&point| check_point("points", point))?;
        let boxes = points.iter().map(|&point| Self::new(point, point));
        let empty = || Error::invalid("points", "empty", "give at least one point");
        boxes.reduce(|a, b| a.union(&b)).ok_or_else(empty)
    }
}

impl<V: Vector> Sphere<V> {
    /// A sphere that holds the points, about the centre of their [`Aabb`]. It is quicker to find
    /// than the [`minimal`](Self::minimal) one, and can be up to √3 times as wide.
    ///
    /// # Errors
    ///
    /// If there is no point, or a coordinate is not finite.
    pub fn from_points(points: &[V]) -> Result<Self> {
        Ok(Self::about(Aabb::from_points(points)?.center(), points))
    }

    /// The smallest sphere that holds the points, up to the rounding of its centre.
    ///
    /// # Errors
    ///
    /// If there is no point, or a coordinate is not finite.
    pub fn minimal(points: &[V]) -> Result<Self> {
        let quick = Self::from_points(points)?;
        let mut sphere = DSphere::point(widen(points[0]));
        // The radius grows strictly, and there are finitely many supports.
        while let Some(larger) = sphere.grown(farthest(sphere.center, points)) {
            sphere = larger;
        }
        let minimal = Self::about(V::from_vec3(sphere.center.as_vec3()), points);
        Ok(if minimal.radius() < quick.radius() { minimal } else { quick })
    }

    fn about(center: V, points: &[V]) -> Self {
        Self::new(center, round_up(farthest(widen(center), points).distance(widen(center))))
    }
}

fn farthest<V: Vector>(center: DVec3, points: &[V]) -> DVec3 {
    let ranged = points.iter().map(|&point| (widen(point).distance_squared(center), widen(point)));
    ranged.fold((0.0, center), |best, next| if next.0 > best.0 { next } else { best }).1
}

/// The smallest sphere about its support points, which all lie on its surface.
struct DSphere {
    support: Vec<DVec3>,
    center: DVec3,
    radius_squared: f64,
}

impl DSphere {
    fn point(point: DVec3) -> Self {
        Self { support: vec![point], center: point, radius_squared: 0.0 }
    }

    /// The sphere through `pivot` and up to three others, if its centre lies among them.
    fn through(pivot: DVec3, mut support: Vec<DVec3>) -> Option<Self> {
        let edges: Vec<_> = support.iter().map(|&point| point - pivot).collect();
        let mut gram = DMat3::IDENTITY;
        let mut squares = DVec3::ZERO;
        for (i, a) in edges.iter().enumerate() {
            squares[i] = a.length_squared();
            edges.iter().enumerate().for_each(|(j, &b)| gram.col_mut(i)[j] = a.dot(b));
        }
        let weights = gram.try_inverse()? * squares * 0.5;
        let is_among = weights.cmpge(DVec3::ZERO).all() && weights.element_sum() <= 1.0;
        let offset: DVec3 = edges.iter().zip(weights.to_array()).map(|(&edge, w)| edge * w).sum();
        // The weighted variance is a lower bound on the radius even if the weights are inexact.
        let radius_squared = weights.dot(squares) - offset.length_squared();
        support.push(pivot);
        is_among.then_some(Self { support, center: pivot + offset, radius_squared })
    }

    /// The smallest sphere about the support and `pivot`, if it is larger than this one.
    fn grown(&self, pivot: DVec3) -> Option<Self> {
        let subset = |bits: u32| {
            let members = self.support.iter().zip(0..).filter(|(_, i)| bits >> i & 1 == 1);
            members.map(|(&point, _)| point).collect()
        };
        (1..1u32 << self.support.len())
            .filter(|bits| bits.count_ones() <= 3)
            .filter_map(|bits| Self::through(pivot, subset(bits)))
            .filter(|sphere| sphere.radius_squared > self.radius_squared)
            .max_by(|a, b| a.radius_squared.total_cmp(&b.radius_squared))
    }
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec2, Vec3, vec2, vec3};

    use super::*;

    #[test]
    fn the_box_and_the_quick_sphere_share_a_centre() {
        let points = [vec2(1.0, 0.0), vec2(7.0, 8.0), vec2(2.0, 3.0)];
        assert_eq!(Aabb::from_points(&points), Ok(Aabb::new(points[0], points[1])));
        assert_eq!(Sphere::from_points(&points), Ok(Sphere::new(vec2(4.0, 4.0), 5.0)));
    }

    #[test]
    fn no_points_and_non_finite_points_are_refused() {
        for points in [&[][..], &[Vec2::ZERO, Vec2::NAN], &[Vec2::INFINITY]] {
            assert_eq!(Aabb::from_points(points).unwrap_err().field(), Some("points"));
            assert_eq!(Sphere::minimal(points).unwrap_err().field(), Some("points"));
        }
    }

    /// A regular polygon, tetrahedron or cube fixes the unit sphere, whatever else lies within.
    #[test]
    fn the_minimal_sphere_is_the_one_that_was_planted() {
        let mut rng = fastrand::Rng::with_seed(1);
        for round in 0..600 {
            let mut random = || vec3(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
            let sides = 2 + round % 11;
            let spoke = |i| Vec2::from_angle(std::f32::consts::TAU * i as f32 / sides as f32);
            let corner = |i: i32| vec3((i & 1) as f32, (i >> 1 & 1) as f32, (i >> 2) as f32) - 0.5;
            let mut points: Vec<Vec3> = match round % 3 {
                0 => (0..sides).map(|i| spoke(i).extend(0.0)).collect(),
                1 => [0, 3, 5, 6].map(|i| corner(i).normalize()).to_vec(),
                _ => (0..16).map(|i| corner(i / 2).normalize()).collect(),
            };
            points.extend((0..50).map(|_| random().clamp_length_max(1.0)));
            let (turn, center) = (Quat::from_scaled_axis(random() * 3.0), random());
            let scale = [1.0, 1e-12, 1e12, 1e3][round % 4];
            points.iter_mut().for_each(|point| *point = (turn * *point + center) * scale);
            rng.shuffle(&mut points);

            let sphere = Sphere::minimal(&points).unwrap();
            assert!((sphere.radius() / scale - 1.0).abs() < 2e-6, "{round}: {sphere:?}");
            let reach = |&point: &Vec3| widen(point).distance(widen(sphere.center()));
            assert!(points.iter().all(|point| reach(point) <= f64::from(sphere.radius())));
        }
    }

    #[test]
    fn the_minimal_disc_of_a_triangle_and_of_a_point() {
        let acute = [vec2(-3.0, -4.0), vec2(3.0, -4.0), vec2(0.0, 5.0)].map(|p| p + 16.0);
        assert_eq!(Sphere::minimal(&acute), Ok(Sphere::new(Vec2::splat(16.0), 5.0)));
        assert_eq!(Sphere::minimal(&[Vec2::ONE; 3]), Ok(Sphere::new(Vec2::ONE, 0.0)));
    }
}
