//! The library's search for candidates, and the exact choice among them.

use std::sync::Arc;

use jostle::glam::DVec3;
use jostle::{Agent, Backend, Period, Target};
use rayon::prelude::*;

use super::sight::{Question, Sight};
use crate::columns::Column;
use crate::dimension::Dimension;
use crate::error::{Result, with_room};
use crate::runtime::{BackendChoice, Interrupt};
use crate::search_frame::SearchFrame;
use crate::shared::State;

/// The most candidates for the nearest that are held at once.
const CANDIDATES_PER_ROUND: usize = 1 << 22;

/// A query whose nearest are in doubt asks again, for this many times as many.
const GROWTH: usize = 4;

pub struct Search<V: Dimension> {
    search: jostle::Neighbours<V>,
    backend: BackendChoice,
    points: Arc<Column<DVec3>>,
    frame: SearchFrame,
}

pub struct Nearest {
    pub shape: Vec<usize>,
    pub distances: Vec<f64>,
    pub indices: Vec<isize>,
}

impl<V: Dimension> Search<V> {
    /// The period has been checked.
    pub fn new(backend: BackendChoice, period: DVec3, points: Vec<DVec3>) -> Result<Self> {
        let frame = SearchFrame::new(&points, period);
        let search = built(backend.backend(), &points, &frame)?;
        Ok(Self { search, backend, points: Column::each("points", points).into(), frame })
    }

    pub fn set_points(&mut self, points: Vec<DVec3>) -> Result<()> {
        let frame = SearchFrame::new(&points, self.frame.period);
        self.search.build(&targets(&points, &frame))?;
        self.frame = frame;
        self.points = Column::each("points", points).into();
        Ok(())
    }

    /// The pairs of a query and a point, and their distances if those are wanted.
    pub fn within(
        &mut self,
        question: Question,
        wants_distances: bool,
        interrupt: &Interrupt,
    ) -> Result<(Vec<[isize; 2]>, Vec<f64>)> {
        let sights = question.among(&self.points, self.frame)?;
        let points = &self.points.values;
        let mut agents = with_room(sights.rows())?;
        (0..sights.rows())
            .into_par_iter()
            .map(|row| sights.get(row).agent())
            .collect_into_vec(&mut agents);
        let lists = self.search.within(&agents)?;
        interrupt.check()?;
        let seen_by = |row: usize| {
            let sight = sights.get(row);
            let seen =
                lists[row].iter().filter(move |&&it| sight.sees(points[it as usize]).is_some());
            seen.map(move |&point| [row as isize, point as isize])
        };
        let pairs: Vec<_> = (0..lists.len()).into_par_iter().flat_map_iter(seen_by).collect();
        let distance = |&[row, point]: &[isize; 2]| {
            sights.get(row as usize).squared_distance(points[point as usize]).sqrt()
        };
        let distances =
            if wants_distances { pairs.par_iter().map(distance).collect() } else { Vec::new() };
        Ok((pairs, distances))
    }

    pub fn nearest(
        &mut self,
        question: Question,
        k: usize,
        interrupt: &Interrupt,
    ) -> Result<Nearest> {
        let sights = question.among(&self.points, self.frame)?;
        let points = &self.points.values;
        let entries = sights.rows().saturating_mul(k);
        let mut found = Nearest {
            shape: [&sights.shape[..], &[k]].concat(),
            distances: with_room(entries)?,
            indices: with_room(entries)?,
        };
        found.distances.resize(entries, f64::INFINITY);
        found.indices.resize(entries, points.len() as isize);

        let budget = self.backend.pair_limit.unwrap_or(usize::MAX).min(CANDIDATES_PER_ROUND);
        let mut waiting: Vec<_> = (0..sights.rows()).collect();
        // One more than is wanted shows whether another is nearly as near.
        let mut asked = k.min(points.len()) + 1;
        while !waiting.is_empty() {
            for rows in std::mem::take(&mut waiting).chunks((budget / asked).max(1)) {
                interrupt.check()?;
                let agents: Vec<Agent<V>> =
                    rows.par_iter().map(|&row| sights.get(row).agent()).collect();
                let lists = self.search.nearest(&agents, asked)?;
                let choose = |(place, &row): (usize, &usize)| {
                    choose(&sights.get(row), points, &lists[place], lists[place].len() < asked, k)
                };
                let chosen: Vec<_> = rows.par_iter().enumerate().map(choose).collect();
                for (&row, chosen) in rows.iter().zip(chosen) {
                    let Some(chosen) = chosen else {
                        waiting.push(row);
                        continue;
                    };
                    for (entry, (squared, point)) in (row * k..).zip(chosen) {
                        found.distances[entry] = squared.sqrt();
                        found.indices[entry] = point as isize;
                    }
                }
            }
            asked = asked.saturating_mul(GROWTH);
        }
        Ok(found)
    }
}

/// The squared distances and indices of the nearest `k`, or `None` if one of them may be missing from the
/// `candidates`, which are in the library's order.
fn choose(
    sight: &Sight,
    points: &[DVec3],
    candidates: &[u32],
    are_all: bool,
    k: usize,
) -> Option<Vec<(f64, u32)>> {
    let mut seen = Vec::with_capacity(candidates.len());
    seen.extend(candidates.iter().filter_map(|&it| Some((sight.sees(points[it as usize])?, it))));
    seen.sort_unstable_by(|p, q| p.0.total_cmp(&q.0).then(p.1.cmp(&q.1)));
    seen.truncate(k);
    if are_all {
        return Some(seen);
    }
    let last = sight.squared_distance(points[*candidates.last()? as usize]).sqrt();
    let nearest_left_out = (last - 2.0 * sight.error(last)).max(0.0);
    (seen.get(k - 1)?.0.sqrt() <= nearest_left_out).then_some(seen)
}

fn targets<V: Dimension>(points: &[DVec3], frame: &SearchFrame) -> Vec<Target<V>> {
    points.par_iter().map(|&point| Target::new(V::narrow(frame.local(point)))).collect()
}

fn built<V: Dimension>(
    backend: Backend,
    points: &[DVec3],
    frame: &SearchFrame,
) -> Result<jostle::Neighbours<V>> {
    let mut search = jostle::Neighbours::new(backend)?;
    search.set_period(Period::new(V::narrow(frame.period))?);
    search.build(&targets(points, frame))?;
    Ok(search)
}

impl<V: Dimension> State for Search<V> {
    fn close_device(&mut self) -> Result<()> {
        Ok(self.search.set_backend(self.backend.cpu())?)
    }

    fn forget_device(&mut self) -> Result<()> {
        let on_cpu = built(self.backend.cpu(), &self.points.values, &self.frame)?;
        std::mem::forget(std::mem::replace(&mut self.search, on_cpu));
        Ok(())
    }
}
