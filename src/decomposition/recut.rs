//! Moving the border between two parts to where their hulls hold the least volume.
//!
//! Early cuts were made without knowing the later ones, and joins leave ragged borders.

use super::cut::Cut;
use super::merge::estimated_saving;
use super::part::Part;
use super::{Job, in_parallel};
use crate::math::tolerance::HULL_SKIN;

/// Of the two hulls' volume. A new border must save this much.
const MIN_SAVING: f64 = 5e-4;

/// The same. With less, the two count as unchanged.
const CHANGE: f64 = 2e-3;

const PASSES: usize = 4;

/// In each, a part is tried with this many others.
const NEIGHBOURS: usize = 3;

impl Job {
    /// Tries each pair of neighbours, and then again those of the parts that have changed.
    pub(super) fn recut(&self, mut parts: Vec<Part>) -> Vec<Part> {
        let mut are_fresh = vec![true; parts.len()];
        for _ in 0..PASSES {
            let mut waiting = self.neighbours(&parts);
            waiting.retain(|pair| pair.iter().any(|&part| are_fresh[part]));
            are_fresh.fill(false);
            while !waiting.is_empty() {
                let mut is_busy = vec![false; parts.len()];
                let is_free = |pair: &mut [usize; 2]| {
                    let is_free = !pair.iter().any(|&part| is_busy[part]);
                    pair.iter().for_each(|&part| is_busy[part] |= is_free);
                    is_free
                };
                let pairs: Vec<_> = waiting.extract_if(.., is_free).collect();
                let redo = |pair: [usize; 2]| Some((pair, self.redone(pair.map(|it| &parts[it]))?));
                for (pair, halves) in in_parallel(pairs, redo).into_iter().flatten() {
                    let before = parts[pair[0]].volume + parts[pair[1]].volume;
                    let is_changed = halves[0].volume + halves[1].volume < before * (1.0 - CHANGE);
                    for (index, half) in pair.into_iter().zip(halves) {
                        parts[index] = half;
                        are_fresh[index] |= is_changed;
                    }
                }
            }
        }
        parts
    }

    /// For each part, the few others that it would add the least to join.
    fn neighbours(&self, parts: &[Part]) -> Vec<[usize; 2]> {
        let mut pairs = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            let near = part.bounds.grown(HULL_SKIN * self.solid.diagonal);
            let others = parts
                .iter()
                .enumerate()
                .filter(|(it, other)| *it != index && other.bounds.meets(near));
            let saving = |other: &Part| {
                estimated_saving(part, other, self.solid.diagonal) / (part.volume + other.volume)
            };
            let mut others: Vec<_> = others.map(|(it, other)| (saving(other), it)).collect();
            others.sort_by(|p, q| q.0.total_cmp(&p.0));
            let nearest = others.into_iter().take(NEIGHBOURS);
            pairs.extend(nearest.map(|(_, other)| [index.min(other), index.max(other)]));
        }
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    }

    fn redone(&self, [first, second]: [&Part; 2]) -> Option<[Part; 2]> {
        let both = first.joined(second, &self.solid);
        let goal = (first.volume + second.volume) * (1.0 - MIN_SAVING);
        let cut = Cut::last(&both, &self.solid).filter(|cut| cut.volume < goal)?;
        let halves = both.cut(cut.plane, &self.solid)?;
        let saves = halves[0].volume + halves[1].volume < goal;
        let fits = |part: &Part| self.fits(part, self.tolerated);
        (saves && (halves.iter().all(fits) || !(fits(first) && fits(second)))).then_some(halves)
    }
}
