//! The pairs whose volumes are near each other. Bodies are sorted and swept along one axis, and the
//! obstacles lie in a tree if they are many.

use glam::DVec3;

use super::Scene;
use super::member::Member;
use crate::math::tolerance::PADDING;
use crate::math::{DAabb, Pose, Vector};
use crate::shape::{Composite, Probe};

/// Up to this many obstacles are quicker to test one by one than to search for in a tree.
const MAX_SCANNED: usize = 32;

/// Bounds of the distance between two members.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    /// The lower bound, which is never negative.
    pub min: f64,
    pub max: f64,
}

/// Takes two members' numbers, the lower first. Returns the search's new limit, and a negative one ends it.
type Visit<'v> = dyn FnMut([u32; 2], Gap) -> f64 + 'v;

pub(super) struct Obstacles<V: Vector> {
    pub poses: Vec<Pose<V>>,
    /// The bounded obstacles as the parts of one shape, unless they are few.
    tree: Option<Composite>,
    /// In the order of those parts.
    bounded: Vec<Bounded>,
    planes: Vec<Plane>,
}

/// An obstacle that is not a half-space.
struct Bounded {
    /// Its index among the obstacles.
    index: usize,
    volume: Probe,
}

/// An obstacle that is a half-space.
struct Plane {
    index: usize,
    normal: DVec3,
}

impl<V: Vector> Obstacles<V> {
    pub fn new(members: &[Member<V>], poses: Vec<Pose<V>>) -> Self {
        let mut obstacles = Self { poses, tree: None, bounded: Vec::new(), planes: Vec::new() };
        let mut parts = Vec::new();
        for (index, member) in members.iter().enumerate().filter(|(_, member)| !member.is_empty) {
            let posed = member.at(obstacles.poses[index]);
            if let Some(normal) = posed.exact.plane_normal() {
                obstacles.planes.push(Plane { index, normal });
            } else {
                let aabb = posed.exact.geometry().aabb(&posed.exact.frame(DVec3::ZERO));
                let mut volume = posed.volume();
                volume.aabb = aabb.map_or(volume.aabb, |it| it.grown(member.shape.padding()));
                obstacles.bounded.push(Bounded { index, volume });
                parts.push((posed.exact.geometry().clone(), posed.exact.frame(DVec3::ZERO)));
            }
        }
        obstacles.tree = (parts.len() > MAX_SCANNED).then(|| Composite::compound(parts, None));
        obstacles
    }
}

impl<V: Vector> Scene<V> {
    /// Whether `test` holds for a pair whose volumes touch.
    pub(super) fn any_pair(
        &self,
        volumes: &[Probe],
        mut test: impl FnMut([u32; 2]) -> bool,
    ) -> bool {
        let mut is_found = false;
        self.near_pairs(volumes, 0.0, &mut |pair, _| {
            is_found = test(pair);
            if is_found { -1.0 } else { 0.0 }
        });
        is_found
    }

    /// Visits the pairs that are not ignored and may be within `limit`, given each body's volume.
    pub(super) fn near_pairs(&self, volumes: &[Probe], limit: f64, visit: &mut Visit) {
        debug_assert_eq!(volumes.len(), self.body_count);
        let mut search = Search { scene: self, volumes, limit, visit };
        let mut bodies: Vec<_> =
            (0..volumes.len()).filter(|&it| !self.members[it].is_empty).collect();
        for &body in &bodies {
            search.with_obstacles(body);
        }
        search.among_bodies(&mut bodies);
    }
}

struct Search<'s, 'v, V: Vector> {
    scene: &'s Scene<V>,
    volumes: &'s [Probe],
    limit: f64,
    visit: &'s mut Visit<'v>,
}

impl<V: Vector> Search<'_, '_, V> {
    #[inline]
    fn offer(&mut self, a: usize, b: usize, gap: impl FnOnce() -> Gap) {
        let pair = [a.min(b) as u32, a.max(b) as u32];
        if self.limit >= 0.0
            && !self.scene.ignored.contains(pair)
            && let gap = gap()
            && gap.min <= self.limit
        {
            self.limit = self.limit.min((self.visit)(pair, gap));
        }
    }

    fn with_obstacles(&mut self, body: usize) {
        let Scene { obstacles, body_count, .. } = self.scene;
        let volume = &self.volumes[body];
        for &Plane { index, normal } in &obstacles.planes {
            let origin = obstacles.poses[index].position().to_vec3().as_dvec3();
            self.offer(body, body_count + index, || gap_to_plane(volume, origin, normal));
        }
        let Some(tree) = obstacles.tree.as_ref().filter(|_| self.limit >= 0.0) else {
            return self.scan_obstacles(body);
        };
        tree.near(&volume.grown(tree.padding()), self.limit, &mut |_, part, _| {
            let Bounded { index, volume: other } = &obstacles.bounded[part as usize];
            self.offer(body, body_count + index, || gap_between(volume, other));
            self.limit
        });
    }

    fn scan_obstacles(&mut self, body: usize) {
        let Scene { obstacles, body_count, .. } = self.scene;
        let volume = &self.volumes[body];
        for Bounded { index, volume: other } in &obstacles.bounded {
            if self.limit < 0.0 {
                break;
            }
            if may_be_within(volume, other, self.limit) {
                self.offer(body, body_count + index, || gap_between(volume, other));
            }
        }
    }

    /// Sweeps the bodies along the axis on which their positions are most spread.
    fn among_bodies(&mut self, bodies: &mut [usize]) {
        let volumes = self.volumes;
        let axis =
            DAabb::of(bodies.iter().map(|&it| volumes[it].frame.position)).half().max_position();
        let start = |body: usize| volumes[body].aabb.min[axis];
        bodies.sort_by(|&a, &b| start(a).total_cmp(&start(b)));
        for (place, &a) in bodies.iter().enumerate() {
            for &b in &bodies[place + 1..] {
                if self.limit < 0.0 || start(b) - volumes[a].aabb.max[axis] > self.limit {
                    break;
                }
                if may_be_within(&volumes[a], &volumes[b], self.limit) {
                    self.offer(a, b, || gap_between(&volumes[a], &volumes[b]));
                }
            }
        }
    }
}

/// Whether their axis-aligned boxes are within `limit` along every axis.
#[inline]
fn may_be_within(a: &Probe, b: &Probe, limit: f64) -> bool {
    (a.aabb.min - b.aabb.max).max(b.aabb.min - a.aabb.max).max_element() <= limit
}

/// The lower bound is the distance from either box to the box around the other that is aligned with it.
fn gap_between(a: &Probe, b: &Probe) -> Gap {
    let b_in_a = a.frame.local(&b.frame);
    let a_in_b = b.frame.local_point(a.frame.position);
    let spread = b_in_a.rotation.abs();
    let seen_from_a = b_in_a.position.abs() - a.half - spread * b.half;
    let seen_from_b = a_in_b.abs() - b.half - spread.transpose() * a.half;
    let squared = |gaps: DVec3| gaps.max(DVec3::ZERO).length_squared();
    let radii = a.radius + b.radius;
    Gap {
        min: (squared(seen_from_a).max(squared(seen_from_b)).sqrt() - radii).max(0.0),
        max: a_in_b.length() + a.half.length() + b.half.length() + radii,
    }
}

fn gap_to_plane(volume: &Probe, origin: DVec3, normal: DVec3) -> Gap {
    let offset = volume.frame.position - origin;
    let reach = volume.frame.local_vector(normal).abs().dot(volume.half) + volume.radius;
    let reach = reach + PADDING * offset.length();
    let height = offset.dot(normal);
    Gap { min: (height - reach).max(0.0), max: (height + reach).max(0.0) }
}
