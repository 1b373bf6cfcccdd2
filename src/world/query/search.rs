//! Finding the bodies that a query has to test, and in space that repeats which images of them.

use glam::{DVec3, Vec3};

use super::Query;
use crate::broad::cpu::ProxyTree;
use crate::bvh::{Bvh, FilteredAabb, HalfSpace, TreeFilter};
use crate::math::{Aabb3, Vector, round, widen};
use crate::query::Posed;
use crate::world::BodyId;
use crate::world::flags::Flag;

/// The straight path of a box.
#[derive(Clone, Copy)]
pub(super) struct Path {
    pub start: Aabb3,
    /// How far the box moves in one unit of time.
    pub motion: Vec3,
}

impl Path {
    pub(super) fn at_rest(aabb: Aabb3) -> Self {
        Self { start: aabb, motion: Vec3::ZERO }
    }
}

impl<'a, V: Vector> Query<'a, V> {
    /// The half-spaces, and the bodies whose bounds meet a box, in order. A body comes once for
    /// each image.
    pub(super) fn near(&self, aabb: Aabb3) -> impl Iterator<Item = (BodyId, Posed<'a, V>)> {
        // Each body is listed with the place of its image's shift in `shifts`. In open space there
        // is none.
        let mut found: Vec<_> = self.half_spaces().map(|index| (index, u32::MAX)).collect();
        let mut shifts = Vec::new();
        let trees = self.proxies.tracked.trees.iter();
        self.each_tree(trees, aabb, Path::at_rest(aabb), 0.0, |tree, probe, shift, _| {
            let image = shifts.len() as u32;
            shifts.extend(shift);
            let list = |slot: usize| found.push((tree.order()[slot], image));
            tree.slots_touching(probe, self.tree_filter(), list);
            0.0
        });
        found.sort_unstable();
        let image = move |(index, at)| self.image(index, shifts.get(at as usize).copied());
        found.into_iter().filter_map(image)
    }

    /// Whether `test` holds for a static body that is asked, and whose bounds meet a box.
    pub(super) fn any_static(&self, aabb: Aabb3, test: impl Fn(BodyId) -> bool) -> bool {
        let passes = |index: u32| test(self.bodies.id(index)) && self.admitted(index).is_some();
        let static_planes = &self.proxies.half_spaces.statics;
        let mut is_found =
            static_planes.iter().any(|&plane| passes(plane) && self.plane_meets(plane, aabb));
        let trees = self.proxies.tracked.trees.statics.trees();
        self.each_tree(trees, aabb, Path::at_rest(aabb), 0.0, |tree, probe, _, _| {
            let visit = |slot: usize| is_found = is_found || passes(tree.order()[slot]);
            tree.slots_touching(probe, self.tree_filter(), visit);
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
        path: Path,
        limit: f32,
        visit: impl FnMut(BodyId, Posed<'a, V>) -> f32,
    ) {
        self.walk(path.start, path, limit, visit, |tree, start, limit, visit| {
            tree.slots_along(start, path.motion, self.tree_filter(), limit, visit)
        });
    }

    /// Visits the half-spaces, then the bodies that `descend` finds for `probe` in each image of a
    /// tree that is on `path`. `visit` returns the walk's new limit, and a negative one ends it.
    /// Sensors are left out, unless the query asks for them.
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
            if limit < 0.0 || (skips_sensors && self.bodies.is(index, Flag::Sensor)) {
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

    /// Calls `search` for each image of each tree that is on `path`. It gets the tree, the probe
    /// moved from that image to the tree itself, the image's shift and the limit, and returns the
    /// new limit.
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
            limit = if period.is_open() {
                search(tree, probe, None, limit)
            } else {
                period.images(
                    tree.bounds(),
                    (path.start, path.motion),
                    limit,
                    &mut |shift, limit| {
                        search(tree, period.towards_primary(probe, shift), Some(shift), limit)
                    },
                )
            };
        }
    }

    pub(super) fn tree_filter(&self) -> TreeFilter {
        TreeFilter { mask: self.mask, space: self.space }
    }

    fn half_spaces(&self) -> impl Iterator<Item = u32> {
        self.proxies.half_spaces.iter().filter(|&index| self.space.meets(self.bodies.space(index)))
    }

    /// The image of a body that lies at `shift` from its proxy, if the query admits the body.
    #[inline(always)]
    fn image(&self, index: u32, shift: Option<DVec3>) -> Option<(BodyId, Posed<'a, V>)> {
        let (body, posed) = self.admitted(index)?;
        let Some(shift) = shift else { return Some((body, posed)) };
        let center = self.proxies.list[index as usize].aabb.center();
        Some((body, self.image_near(index, posed, center.as_dvec3() + shift)))
    }

    /// The image of a body that is nearest to `point`.
    pub(super) fn image_near(&self, index: u32, posed: Posed<'a, V>, point: DVec3) -> Posed<'a, V> {
        if self.period().is_open() {
            return posed;
        }
        let Some(anchor) = self.bodies.anchor(index, 0.0, None) else { return posed };
        let apart = (point - widen(anchor)).as_vec3a();
        posed.shifted(round(self.period().whole(apart).as_dvec3()))
    }

    /// A body, if it is enabled and passes the query's mask, space, exclusions and predicate.
    pub(super) fn admitted(&self, index: u32) -> Option<(BodyId, Posed<'a, V>)> {
        let body = self.bodies.id(index);
        let data = &self.bodies.filter_data[index as usize];
        let posed = self.bodies.posed(index)?;
        let is_asked = data.layers & self.mask != 0
            && data.space.meets(self.space)
            && !self.excluded.contains(&body)
            && self.predicate.is_none_or(|accepts| accepts(body));
        is_asked.then_some((body, posed))
    }
}
