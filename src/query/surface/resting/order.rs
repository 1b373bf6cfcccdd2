//! The touches in order of depth, for the steps that take them one at a time.

use arrayvec::ArrayVec;

use super::bare::Touch;
use super::scene::{MAX_TRIANGLES, Scene, Undecided};
use crate::math::{Lanes, by_value};
use crate::query::manifold::ABSENT;
use crate::shape::ListedTriangle;

/// Where a touch is: the triangles come in *packs*, with one in each lane.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub pack: usize,
    pub lane: usize,
}

impl Place {
    #[inline(always)]
    fn of<L: Lanes>(index: usize) -> Self {
        Self { pack: index / L::LEN, lane: index % L::LEN }
    }

    /// Whether its lane is set in a mask of its pack.
    #[inline(always)]
    pub fn is_in<L: Lanes>(self, mask: L::Mask) -> bool {
        L::bits(mask) >> self.lane & 1 == 1
    }
}

/// A touch that is within the scene's gather distance.
#[derive(Clone, Copy)]
pub(super) struct Ranked {
    /// The distance of its bare contact.
    pub distance: f64,
    /// The index of its triangle among the nearby ones.
    index: usize,
}

impl Ranked {
    #[inline(always)]
    pub fn place<L: Lanes>(&self) -> Place {
        Place::of::<L>(self.index)
    }
}

/// The deepest touch comes first.
pub(super) type Order = ArrayVec<Ranked, MAX_TRIANGLES>;

#[inline(always)]
pub(super) fn deepest_first<L: Lanes>(touches: &[Touch<L>], nearby: &[ListedTriangle]) -> Order {
    debug_assert_eq!(touches.len(), nearby.len().div_ceil(L::LEN));
    let mut order = Order::new();
    for index in 0..nearby.len() {
        let Place { pack, lane } = Place::of::<L>(index);
        let distance = touches[pack].distance.lane(lane);
        if distance < ABSENT {
            order.push(Ranked { distance, index });
        }
    }
    // Ties go by the triangles' numbers in the ground, as they do in the general code.
    order.sort_unstable_by(|p, q| {
        by_value(p.distance, q.distance)
            .then_with(|| nearby[p.index].index.cmp(&nearby[q.index].index))
    });
    order
}

/// The distance of the deepest touch that can give a contact, unless that is beyond the margin.
#[inline(always)]
pub(super) fn min_distance<L: Lanes>(
    scene: &Scene,
    touches: &[Touch<L>],
    order: &Order,
) -> Result<Option<f64>, Undecided> {
    for ranked in order {
        let place = ranked.place::<L>();
        let touch = &touches[place.pack];
        // At the very edge of the margin, the test that `overlaps` uses must decide. Behind a one-sided
        // triangle, that edge is at 0.
        let is_at = |edge: f64| (ranked.distance - edge).abs() <= scene.tolerance();
        if is_at(scene.margin) || (place.is_in::<L>(touch.is_backward) && is_at(0.0)) {
            return Err(Undecided);
        }
        if place.is_in::<L>(touch.is_kept | touch.is_buried) {
            return Ok((ranked.distance < scene.margin).then_some(ranked.distance));
        }
    }
    Ok(None)
}
