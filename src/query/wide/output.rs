//! Where a kernel puts what it finds, rounded and in world space.

use glam::Vec3;

use super::pair::Pairs;
use crate::math::{Lanes, MAX_LANES, Vector, Wide3};
use crate::query::convex::pair::WideContact;
use crate::query::manifold::WidePoint;
use crate::query::results::{Contact, Manifold, ManifoldPoint};
use crate::util::bit_set::ones;

/// The results of a run of pairs. One that is in neither set is apart.
pub(super) struct Output<'a, V: Vector> {
    /// A bit for each pair that is within the margin.
    pub touching: u32,
    /// A bit for each pair that is left to the general algorithms.
    pub undecided: u32,
    /// A place for each pair, if contacts are wanted.
    pub contacts: &'a mut [Contact<V>],
    /// Gains one for each touching pair.
    pub manifolds: Option<&'a mut Vec<Manifold<V>>>,
}

impl<'a, V: Vector> Output<'a, V> {
    #[inline(always)]
    pub fn new(
        contacts: &'a mut [Contact<V>],
        manifolds: Option<&'a mut Vec<Manifold<V>>>,
    ) -> Self {
        Self { touching: 0, undecided: 0, contacts, manifolds }
    }

    /// Whether a single pair touches, if that is decided.
    #[inline(always)]
    pub fn verdict(&self) -> Option<bool> {
        (self.undecided == 0).then_some(self.touching != 0)
    }
}

/// The share of an [`Output`] that one call of a kernel fills.
pub(super) struct Block<'a, 'o, V: Vector> {
    output: &'a mut Output<'o, V>,
    /// The pair in the first lane.
    first: usize,
    /// The lanes that hold a pair, and once that is decided, those that touch.
    lanes: u32,
}

#[inline(always)]
fn rounded<L: Lanes>(numbers: L) -> [f32; MAX_LANES] {
    let mut rounded = [0.0; MAX_LANES];
    for (lane, number) in rounded.iter_mut().enumerate().take(L::LEN) {
        *number = numbers.lane(lane) as f32;
    }
    rounded
}

/// A vector for each lane, in single precision.
#[derive(Clone, Copy)]
struct Rounded([[f32; MAX_LANES]; 3]);

impl Rounded {
    #[inline(always)]
    fn new<L: Lanes>(v: Wide3<L>) -> Self {
        Self([rounded(v.x), rounded(v.y), rounded(v.z)])
    }

    #[inline(always)]
    fn lane<V: Vector>(&self, lane: usize) -> V {
        V::from_vec3(Vec3::new(self.0[0][lane], self.0[1][lane], self.0[2][lane]))
    }
}

/// A point on each shape in the caller's order, and their distance.
#[derive(Clone, Copy)]
struct Witnesses {
    points: [Rounded; 2],
    distance: [f32; MAX_LANES],
}

impl Witnesses {
    const ZERO: Self =
        Self { points: [Rounded([[0.0; MAX_LANES]; 3]); 2], distance: [0.0; MAX_LANES] };

    #[inline(always)]
    fn new<L: Lanes, V: Vector>(
        pairs: &Pairs<L, V>,
        normal: Wide3<L>,
        on_a: Wide3<L>,
        distance: L,
    ) -> Self {
        let on_b = on_a + normal * distance;
        let (first, second) = if pairs.is_swapped() { (on_b, on_a) } else { (on_a, on_b) };
        let points = [Rounded::new(pairs.origin + first), Rounded::new(pairs.origin + second)];
        Self { points, distance: rounded(distance) }
    }
}

/// One point of each lane's manifold, ready to be copied out lane by lane.
#[derive(Clone, Copy)]
struct RoundedPoint<L> {
    witnesses: Witnesses,
    /// The id is in the lowest bits of this number.
    id: L,
    /// A bit for each lane that has the point.
    present: u32,
}

impl<L: Lanes> RoundedPoint<L> {
    #[inline(always)]
    fn lane<V: Vector>(&self, lane: usize) -> ManifoldPoint<V> {
        let Witnesses { points: [on_a, on_b], distance } = &self.witnesses;
        let id = self.id.lane(lane).to_bits() as u32;
        ManifoldPoint::new([on_a.lane(lane), on_b.lane(lane)], distance[lane], id)
    }
}

impl<'a, 'o, V: Vector> Block<'a, 'o, V> {
    #[inline(always)]
    pub fn new(output: &'a mut Output<'o, V>, first: usize, count: usize) -> Self {
        Self { output, first, lanes: (1 << count) - 1 }
    }

    /// Whether any lane that matters is in the mask.
    #[inline(always)]
    pub fn any<L: Lanes>(&self, mask: L::Mask) -> bool {
        L::bits(mask) & self.lanes != 0
    }

    #[inline(always)]
    pub fn wants_manifolds(&self) -> bool {
        self.output.manifolds.is_some()
    }

    /// Records which lanes touch, given bounds on the distance and whether the contact `is_sound`.
    /// Returns whether any lane does.
    #[inline(always)]
    pub fn decide<L: Lanes>(
        &mut self,
        pairs: &Pairs<L, V>,
        [lower_bound, upper_bound]: [L; 2],
        is_sound: L::Mask,
    ) -> bool {
        let near = L::bits(pairs.may_touch(lower_bound)) & self.lanes;
        self.lanes = near & L::bits(upper_bound.at_most(pairs.margin) & is_sound);
        self.output.touching |= self.lanes << self.first;
        self.output.undecided |= (near & !self.lanes) << self.first;
        self.lanes != 0
    }

    #[inline(always)]
    fn each_lane<L: Lanes>(&self) -> impl Iterator<Item = usize> + use<L, V> {
        ones(if L::LEN == 1 { 1 } else { self.lanes.into() }).map(|lane| lane % L::LEN)
    }

    /// Records the touching lanes' contacts, and says whether their manifolds are wanted too.
    #[inline(always)]
    pub fn contact<L: Lanes>(
        &mut self,
        pairs: &Pairs<L, V>,
        normal: Wide3<L>,
        contact: WideContact<L>,
    ) -> bool {
        if !self.output.contacts.is_empty() {
            let Witnesses { points: [on_a, on_b], distance } =
                Witnesses::new(pairs, normal, contact.on_a, contact.distance);
            let normal = Rounded::new(if pairs.is_swapped() { -normal } else { normal });
            for lane in self.each_lane::<L>() {
                let points = [on_a.lane(lane), on_b.lane(lane)];
                self.output.contacts[self.first + lane] =
                    Contact::of_whole_shapes(distance[lane], normal.lane(lane), points);
            }
        }
        self.wants_manifolds()
    }

    /// Records the touching lanes' manifolds from the first `N` points, which a manifold must be
    /// able to hold.
    #[inline(always)]
    pub fn manifold<L: Lanes, const N: usize>(
        &mut self,
        pairs: &Pairs<L, V>,
        normal: Wide3<L>,
        points: &[WidePoint<L>],
    ) {
        let lanes = self.each_lane::<L>();
        let Some(manifolds) = &mut self.output.manifolds else { return };
        let mut places =
            [RoundedPoint { witnesses: Witnesses::ZERO, id: pairs.zero, present: 0 }; N];
        for (place, point) in places.iter_mut().zip(points) {
            *place = RoundedPoint {
                witnesses: Witnesses::new(pairs, normal, point.on_a, point.distance),
                // Adding 2⁵² leaves a whole number in the lowest bits.
                id: point.id + (1u64 << 52) as f64,
                present: L::bits(point.is_present()),
            };
        }
        let normal = Rounded::new(if pairs.is_swapped() { -normal } else { normal });
        for lane in lanes {
            let points = places.iter().map(
                #[inline(always)]
                |point| (point.lane(lane), N == 1 || point.present >> lane & 1 == 1),
            );
            manifolds.push_mut(Manifold::unfilled(normal.lane(lane))).fill(points);
        }
    }

    /// Records a contact that is the whole of its manifold.
    #[inline(always)]
    pub fn lone<L: Lanes>(
        &mut self,
        pairs: &Pairs<L, V>,
        normal: Wide3<L>,
        contact: WideContact<L>,
    ) {
        if self.contact(pairs, normal, contact) {
            self.manifold::<L, 1>(pairs, normal, &[WidePoint::deepest(&contact)]);
        }
    }

    /// Records a manifold from `reduce::line`.
    #[inline(always)]
    pub fn line<L: Lanes>(
        &mut self,
        pairs: &Pairs<L, V>,
        normal: Wide3<L>,
        points: [WidePoint<L>; 3],
    ) {
        if V::DIM == 3 && self.any::<L>(points[2].is_present()) {
            self.manifold::<L, 3>(pairs, normal, &points);
        } else {
            self.manifold::<L, 2>(pairs, normal, &points);
        }
    }
}
