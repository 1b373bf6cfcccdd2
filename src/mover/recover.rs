//! Getting a shape out of overlaps, and back to a skin from what is too near.

use glam::DVec3;

use super::LONGEST_MOVE;
use super::obstacles::{NearBody, Skip};
use super::slide::Slider;
use crate::math::Isometry;
use crate::math::tolerance::MOVER_REST;
use crate::query::{SubShape, any_enclosed, contacts, point, within};

/// Each may take the shape through one more body of a thick wall.
const MOST_PUSHES: usize = 64;

/// How often a push is made to satisfy each contact in turn.
const SWEEPS: usize = 8;

/// A unit direction, and how far the shape must go along it.
type Need = (DVec3, f64);

impl<'a> Slider<'a> {
    /// Returns whether an overlap remains. `motion` is that which will follow, and `origin` is where
    /// the coordinates start in the world.
    pub fn recover(&mut self, motion: DVec3, origin: DVec3) -> bool {
        // Bodies stay in the list, so that the shape is not pushed back into one that it has left.
        let mut entered = Vec::new();
        for _ in 0..MOST_PUSHES {
            let (mut needs, overlaps) = self.needs(motion, &mut entered);
            if !overlaps {
                let least = (1.0 - MOVER_REST[0]) * self.obstacles.skin;
                if needs.iter().any(|need| need.1 > least) {
                    self.slide(push(&needs), Skip::default());
                }
                return false;
            }
            let surface = (0..).zip(&entered).map(|(at, body): (_, &NearBody)| {
                body.whole.clone().joined(at, origin + body.whole.frame.position)
            });
            let (shape, skin) = (&self.obstacles.shape, self.obstacles.skin);
            let surface: Vec<_> = surface.collect();
            let found = contacts([std::slice::from_ref(shape), &surface], 2.0 * skin);
            needs.extend(found.iter().map(|it| (-it.nearest.normal, skin - it.nearest.distance)));

            // From inside a solid, the way out may lead through more of it. Other walls still hold.
            let around = || entered.iter().filter(|body| holds_middle(&body.whole, shape));
            let bodies: Vec<_> = around().map(|body| body.id).collect();
            let statics = around().any(|body| body.is_static);
            let (before, longest) = (self.path.position, LONGEST_MOVE * shape.size());
            self.slide(
                push(&needs).clamp_length_max(longest),
                Skip { bodies: &bodies, statics, overlaps: true },
            );
            if self.path.position.distance(before) < (1.0 - MOVER_REST[0]) * skin {
                return true;
            }
        }
        self.needs(motion, &mut entered).1
    }

    /// Whether the shape overlaps a part that is not one-way, and what the others ask. If it does, the
    /// bodies around it are added to `entered` instead, as their edges would deflect a long push.
    fn needs(&mut self, motion: DVec3, entered: &mut Vec<NearBody<'a>>) -> (Vec<Need>, bool) {
        let (near, mut needs) = (self.obstacles.near(self.path.position), Vec::new());
        let obstacles = &self.obstacles;
        let encloses = |body: &&NearBody| any_enclosed([&body.whole, &obstacles.shape]);
        let mut around: Vec<_> = obstacles.bodies.iter().filter(encloses).collect();
        let overlaps = !around.is_empty()
            || near.iter().any(|(at, it)| it.distance <= 0.0 && !obstacles.parts[*at].is_one_way);
        for (at, nearest) in near {
            let part = &obstacles.parts[at];
            if overlaps && !part.is_one_way {
                around.push(&obstacles.bodies[part.body]);
            } else if nearest.distance <= 0.0 {
                needs.extend(obstacles.way_out(part, motion));
            } else if !(part.is_one_way
                && obstacles.lets_through(part, self.path.position, &nearest))
            {
                needs.push((-nearest.normal, obstacles.skin - nearest.distance));
            }
        }
        for body in around {
            if entered.iter().all(|known| known.id != body.id) {
                entered.push(body.clone());
            }
        }
        (needs, overlaps)
    }
}

/// A motion that meets all the needs if they agree. If not, it still is at most their sum
/// for each sweep.
fn push(needs: &[Need]) -> DVec3 {
    let sweeps = std::iter::repeat_n(needs, SWEEPS).flatten();
    sweeps.fold(DVec3::ZERO, |push, &(way, far)| push + way * (far - way.dot(push)).max(0.0))
}

fn holds_middle(body: &SubShape, shape: &SubShape) -> bool {
    shape.placed().is_some_and(|shape| {
        let dot = point(shape.convex.planar);
        within(SubShape::whole(&dot, &Isometry::at(shape.center())), body.clone(), 0.0)
    })
}
