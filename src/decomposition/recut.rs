//! Moving the border between two parts to where their hulls hold the least volume.
//!
//! Early cuts were made without knowing the later ones, and joins leave ragged borders.

use super::cut::Cut;
use super::merge::estimated_saving;
use super::part::Part;
use super::{Job, in_parallel};
use crate::math::tolerance::HULL_SKIN;

/// A new border must save this fraction of the two hulls' volume.
const MIN_SAVING: f64 = 5e-4;

/// If a new border saves less than this fraction, the two parts are not tried again in the next pass.
const MIN_CHANGE: f64 = 2e-3;

const PASSES: usize = 4;

/// In each pass, a part is tried with this many others.
const NEIGHBOURS: usize = 3;

impl Job {
    /// Tries each pair of neighbours. Later passes try only the pairs in which a part has changed.
    pub(super) fn recut(&self, mut parts: Vec<Part>) -> Vec<Part> {
        let mut have_changed = vec![true; parts.len()];
        for _ in 0..PASSES {
            let mut waiting = self.neighbours(&parts);
            waiting.retain(|pair| pair.iter().any(|&part| have_changed[part]));
            have_changed.fill(false);
            while !waiting.is_empty() {
                let pairs = take_disjoint_pairs(&mut waiting, parts.len());
                let recut = |pair: [usize; 2]| {
                    Some((pair, self.recut_pair(pair.map(|index| &parts[index]))?))
                };
                for (pair, halves) in in_parallel(pairs, recut).into_iter().flatten() {
                    let before = parts[pair[0]].volume + parts[pair[1]].volume;
                    let after = halves[0].volume + halves[1].volume;
                    for (index, half) in pair.into_iter().zip(halves) {
                        parts[index] = half;
                        have_changed[index] |= after < before * (1.0 - MIN_CHANGE);
                    }
                }
            }
        }
        parts
    }

    /// Pairs each part with the few that touch it and would add the least volume if they were joined to it.
    fn neighbours(&self, parts: &[Part]) -> Vec<[usize; 2]> {
        let mut pairs = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            let near = part.bounds.grown(HULL_SKIN * self.solid.diagonal);
            let mut others = Vec::new();
            for (other_index, other) in parts.iter().enumerate() {
                if other_index != index && other.bounds.meets(near) {
                    let saving = estimated_saving(part, other, self.solid.diagonal);
                    others.push((saving / (part.volume + other.volume), other_index));
                }
            }
            others.sort_by(|p, q| q.0.total_cmp(&p.0));
            let nearest = others.into_iter().take(NEIGHBOURS);
            pairs.extend(nearest.map(|(_, other)| [index.min(other), index.max(other)]));
        }
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    }

    /// Joins two parts and cuts them anew. `None` if that saves no volume, or spoils parts that fitted.
    fn recut_pair(&self, [first, second]: [&Part; 2]) -> Option<[Part; 2]> {
        let both = first.joined(second, &self.solid);
        let goal = (first.volume + second.volume) * (1.0 - MIN_SAVING);
        let cut = Cut::last(&both, &self.solid).filter(|cut| cut.volume < goal)?;
        let halves = both.cut(cut.plane, &self.solid)?;
        let saves = halves[0].volume + halves[1].volume < goal;
        let fits = |part: &Part| self.fits(part, self.tolerated);
        let is_spoilt = || !halves.iter().all(fits) && fits(first) && fits(second);
        (saves && !is_spoilt()).then_some(halves)
    }
}

/// Takes pairs that share no part out of `waiting`, so that they can be cut at the same time.
fn take_disjoint_pairs(waiting: &mut Vec<[usize; 2]>, part_count: usize) -> Vec<[usize; 2]> {
    let mut is_taken = vec![false; part_count];
    let take = |&mut [first, second]: &mut [usize; 2]| {
        let is_free = !is_taken[first] && !is_taken[second];
        if is_free {
            is_taken[first] = true;
            is_taken[second] = true;
        }
        is_free
    };
    waiting.extract_if(.., take).collect()
}
