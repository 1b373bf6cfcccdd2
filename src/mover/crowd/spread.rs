//! Spreading out members of a crowd that were put in one place.
//!
//! Pushes would send them all the same way. So each one whose middle is inside another wades through
//! the rest, in a direction of its own, until it has room.

use glam::DVec3;

use super::{Crowd, View, bounds, scrambled_rank};
use crate::error::Result;
use crate::math::{Vector, round, widen};
use crate::mover::params::MoveParams;
use crate::mover::planes::across;
use crate::mover::trip::Stage;

/// In sizes of its shape. A member that wades looks for room this often.
const STRIDE: f64 = 0.25;

/// A member wades at most this many strides in one frame.
const MAX_STRIDES: usize = 256;

impl<V: Vector> Crowd<'_, V> {
    /// Takes each member whose middle is inside another out of all the others, but for those that are
    /// still to go.
    pub(super) fn spread(&mut self, tangled: &[usize]) -> Result<()> {
        debug_assert!(tangled.is_sorted());
        let mut stacked = tangled.to_vec();
        stacked.retain(|&index| self.view().is_inside_another(index));
        for (done, &index) in stacked.iter().enumerate() {
            self.wade_out(index, &stacked[done..])?;
        }
        Ok(())
    }

    /// Walks a member through the others until pushes can part it from all but those that are `waiting`.
    fn wade_out(&mut self, index: usize, waiting: &[usize]) -> Result<()> {
        let is_placed = |other: usize| waiting.binary_search(&other).is_err();
        let stride = self.stride_of(index);
        let params = MoveParams { motion: stride, ..self.members[index].params };
        for _ in 0..MAX_STRIDES {
            let recovered = self.view().trip(index, Stage::Recover, is_placed);
            if !recovered.is_overlapping {
                return self.commit(index, recovered);
            }
            let start = widen(self.members[index].moved.position);
            let waded = self.view().trip_with(index, params, Stage::Walk, |_| false);
            let progress = (widen(waded.position) - start).dot(stride);
            // The level has stopped it.
            if progress <= 0.5 * stride.length_squared() {
                break;
            }
            self.commit(index, waded)?;
        }
        Ok(())
    }

    /// A horizontal stride, in a pseudo-random direction that depends only on the member's index.
    fn stride_of(&self, index: usize) -> DVec3 {
        let member = &self.members[index];
        let [x, y, z, _] = scrambled_rank(index).to_be_bytes().map(|byte| f64::from(byte) - 127.5);
        // In 2D this drops the third coordinate.
        let direction = widen(round::<V>(DVec3::new(x, y, z)));
        across(direction, member.params.stance.up).normalize_or_zero() * (STRIDE * member.size())
    }
}

impl<V: Vector> View<'_, V> {
    /// Whether the middle of a member is inside another.
    fn is_inside_another(&self, index: usize) -> bool {
        let middle = round(bounds(&self.members[index].posed()).center());
        let mut is_inside = false;
        self.each_member_near(index, 0.0, |_, image| is_inside |= image.contains(middle));
        is_inside
    }
}
