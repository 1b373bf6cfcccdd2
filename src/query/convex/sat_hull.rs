//! The separating axis test for a small hull and a box or a segment, in place of EPA.
//!
//! In the box's frame, an edge of the hull gives an axis with one of the box's only if its two
//! faces look to opposite sides along that: the test on the Gauss map of Gregorius, "The separating
//! axis test between convex polyhedra" (2013). The axis is then the blend of those faces' normals
//! that is perpendicular to the box's edge.
//!
//! All the axes are ranked in single precision, eight at a time. Only the best is measured in
//! double precision, and that overlap parts the shapes whichever axis was taken. Every operation is
//! exactly rounded, so the choice is the same at every SIMD level.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};
use glam::{DVec3, Mat3, Vec3, Vec4};

use super::closed_form::on_segments;
use super::pair::{Axis, ConvexPair};
use crate::math::tolerance::{LIKE_SIZES, SINGLE_RANKING};
use crate::math::{Isometry, higher, signed_square};
use crate::shape::{Core, HullPlanes, Placed, Planes, Polytope};
use crate::util::simd::level;

/// A hull and the other core, in the hull's frame.
pub(crate) struct HullAndBox<'a> {
    pair: &'a ConvexPair<'a>,
    is_hull_first: bool,
    polytope: &'a Polytope,
    planes: &'a HullPlanes,
    box_in_hull: Isometry,
    half: DVec3,
}

/// What sets a gap.
#[derive(Clone, Copy)]
enum Feature {
    HullFace(usize),
    /// Its normal, from the hull to the box.
    BoxFace(DVec3),
    /// An edge of the hull, by its place in the list, and an axis of the box.
    Edges {
        edge: usize,
        axis: usize,
    },
}

/// How the distance between the cores stands to a limit.
pub(super) enum Outcome {
    Beyond,
    Within(Axis),
    /// It is too near the limit to tell, or the cores are apart and nearest at a corner and an edge.
    Undecided,
}

/// The box in single precision, in units of the hull's reach.
struct RoundedBox {
    axes: Mat3,
    center: Vec3,
    half: Vec3,
}

impl<'a> HullAndBox<'a> {
    /// `None` unless the pair is of those kinds, and of sizes that single precision can rank the axes of.
    #[inline(always)]
    pub fn new(pair: &'a ConvexPair<'a>) -> Option<Self> {
        let is_hull_first = matches!(pair.a.convex.core, Core::Hull { .. });
        let (hull, other) = if is_hull_first { (pair.a, pair.b) } else { (pair.b, pair.a) };
        let Core::Hull { polytope, scale: None } = &hull.convex.core else { return None };
        let half = other.convex.core.as_box()?;
        let box_in_hull = hull.frame.local(other.frame);
        let scale = hull.convex.extent.reach + other.convex.extent.reach;
        let planes = polytope.planes().filter(|_| scale <= LIKE_SIZES * pair.size())?;
        Some(Self { pair, is_hull_first, polytope, planes, box_in_hull, half })
    }

    /// How far from the truth a gap in single precision may be.
    #[inline(always)]
    fn error(&self) -> f64 {
        let offset = self.box_in_hull.position.abs().element_sum();
        SINGLE_RANKING * (self.planes.reach + self.half.element_sum() + offset)
    }

    /// The signed distance between the cores, if that is clearly within `limit`.
    pub(super) fn contact(&self, limit: f64) -> Outcome {
        let error = self.error();
        let (estimate, feature) = self.widest(limit + error);
        if estimate > limit + error {
            return Outcome::Beyond;
        }
        let axis = self.measured(feature);
        let is_exact = axis.gap < -error || (axis.on_a.is_some() && axis.gap < limit - error);
        if is_exact && axis.gap >= estimate - error {
            Outcome::Within(axis)
        } else {
            Outcome::Undecided
        }
    }

    /// The axis of least overlap, for cores that are known to touch.
    pub fn best_axis(&self) -> Option<Axis> {
        let (estimate, feature) = self.widest(f64::INFINITY);
        Some(self.measured(feature)).filter(|axis| axis.gap >= estimate - self.error())
    }

    /// The widest gap, to within the error. It stops at the faces if they show more than `enough`.
    #[inline(always)]
    fn widest(&self, enough: f64) -> (f64, Feature) {
        let reach = self.planes.reach;
        let rounded = self.rounded();
        let mut widest = (f64::MIN, Feature::HullFace(0));
        dispatch!(level(), simd => {
            // A segment has no faces.
            if self.half.cmpgt(DVec3::ZERO).bitmask().count_ones() > 1 {
                let face = widest_box_face(simd, &self.planes.corners, &rounded);
                let normal = self.box_in_hull.rotation.col(face.axis) * face.sign;
                widest = (f64::from(face.gap) * reach, Feature::BoxFace(normal));
            }
            if widest.0 <= enough {
                let (gap, face) = widest_face(simd, &self.planes.faces, &rounded);
                widest = higher(widest, (f64::from(gap) * reach, Feature::HullFace(face)));
            }
            if widest.0 <= enough {
                // A face wins a tie with a pair of edges.
                let to_beat = (widest.0 + self.error() / 4.0) / reach;
                if let Some((gap, edges)) = widest_edges(simd, self.planes, &rounded, to_beat as f32) {
                    widest = (f64::from(gap) * reach, edges);
                }
            }
        });
        widest
    }

    #[inline(always)]
    fn rounded(&self) -> RoundedBox {
        let per_reach = self.planes.reach.recip();
        RoundedBox {
            axes: self.box_in_hull.rotation.as_mat3(),
            center: (self.box_in_hull.position * per_reach).as_vec3(),
            half: (self.half * per_reach).as_vec3(),
        }
    }

    /// The gap along a feature's normal, in double precision and in the pair's order.
    #[inline(always)]
    fn measured(&self, feature: Feature) -> Axis {
        let normal = match feature {
            Feature::HullFace(face) => self.polytope.faces[face].normal,
            Feature::BoxFace(normal) => normal,
            Feature::Edges { edge, axis } => self.normal_of_edges(edge, axis),
        };
        let top = self.polytope.map.support(normal);
        let corner = self.half.copysign(-self.box_in_hull.local_vector(normal));
        let lowest = self.box_in_hull.point(corner);
        let gap = (lowest - top).dot(normal);
        let on_hull = match feature {
            Feature::HullFace(face) => {
                Some(lowest - normal * gap).filter(|&foot| self.is_on_face(face, foot))
            }
            Feature::BoxFace(_) => Some(top),
            Feature::Edges { edge, axis } => {
                let box_edge_middle = lowest - self.box_in_hull.rotation.col(axis) * corner[axis];
                Some(self.nearest_on_edge(edge, axis, box_edge_middle))
            }
        };
        let is_on_box = |on_hull: &DVec3| {
            let on_box = self.box_in_hull.local_point(on_hull + normal * gap);
            (on_box.abs() - self.half).max_element() <= self.pair.tolerance()
        };
        let on_hull = on_hull.filter(is_on_box);
        let Placed { frame, .. } = if self.is_hull_first { self.pair.a } else { self.pair.b };
        let (sign, to_a) = if self.is_hull_first { (1.0, 0.0) } else { (-1.0, gap) };
        let on_a = on_hull.map(|on_hull| frame.point(on_hull + normal * to_a));
        Axis { gap, normal: frame.vector(normal * sign), on_a }
    }

    /// The blend of the normals at an edge of the hull that is perpendicular to an axis of the box.
    #[inline(always)]
    fn normal_of_edges(&self, edge: usize, axis: usize) -> DVec3 {
        let faces = self.planes.edge_list[edge].faces;
        let [first, second] = faces.map(|face| self.polytope.faces[face as usize].normal);
        // The weights are those that were ranked, which matters where the two edges are parallel.
        let along = self.box_in_hull.rotation.col(axis).as_vec3();
        let weight = |normal: DVec3| f64::from(normal.as_vec3().dot(along).abs());
        (first * weight(second) + second * weight(first)).normalize_or(first)
    }

    /// The point of an edge of the hull that is nearest an edge of the box, which runs along `axis`.
    #[inline(always)]
    fn nearest_on_edge(&self, edge: usize, axis: usize, box_edge_middle: DVec3) -> DVec3 {
        let ends = self.planes.edge_list[edge].ends;
        let [from, to] = ends.map(|end| self.polytope.map.points()[end as usize]);
        let (along, length) = (to - from).normalize_and_length();
        let middle = from.midpoint(to);
        let box_axis = self.box_in_hull.rotation.col(axis);
        let (offset, _) =
            on_segments(box_edge_middle - middle, along, length / 2.0, box_axis, self.half[axis]);
        middle + along * offset
    }

    /// Whether a point of a face's plane is on that face.
    #[inline(always)]
    fn is_on_face(&self, face: usize, point: DVec3) -> bool {
        let face = &self.polytope.faces[face];
        let rim = &self.polytope.corners[face.corners()];
        let at = |corner: &u32| self.polytope.map.points()[*corner as usize];
        let tolerance = self.pair.tolerance();
        let mut from = at(&rim[rim.len() - 1]);
        let mut is_within = true;
        for to in rim.iter().map(at) {
            let inset = (to - from).cross(point - from).dot(face.normal);
            is_within &= signed_square(inset) >= -tolerance * tolerance * to.distance_squared(from);
            from = to;
        }
        is_within
    }
}

impl RoundedBox {
    /// How far its middle is above each plane.
    #[inline(always)]
    fn heights<S: Simd>(&self, simd: S, planes: &Planes) -> f32x8<S> {
        dot(simd, planes, self.center) - f32x8::load_array(simd, planes[3])
    }

    /// The planes' normals in its frame.
    #[inline(always)]
    fn normals<S: Simd>(&self, simd: S, planes: &Planes) -> [f32x8<S>; 3] {
        let Mat3 { x_axis, y_axis, z_axis } = self.axes;
        [dot(simd, planes, x_axis), dot(simd, planes, y_axis), dot(simd, planes, z_axis)]
    }
}

#[inline(always)]
fn dot<S: Simd>(simd: S, rows: &[[f32; 8]], vector: Vec3) -> f32x8<S> {
    f32x8::load_array(simd, rows[0]) * vector.x
        + f32x8::load_array(simd, rows[1]) * vector.y
        + f32x8::load_array(simd, rows[2]) * vector.z
}

/// The highest of eight numbers.
#[inline(always)]
fn highest<S: Simd>(numbers: f32x8<S>) -> f32 {
    let numbers = numbers.to_array();
    Vec4::from_slice(&numbers[..4]).max(Vec4::from_slice(&numbers[4..])).max_element()
}

/// A face of the box, and the gap there.
struct BoxFace {
    gap: f32,
    axis: usize,
    /// It makes the axis point from the hull to the box.
    sign: f64,
}

#[inline(always)]
fn widest_box_face<S: Simd>(simd: S, corners: &[[[f32; 8]; 3]], other: &RoundedBox) -> BoxFace {
    let mut tops = [[f32x8::splat(simd, f32::MIN); 2]; 3];
    for eight in corners {
        for (axis, [along, against]) in tops.iter_mut().enumerate() {
            let heights = dot(simd, eight, other.axes.col(axis));
            *along = along.max(heights);
            *against = against.max(-heights);
        }
    }
    let mut widest = (f64::MIN, (0, 1.0));
    for (axis, tops) in tops.into_iter().enumerate() {
        let middle = other.center.dot(other.axes.col(axis));
        for (top, sign) in tops.into_iter().zip([1.0, -1.0]) {
            let gap = middle * sign - other.half[axis] - highest(top);
            widest = higher(widest, (gap.into(), (axis, sign.into())));
        }
    }
    let (gap, (axis, sign)) = widest;
    BoxFace { gap: gap as f32, axis, sign }
}

/// The highest score in each lane, and the tag that came with it.
struct Best<S: Simd> {
    scores: f32x8<S>,
    tags: f32x8<S>,
}

struct Winner {
    score: f32,
    tag: usize,
    lane: usize,
}

impl<S: Simd> Best<S> {
    #[inline(always)]
    fn above(simd: S, to_beat: f32) -> Self {
        Self { scores: f32x8::splat(simd, to_beat), tags: f32x8::splat(simd, -1.0) }
    }

    #[inline(always)]
    fn offer(&mut self, scores: f32x8<S>, is_valid: <f32x8<S> as SimdBase<S>>::Mask, tag: usize) {
        let wins = scores.simd_gt(self.scores) & is_valid;
        self.scores = wins.select(scores, self.scores);
        self.tags = wins.select(f32x8::splat(scores.simd, tag as u16 as f32), self.tags);
    }

    /// The highest of all, from the first lane in a tie. `None` if no offer won.
    #[inline(always)]
    fn winner(&self) -> Option<Winner> {
        let score = highest(self.scores);
        let lane = self.scores.simd_ge(score).to_bitmask().trailing_zeros() as usize % 8;
        let tag = self.tags.to_array()[lane];
        (tag >= 0.0).then_some(Winner { score, tag: tag as u16 as usize, lane })
    }
}

/// The widest gap at a face of the hull, and that face.
#[inline(always)]
fn widest_face<S: Simd>(simd: S, faces: &[Planes], other: &RoundedBox) -> (f32, usize) {
    let mut best = Best::above(simd, f32::MIN);
    for (run, planes) in faces.iter().enumerate() {
        let [x, y, z] = other.normals(simd, planes);
        let reach = x.abs() * other.half.x + y.abs() * other.half.y + z.abs() * other.half.z;
        best.offer(other.heights(simd, planes) - reach, reach.simd_ge(0.0), run);
    }
    // A spare lane repeats an earlier one, so it never wins.
    best.winner().map_or((f32::MIN, 0), |Winner { score, tag, lane }| (score, 8 * tag + lane))
}

/// The widest gap between an edge of the hull and one of the box, if any is wider than `to_beat`.
#[inline(always)]
fn widest_edges<S: Simd>(
    simd: S,
    hull: &HullPlanes,
    other: &RoundedBox,
    to_beat: f32,
) -> Option<(f32, Feature)> {
    let half = other.half;
    // Gaps are compared as signed squares.
    let mut best = Best::above(simd, to_beat * to_beat.abs());
    for (run, edges) in hull.edges.iter().enumerate() {
        let [first, second] = &edges.planes;
        let heights = [other.heights(simd, first), other.heights(simd, second)];
        // No gap is wider than that to the largest ball in the box.
        let height = heights[0].max(heights[1]);
        let farthest = height.max(height * f32x8::load_array(simd, edges.stretch));
        if !farthest.simd_gt(to_beat + half.min_element()).any_true() {
            continue;
        }
        let (first, second) = (other.normals(simd, first), other.normals(simd, second));
        for (axis, i, j) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
            if half[axis] == 0.0 {
                continue;
            }
            let weights = [second[axis].abs(), first[axis].abs()];
            let u = first[i] * weights[0] + second[i] * weights[1];
            let v = first[j] * weights[0] + second[j] * weights[1];
            let height = heights[0] * weights[0] + heights[1] * weights[1];
            let gap = height - u.abs() * half[i] - v.abs() * half[j];
            let squared = u * u + v * v;
            let is_axis = (first[axis] * second[axis]).simd_le(0.0) & squared.simd_gt(1e-20);
            best.offer(gap * gap.abs() / squared, is_axis, 3 * run + axis);
        }
    }
    let Winner { score, tag, lane } = best.winner()?;
    let gap = score.abs().sqrt().copysign(score);
    Some((gap, Feature::Edges { edge: tag / 3 * 8 + lane, axis: tag % 3 }))
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::super::gjk::Goal;
    use super::*;
    use crate::math::Pose3;
    use crate::shape::{Geometry, Shape3};

    #[test]
    fn the_depth_is_that_of_epa_at_random_and_square_poses() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut vector = move || Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
        let round: Vec<_> =
            (0..32).map(|_| vector().normalize() * Vec3::new(0.7, 0.4, 0.5)).collect();
        let lattice: Vec<_> = (0..40).map(|_| vector().round() * 0.5).collect();
        let hulls = [round, lattice].map(|points| Shape3::convex_hull(&points).unwrap());
        let others = [Vec3::new(0.5, 0.3, 0.4), Vec3::new(0.5, 0.0, 0.4), Vec3::Y * 0.5];
        let mut compared = 0;
        for (hull, half) in hulls.iter().flat_map(|hull| others.map(|half| (hull, half))) {
            let other = Shape3::cuboid(half).unwrap();
            for trial in 0..1000 {
                let turn = vector() * 3.0;
                let turn = if trial % 4 == 0 {
                    turn.round() * Vec3::Y * std::f32::consts::FRAC_PI_4
                } else {
                    turn
                };
                let pose = Pose3::new(vector() * 0.7, Quat::from_scaled_axis(turn));
                let frames = [Isometry::IDENTITY, other.frame(&pose, pose.position().as_dvec3())];
                let mut placed =
                    [(hull, &frames[0]), (&other, &frames[1])].map(|(shape, frame)| {
                        let Geometry::Convex(convex) = shape.geometry() else { unreachable!() };
                        Placed { convex, frame }
                    });
                placed.rotate_left(trial / 4 % 2);
                let pair = ConvexPair::new(placed[0], placed[1]);
                let test = HullAndBox::new(&pair).unwrap();
                let simplex = pair
                    .gjk(Goal { max_distance: 9.0, near_enough: pair.touch, threshold: 9.0 })
                    .unwrap();
                if simplex.squared > pair.touch * pair.touch {
                    match test.contact(9.0) {
                        Outcome::Within(axis) => {
                            assert!((axis.gap - simplex.squared.sqrt()).abs() < 1e-5)
                        }
                        Outcome::Undecided => {}
                        Outcome::Beyond => panic!("{half} at {pose:?}"),
                    }
                    continue;
                }
                let axis = test.best_axis().unwrap();
                assert!((axis.gap - pair.epa(&simplex).gap).abs() < 1e-5, "{half} at {pose:?}");
                compared += 1;
            }
        }
        assert!(compared > 2000, "{compared}");
    }
}
