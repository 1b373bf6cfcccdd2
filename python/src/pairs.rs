//! The pairs of spheres or boxes that touch.

use jostle::glam::{DVec3, Vec2, Vec3};
use jostle::{Aabb, Bounds, BroadPhase, Period, Sphere};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::arrays::{self, Array, Object, to_array};
use crate::dimension::{Dimension, either, in_dimension};
use crate::error::Result;
use crate::runtime::{self, PerProcess};

struct Options<'a, 'py> {
    backend: (&'a str, Option<i64>),
    period: Option<&'a Object<'py>>,
    spaces: Option<&'a Object<'py>>,
}

/// The last call's broad phase and bounds, after the arguments of its back end. That keeps the device, the
/// memory, and what `auto` has learnt.
type Kept<V> = PerProcess<((String, Option<i64>), (BroadPhase<V>, Vec<Bounds<V>>))>;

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
    let options = Options { backend: (backend, pair_limit), period, spaces };
    let pairs = in_dimension!(centres.dim()?, V => {
        let centres = centres.vectors::<V>()?.values;
        let radii = Array::new("radii", radii)?.scalars::<f32>()?.of(centres.len())?;
        let sphere = |row: usize| Sphere::new(centres[row], radii.get(row));
        let bounds = |row| Bounds::from_sphere(sphere(row));
        search(py, centres.len(), options, bounds, |[a, b], period| touch([sphere(a), sphere(b)], period))?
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
    let options = Options { backend: (backend, pair_limit), period, spaces };
    let pairs = in_dimension!(mins.dim()?, V => {
        let mins = mins.vectors::<V>()?.values;
        let maxs = Array::new("maxs", maxs)?.vectors::<V>()?.of(mins.len())?;
        let bounds = |row: usize| Bounds::from_aabb(Aabb::new(mins[row], maxs.get(row)));
        search(py, mins.len(), options, bounds, |_, _| true)?
    });
    either!(pairs, pairs => Ok(pairs))
}

/// The broad phase allows for rounding, so it also gives spheres that miss by a hair.
#[inline]
fn touch<V: Dimension>(spheres: [Sphere<V>; 2], period: &Period<V>) -> bool {
    let wide = |vector: V| vector.to_vec3().as_dvec3();
    let (mut apart, lengths) =
        (wide(spheres[1].center()) - wide(spheres[0].center()), wide(period.lengths()));
    if lengths != DVec3::ZERO {
        apart = DVec3::select(
            lengths.cmpgt(DVec3::ZERO),
            apart - (apart / lengths).round() * lengths,
            apart,
        );
    }
    apart.length_squared()
        <= (f64::from(spheres[0].radius()) + f64::from(spheres[1].radius())).powi(2)
}

fn search<'py, V: Searched>(
    py: Python<'py>,
    rows: usize,
    options: Options,
    bounds: impl Fn(usize) -> Bounds<V> + Sync,
    keep: impl Fn([usize; 2], &Period<V>) -> bool + Sync,
) -> Result<Object<'py>> {
    let spaces = arrays::spaces(options.spaces)?.of(rows)?;
    let (period, (name, pair_limit)) = (arrays::period::<V>(options.period)?, options.backend);
    let (backend, key) = (runtime::backend(name, pair_limit)?, (name.to_owned(), pair_limit));
    let kept = V::kept().replace(py, None).filter(|kept| kept.0 == key);
    let (kept, pairs) = runtime::run(py, || {
        let (mut broad, mut all) = match kept {
            Some((_, kept)) => kept,
            None => (BroadPhase::new(backend)?, Vec::new()),
        };
        broad.set_period(period);
        let row = |row| bounds(row).with_space(spaces.get(row));
        (0..rows).into_par_iter().map(row).collect_into_vec(&mut all);
        // Marking the few misses is quicker than a parallel filter.
        let mark = |&[a, b]: &[u32; 2]| {
            [a as isize, if keep([a as usize, b as usize], &period) { b as isize } else { -1 }]
        };
        let mut pairs: Vec<_> = broad.find_sorted_pairs(&all)?.par_iter().map(mark).collect();
        pairs.retain(|&[_, b]| b >= 0);
        Ok(((broad, all), pairs))
    })?;
    V::kept().replace(py, Some((key, kept)));
    to_array(py, pairs.into_flattened(), &[2])
}
