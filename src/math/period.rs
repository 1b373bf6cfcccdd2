//! Space that repeats.
//!
//! Searches keep everything in the *primary box*, which is centred on the origin, because wrapping a
//! point into that box is exact.

use std::marker::PhantomData;

use glam::{BVec3A, DVec3, Vec2, Vec3, Vec3A};

use super::{Aabb3, DAabb, MAX_LENGTH, Pose, Vector, widen};
use crate::error::{Error, Result};
use crate::math::tolerance::{LEVEL_SLOPE, PADDING_PERIOD};

/// How many periods a query goes along its path.
const MAX_PATH_PERIODS: f64 = 64.0;
/// How many periods a query reaches from the middle of its shape.
const MAX_PROBE_PERIODS: f64 = 2.0;

/// The lengths after which space repeats, axis by axis. The default repeats on none.
///
/// Everything then has an *image* at each whole number of periods from itself.
///
/// ```
/// use jostle::{Period2, glam::vec2};
///
/// let corridor = Period2::new(vec2(10.0, 0.0))?;
/// let (me, you) = (vec2(9.5, 1.0), vec2(0.5, 2.0));
/// assert_eq!(corridor.image_offset(me, you), vec2(10.0, 0.0));
/// assert_eq!(corridor.displacement(me, you), vec2(1.0, 1.0));
/// assert_eq!(corridor.wrap(vec2(-1.0, -1.0)), vec2(9.0, -1.0));
/// # Ok::<(), jostle::Error>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq)]
#[doc(alias("boxsize", "torus", "PBC"))]
pub struct Period<V> {
    /// Both are 0 on an open axis.
    lengths: Vec3A,
    inverse: Vec3A,
    dim: PhantomData<V>,
}

/// A [`Period`] in 2D.
pub type Period2 = Period<Vec2>;
/// A [`Period`] in 3D.
pub type Period3 = Period<Vec3>;

impl<V: Vector> Period<V> {
    /// Space that repeats after these lengths. An axis with 0 is open.
    ///
    /// # Errors
    /// Unless each is 0, or from 1e-17 to 1e17.
    pub fn new(lengths: V) -> Result<Self> {
        let is_valid = |length| length == 0.0 || (1.0 / MAX_LENGTH..=MAX_LENGTH).contains(&length);
        if !lengths.to_vec3().to_array().into_iter().all(is_valid) {
            let remedy = "use a length from 1e-17 to 1e17 for each axis, or 0 for an open one";
            return Err(Error::invalid("period", lengths, remedy));
        }
        Ok(Self::trusted(lengths.to_vec3()))
    }

    pub(crate) fn trusted(lengths: Vec3) -> Self {
        let lengths = Vec3A::from(lengths).abs();
        let inverse = Vec3A::select(lengths.cmpgt(Vec3A::ZERO), lengths.recip(), Vec3A::ZERO);
        Self { lengths, inverse, dim: PhantomData }
    }

    /// The length along each axis, or 0.
    #[inline]
    pub fn lengths(&self) -> V {
        V::from_vec3(self.lengths.into())
    }

    /// The whole periods to add to `to` for its image that is nearest to `from`.
    #[inline]
    pub fn image_offset(&self, from: V, to: V) -> V {
        V::from_vec3(self.whole((from - to).to_vec3().into()).into())
    }

    /// The shortest way from one point to an image of another.
    #[inline]
    pub fn displacement(&self, from: V, to: V) -> V {
        V::from_vec3(self.centered((to - from).to_vec3()))
    }

    /// The image of a point that is from 0 up to the period on each axis that has one.
    #[inline]
    pub fn wrap(&self, point: V) -> V {
        let centered = Vec3A::from(self.centered(point.to_vec3()));
        let raised = Vec3A::select(centered.cmplt(Vec3A::ZERO), centered + self.lengths, centered);
        V::from_vec3(Vec3A::select(raised.cmpeq(self.lengths), Vec3A::ZERO, raised).into())
    }

    #[inline(always)]
    pub(crate) fn to_3d(self) -> Period3 {
        Period { lengths: self.lengths, inverse: self.inverse, dim: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn is_open(&self) -> bool {
        self.lengths == Vec3A::ZERO
    }

    #[inline(always)]
    pub(crate) fn axes(&self) -> BVec3A {
        self.lengths.cmpgt(Vec3A::ZERO)
    }

    /// The lengths, with infinity for an open axis.
    #[inline(always)]
    pub(crate) fn spans(&self) -> Vec3A {
        Vec3A::select(self.axes(), self.lengths, Vec3A::INFINITY)
    }

    /// The whole periods that are nearest to `vector`, while they are fewer than four million.
    #[inline(always)]
    pub(crate) fn whole(&self, vector: Vec3A) -> Vec3A {
        // Adding this leaves no fraction, and rounds alike on every platform.
        const NO_FRACTION: f32 = 12_582_912.0;
        (vector * self.inverse + NO_FRACTION - NO_FRACTION) * self.lengths
    }

    /// The exact image of a point in the primary box, or within rounding of it.
    #[inline]
    pub(crate) fn centered(&self, point: Vec3) -> Vec3 {
        let near = Vec3A::from(point);
        // Up to two whole periods can be taken off with no rounding.
        if (near * self.inverse).abs().max_element() < 2.4 {
            return (near - self.whole(near)).into();
        }
        Vec3::from_array(std::array::from_fn(|axis| match self.lengths[axis] {
            0.0 => point[axis],
            length => libm::remainderf(point[axis], length),
        }))
    }

    /// What a box with coordinates of this size needs on each axis, once it is moved by whole periods.
    #[inline(always)]
    pub(crate) fn padding(&self, magnitude: Vec3A) -> Vec3A {
        Vec3A::select(self.axes(), (magnitude + self.lengths) * PADDING_PERIOD, Vec3A::ZERO)
    }

    /// Whether a box is less than half a period wide, so that two such meet in only one way.
    #[inline(always)]
    pub(crate) fn fits(&self, min: Vec3A, max: Vec3A) -> bool {
        ((max - min).cmplt(self.lengths * 0.5) | !self.axes()).all()
    }

    /// For a body that does not [fit](Self::fits).
    #[cold]
    pub(crate) fn too_wide(&self, min: Vec3, max: Vec3) -> Error {
        let remedy = format!(
            "it could meet two images of another, so keep it and its margin under half of the period {}, and within 100,000 periods of the origin",
            self.lengths()
        );
        Error::invalid("size", V::from_vec3(max - min), &remedy)
    }

    pub(crate) fn check_radius(&self, radius: f32) -> Result<()> {
        if 2.0 * radius < self.spans().min_element() {
            return Ok(());
        }
        let remedy = format!(
            "it could reach two images of a target, so keep it under half of the period {}",
            self.lengths()
        );
        Err(Error::invalid("radius", radius, &remedy))
    }

    /// Refuses a half-space that is not its own image.
    pub(crate) fn check_plane(&self, normal: DVec3) -> Result<()> {
        if (0..3).all(|axis| self.lengths[axis] == 0.0 || normal[axis].abs() <= LEVEL_SLOPE) {
            return Ok(());
        }
        let remedy = format!(
            "the images of this half-space would fill all space, so lay it along the axes of the period {}",
            self.lengths()
        );
        Err(Error::invalid("normal", V::from_vec3(normal.as_vec3()), &remedy))
    }

    /// Refuses a cast that [`Period3::images`] would not follow to its end.
    pub(crate) fn check_motion(&self, motion: V) -> Result<()> {
        if self.to_3d().max_time(widen(motion)) >= 1.0 {
            return Ok(());
        }
        Err(Error::invalid("motion", motion, "cast through at most 64 periods"))
    }
}

impl Period3 {
    /// How many times a query may be moved by `motion`.
    fn max_time(&self, motion: DVec3) -> f64 {
        MAX_PATH_PERIODS / (motion.abs() * self.inverse.as_dvec3()).max_element()
    }

    /// A box as it stands towards the primary box, when it is to meet the images at `shift`.
    pub(crate) fn towards_primary(&self, aabb: Aabb3, shift: DVec3) -> Aabb3 {
        let padding = self.padding(shift.abs().as_vec3a()).as_dvec3();
        let [min, max] = [aabb.min(), aabb.max()].map(|corner| corner.as_dvec3() - shift);
        DAabb { min: min - padding, max: max + padding }.outward()
    }

    /// Visits the whole periods by which `held` can be shifted to touch `probe + t * motion`, for a `t`
    /// up to `limit`, earlier ones early. `visit` gets the limit and returns the new one, and a negative
    /// one ends the search.
    pub(crate) fn images(
        &self,
        held: Aabb3,
        (probe, motion): (Aabb3, Vec3),
        limit: f32,
        visit: &mut dyn FnMut(DVec3, f32) -> f32,
    ) -> f32 {
        let lengths = self.lengths.as_dvec3();
        let motion = motion.as_dvec3();
        let center = probe.center();
        let widest = lengths * MAX_PROBE_PERIODS;
        let padding =
            self.padding(Vec3A::from(center).abs() + self.lengths * MAX_PATH_PERIODS as f32);
        let half = (probe.half_extents().as_dvec3() + padding.as_dvec3()).min(widest);
        let [min, max] = [held.min(), held.max()].map(|it| it.as_dvec3().clamp(-widest, widest));
        let center = center.as_dvec3();
        let near = DAabb { min: center - half - max, max: center + half - min };
        let limit = limit.min((self.max_time(motion) as f32).next_up());
        let mut search = ImageSearch { lengths, near, motion, limit, visit };
        search.along(0, DVec3::ZERO, [0.0, f64::INFINITY]);
        search.limit
    }
}

struct ImageSearch<'a> {
    lengths: DVec3,
    /// The shifts that touch at the start.
    near: DAabb,
    motion: DVec3,
    limit: f32,
    visit: &'a mut dyn FnMut(DVec3, f32) -> f32,
}

impl ImageSearch<'_> {
    /// Chooses the shift along this axis and the later ones, for a span of time.
    fn along(&mut self, axis: usize, mut shift: DVec3, [from, to]: [f64; 2]) {
        let to = to.min(self.limit.into());
        if from > to {
            return;
        } else if axis == 3 {
            self.limit = (self.visit)(shift, self.limit);
            return;
        } else if self.lengths[axis] == 0.0 {
            return self.along(axis + 1, shift, [from, to]);
        }
        let length = self.lengths[axis];
        let speed = self.motion[axis];
        let (min, max) = (self.near.min[axis], self.near.max[axis]);
        let [start, end] = [from, to].map(|time| if speed == 0.0 { 0.0 } else { speed * time });
        let first = ((min + start.min(end)) / length).ceil();
        let last = ((max + start.max(end)) / length).floor();
        let count = (last - first + 1.0).min(2.0 * MAX_PATH_PERIODS) as u32;
        for step in (0..count).map(f64::from) {
            shift[axis] = length * if speed < 0.0 { last - step } else { first + step };
            let [one, other] = [min, max].map(|side| (shift[axis] - side) / speed);
            let times = if speed == 0.0 { [from, to] } else { [one.min(other), one.max(other)] };
            if times[0] > self.limit.into() {
                break;
            }
            self.along(axis + 1, shift, [times[0].max(from), times[1].min(to)]);
        }
    }
}

impl<V: Vector> Pose<V> {
    #[inline(always)]
    pub(crate) fn shifted(self, offset: V) -> Self {
        self.with_position(self.position() + offset)
    }
}

impl<V: Vector> std::fmt::Debug for Period<V> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Period").field(&self.lengths()).finish()
    }
}
