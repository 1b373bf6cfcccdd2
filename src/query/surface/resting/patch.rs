//! The *patch* that each triangle shares with the body. Its corners are filtered here, and taken out of
//! their lanes.

use std::hint::select_unpredictable;
use std::ops::Range;

use arrayvec::ArrayVec;

use super::bare::{Body, Touch};
use super::clip::{OWN_POINT, Slots};
use super::scene::{MAX_TRIANGLES, Scene, Undecided};
use crate::math::Lanes;
use crate::query::convex::pair::ClosestPoints;
use crate::query::manifold::{ABSENT, WidePoint};
use crate::shape::ListedTriangle;
use crate::util::bit_set::ones;

/// A triangle that is wholly under a box gives three corners, and few give more.
pub(super) const MAX_CORNERS: usize = 4 * MAX_TRIANGLES;

/// The triangles that have contacts, in the body's frame and with the ground as a.
#[derive(Default)]
pub(super) struct Patches {
    pub list: ArrayVec<Patch, MAX_TRIANGLES>,
    pub corners: ArrayVec<Corner, MAX_CORNERS>,
}

pub(super) struct Patch {
    pub triangle: u32,
    pub nearest: ClosestPoints,
    pub is_re_aimed: bool,
    /// The size of the triangle or of the body, whichever is smaller.
    pub size: f64,
    /// Its run of [`Patches::corners`], which is not empty.
    pub corners: Range<usize>,
}

pub(super) struct Corner {
    pub point: WidePoint<f64>,
    pub triangle: u32,
    /// Its index in the [`Slots`] that it came from.
    pub slot: u32,
}

impl<L: Lanes> Body<L> {
    /// Adds the patches of one pack, whose triangles are `nearby`. Contacts that are kept get more than their
    /// own points only if `wants_points`.
    #[inline(always)]
    pub fn add_patches(
        &self,
        scene: &Scene,
        touch: &Touch<L>,
        nearby: &[ListedTriangle],
        wants_points: bool,
        patches: &mut Patches,
    ) -> Result<(), Undecided> {
        let zero = self.zero;
        let size = (touch.triangle.longest() * 0.5).min(zero.splat(scene.size));
        let limits = scene.limits(size);
        let mut slots = Slots::new();
        let is_clipped = self.add_points(scene, touch, &limits, wants_points, &mut slots);

        // A point that is well below the least distance is behind the triangle, and not on it.
        let gap = self.gap(&touch.triangle, touch.normal);
        let cutoff = touch.min_distance.min(gap.max(zero)) - zero.splat(scene.slack());
        let absent = zero.splat(ABSENT);
        let mut deepest = absent;
        // Each lane holds a whole number, with a bit for each slot that is a corner of its patch.
        let mut slot_bits = zero;
        for (slot, point) in slots.iter_mut().enumerate().skip(OWN_POINT + 1) {
            let is_corner = is_clipped
                & limits.admits(point.distance)
                & (touch.is_kept | cutoff.at_most(point.distance));
            point.distance = point.distance.min(limits.margin).max(touch.min_distance);
            slot_bits = slot_bits + L::select(is_corner, zero.splat(f64::from(1 << slot)), zero);
            deepest = L::select(is_corner, point.distance, absent).min(deepest);
        }
        // The contact's own point is needed only if no corner of the patch is as deep.
        let needs_own_point = touch.is_kept & deepest.above(touch.distance + limits.slack);
        slot_bits =
            slot_bits + L::select(needs_own_point, zero.splat(f64::from(1 << OWN_POINT)), zero);

        for lane in ones(L::bits(slot_bits.above(zero)).into()) {
            let triangle = nearby[lane].index;
            let is_re_aimed = L::bits(touch.is_re_aimed) >> lane & 1 == 1;
            let distance = if is_re_aimed { &deepest } else { &touch.distance }.lane(lane);
            let mut on_a = touch.point.lane(lane);
            let first = patches.corners.len();
            for slot in ones((slot_bits.lane(lane) as u32).into()) {
                let point = slots[slot].lane(lane);
                // A re-aimed contact has no witness point but its deepest corner.
                let is_witness = is_re_aimed & (point.distance == distance);
                on_a = select_unpredictable(is_witness, point.on_a.into(), on_a);
                let corner = Corner { point, triangle, slot: slot as u32 };
                patches.corners.try_push(corner).map_err(|_| Undecided)?;
            }
            debug_assert!(patches.corners.len() > first);
            patches.list.push(Patch {
                triangle,
                nearest: ClosestPoints { distance, normal: touch.normal.lane(lane), on_a },
                is_re_aimed,
                size: size.lane(lane),
                corners: first..patches.corners.len(),
            });
        }
        Ok(())
    }
}
