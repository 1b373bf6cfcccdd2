//! The pairs of spheres or boxes that touch.

use jostle::glam::{DVec3, Vec2, Vec3};
use jostle::{Aabb, Bounds, BroadPhase, Period, Sphere};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::arrays::{self, Array, Object};
use crate::columns::Column;
use crate::dimension::{Dimension, either, in_dimension};
use crate::error::{Result, invalid};
use crate::results::to_array;
use crate::runtime::{self, BackendChoice, PerProcess};
use crate::search_frame::{SearchFrame, padded};

/// The last call's broad phase and bounds, after the arguments of its back end. That keeps the device, the
/// memory, and what `auto` has learnt.
type Kept<V> = PerProcess<(BackendChoice, (BroadPhase<V>, Vec<Bounds<V>>))>;

trait Searched: Dimension {
    fn kept() -> &'static Kept<Self>;
}

impl Searched for Vec2 {
    fn kept() -> &'static Kept<Self> {
        static KEPT: Kept<Vec2> = PerProcess::new();
        &KEPT
    }
}

impl Searched for Vec3 {
    fn kept() -> &'static Kept<Self> {
        static KEPT: Kept<Vec3> = PerProcess::new();
        &KEPT
    }
}

pub fn drop_kept(py: Python) {
    Vec2::kept().replace(py, None);
    Vec3::kept().replace(py, None);
}

/// The sorted (n, 2) array of the spheres or circles that touch, the lower index first.
///
/// `radii` is one radius or one for each. With `period`, space repeats at that length on each axis whose
/// length is not 0. With `spaces`, an integer for each, only those in the same space pair, and
/// -1 is in them all.
#[pyfunction]
#[pyo3(signature = (centres, radii, backend="auto", *, period=None, spaces=None, pair_limit=None))]
pub fn sphere_pairs<'py>(
    centres: &Object<'py>,
    radii: &Object<'py>,
    backend: &str,
    period: Option<&Object<'py>>,
    spaces: Option<&Object<'py>>,
    pair_limit: Option<i64>,
) -> Result<Object<'py>> {
    let (py, centres) = (centres.py(), Array::new("centres", centres)?);
    let backend = BackendChoice::read(backend, pair_limit)?;
    let pairs = in_dimension!(centres.dim()?, V => {
        let centres = centres.vectors::<V>()?.list()?;
        let radii = Array::new("radii", radii)?.scalars()?.of(centres.len())?;
        Search::<V>::new(&centres, backend, period, spaces)?.run(py, Spheres { centres, radii })?
    });
    either!(pairs, pairs => Ok(pairs))
}

/// The sorted (n, 2) array of the axis-aligned boxes that touch, given their lowest and highest corners.
///
/// The other arguments are those of `sphere_pairs`.
#[pyfunction]
#[pyo3(signature = (mins, maxs, backend="auto", *, period=None, spaces=None, pair_limit=None))]
pub fn box_pairs<'py>(
    mins: &Object<'py>,
    maxs: &Object<'py>,
    backend: &str,
    period: Option<&Object<'py>>,
    spaces: Option<&Object<'py>>,
    pair_limit: Option<i64>,
) -> Result<Object<'py>> {
    let (py, mins) = (mins.py(), Array::new("mins", mins)?);
    let backend = BackendChoice::read(backend, pair_limit)?;
    let pairs = in_dimension!(mins.dim()?, V => {
        let mins = mins.vectors::<V>()?.list()?;
        let maxs = Array::new("maxs", maxs)?.vectors::<V>()?.of(mins.len())?;
        if let Some(row) = (0..mins.len()).find(|&row| mins[row].cmpgt(maxs.get(row)).any()) {
            return Err(invalid(format_args!("row {row}: mins is above maxs")));
        }
        Search::<V>::new(&mins, backend, period, spaces)?.run(py, Boxes { mins, maxs })?
    });
    either!(pairs, pairs => Ok(pairs))
}

trait Volumes: Send + Sync + 'static {
    /// Bounds that hold the volume despite rounding.
    fn bounds<V: Dimension>(&self, row: usize, frame: &SearchFrame) -> Bounds<V>;

    fn touch(&self, a: usize, b: usize, frame: &SearchFrame) -> bool;
}

struct Spheres {
    centres: Vec<DVec3>,
    radii: Column<f64>,
}

impl Volumes for Spheres {
    #[inline]
    fn bounds<V: Dimension>(&self, row: usize, frame: &SearchFrame) -> Bounds<V> {
        let centre = frame.local(self.centres[row]);
        let radius = padded(self.radii.get(row), frame.padding(centre).element_sum());
        Bounds::from_sphere(Sphere::new(V::narrow(centre), radius))
    }

    #[inline]
    fn touch(&self, a: usize, b: usize, frame: &SearchFrame) -> bool {
        let reach = self.radii.get(a) + self.radii.get(b);
        frame.offset(self.centres[a], self.centres[b]).length_squared() <= reach * reach
    }
}

struct Boxes {
    mins: Vec<DVec3>,
    maxs: Column<DVec3>,
}

impl Volumes for Boxes {
    #[inline]
    fn bounds<V: Dimension>(&self, row: usize, frame: &SearchFrame) -> Bounds<V> {
        let min = frame.local(self.mins[row]);
        let max = min + (self.maxs.get(row) - self.mins[row]);
        let padding = frame.padding(min.abs().max(max.abs()));
        Bounds::from_aabb(Aabb::new(V::narrow(min - padding), V::narrow(max + padding)))
    }

    #[inline]
    fn touch(&self, a: usize, b: usize, frame: &SearchFrame) -> bool {
        let shift = frame.whole_periods(self.mins[b] - self.mins[a]);
        let (min, max) = (self.mins[b] - shift, self.maxs.get(b) - shift);
        (min.cmple(self.maxs.get(a)) & self.mins[a].cmple(max)).all()
    }
}

struct Search<V> {
    rows: usize,
    backend: BackendChoice,
    period: Period<V>,
    frame: SearchFrame,
    spaces: Column<Option<u32>>,
}

impl<V: Searched> Search<V> {
    /// There is a point for each volume.
    fn new(
        points: &[DVec3],
        backend: BackendChoice,
        period: Option<&Object>,
        spaces: Option<&Object>,
    ) -> Result<Self> {
        let rows = points.len();
        let (period, lengths) = arrays::period(period)?;
        let spaces = arrays::spaces(spaces)?.of(rows)?;
        Ok(Self { rows, backend, period, frame: SearchFrame::new(points, lengths), spaces })
    }

    fn run(self, py: Python<'_>, volumes: impl Volumes) -> Result<Object<'_>> {
        let Self { rows, backend, period, frame, spaces } = self;
        let kept = V::kept().replace(py, None).filter(|kept| kept.0 == backend);
        let (kept, pairs) = runtime::run(py, move |interrupt| {
            let (mut broad, mut all) = match kept {
                Some((_, kept)) => kept,
                None => (BroadPhase::new(backend.backend())?, Vec::new()),
            };
            broad.set_period(period);
            let bounds = |row| volumes.bounds(row, &frame).with_space(spaces.get(row));
            (0..rows).into_par_iter().map(bounds).collect_into_vec(&mut all);
            let candidates = broad.find_sorted_pairs(&all)?;
            interrupt.check()?;
            // Marking the few misses is quicker than a parallel filter.
            let mark = |&[a, b]: &[u32; 2]| {
                let touch = volumes.touch(a as usize, b as usize, &frame);
                [a as isize, if touch { b as isize } else { -1 }]
            };
            let mut pairs: Vec<_> = candidates.par_iter().map(mark).collect();
            pairs.retain(|&[_, b]| b >= 0);
            Ok(((broad, all), pairs))
        })?;
        V::kept().replace(py, Some((backend, kept)));
        to_array(py, pairs.into_flattened(), &[2])
    }
}
