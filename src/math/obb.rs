//! The oriented box, and fitting it to points.
//!
//! The axes are the eigenvectors of the covariance (Gottschalk, Lin and Manocha, "OBBTree", 1996),
//! taken over the hull's vertices. Those say nothing about a cube, so the world's axes and the
//! hull's largest face are tried too, and each is improved by rotating calipers (Toussaint,
//! "Solving geometric problems with the rotating calipers", 1983) about one axis at a time.

use glam::{DMat3, DQuat, DVec2, DVec3, Vec2, Vec3};

use super::{Aabb, Hull, Pose, Vector, hull_2d, hull_3d, round_up, widen};
use crate::error::Result;

/// Jacobi's method converges quadratically, and a 3 × 3 matrix needs about five sweeps.
const JACOBI_SWEEPS: usize = 8;

/// A box at any rotation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Obb<V: Vector> {
    pose: Pose<V>,
    half_extents: V,
}

/// An [`Obb`] in 2D.
pub type Obb2 = Obb<Vec2>;
/// An [`Obb`] in 3D.
pub type Obb3 = Obb<Vec3>;

impl<V: Vector> Obb<V> {
    /// A tight box that holds the points, never larger than their [`Aabb`]. In 2D it is the
    /// rectangle of least area.
    ///
    /// # Errors
    ///
    /// If there is no point, or a coordinate is not finite.
    pub fn from_points(points: &[V]) -> Result<Self> {
        let origin = widen(Aabb::from_points(points)?.center());
        let hull = hull_3d(&points.iter().map(|point| point.to_vec3()).collect::<Vec<_>>());
        let offsets: Vec<_> = hull.vertices.iter().map(|&vertex| widen(vertex) - origin).collect();
        let starts = match V::DIM {
            2 => vec![DQuat::IDENTITY],
            _ => vec![DQuat::IDENTITY, principal_axes(&offsets), on_face(&hull)],
        };
        // In 3D the box is turned about each of its axes twice.
        let axes: &[usize] = if V::DIM == 2 { &[2] } else { &[2, 0, 1, 2, 0, 1] };
        let aligned = Self::along(DQuat::IDENTITY, origin, &offsets);
        let mut best = aligned;
        for mut rotation in starts {
            for &axis in axes {
                rotation = tightened(rotation, axis, &offsets);
                let next = Self::along(rotation, origin, &offsets);
                if next.size() < best.size() && next.volume() <= aligned.volume() {
                    best = next;
                }
            }
        }
        Ok(best)
    }

    /// The centre and rotation of the box.
    pub fn pose(&self) -> Pose<V> {
        self.pose
    }

    /// Half the size along each of the box's own axes.
    pub fn half_extents(&self) -> V {
        self.half_extents
    }

    /// The pose is rounded before the extents are measured, so no point is left outside.
    fn along(rotation: DQuat, origin: DVec3, offsets: &[DVec3]) -> Self {
        let pose = Pose::from_quat(V::default(), rotation);
        let to_local = DMat3::from_quat(pose.quat().inverse());
        let locals = || offsets.iter().map(|&offset| to_local * offset);
        let low = locals().fold(DVec3::INFINITY, DVec3::min);
        let high = locals().fold(DVec3::NEG_INFINITY, DVec3::max);
        let center = V::from_vec3((origin + pose.quat() * low.midpoint(high)).as_vec3());
        let middle = to_local * (widen(center) - origin);
        let half_extents = (high - middle).max(middle - low).to_array().map(round_up);
        Self { pose: pose.with_position(center), half_extents: V::from_vec3(half_extents.into()) }
    }

    fn volume(&self) -> f64 {
        widen(self.half_extents).element_product()
    }

    /// Surface area, then length. The volume of a flat box is only rounding, and cannot rank it.
    fn size(&self) -> [f64; 2] {
        let DVec3 { x, y, z } = widen(self.half_extents);
        [x * y + y * z + z * x, x + y + z]
    }
}

/// The rotation onto the eigenvectors of the covariance, by Jacobi's method.
pub(crate) fn principal_axes(points: &[DVec3]) -> DQuat {
    let mean = points.iter().sum::<DVec3>() / points.len() as f64;
    let outer = |p: DVec3| DMat3::from_cols(p * p.x, p * p.y, p * p.z);
    let covariance: DMat3 = points.iter().map(|&point| outer(point - mean)).sum();
    (0..3 * JACOBI_SWEEPS).fold(DQuat::IDENTITY, |rotation, step| {
        let [u, v] = plane(rotation, step % 3);
        let spread = u.dot(covariance * u) - v.dot(covariance * v);
        turned(rotation, step % 3, 0.5 * libm::atan2(2.0 * u.dot(covariance * v), spread))
    })
}

/// A rotation that takes z to the normal of the largest face.
fn on_face(hull: &Hull) -> DQuat {
    let areas = hull.faces.iter().map(|face| hull.area(face));
    let largest = areas.max_by(|a, b| a.length().total_cmp(&b.length()));
    let normal = largest.unwrap_or_default().normalize_or(DVec3::Z);
    // Either side of the face will do, and glam's half turn would use the platform's sine.
    DQuat::from_rotation_arc(DVec3::Z, if normal.z < 0.0 { -normal } else { normal })
}

/// The two axes of a rotated frame other than `axis`, in right-handed order.
fn plane(rotation: DQuat, axis: usize) -> [DVec3; 2] {
    [1, 2].map(|k| rotation * DVec3::AXES[(axis + k) % 3])
}

fn turned(rotation: DQuat, axis: usize, angle: f64) -> DQuat {
    (rotation * crate::math::trig::rotation(DVec3::AXES[axis], angle)).normalize()
}

/// The frame turned about one of its axes so that the points' shadow fits the smallest rectangle.
fn tightened(rotation: DQuat, axis: usize, points: &[DVec3]) -> DQuat {
    let [u, v] = plane(rotation, axis);
    let shadow: Vec<_> = points.iter().map(|p| DVec2::new(p.dot(u), p.dot(v)).as_vec2()).collect();
    let ring = hull_2d(&shadow);
    let corner = |i: usize| ring[i % ring.len()].as_dvec2();
    // The corners that are farthest along the edge, across it and against it. They only move forward.
    let mut jaws = [0; 3];
    let mut best_area = f64::INFINITY;
    let mut best_along = DVec2::X;
    for edge in 0..ring.len() {
        let along = (corner(edge + 1) - corner(edge)).normalize_or(DVec2::X);
        let mut at = edge + 1;
        for (jaw, direction) in jaws.iter_mut().zip([along, along.perp(), -along]) {
            at = at.max(*jaw);
            while (corner(at + 1) - corner(at)).dot(direction) > 0.0 {
                at += 1;
            }
            *jaw = at;
        }
        let [right, top, left] = jaws.map(corner);
        let area = (right - left).dot(along) * (top - corner(edge)).dot(along.perp());
        if area < best_area {
            best_area = area;
            best_along = along;
        }
    }
    turned(rotation, axis, libm::atan2(best_along.y, best_along.x))
}

#[cfg(test)]
mod tests {
    use glam::{Quat, vec2, vec3};

    use super::*;

    fn fitted<V: Vector>(points: &[V]) -> Obb<V> {
        let obb = Obb::from_points(points).unwrap();
        let limit = widen(obb.half_extents()) + 1e-14 * widen(obb.half_extents()).max_element();
        for &point in points {
            let local = obb.pose().quat().inverse() * (widen(point) - widen(obb.pose().position()));
            assert!(local.abs().cmple(limit).all(), "{point} is outside {obb:?}");
        }
        obb
    }

    #[test]
    fn rotated_cubes_bricks_plates_and_rods_are_recovered() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut random = || vec3(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
        let sizes = [Vec3::ONE, vec3(1.0, 2.0, 5.0), vec3(0.0, 1.0, 1.0), vec3(0.0, 0.0, 3.0)];
        for size in sizes.repeat(25) {
            let (turn, center) = (Quat::from_scaled_axis(random() * 3.0), random() * 10.0);
            let corner = |i: i32| vec3((i & 1) as f32, (i >> 1 & 1) as f32, (i >> 2) as f32);
            let mut points: Vec<_> = (0..8).map(|i| corner(i) * 2.0 - 1.0).collect();
            points.extend((0..40).map(|_| random().abs()));
            points.iter_mut().for_each(|point| *point = turn * (*point * size) + center);
            let mut found = fitted(&points).half_extents().to_array();
            found.sort_by(f32::total_cmp);
            assert!(size.abs_diff_eq(found.into(), 1e-4), "{found:?} for {size}");
        }
    }

    #[test]
    fn the_box_is_never_larger_than_the_axis_aligned_one() {
        let mut rng = fastrand::Rng::with_seed(2);
        for count in 1..200 {
            let mut site = || rng.i32(0..4) as f32;
            let points: Vec<_> = (0..=count % 20).map(|_| vec3(site(), site(), site())).collect();
            let aligned = Aabb::from_points(&points).unwrap().half_extents();
            assert!(fitted(&points).half_extents().element_product() <= aligned.element_product());
        }
    }

    #[test]
    fn no_angle_gives_a_smaller_rectangle() {
        let mut rng = fastrand::Rng::with_seed(3);
        for count in 1..40 {
            let points: Vec<_> = (0..count).map(|_| vec2(rng.f32() * 3.0, rng.f32())).collect();
            let area = fitted(&points).half_extents().element_product();
            for turn in (0..160).map(|step| Vec2::from_angle(step as f32 * 0.01)) {
                let turned: Vec<_> = points.iter().map(|&point| turn.rotate(point)).collect();
                let other = Aabb::from_points(&turned).unwrap().half_extents().element_product();
                assert!(area <= other + 1e-6);
            }
        }
    }
}
