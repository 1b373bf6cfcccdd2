//! Speculative contacts: those that a shape will have if it makes the move that is expected of it.
//!
//! Firth's "Speculative contacts" (2011) gives a solver all that is within the length of a body's
//! move. The body then also hits the planes of things that it would have passed by. Here the shape
//! is cast along its move, and a contact is made only where it hits, with the normal that it has
//! there.
//!
//! A solver answers a contact by turning the move aside, perhaps into something else. So the move
//! is projected onto the planes found so far, as a solver with no friction would, and is cast
//! again.

use glam::DVec3;

use super::cast::{CastOptions, Ray};
use super::posed::Posed;
use super::results::{Manifold, ManifoldPoint};
use super::surface::Merging;
use crate::math::tolerance::{COPLANAR, SPECULATIVE_CLEARANCE, WELD};
use crate::math::{Aabb, Aabb3, Vector, by_value, round, widen};

/// The most casts for one move. In a bowl of small triangles, each may find only the next of them.
const MAX_CASTS: usize = 48;
/// The id of the point under a shape's origin, which is not a corner.
const MIDDLE_ID: u32 = u32::MAX - 1;
/// Passes of the projection over the planes.
const PROJECTION_PASSES: usize = 24;

/// A manifold, with the index of the obstacle that it is with.
type ObstacleManifold<V> = (usize, Manifold<V>);

/// Something that the moving shape may hit.
pub(crate) struct Obstacle<'a, V: Vector> {
    pub posed: Posed<'a, V>,
    /// Whether it is a, in the pair that it makes with the moving shape.
    pub is_first: bool,
    /// The margin of that pair.
    pub margin: f32,
}

/// A contact as a limit on the move: the shape can go `gap` against `normal`.
#[derive(Clone, Copy)]
pub(crate) struct Limit {
    normal: DVec3,
    gap: f64,
}

impl Limit {
    /// The limit that a contact of the shape with `obstacle` sets.
    pub(crate) fn new<V: Vector>(obstacle: &Obstacle<'_, V>, normal: V, distance: f32) -> Self {
        let normal = widen(if obstacle.is_first { normal } else { -normal });
        Self { normal, gap: distance.max(0.0).into() }
    }

    /// How far past it a move ends.
    fn overshoot(&self, motion: DVec3) -> f64 {
        -self.normal.dot(motion) - self.gap
    }
}

/// A bounded shape, the move that is expected of it, and what is near.
pub(crate) struct Speculation<'s, 'a, V: Vector> {
    pub shape: Posed<'a, V>,
    /// Relative to the obstacles.
    pub motion: DVec3,
    pub obstacles: &'s [Obstacle<'a, V>],
    /// Whether the obstacles make one surface with each other.
    pub is_joined: bool,
    pub merging: Merging,
}

impl<V: Vector> Posed<'_, V> {
    /// No speculative contact is farther than this, and the margin, from the shape as it stands
    /// halfway through `motion`. A move that is turned aside ends in the sphere that has the move
    /// as a diameter.
    pub(crate) fn speculative_reach(&self, motion: DVec3) -> f64 {
        0.5 * motion.length() + self.corner_reach(motion) + 8.0 * self.clearance(motion)
    }

    /// How far from an obstacle a move that is turned aside stays, so that it does not hit it
    /// again.
    fn clearance(&self, motion: DVec3) -> f64 {
        let size = self.geometry().extent().size;
        SPECULATIVE_CLEARANCE * (size + motion.length()) + WELD * self.position().length()
    }

    /// A shape that is stopped at one corner turns about it, so its other corners within this
    /// distance need contacts too. A sphere has none.
    fn corner_reach(&self, motion: DVec3) -> f64 {
        let extent = self.geometry().extent();
        if extent.inner >= extent.reach { 0.0 } else { motion.length().min(2.0 * extent.size) }
    }
}

impl<'a, V: Vector> Speculation<'_, 'a, V> {
    /// The speculative manifolds. `limits` are those of the contacts that the shape has already.
    pub(crate) fn manifolds(&self, mut limits: Vec<Limit>) -> Vec<ObstacleManifold<V>> {
        let bounds_of = |obstacle: &Obstacle<V>| {
            obstacle.posed.padded_bounds(0.0).map(|(aabb, _)| aabb.to_3d())
        };
        let bounds: Vec<_> = self.obstacles.iter().map(bounds_of).collect();
        let mut found = self.corners_beyond_margin(&limits);
        let mut path = self.turned_aside(&limits);
        // The share of the path that is known to need no further contact.
        let mut passed = 0.0;
        for _ in 0..MAX_CASTS {
            let Some(time) = self.first_hit(path, passed, &bounds) else { break };
            let mut new = self.manifolds_on_way(path, time);
            new.retain(|(index, manifold)| {
                self.is_needed(self.limit(*index, manifold), path, &limits)
            });
            if new.is_empty() {
                // A shape that has sunk into a curved floor goes on touching it, which must not
                // hide a wall.
                passed = time + 0.5 * self.shape.geometry().extent().size / path.length();
            } else {
                limits.extend(new.iter().map(|(index, manifold)| self.limit(*index, manifold)));
                found.append(&mut new);
                path = self.turned_aside(&limits);
                passed = 0.0;
            }
        }
        found
    }

    /// Whether `path` goes past a limit, and no `known` one says much the same.
    fn is_needed(&self, limit: Limit, path: DVec3, known: &[Limit]) -> bool {
        let clearance = self.shape.clearance(self.motion);
        let is_alike = |old: &Limit| {
            old.normal.dot(limit.normal) > COPLANAR
                && old.overshoot(path) >= limit.overshoot(path) - clearance
        };
        limit.overshoot(path) > 0.0 && !known.iter().any(is_alike)
    }

    fn limit(&self, index: usize, manifold: &Manifold<V>) -> Limit {
        Limit::new(&self.obstacles[index], manifold.normal(), manifold.distance())
    }

    fn greatest_margin(&self, near: &[usize]) -> f32 {
        near.iter().map(|&index| self.obstacles[index].margin).fold(0.0, f32::max)
    }

    /// The points that a shape lacks if it strikes something which is within its margin already.
    fn corners_beyond_margin(&self, limits: &[Limit]) -> Vec<ObstacleManifold<V>> {
        let reach = self.shape.corner_reach(self.motion);
        // A body that only rests or slides is pressed in by a small share of its move.
        let strikes = |limit: &Limit| limit.overshoot(self.motion) > 0.125 * reach;
        if reach == 0.0 || !limits.iter().any(strikes) {
            return Vec::new();
        }
        let mut struck = self.manifolds_at(self.shape, reach);
        struck
            .retain(|(index, manifold)| self.limit(*index, manifold).overshoot(self.motion) > 0.0);
        let farther = struck.iter().filter_map(|&(index, manifold)| {
            Some((index, manifold.beyond(self.obstacles[index].margin)?))
        });
        farther.chain(self.under_middle(self.shape, &struck)).collect()
    }

    /// The nearest move to the expected one that keeps clear of all `limits`, by Hildreth's method.
    fn turned_aside(&self, limits: &[Limit]) -> DVec3 {
        let clearance = self.shape.clearance(self.motion);
        let mut path = self.motion;
        let mut pushes = vec![0.0_f64; limits.len()];
        for _ in 0..PROJECTION_PASSES {
            for (limit, push) in limits.iter().zip(&mut pushes) {
                let change = (limit.overshoot(path) + clearance).max(-*push);
                *push += change;
                path += limit.normal * change;
            }
        }
        // In a narrow wedge, the clearance could take the path out of the bounds that it was given.
        let middle = 0.5 * self.motion;
        middle + (path - middle).clamp_length_max(middle.length() + 2.0 * clearance)
    }

    /// The shape after the share `time` of `path`.
    fn along(&self, path: DVec3, time: f64) -> Posed<'a, V> {
        let position = round(self.shape.position() + path * time);
        Posed::trusted(self.shape.shape(), self.shape.pose().with_position(position))
    }

    /// The least share of `path`, from `passed` on, at which the shape goes deeper into an
    /// obstacle.
    fn first_hit(&self, path: DVec3, passed: f64, bounds: &[Option<Aabb3>]) -> Option<f64> {
        if passed >= 1.0 || path == DVec3::ZERO {
            return None;
        }
        let shape = self.along(path, passed);
        let motion: V = round(path * (1.0 - passed));
        let (start, _) = shape.padded_bounds(0.0)?;
        let swept = start.union(&Aabb::new(start.min() + motion, start.max() + motion)).to_3d();
        let meets = |index: usize, region: Aabb3| {
            bounds[index].is_none_or(|bounds| bounds.overlaps(&region))
        };
        let options = CastOptions::default().with_sliding(true);
        let distance_to = |index: usize| {
            let target = &self.obstacles[index].posed;
            let mut hit = target.hit_by(&shape, motion, options, None)?;
            // The neighbours can only take a hit away or change it, so a miss needs no second look.
            if self.is_joined {
                let neighbours = |region: Aabb3| {
                    let others =
                        (0..bounds.len()).filter(|&other| other != index && meets(other, region));
                    others.map(|other| self.obstacles[other].posed).collect()
                };
                hit = target.hit_by(&shape, motion, options, Some(&neighbours))?;
            }
            Some(f64::from(hit.distance()))
        };
        let on_way = (0..bounds.len()).filter(|&index| meets(index, swept));
        let distance = on_way.filter_map(distance_to).min_by(f64::total_cmp)?;
        Some((passed + distance / path.length()).min(1.0))
    }

    /// The manifolds of a hit at `time` along `path`, as they are seen from where the shape stands.
    fn manifolds_on_way(&self, path: DVec3, time: f64) -> Vec<ObstacleManifold<V>> {
        let shape = self.along(path, time);
        let offset = shape.position() - self.shape.position();
        let touching = 2.0 * self.shape.clearance(self.motion);
        let corner_reach = self.shape.corner_reach(path * (1.0 - time));
        let mut manifolds = self.manifolds_at(shape, touching + corner_reach);
        if corner_reach > 0.0
            && let Some(middle) = self.under_middle(shape, &manifolds)
        {
            manifolds.push(middle);
        }
        let rewind = |(index, manifold): ObstacleManifold<V>| {
            let moved_side = usize::from(self.obstacles[index].is_first);
            let before = manifold.before_move(moved_side, offset);
            let is_hit = f64::from(manifold.distance()) <= touching;
            let is_at_corner = corner_reach > 0.0 && before.distance() > 0.0;
            (is_hit || is_at_corner).then_some((index, before))
        };
        manifolds.into_iter().filter_map(rewind).collect()
    }

    /// All the manifolds of `shape` that are within `reach` beyond the margin.
    fn manifolds_at(&self, shape: Posed<'_, V>, reach: f64) -> Vec<ObstacleManifold<V>> {
        let reach = reach as f32;
        let is_near = |&index: &usize| {
            let Obstacle { posed, margin, .. } = &self.obstacles[index];
            shape.within(posed, margin + reach)
        };
        let near: Vec<_> = (0..self.obstacles.len()).filter(is_near).collect();
        if near.is_empty() {
            return Vec::new();
        }
        let obstacles = near.iter().map(|&index| &self.obstacles[index]);
        let surface: Vec<_> =
            obstacles.map(|obstacle| (obstacle.posed, obstacle.is_first)).collect();
        let margin = self.greatest_margin(&near) + reach;
        let results = shape.contacts_with_surface(&surface, margin, Some(self.merging));
        let mut found = Vec::new();
        for (&index, (_, manifolds)) in near.iter().zip(results) {
            found.extend(manifolds.into_iter().map(|manifold| (index, manifold)));
        }
        found
    }

    /// A manifold of one point right under the shape's origin, with the normal of the manifold in
    /// `found` that the move strikes hardest. That manifold may hold only one end of the shape, and
    /// without this point the rest would swing round it and through the floor.
    fn under_middle(
        &self,
        shape: Posed<'_, V>,
        found: &[ObstacleManifold<V>],
    ) -> Option<ObstacleManifold<V>> {
        let overshoot = |(index, manifold): &&ObstacleManifold<V>| {
            self.limit(*index, manifold).overshoot(self.motion)
        };
        let (index, hardest) = found.iter().max_by(|p, q| by_value(overshoot(p), overshoot(q)))?;
        let up = self.limit(*index, hardest).normal;
        let down =
            Ray::new(shape.pose().position(), round(-up), 2.0 * shape.shape().reach()).ok()?;
        let underside = shape.ray_exit(&down)?;
        let (index, floor) = found
            .iter()
            .filter_map(|&(index, _)| Some((index, self.obstacles[index].posed.cast_ray(&down)?)))
            .min_by(|(_, p), (_, q)| p.distance().total_cmp(&q.distance()))?;
        let gap = (floor.distance() - underside.distance()).max(0.0);
        let lies_flat = hardest.points().len() >= V::DIM
            && f64::from(gap - hardest.distance().max(0.0)) <= self.shape.clearance(self.motion);
        if lies_flat {
            return None;
        }
        let is_first = self.obstacles[index].is_first;
        let [a, b] = if is_first { [floor, underside] } else { [underside, floor] };
        let normal = round(if is_first { up } else { -up });
        let parts = [a.part(), b.part()];
        let subparts = [a.subpart(), b.subpart()];
        let point = ManifoldPoint::new([a.point(), b.point()], gap, MIDDLE_ID);
        Some((index, Manifold::of_point(normal, parts, subparts, point)))
    }
}
