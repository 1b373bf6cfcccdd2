//! Checks, frame by frame, that an engine's events add up to the pairs that we found.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use jostle::{Pair, Pose, Shape};

use super::Setup;
use super::engine::Frame;
use crate::geometry::Dimension;

/// The share of pairs on which the sides may differ although the pair is not borderline. In single
/// precision an engine misjudges a few, and parry can keep a manifold as two faces slide apart.
const MISJUDGED: f64 = 0.0005;
/// The share on which they may differ at all. Jolt's rounded boxes miss up to a fifth in a heap.
const BORDERLINE: f64 = 1.0 / 3.0;
/// Added to both shares, for scenes with few pairs.
const FEW: usize = 3;

pub struct Check<'a, V: Dimension> {
    setup: &'a Setup<V>,
    shapes: &'a [Shape<V>],
    slack: f32,
    poses: Vec<Pose<V>>,
    /// The engine's pairs, each with its count of contacts.
    theirs: BTreeMap<[usize; 2], i32>,
    most_differing: usize,
}

impl<'a, V: Dimension> Check<'a, V> {
    pub fn new(setup: &'a Setup<V>, shapes: &'a [Shape<V>], slack: f32) -> Self {
        let poses = setup.bodies.iter().map(|body| body.pose).collect();
        Self { setup, shapes, slack, poses, theirs: BTreeMap::new(), most_differing: 0 }
    }

    /// Takes in a frame's events. Every frame must pass through this or [`Self::compare`].
    pub fn follow(&mut self, frame: &Frame<V>) {
        for event in &frame.events {
            let [a, b] = event.bodies.map(|body| body as usize);
            let pair = [a.min(b), a.max(b)];
            let contacts = self.theirs.entry(pair).or_default();
            *contacts += if event.began { 1 } else { -1 };
            if *contacts == 0 {
                self.theirs.remove(&pair);
            }
        }
    }

    /// Gives a summary of the frames so far, if `ours` agree with this one.
    pub fn compare(&mut self, frame: &Frame<V>, ours: &[Pair]) -> Result<String> {
        self.follow(frame);
        frame.poses.iter().for_each(|&(body, pose)| self.poses[body] = pose);
        // The engine has no pairs among sleeping bodies.
        let ours: Vec<_> = (ours.iter().map(|pair| [pair.a().index(), pair.b().index()]))
            .filter(|pair| pair.iter().any(|&body| self.setup.bodies[body].moves()))
            .collect();
        let only_ours = ours.iter().filter(|&pair| !self.theirs.contains_key(pair));
        let only_theirs = self.theirs.keys().filter(|pair| ours.binary_search(pair).is_err());
        let (mut differing, mut misjudged) = (0, 0);
        for &pair in only_ours.chain(only_theirs) {
            differing += 1;
            misjudged += usize::from(!self.is_borderline(pair)?);
        }
        let share = |share: f64| (ours.len() as f64 * share) as usize + FEW;
        ensure!(
            misjudged <= share(MISJUDGED) && differing <= share(BORDERLINE),
            "we find {} pairs and the peer {}; {differing} differ, {misjudged} of them plainly",
            ours.len(),
            self.theirs.len()
        );
        self.most_differing = self.most_differing.max(differing);
        Ok(format!("{} pairs (up to {} differ)", ours.len(), self.most_differing))
    }

    /// Whether the pair's distance is within the engine's slack of the margin.
    fn is_borderline(&self, pair: [usize; 2]) -> Result<bool> {
        let [a, b] = pair.map(|i| self.shapes[self.setup.bodies[i].shape].at(self.poses[i]));
        let contact = a?.contact(&b?, self.setup.margin + self.slack);
        Ok(contact.is_some_and(|contact| contact.distance() >= self.setup.margin - self.slack))
    }
}
