//! Finding the bodies that a query has to test, and in space that repeats which images of them.

use glam::{DVec3, Vec3};

use super::Query;
use crate::broad::cpu::ProxyTree;
use crate::bvh::{Bvh, FilteredAabb, HalfSpace};
use crate::math::{Aabb3, Vector, round, widen};
use crate::query::Posed;
use crate::world::BodyId;

/// A box, and its motion in one unit of time.
type Path = (Aabb3, Vec3);

impl<'a, V: Vector> Query<'a, V> {
    /// The half-spaces, and the bodies whose bounds meet a box, in order. A body comes once for each image.
    pub(super) fn near(&self, aabb: Aabb3) -> impl Iterator<Item = (BodyId, Posed<'a, V>)> {
        // Each with its place in `shifts`, if it has one.
        let mut found: Vec<_> = self.half_spaces().map(|index| (index, u32::MAX)).collect();
        let mut shifts = Vec::new();
        let trees = self.proxies.tracked.trees.iter();
        self.each_tree(trees, aabb, (aabb, Vec3::ZERO), 0.0, |tree, probe, shift, _| {
            let image = shifts.len() as u32;
            shifts.extend(shift);
            let list = |slot: usize| found.push((tree.order()[slot], image));
            tree.slots_touching(probe, (self.mask, self.space), list);
            0.0
        });
        found.sort_unstable();
        let image = move |(index, at)| self.image(index, shifts.get(at as usize).copied());
        found.into_iter().filter_map(image)
    }

    /// Whether `test` holds for a static body that is asked, and whose bounds meet a box.
    pub(super) fn any_static(&self, aabb: Aabb3, test: impl Fn(BodyId) -> bool) -> bool {
        let passes = |index: u32| test(self.bodies.id(index)) && self.admitted(index).is_some();
        let [_, static_planes] = &self.proxies.half_spaces;
        let mut is_found =
            static_planes.iter().any(|&plane| passes(plane) && self.plane_meets(plane, aabb));
        let trees = self.proxies.tracked.trees.statics.trees();
        self.each_tree(trees, aabb, (aabb, Vec3::ZERO), 0.0, |tree, probe, _, _| {
            let visit = |slot: usize| is_found = is_found || passes(tree.order()[slot]);
            tree.slots_touching(probe, (self.mask, self.space), visit);
            0.0
        });
        is_found
    }

    fn plane_meets(&self, plane: u32, aabb: Aabb3) -> bool {
        let point = self.bodies.poses[plane as usize].position().to_vec3();
        let normal = self.bodies.posed(plane).and_then(|posed| posed.plane_normal());
        normal.is_some_and(|normal| {
            let half_space = HalfSpace { point, normal: normal.as_vec3(), margin: 0.0 };
            half_space.meets(&FilteredAabb::new(aabb))
        })
    }

    /// As [`Self::walk`], for the bodies whose bounds are on a path up to the time `limit`.
    #[inline]
    pub(super) fn along(
        &self,
        path @ (start, motion): Path,
        limit: f32,
        visit: impl FnMut(BodyId, Posed<'a, V>) -> f32,
    ) {
        self.walk(start, path, limit, visit, |tree, start, limit, visit| {
            tree.slots_along(start, motion, (self.mask, self.space), limit, visit)
        });
    }

    /// Visits the half-spaces, then the bodies that `descend` finds for `probe` in each image of a tree that
    /// is on `path`. `visit` returns the walk's new limit, and a negative one ends it. Sensors are left out,
    /// unless the query asks for them.
    pub(super) fn walk(
        &self,
        probe: Aabb3,
        path: Path,
        mut limit: f32,
        mut visit: impl FnMut(BodyId, Posed<'a, V>) -> f32,
        descend: impl Fn(&Bvh, Aabb3, f32, &mut dyn FnMut(usize) -> f32),
    ) {
        let skips_sensors = self.sees_sensors != Some(true);
        let mut offer = |index: u32, shift, limit: f32| {
            if limit < 0.0 || (skips_sensors && self.bodies.slots[index as usize].is_sensor) {
                return limit;
            }
            self.image(index, shift).map_or(limit, |(body, posed)| visit(body, posed))
        };
        self.half_spaces().for_each(|index| limit = offer(index, None, limit));
        let trees = self.proxies.tracked.trees.iter();
        self.each_tree(trees, probe, path, limit, |tree, probe, shift, mut limit| {
            descend(tree, probe, limit, &mut |slot| {
                limit = offer(tree.order()[slot], shift, limit);
                limit
            });
            limit
        });
    }

    /// `search` gets a tree, the probe as it stands to one image of that, the image's shift, and the limit.
    #[inline(always)]
    fn each_tree(
        &self,
        trees: impl Iterator<Item = &'a ProxyTree>,
        probe: Aabb3,
        path: Path,
        mut limit: f32,
        mut search: impl FnMut(&Bvh, Aabb3, Option<DVec3>, f32) -> f32,
    ) {
        let period = self.period().to_3d();
        for tree in trees.map(|tree| &tree.bvh) {
            limit = match period.is_open() {
                true => search(tree, probe, None, limit),
                false => period.images(tree.bounds(), path, limit, &mut |shift, limit| {
                    search(tree, period.towards_primary(probe, shift), Some(shift), limit)
                }),
            };
        }
    }

    fn half_spaces(&self) -> impl Iterator<Item = u32> {
        let planes = self.proxies.half_spaces.iter().flatten().copied();
        planes.filter(|&index| self.space.meets(self.bodies.space(index)))
    }

    /// A body that is asked, at `shift` from its proxy.
    #[inline(always)]
    fn image(&self, index: u32, shift: Option<DVec3>) -> Option<(BodyId, Posed<'a, V>)> {
        let (body, posed) = self.admitted(index)?;
        let Some(shift) = shift else { return Some((body, posed)) };
        let center = self.proxies.list[index as usize].aabb.center();
        Some((body, self.image_near(index, posed, center.as_dvec3() + shift)))
    }

    pub(super) fn image_near(&self, index: u32, posed: Posed<'a, V>, point: DVec3) -> Posed<'a, V> {
        let anchor = (!self.period().is_open()).then(|| self.bodies.anchor(index, 0.0, None));
        let Some(anchor) = anchor.flatten() else { return posed };
        let apart = (point - widen(anchor)).as_vec3a();
        posed.shifted(round(self.period().whole(apart).as_dvec3()))
    }

    pub(super) fn admitted(&self, index: u32) -> Option<(BodyId, Posed<'a, V>)> {
        let (body, data) = (self.bodies.id(index), &self.bodies.filter_data[index as usize]);
        let posed = self.bodies.posed(index)?;
        let is_asked = data.layers & self.mask != 0
            && data.space.meets(self.space)
            && !self.excluded.contains(&body)
            && self.predicate.is_none_or(|accepts| accepts(body));
        is_asked.then_some((body, posed))
    }
}
