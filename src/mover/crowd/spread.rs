//! Spreading out members of a crowd that were put in one place.
//!
//! Pushes would send them all the same way. So each one whose middle is inside another wades through
//! the rest, in a direction of its own, until it has room.

use glam::DVec3;

use super::{Crowd, View, bounds, rank};
use crate::error::Result;
use crate::math::{Vector, round, widen};
use crate::mover::across;
use crate::mover::gait::Gait;
use crate::mover::trip::Stage;

/// In sizes of its shape. A member that wades looks for room this often.
const STRIDE: f64 = 0.25;

/// A member wades at most this many strides in one frame.
const MOST_STRIDES: usize = 256;

impl<V: Vector> Crowd<'_, V> {
    /// Takes each heaped member out of all the others, but for those that are still to go.
    pub(super) fn spread(&mut self, tangled: &[usize]) -> Result<()> {
        debug_assert!(tangled.is_sorted());
        let heaped: Vec<_> =
            tangled.iter().copied().filter(|&at| self.view().is_inside_another(at)).collect();
        for (done, &at) in heaped.iter().enumerate() {
            let is_placed = |other: usize| heaped[done..].binary_search(&other).is_err();
            let gait = self.members[at].gait;
            let [x, y, z, _] = rank(at).to_be_bytes().map(|byte| f64::from(byte) - 127.5);
            let way = across(widen(round::<V>(DVec3::new(x, y, z))), gait.stance.up);
            let stride = way.normalize_or_zero() * (STRIDE * self.members[at].size());
            for _ in 0..MOST_STRIDES {
                let recovered = self.view().trip(at, Stage::Recover, is_placed);
                if !recovered.is_overlapping {
                    self.commit(at, recovered)?;
                    break;
                }
                let start = widen(self.members[at].moved.position);
                let waded =
                    self.view()
                        .trip_by(at, Gait { motion: stride, ..gait }, Stage::Walk, |_| false);
                if (widen(waded.position) - start).dot(stride) <= 0.5 * stride.length_squared() {
                    break;
                }
                self.commit(at, waded)?;
            }
        }
        Ok(())
    }
}

impl<V: Vector> View<'_, V> {
    /// Whether the middle of a member is inside another.
    fn is_inside_another(&self, at: usize) -> bool {
        let middle = round(bounds(&self.members[at].posed()).center());
        let mut is_inside = false;
        self.each_member_near(at, 0.0, |_, image| is_inside |= image.contains(middle));
        is_inside
    }
}
