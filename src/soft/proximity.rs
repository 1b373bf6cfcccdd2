//! The pairs of elements that are within a distance.

use std::marker::PhantomData;

use super::candidates::{Candidate, Test};
use super::closest::{Closest, Kind, closest, gather_corners};
use super::elements::Element;
use super::results::Proximity;
use crate::math::tolerance::ROUNDING;
use crate::math::{LaneJob, Lanes, Vector, round};
use crate::protocol::proxy::{ElementQuery, Path};
use crate::util::bit_set::ones;

pub(super) struct Within<'p, V> {
    pub paths: &'p [Path],
    pub distance: f64,
    pub dimension: PhantomData<V>,
}

impl<V: Vector> Test for Within<'_, V> {
    type Found = Proximity<V>;

    fn paths(&self) -> &[Path] {
        self.paths
    }

    fn reach(&self) -> f64 {
        self.distance
    }

    fn query(&self) -> ElementQuery {
        ElementQuery::Proximity { distance: self.distance as f32 }
    }

    fn run(&self, candidates: &[Candidate], found: &mut Vec<Proximity<V>>) {
        Job { test: self, candidates, found }.in_best_lanes();
    }

    fn elements(found: &Proximity<V>) -> [Element; 2] {
        found.elements
    }
}

struct Job<'j, V> {
    test: &'j Within<'j, V>,
    candidates: &'j [Candidate],
    found: &'j mut Vec<Proximity<V>>,
}

impl<V: Vector> LaneJob for Job<'_, V> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, zero: L) {
        let kind = Kind::of_batch(self.candidates);
        for chunk in self.candidates.chunks(L::LEN) {
            let corners = gather_corners(
                zero,
                self.test.paths,
                #[inline(always)]
                |lane| kind.vertices(&chunk[lane.min(chunk.len() - 1)]),
                |path| path.start,
            );
            let Closest { between, shares } = closest(kind, corners);
            // Elements that touch exactly are within a distance of 0, whatever the rounding.
            let [_, p, q, r] = corners;
            let rounding = p.abs().max(q.abs()).max(r.abs()).max_element() * (16.0 * ROUNDING);
            let limit = rounding + self.test.distance;
            let near = L::bits(between.length_squared().at_most(limit * limit));
            for lane in ones(near.into()).filter(|&lane| lane < chunk.len()) {
                let (normal, distance) = between.lane(lane).normalize_and_length();
                let is_apart = distance > rounding.lane(lane);
                let [s, t] = [shares[0].lane(lane) as f32, shares[1].lane(lane) as f32];
                self.found.push(Proximity {
                    elements: chunk[lane].map(|simplex| simplex.element()),
                    distance: if is_apart { distance.min(self.test.distance) as f32 } else { 0.0 },
                    normal: if is_apart { round(normal) } else { V::default() },
                    weights: match kind {
                        Kind::Edges => [[1.0 - s, s, 0.0], [1.0 - t, t, 0.0]],
                        Kind::VertexAndTriangle => {
                            [[1.0, 0.0, 0.0], [(1.0 - s - t).max(0.0), s, t]]
                        }
                    },
                });
            }
        }
    }
}
