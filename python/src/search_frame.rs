//! The coordinates of a search. The library finds candidates in single precision, with sizes that are
//! padded for that, and each candidate is then decided in double precision.

use jostle::glam::DVec3;

/// The origin is the median of about this many points, so that no outlier moves it.
const SAMPLES: usize = 63;

#[derive(Clone, Copy, Default)]
pub struct SearchFrame {
    origin: DVec3,
    /// It is 0 on an open axis.
    pub period: DVec3,
}

impl SearchFrame {
    pub fn new(points: &[DVec3], period: DVec3) -> Self {
        let sample = points.iter().step_by(points.len() / SAMPLES + 1);
        let sample: Vec<_> = sample.filter(|point| point.is_finite()).collect();
        let median = |axis: usize| {
            let mut values: Vec<_> = sample.iter().map(|point| point[axis]).collect();
            values.sort_by(f64::total_cmp);
            values.get(values.len() / 2).copied().unwrap_or(0.0)
        };
        Self { origin: DVec3::from_array([0, 1, 2].map(median)), period }
    }

    /// The whole periods that are nearest to `vector`.
    #[inline]
    pub fn whole_periods(&self, vector: DVec3) -> DVec3 {
        if self.period == DVec3::ZERO {
            return DVec3::ZERO;
        }
        let whole = (vector / self.period).round() * self.period;
        DVec3::select(self.period.cmpgt(DVec3::ZERO), whole, DVec3::ZERO)
    }

    /// The shortest way from one point to an image of another.
    #[inline]
    pub fn offset(&self, from: DVec3, to: DVec3) -> DVec3 {
        (to - from) - self.whole_periods(to - from)
    }

    /// What the library is given for a point.
    #[inline]
    pub fn local(&self, point: DVec3) -> DVec3 {
        self.offset(self.origin, point)
    }

    /// On each axis, more than rounding can move an image of a point that is at `local`.
    #[inline]
    pub fn padding(&self, local: DVec3) -> DVec3 {
        (local.abs() + self.period) * f64::from(f32::EPSILON)
    }
}

/// A length in single precision that is at least `length + padding`. A bad one is left for the library to
/// refuse.
#[inline]
pub fn padded(length: f64, padding: f64) -> f32 {
    if length >= 0.0 && padding.is_finite() {
        ((length + padding) * (1.0 + f64::from(f32::EPSILON))) as f32
    } else {
        length as f32
    }
}
