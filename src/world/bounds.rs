//! A body's padded bounds. Those of spheres, capsules and boxes take a short cut in single precision.

use glam::{Vec3, Vec3A, Vec3Swizzles, Vec4};

use super::body_set::{Bodies, Lookahead};
use crate::broad::Volumes;
use crate::math::tolerance::{PADDING, PADDING_SINGLE};
use crate::math::{Pose, Vector, round_up, widen};
use crate::protocol::proxy::NO_RADIUS;
use crate::query::Posed;
use crate::shape::{Geometry, Shape};

impl<V: Vector> Bodies<'_, V> {
    /// Bounds about a body, its sweep from `start` and all that it looks ahead to. They meet another's
    /// whenever the two have a result, in a world with this `margin`.
    #[inline(always)]
    pub(super) fn volumes(
        &self,
        body: u32,
        margin: f32,
        start: Option<Pose<V>>,
    ) -> Option<Volumes> {
        let shape = self.slots[body as usize].shape.as_ref()?;
        let pose = &self.poses[body as usize];
        match (self.lookahead(body), start) {
            (None, None) => padded(shape, pose, margin),
            (None, Some(start)) => swept(shape, [&start, pose], margin),
            (Some(lookahead), _) => looking_ahead(shape, pose, start, margin, lookahead),
        }
    }
}

#[inline(never)]
fn looking_ahead<V: Vector>(
    shape: &Shape<V>,
    pose: &Pose<V>,
    start: Option<Pose<V>>,
    margin: f32,
    lookahead: Lookahead<V>,
) -> Option<Volumes> {
    // Bounds hold half of the margin that they are given.
    let margin = margin + 2.0 * lookahead.margin;
    let volumes = match start {
        Some(start) => swept(shape, [&start, pose], margin)?,
        None => padded(shape, pose, margin)?,
    };
    if lookahead.motion == V::default() {
        return Some(volumes);
    }
    let reach = Posed::trusted(shape, *pose).speculative_reach(widen(lookahead.motion));
    let reach = to_vec3a(V::from_vec3(Vec3::splat(round_up(reach))));
    let halfway = to_vec3a(lookahead.motion) * 0.5;
    let (min, max) = (volumes.min + (halfway - reach), volumes.max + (halfway + reach));
    Some(Volumes { min, max, sphere: volumes.sphere.with_w(NO_RADIUS) })
}

/// As [`Posed::padded_bounds`].
#[inline(always)]
fn padded<V: Vector>(shape: &Shape<V>, pose: &Pose<V>, margin: f32) -> Option<Volumes> {
    of_rounded_box(shape, pose, margin).or_else(|| of_any_shape(shape, pose, margin))
}

/// Bounds about all that a shape passes through between two poses.
#[inline(never)]
fn swept<V: Vector>(shape: &Shape<V>, poses: [&Pose<V>; 2], margin: f32) -> Option<Volumes> {
    let [start, end] = [padded(shape, poses[0], margin)?, padded(shape, poses[1], margin)?];
    let mut min = start.min.min(end.min);
    let mut max = start.max.max(end.max);
    if poses[0].rotation() != poses[1].rotation() {
        let [from, to] = poses.map(|pose| to_vec3a(pose.position()));
        // A shape that turns stays within its reach of its position. The slack is wider than the narrow
        // phase's tolerance, and than the rounding of the sums below.
        let reach = shape.reach() * 1.01 + margin + from.abs().max(to.abs()) * (2.0 * f32::EPSILON);
        let reach = to_vec3a(V::from_vec3(reach.into()));
        min = min.min(from.min(to) - reach);
        max = max.max(from.max(to) + reach);
    }
    Some(Volumes { min, max, sphere: end.sphere.with_w(NO_RADIUS) })
}

#[inline(always)]
fn to_vec3a<V: Vector>(vector: V) -> Vec3A {
    vector.to_vec3().into()
}

#[inline(never)]
fn of_any_shape<V: Vector>(shape: &Shape<V>, pose: &Pose<V>, margin: f32) -> Option<Volumes> {
    let (aabb, sphere) = Posed::trusted(shape, *pose).padded_bounds(margin)?;
    let sphere = to_vec3a(sphere.center()).extend(sphere.radius());
    Some(Volumes { min: to_vec3a(aabb.min()), max: to_vec3a(aabb.max()), sphere })
}

/// The bounds of a sphere, a capsule or a box. It is `None` for any other shape, and as for
/// [`rotated_half_extents`].
#[inline(always)]
fn of_rounded_box<V: Vector>(shape: &Shape<V>, pose: &Pose<V>, margin: f32) -> Option<Volumes> {
    let Geometry::Convex(convex) = shape.geometry() else { return None };
    let half = convex.core.as_box()?.as_vec3a();
    let half = if convex.upright { half } else { rotated_half_extents(half, pose)? };
    let size = convex.extent.size as f32;
    let padding =
        (size + margin) * (PADDING + PADDING_SINGLE) as f32 + margin * 0.5 + f32::MIN_POSITIVE;
    let center = to_vec3a(pose.position());
    let half = half + (convex.radius as f32 + padding) + center.abs() * f32::EPSILON;
    let half = if V::DIM == 2 { half * Vec3A::new(1.0, 1.0, 0.0) } else { half };
    Some(Volumes { min: center - half, max: center + half, sphere: center.extend(size + padding) })
}

/// The half extents of the axis-aligned box about a rotated one. It is `None` for a quaternion whose
/// squares might leave the range of `f32`.
#[inline(always)]
fn rotated_half_extents<V: Vector>(half: Vec3A, pose: &Pose<V>) -> Option<Vec3A> {
    let turn = Vec4::from_array(pose.turn());
    if V::DIM == 2 {
        return Some(half * turn.x.abs() + half.yxz() * turn.y.abs());
    }
    let length_squared = turn.length_squared();
    if !(1e-6..1e6).contains(&length_squared) {
        return None;
    }
    let axis = Vec3A::from_vec4(turn);
    let scaled = Vec3A::from_vec4(turn * (2.0 / length_squared));
    let squares = axis * scaled;
    let products = axis.yzx() * scaled.zxy();
    let sines = scaled * turn.w;
    // The terms are the rotation matrix's diagonal, and the two cycles of entries beside it.
    Some(
        (1.0 - squares.yzx() - squares.zxy()).abs() * half
            + (products - sines).zxy().abs() * half.yzx()
            + (products + sines).yzx().abs() * half.zxy(),
    )
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec2};

    use super::*;

    fn assert_hold_and_are_tight<V: Vector>(rotation: impl Fn(Vec4) -> V::Rotation) {
        let mut rng = fastrand::Rng::with_seed(1);
        for trial in 0..30_000 {
            let [size, distance, turn] = [(); 3].map(|()| 10_f32.powi(rng.i32(-16..16)));
            let mut vector = || Vec4::from_array([(); 4].map(|()| (rng.f32() * 2.0 - 1.0).powi(3)));
            let half = vector().abs() * size;
            let shape = match trial % 4 {
                0 => Shape::<V>::sphere(half.x),
                1 => Shape::capsule(half.x, half.y),
                2 => Shape::aabb(V::from_vec3(half.truncate())),
                _ => Shape::cuboid(V::from_vec3(half.truncate())),
            };
            let shape = shape.unwrap();
            let margin = if trial % 3 == 0 { half.w } else { 0.0 };
            let position = V::from_vec3(vector().truncate() * distance);
            let turn = rotation(vector() * if trial % 5 == 0 { turn } else { 3.0 });
            let posed = shape.at(Pose::new(position, turn)).unwrap();
            let Some(Volumes { min, max, sphere }) = of_rounded_box(&shape, &posed.pose(), margin)
            else {
                let squared = Vec4::from_array(posed.pose().turn()).length_squared();
                assert!(!(0.01..100.0).contains(&squared));
                continue;
            };

            let center = posed.position();
            let frame = posed.frame(center);
            let padding = shape.padding() + f64::from(margin) * (0.5 + PADDING);
            let needed = posed.geometry().aabb(&frame).unwrap().grown(padding).max;
            let slack = (needed.max_element() + center.abs().max_element()) * 1e-5 + 1e-37;
            for found in [max.as_dvec3() - center, center - min.as_dvec3()] {
                let spare = (found - needed).to_array();
                assert!(spare[..V::DIM].iter().all(|it| (0.0..=slack).contains(it)), "{posed:?}");
            }
            let spare = f64::from(sphere.w) - (posed.geometry().extent().size + padding);
            assert!((0.0..=slack).contains(&spare) && sphere.truncate() == position.to_vec3());
        }
    }

    #[test]
    fn the_short_cut_holds_the_padded_shape_and_little_more() {
        assert_hold_and_are_tight::<Vec2>(|turn| turn.x);
        assert_hold_and_are_tight::<Vec3>(Quat::from_vec4);
    }
}
