//! Kernels for spheres and capsules, and for a sphere with a box, in either dimension.

use super::kernel::Kernel;
use super::output::Block;
use super::pair::{Pairs, Shapes};
use crate::math::AxisChoice;
use crate::math::{Lanes, Vector, Wide3};
use crate::query::convex::closed_form::on_wide_segments;
use crate::query::convex::pair::WideContact;
use crate::query::manifold::WidePoint;
use crate::query::manifold::edges::{Capsule, Edge, alongside};
use crate::query::manifold::reduce;

/// The normal and the contact of two round shapes, from a's closest point of its core and the way
/// to b's. `None` if no lane touches. Cores that meet have no such normal, and are left undecided.
#[inline(always)]
fn between_cores<L: Lanes, V: Vector>(
    pairs: &Pairs<L, V>,
    block: &mut Block<V>,
    on_a: Wide3<L>,
    a_to_b: Wide3<L>,
) -> Option<(Wide3<L>, WideContact<L>)> {
    let (length, normal) = a_to_b.length_and_direction();
    let radius = pairs.a.radius();
    let distance = length - (radius + pairs.b.radius());
    if !block.decide(pairs, [distance; 2], length.above(pairs.touch)) {
        return None;
    }
    Some((normal, WideContact { distance, on_a: on_a + normal * radius }))
}

pub(super) struct Spheres;

impl Kernel for Spheres {
    #[inline(always)]
    fn collide<L: Lanes, V: Vector>(pairs: &Pairs<L, V>, block: &mut Block<V>) {
        let center = Wide3::splat(pairs.zero);
        if let Some((normal, contact)) = between_cores(pairs, block, center, pairs.offset) {
            block.lone(pairs, normal, contact);
        }
    }
}

pub(super) struct CapsuleSphere;

impl Kernel for CapsuleSphere {
    #[inline(always)]
    fn collide<L: Lanes, V: Vector>(pairs: &Pairs<L, V>, block: &mut Block<V>) {
        let axis = pairs.a.axes().y;
        let on_a = axis * axis.dot(pairs.offset).limited(pairs.a.half_height());
        if let Some((normal, contact)) = between_cores(pairs, block, on_a, pairs.offset - on_a) {
            block.lone(pairs, normal, contact);
        }
    }
}

impl<L: Lanes, V: Vector> Shapes<'_, L, V> {
    #[inline(always)]
    pub(super) fn capsule(&self, center: Wide3<L>, axis: Wide3<L>) -> Capsule<L> {
        Capsule { center, axis, half_height: self.half_height(), radius: self.radius() }
    }

    /// A capsule's segment.
    #[inline(always)]
    pub(super) fn edge(&self, capsule: &Capsule<L>) -> Edge<L> {
        let center = capsule.center;
        let arm = capsule.axis * capsule.half_height;
        let ids = [self.corner_id(self.zero), self.corner_id(self.zero.splat(1.0))];
        Edge { ends: [center - arm, center + arm], ids }
    }

    /// The id of the end that a capsule turns towards `direction`.
    #[inline(always)]
    pub(super) fn end_id(&self, capsule: &Capsule<L>, direction: Wide3<L>) -> L {
        let is_top = capsule.axis.dot(direction).above(self.zero);
        self.corner_id(L::select(is_top, self.zero.splat(1.0), self.zero))
    }
}

/// The ends of a line, or where it is `lone` just the contact, under this `id`.
#[inline(always)]
pub(super) fn ends_or_lone<L: Lanes>(
    [p, q]: [WidePoint<L>; 2],
    lone: L::Mask,
    contact: &WideContact<L>,
    id: L,
) -> [WidePoint<L>; 2] {
    [WidePoint::select(lone, WidePoint { id, ..WidePoint::deepest(contact) }, p), q.only_if(!lone)]
}

pub(super) struct Capsules;

impl Kernel for Capsules {
    #[inline(always)]
    fn collide<L: Lanes, V: Vector>(pairs: &Pairs<L, V>, block: &mut Block<V>) {
        let a = pairs.a.capsule(Wide3::splat(pairs.zero), pairs.a.axes().y);
        let b = pairs.b.capsule(pairs.offset, pairs.b.axes().y);
        let (s, t) = on_wide_segments(b.center, a.axis, a.half_height, b.axis, b.half_height);
        let (on_a, on_b) = (a.axis * s, b.center + b.axis * t);
        let Some((normal, contact)) = between_cores(pairs, block, on_a, on_b - on_a) else {
            return;
        };
        if !block.contact(pairs, normal, contact) {
            return;
        }
        let limits = pairs.limits();
        let (steep_a, steep_b) = (a.is_steep(normal), b.is_steep(normal));
        let mut ends = alongside(pairs.a.edge(&a), pairs.b.edge(&b), normal, b.radius, &limits);
        let id = L::select(steep_b, pairs.b.end_id(&b, -normal), pairs.a.end_id(&a, normal));
        let lone = steep_a | steep_b;
        if !block.any::<L>((ends[0].is_present() | ends[1].is_present()) & !lone) {
            let deepest = WidePoint::deepest(&contact);
            let point = WidePoint { id: L::select(lone, id, deepest.id), ..deepest };
            return block.manifold::<L, 1>(pairs, normal, &[point]);
        }
        // The ends move from the segments out to the surfaces.
        for end in &mut ends {
            let skin_a = a.skin(end.on_a, normal);
            let skin_b = b.skin(end.on_a + normal * end.distance, -normal);
            let distance = end.distance - (skin_a + skin_b);
            let on_a = end.on_a + normal * skin_a;
            *end = WidePoint { on_a, distance, id: end.id }.only_if(end.is_present());
        }
        let ends = ends_or_lone(ends, lone, &contact, id);
        block.line(pairs, normal, reduce::line(ends, &contact, &limits, V::DIM == 2));
    }
}

pub(super) struct BoxSphere;

impl Kernel for BoxSphere {
    #[inline(always)]
    fn collide<L: Lanes, V: Vector>(pairs: &Pairs<L, V>, block: &mut Block<V>) {
        let axes = pairs.a.axes();
        let half = pairs.a.half();
        let center = axes.local(pairs.offset);
        let mut on_a = center.limited(half);
        let (mut gap, mut normal) = (center - on_a).length_and_direction();
        let upper_bound = gap - pairs.b.radius();
        let inside = gap.at_most(pairs.touch);
        if block.any::<L>(inside) {
            // A centre that is in the box comes out by the nearest face.
            let mut gaps = center.abs() - half;
            if V::DIM == 2 {
                gaps.z = gap.splat(f64::MIN);
            }
            let out =
                AxisChoice::of_greatest(gaps).only(Wide3::splat(gap.splat(1.0)).copysign(center));
            gap = L::select(inside, gaps.max_element(), gap);
            normal = Wide3::select(inside, out, normal);
            on_a = Wide3::select(inside, center - out * gap, on_a);
        }
        let distance = gap - pairs.b.radius();
        if block.decide(pairs, [distance, upper_bound], distance.at_most(pairs.margin)) {
            let contact = WideContact { distance, on_a: axes.vector(on_a) };
            block.lone(pairs, axes.vector(normal), contact);
        }
    }
}
