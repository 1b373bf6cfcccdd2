//! Triangle meshes, and polylines as meshes whose triangles have no area.

mod pair_culling;
mod pairs;
mod pieces;
mod shells;
mod solid;
mod stand_in;
mod welds;
mod winding;

use std::sync::{Arc, OnceLock};

use arrayvec::ArrayVec;
use fearless_simd::dispatch;
use glam::{DVec3, Vec2, Vec3};

use self::pieces::vertex_of_each_piece;
use self::shells::inside_out_triangles;
use self::solid::Interior;
pub(crate) use self::solid::steps_to_plane;
use self::stand_in::stand_in;
use self::welds::Welds;
use super::build::Topology;
use super::node::{Hits, Node, enclosing, in_order, rounded_limit};
use super::probe::{RoundedProbe, RoundedRay};
use super::tree::Tree;
use super::triangles::Triangles;
use super::{
    Composite, Kind, LONGEST_LIST, ListedTriangle, PartGeometry, TriangleList, Visit, is_mirroring,
};
use crate::bvh::{WIDTH, lanes};
use crate::math::tolerance::PADDING_CULL;
use crate::math::{BoundingRadii, DAabb, Isometry, higher};
use crate::shape::Geometry;
use crate::util::simd::level;
use crate::util::threads;

/// A scaled instance of triangles whose vertices are checked and whose indices are in range.
#[derive(Clone)]
pub(crate) struct Mesh {
    data: Arc<Data>,
    scale: DVec3,
    /// See [`Composite::stand_in`]. It is made when the mesh first meets something as a body.
    stand_in: Arc<OnceLock<Option<Geometry>>>,
    interior: Arc<Interior>,
}

/// What a mesh's triangles stand for.
#[derive(Clone)]
pub(crate) enum Form {
    Surface {
        one_sided: bool,
    },
    /// Each triangle is a segment, with its end given twice.
    Polyline {
        one_sided: bool,
    },
    Solid(Welds),
}

struct Data {
    vertices: Vec<Vec3>,
    triangles: Arc<[[u32; 3]]>,
    form: Form,
    /// For each triangle of a solid, whether it runs clockwise from outside. Unset if none does.
    are_inside_out: OnceLock<Vec<bool>>,
    piece_vertices: OnceLock<Vec<Vec3>>,
    tree: Tree,
    leaves: Vec<Triangles>,
}

impl Composite {
    pub fn mesh(vertices: Vec<Vec3>, triangles: Arc<[[u32; 3]]>, form: Form) -> Self {
        let corners = |index: u32| triangles[index as usize].map(|v| vertices[v as usize]);
        let bounds = |index: u32| triangle_bounds(&vertices, triangles[index as usize]);
        let topology = Topology::new(triangles.len(), WIDTH, &bounds);
        let leaves = threads::map(&topology.leaves, |&members| Triangles::new(members, corners));
        let tree = Tree::of_topology(&topology, |leaf| leaves[leaf as usize].bounds());
        Self::of_tree(vertices, triangles, form, tree, leaves)
    }

    fn of_tree(
        vertices: Vec<Vec3>,
        triangles: Arc<[[u32; 3]]>,
        form: Form,
        tree: Tree,
        leaves: Vec<Triangles>,
    ) -> Self {
        let members = |leaf: u32| leaves[leaf as usize].members();
        tree.check(triangles.len(), members, |index| {
            triangle_bounds(&vertices, triangles[index as usize])
        });
        let data = Arc::new(Data {
            vertices,
            triangles,
            form,
            are_inside_out: OnceLock::new(),
            piece_vertices: OnceLock::new(),
            tree,
            leaves,
        });
        let whole = Mesh::composite(data.clone(), DVec3::ONE);
        if let Form::Solid(welds) = &data.form
            && let Some(flags) =
                inside_out_triangles(&whole, &data.vertices, &data.triangles, welds)
        {
            data.are_inside_out.get_or_init(|| flags);
        }
        whole
    }
}

/// The least and the greatest corner of a triangle's box.
#[inline]
fn triangle_bounds(vertices: &[Vec3], triangle: [u32; 3]) -> [Vec3; 2] {
    enclosing(triangle.into_iter().map(|vertex| [vertices[vertex as usize]; 2]))
}

impl Mesh {
    pub fn lists(&self) -> (&[Vec3], &[[u32; 3]]) {
        (&self.data.vertices, &self.data.triangles)
    }

    fn form(&self) -> &Form {
        &self.data.form
    }

    fn interior(&self) -> &Interior {
        &self.interior
    }

    /// Whether a triangle of a solid runs clockwise from outside.
    #[inline(always)]
    pub fn is_inside_out(&self, triangle: u32) -> bool {
        self.data.are_inside_out.get().is_some_and(|flags| flags[triangle as usize])
    }

    /// The triangles, with each one of a solid made to run anticlockwise from outside.
    pub fn outward_triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        let triangles = self.data.triangles.iter().zip(0..);
        triangles.map(
            |(&[a, b, c], index)| if self.is_inside_out(index) { [a, c, b] } else { [a, b, c] },
        )
    }

    pub(super) fn stand_in(&self) -> Option<&Geometry> {
        let Data { vertices, triangles, form, .. } = &*self.data;
        self.stand_in.get_or_init(|| stand_in(vertices, triangles, form, self.scale)).as_ref()
    }

    #[inline(always)]
    pub fn is_solid(&self) -> bool {
        matches!(self.data.form, Form::Solid(_))
    }

    #[inline(always)]
    pub(super) fn is_one_sided(&self) -> bool {
        matches!(self.data.form, Form::Surface { one_sided: true })
    }

    /// The unscaled mesh with as many other vertices, in the same hierarchy.
    pub fn refitted(&self, mut vertices: Vec<Vec3>) -> Composite {
        let Data { triangles, form, tree, leaves, .. } = &*self.data;
        let form = match form {
            Form::Solid(welds) if !welds.hold(&vertices) => {
                Form::Solid(Welds::new(&mut vertices, triangles))
            }
            form => form.clone(),
        };
        let corners = |index: u32| triangles[index as usize].map(|v| vertices[v as usize]);
        let leaves = threads::map(leaves, |leaf| Triangles::new(leaf.indices, corners));
        let tree = tree.refitted(|leaf| leaves[leaf as usize].bounds());
        Composite::of_tree(vertices, triangles.clone(), form, tree, leaves)
    }

    /// No factor is zero. A mirrored mesh keeps its front.
    pub fn scaled(&self, factors: DVec3) -> Composite {
        Self::composite(self.data.clone(), self.scale * factors)
    }

    fn composite(data: Arc<Data>, scale: DVec3) -> Composite {
        let mesh = Self { data, scale, stand_in: Arc::default(), interior: Arc::default() };
        let points = mesh.data.used_vertices();
        let points = points.iter().map(|point| point.as_dvec3() * mesh.scale);
        let local_aabb = DAabb::of(points.clone());
        let extent = BoundingRadii::of_points(points);
        Composite { kind: Kind::Mesh(mesh), local_aabb, extent }
    }

    pub(super) fn aabb(&self, frame: &Isometry, reach: f64) -> DAabb {
        DAabb::supported(frame, |direction| self.support(direction, reach))
    }

    /// A corner that is farthest along a unit vector, by branch and bound. A box's cost is how far it
    /// falls short of `reach`, which no corner passes.
    fn support(&self, direction: DVec3, reach: f64) -> DVec3 {
        let stretched = direction * self.scale;
        let mut best = (f64::MIN, DVec3::ZERO);
        let shortfall = |height: f64| 1.0 - height / reach.max(f64::MIN_POSITIVE);
        let cull = |node: &Node, limit: f32| {
            let mut hits = 0;
            let mut costs = [0.0; WIDTH];
            for lane in lanes(node.used) {
                let [low, high] = node.get(lane).map(|corner| corner.as_dvec3() * stretched);
                costs[lane] = shortfall(low.max(high).element_sum()) as f32;
                hits |= u32::from(costs[lane] <= limit) << lane;
            }
            (hits, costs)
        };
        self.data.tree.search(&self.data.leaves, f32::MAX, cull, |leaf, _, _| {
            let leaf = &self.data.leaves[leaf as usize];
            for corner in (0..leaf.members().count()).flat_map(|lane| leaf.get(lane)) {
                best = higher(best, (corner.dot(stretched), corner));
            }
            (shortfall(best.0) + PADDING_CULL) as f32
        });
        best.1 * self.scale
    }

    fn tree(&self) -> &Tree {
        &self.data.tree
    }

    pub(super) fn scale(&self) -> DVec3 {
        self.scale
    }

    /// Whether single precision holds the products of the scale.
    #[inline(always)]
    fn can_cull(&self) -> bool {
        self.scale.as_vec3().to_array().iter().all(|factor| (1e-24..1e24).contains(&factor.abs()))
    }

    #[inline(always)]
    fn leaf(&self, number: u32) -> &Triangles {
        &self.data.leaves[number as usize]
    }

    /// A vertex of each connected piece, before it is scaled.
    fn piece_vertices(&self) -> &[Vec3] {
        let Data { vertices, triangles, piece_vertices, .. } = &*self.data;
        piece_vertices.get_or_init(|| vertex_of_each_piece(vertices, triangles))
    }

    pub(super) fn near<'a>(&self, probe: &RoundedProbe, limit: f64, visit: &mut Visit<'_, 'a>) {
        if !self.can_cull() {
            return self.visit_all(limit, visit);
        }
        let scale = self.scale.as_vec3();
        dispatch!(level(), simd => self.data.tree.search(
            &self.data.leaves,
            rounded_limit(limit),
            #[inline(always)]
            |node, limit| node.near(simd, scale, probe, limit),
            #[inline(always)]
            |leaf, _, limit| {
                let leaf = &self.data.leaves[leaf as usize];
                let (hits, costs) = leaf.near(simd, scale, probe, limit);
                self.visit_in_order(leaf, (hits & leaf.used(simd), costs), limit, visit)
            },
        ));
    }

    /// See [`Composite::list_triangles`]. The leaves are found first, so that they load while the
    /// nodes are searched.
    pub(super) fn list_triangles(
        &self,
        probe: &RoundedProbe,
        limit: f64,
        list: &mut TriangleList,
    ) -> Option<()> {
        if !self.can_cull() || matches!(self.data.form, Form::Polyline { .. }) {
            return None;
        }
        let Data { tree, leaves, .. } = &*self.data;
        let scale = self.scale.as_vec3();
        let limit = rounded_limit(limit);
        let mut near = ArrayVec::<_, LONGEST_LIST>::new();
        dispatch!(level(), simd => {
            tree.list_leaves(
                leaves,
                #[inline(always)]
                |node| node.near(simd, scale, probe, limit).0,
                &mut near,
            )?;
            for leaf in near.iter().map(|&leaf| &leaves[leaf as usize]) {
                for lane in lanes(leaf.near(simd, scale, probe, limit).0 & leaf.used(simd)) {
                    let (corners, _) = self.corners(leaf, lane);
                    list.try_push(ListedTriangle { corners, index: leaf.indices[lane] }).ok()?;
                }
            }
            Some(())
        })
    }

    /// A scaled triangle, with its front as it should be, and whether its order was reversed for that.
    #[inline(always)]
    fn corners(&self, leaf: &Triangles, lane: usize) -> ([DVec3; 3], bool) {
        let [a, b, c] = leaf.get(lane);
        let (a, b, c) = (a * self.scale, b * self.scale, c * self.scale);
        let flips = is_mirroring(self.scale) != self.is_inside_out(leaf.indices[lane]);
        (if flips { [a, c, b] } else { [a, b, c] }, flips)
    }

    pub(super) fn along<'a>(&self, probe: &RoundedProbe, limit: f64, visit: &mut Visit<'_, 'a>) {
        if !self.can_cull() {
            return self.visit_all(limit, visit);
        }
        let scale = self.scale.as_vec3();
        dispatch!(level(), simd => self.data.tree.search(
            &self.data.leaves,
            rounded_limit(limit),
            #[inline(always)]
            |node, limit| node.along(simd, scale, probe, limit),
            #[inline(always)]
            |leaf, _, limit| {
                let leaf = &self.data.leaves[leaf as usize];
                let (hits, costs) = leaf.along(simd, scale, probe, limit);
                self.visit_in_order(leaf, (hits & leaf.used(simd), costs), limit, visit)
            },
        ));
    }

    pub(super) fn on_ray<'a>(
        &self,
        ray: impl Fn(Vec3) -> RoundedRay,
        limit: f64,
        visit: &mut Visit<'_, 'a>,
    ) {
        if !self.can_cull() {
            return self.visit_all(limit, visit);
        }
        let scale = self.scale.as_vec3();
        let ray = &ray(scale);
        dispatch!(level(), simd => self.data.tree.search(
            &self.data.leaves,
            rounded_limit(limit),
            #[inline(always)]
            |node, limit| node.on_ray(simd, ray, limit),
            #[inline(always)]
            |leaf, _, limit| {
                let leaf = &self.data.leaves[leaf as usize];
                let hits = leaf.on_line(simd, scale, ray) & leaf.used(simd);
                self.visit_in_order(leaf, (hits, [0.0; WIDTH]), limit, visit)
            },
        ));
    }

    /// The ways in which a polyline goes on from the two ends of a segment, past a few repeated points.
    fn beyond(&self, segment: u32) -> [Vec2; 2] {
        const MAX_REPEATS: usize = 4;
        let Data { vertices, triangles, .. } = &*self.data;
        let count = vertices.len() as isize;
        let is_closed = triangles.len() == vertices.len();
        let point = |index: isize| {
            let is_present = is_closed || (0..count).contains(&index);
            is_present.then(|| vertices[index.rem_euclid(count) as usize].as_dvec3() * self.scale)
        };
        let onward = |end: isize, step: isize| {
            let ways = (1..).map_while(|k| Some(point(end + k * step)? - point(end)?));
            let way = ways.take(MAX_REPEATS).find_map(DVec3::try_normalize);
            way.map_or(Vec2::ZERO, |way| way.truncate().as_vec2())
        };
        [onward(segment as isize, -1), onward(segment as isize + 1, 1)]
    }

    /// Stands in for a search where the mesh [cannot cull](Self::can_cull).
    #[cold]
    fn visit_all<'a>(&self, limit: f64, visit: &mut Visit<'_, 'a>) {
        let mut limit = rounded_limit(limit);
        for leaf in &self.data.leaves {
            let used = (1 << leaf.members().count()) - 1;
            limit = self.visit_in_order(leaf, (used, [0.0; WIDTH]), limit, visit);
        }
    }

    #[inline(always)]
    fn visit_in_order<'a>(
        &self,
        leaf: &Triangles,
        hits: Hits,
        limit: f32,
        visit: &mut Visit<'_, 'a>,
    ) -> f32 {
        in_order(
            hits,
            limit,
            #[inline(always)]
            |lane, cost, limit| match self.part(leaf, lane) {
                Some(part) => rounded_limit(visit(part, leaf.indices[lane], cost.into())),
                None => limit,
            },
        )
    }

    /// `None` for a repeated point of a one-sided polyline. It has no front, and would stop what comes
    /// from behind.
    #[inline(always)]
    fn part<'a>(&self, leaf: &Triangles, lane: usize) -> Option<PartGeometry<'a>> {
        let (corners, flips) = self.corners(leaf, lane);
        // A segment's end is given twice, so the order of its corners does not change.
        let [a, b, _] = corners;
        Some(match self.data.form {
            Form::Surface { one_sided } => PartGeometry::Triangle { corners, one_sided },
            Form::Solid(_) => PartGeometry::Triangle { corners, one_sided: true },
            Form::Polyline { one_sided: true } if a == b => return None,
            Form::Polyline { one_sided } => {
                let mut ends = [a, b];
                let mut beyond =
                    if one_sided { self.beyond(leaf.indices[lane]) } else { [Vec2::ZERO; 2] };
                if flips {
                    ends.reverse();
                    beyond.reverse();
                }
                PartGeometry::Segment { ends, one_sided, beyond }
            }
        })
    }
}

impl Data {
    fn used_vertices(&self) -> Vec<Vec3> {
        let mut used = vec![false; self.vertices.len()];
        self.triangles.iter().flatten().for_each(|&vertex| used[vertex as usize] = true);
        self.vertices.iter().zip(used).filter(|(_, used)| *used).map(|(point, _)| *point).collect()
    }
}
