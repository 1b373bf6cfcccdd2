//! Compounds, and polygons as compounds of convex parts.
//!
//! Compounds can share compounds, so that a few of them hold a vast number of convex parts. Nothing
//! here visits each of those.

use std::collections::HashSet;
use std::sync::Arc;

use fearless_simd::dispatch;
use glam::{Vec2, Vec3};

use super::mesh::Form;
use super::node::rounded_limit;
use super::probe::{RoundedProbe, RoundedRay};
use super::tree::Tree;
use super::{Composite, Kind, PartGeometry, Visit};
use crate::math::{BoundingRadii, DAabb, Isometry};
use crate::shape::Geometry;
use crate::shape::convex::{Convex, Core};
use crate::util::simd::level;

/// Bounded shapes, each in its frame.
pub(crate) struct Compound {
    pub parts: Vec<(Geometry, Isometry)>,
    pub outline: Option<Composite>,
    tree: Tree,
    /// Whether the composite's own box is the tightest.
    pub(super) is_tight: bool,
    pub(super) padding: f64,
    pub(super) has_interior: bool,
}

impl Composite {
    pub fn compound(parts: Vec<(Geometry, Isometry)>, outline: Option<Self>) -> Self {
        let boxes: Vec<_> = parts.iter().map(|(part, frame)| quick_aabb(part, frame)).collect();
        let tree = Tree::new(boxes.iter().map(|aabb| aabb.outward()));
        let sphere = |(part, frame): &(Geometry, Isometry)| {
            (frame.point(part.extent().center), part.extent().size)
        };
        let extent = match &outline {
            Some(outline) => outline.extent,
            None => BoundingRadii::of_spheres(parts.iter().map(sphere)),
        };
        let local_aabb = boxes.into_iter().fold(DAabb::EMPTY, DAabb::union);
        let is_tight = parts.iter().all(|(part, frame)| {
            nested(part).is_none_or(|(_, inner)| {
                inner.is_tight && frame.rotation == Isometry::IDENTITY.rotation
            })
        });
        let padding = parts.iter().map(|(part, _)| part.padding()).fold(0.0, f64::max);
        let has_interior = parts.iter().any(|(part, _)| part.has_interior());
        let compound = Compound { parts, outline, tree, is_tight, padding, has_interior };
        Self { kind: Kind::Compound(Arc::new(compound)), local_aabb, extent }
    }

    /// A polygon, from anticlockwise convex parts whose shared edges have identical ends.
    pub fn polygon(parts: &[Vec<Vec2>]) -> Self {
        let edges =
            || parts.iter().flat_map(|corners| corners.iter().zip(corners.iter().cycle().skip(1)));
        // Adding zero gives both zeros the same bits.
        let key = |point: &Vec2| (point + 0.0).to_array().map(f32::to_bits);
        let all: HashSet<_> = edges().map(|(p, q)| (key(p), key(q))).collect();
        let outer = edges().filter(|(p, q)| !all.contains(&(key(q), key(p))));
        let ends: Vec<Vec3> = outer.flat_map(|(p, q)| [p.extend(0.0), q.extend(0.0)]).collect();
        let segments = (0..ends.len() as u32).step_by(2).map(|k| [k, k + 1, k + 1]).collect();
        let part = |corners: &Vec<Vec2>| {
            let core = Core::polygon(corners.iter().map(|point| point.as_dvec2()));
            (Geometry::Convex(Convex::new(core, 0.0, true)), Isometry::IDENTITY)
        };
        let outline = Self::mesh(ends, segments, Form::Polyline { one_sided: false });
        Self::compound(parts.iter().map(part).collect(), Some(outline))
    }
}

/// A box around a part. It is the tightest unless the part is [`nested`], and then it is not opened.
fn quick_aabb(part: &Geometry, frame: &Isometry) -> DAabb {
    match nested(part) {
        Some((whole, _)) => whole.local_aabb.placed(frame),
        None => part.aabb(frame).unwrap_or(DAabb::EMPTY),
    }
}

/// A compound within a compound, whose own parts have not been visited.
struct Unopened<'a> {
    /// A box that holds it, and may be loose.
    bound: DAabb,
    compound: &'a Compound,
    frame: Isometry,
}

/// A part that is itself a compound, and not a polygon.
fn nested(part: &Geometry) -> Option<(&Composite, &Compound)> {
    match part {
        Geometry::Composite(whole @ Composite { kind: Kind::Compound(inner), .. }) => {
            inner.outline.is_none().then_some((whole, inner))
        }
        _ => None,
    }
}

impl Compound {
    pub(super) fn aabb(&self, frame: &Isometry) -> DAabb {
        if let Some(outline) = &self.outline {
            return outline.aabb(frame);
        }
        let mut aabb = DAabb::EMPTY;
        self.enclose(frame, &mut aabb);
        aabb
    }

    /// Grows `aabb` to hold the parts. A compound among them is opened only if it may stick out,
    /// the one that may stick out farthest first.
    fn enclose(&self, frame: &Isometry, aabb: &mut DAabb) {
        let mut unopened = Vec::new();
        for (part, place) in &self.parts {
            let frame = frame.outer(place);
            match nested(part) {
                Some((whole, inner)) => {
                    let center = frame.point(whole.extent.center);
                    let size = whole.extent.size;
                    let DAabb { min, max } = whole.local_aabb.placed(&frame);
                    let bound = DAabb { min: min.max(center - size), max: max.min(center + size) };
                    unopened.push(Unopened { bound, compound: inner, frame });
                }
                None => *aabb = aabb.union(part.aabb(&frame).unwrap_or(DAabb::EMPTY)),
            }
        }
        for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
            let end = |aabb: &DAabb| (aabb.max[axis] * sign).max(aabb.min[axis] * sign);
            unopened.sort_by(|a, b| end(&a.bound).total_cmp(&end(&b.bound)));
            let is_empty = |aabb: &DAabb| aabb.min.x > aabb.max.x;
            while let Some(next) =
                unopened.pop_if(|it| is_empty(aabb) || end(&it.bound) > end(aabb))
            {
                next.compound.enclose(&next.frame, aabb);
            }
        }
    }

    pub(super) fn near<'a>(&'a self, probe: &RoundedProbe, limit: f64, visit: &mut Visit<'_, 'a>) {
        dispatch!(level(), simd => self.tree.search(
            &self.parts,
            rounded_limit(limit),
            #[inline(always)]
            |node, limit| node.near(simd, Vec3::ONE, probe, limit),
            |index, cost, _| self.visit(index, cost, visit),
        ));
    }

    pub(super) fn along<'a>(&'a self, probe: &RoundedProbe, limit: f64, visit: &mut Visit<'_, 'a>) {
        dispatch!(level(), simd => self.tree.search(
            &self.parts,
            rounded_limit(limit),
            #[inline(always)]
            |node, limit| node.along(simd, Vec3::ONE, probe, limit),
            |index, cost, _| self.visit(index, cost, visit),
        ));
    }

    pub(super) fn on_ray<'a>(&'a self, ray: &RoundedRay, limit: f64, visit: &mut Visit<'_, 'a>) {
        dispatch!(level(), simd => self.tree.search(
            &self.parts,
            rounded_limit(limit),
            #[inline(always)]
            |node, limit| node.on_ray(simd, ray, limit),
            |index, cost, _| self.visit(index, cost, visit),
        ));
    }

    fn visit<'a>(&'a self, index: u32, cost: f32, visit: &mut Visit<'_, 'a>) -> f32 {
        let (geometry, frame) = &self.parts[index as usize];
        rounded_limit(visit(PartGeometry::Placed(geometry, frame), index, cost.into()))
    }
}
