//! The way in: one pair at once, or many that are sorted by kind as they come.

use std::ops::Range;

use super::dispatch::{Run, has_kernel};
use super::output::Output;
use super::pair::Body;
use super::round::Spheres;
use crate::math::{MOST_LANES, Pose, Vector};
use crate::query::posed::Posed;
use crate::query::results::{Contact, Manifold};
use crate::shape::{Geometry, Primitive};
use crate::util::bit_set::ones;

/// Pairs in a full batch: a few runs of the widest lanes, and the bits of an [`Output`].
const BATCH: usize = 4 * MOST_LANES;

/// The primitives that have kernels.
const KINDS: usize = Primitive::Other as usize;

/// `None` unless there is a kernel for the pair.
#[inline(always)]
fn bodies<'a, V: Vector>(a: &Posed<'a, V>, b: &Posed<'a, V>) -> Option<[Body<'a, V>; 2]> {
    let (Geometry::Convex(first), Geometry::Convex(second)) = (a.geometry(), b.geometry()) else {
        return None;
    };
    let body = |convex: &'a crate::shape::Convex, pose: Pose<V>| {
        let unturned = if V::DIM == 2 { [1.0, 0.0, 0.0, 0.0] } else { [0.0, 0.0, 0.0, 1.0] };
        let is_aligned = convex.upright & (convex.primitive != Primitive::Sphere);
        Body {
            convex,
            position: pose.position(),
            turn: if is_aligned { unturned } else { pose.turn() },
        }
    };
    has_kernel(first.primitive, second.primitive)
        .then(|| [body(first, a.pose()), body(second, b.pose())])
}

/// Whether the shapes are within the margin, if a kernel can tell. If they are, it fills in the
/// `contact`, should there be one, and appends a manifold.
#[inline(always)]
pub(crate) fn single<V: Vector>(
    [a, b]: [&Posed<V>; 2],
    margin: f64,
    contact: &mut [Contact<V>],
    manifolds: Option<&mut Vec<Manifold<V>>>,
) -> Option<bool> {
    let pair = bodies(a, b)?;
    let run = Run { pairs: &[pair], count: 1, margin };
    // Two spheres take less time than a call.
    if pair.iter().all(|body| body.convex.primitive == Primitive::Sphere) {
        let mut output = Output { touching: 0, undecided: 0, contacts: contact, manifolds };
        Run { pairs: &[pair], count: 1, margin }.in_lanes::<Spheres, _>(0.0, false, &mut output);
        return (output.undecided == 0).then_some(output.touching != 0);
    }
    let mut output = Output { touching: 0, undecided: 0, contacts: contact, manifolds };
    run.collide(&mut output);
    (output.undecided == 0).then_some(output.touching != 0)
}

/// Pairs of one kind that wait for their kernel, each with a number of the caller's.
struct Batch<'a, V> {
    pairs: [[Body<'a, V>; 2]; BATCH],
    tags: [u32; BATCH],
    len: usize,
}

/// A batch for each kind of pair.
pub(crate) struct Batches<'a, V: Vector> {
    batches: [Option<Batch<'a, V>>; KINDS * KINDS],
    margin: f64,
    contacts: [Contact<V>; BATCH],
    wants_contacts: bool,
}

/// What a kernel made of a batch.
pub(crate) struct Outcome<'a, V> {
    tags: &'a [u32; BATCH],
    contacts: &'a [Contact<V>],
    touching: u32,
    undecided: u32,
    /// Those that were appended.
    manifolds: Range<usize>,
}

impl<'a, V: Vector> Batches<'a, V> {
    /// The margin is checked, but may be -0.
    #[inline]
    pub fn new(margin: f32, wants_contacts: bool) -> Self {
        let (batches, contacts) = ([const { None }; KINDS * KINDS], [Contact::blank(); BATCH]);
        Self { batches, margin: margin.abs().into(), contacts, wants_contacts }
    }

    /// Adds a pair if there is a kernel for it, and gives its batch's number and whether that is
    /// full. A full batch must be run before the next pair is added.
    #[inline(always)]
    pub fn add(&mut self, [a, b]: [&Posed<'a, V>; 2], tag: u32) -> Option<(usize, bool)> {
        let pair = bodies(a, b)?;
        let [first, second] = pair.map(|body| body.convex.primitive as usize);
        let kind = (first * KINDS + second) % (KINDS * KINDS);
        let batch = match &mut self.batches[kind] {
            Some(batch) => batch,
            unused => Self::start(unused, pair),
        };
        (batch.pairs[batch.len % BATCH], batch.tags[batch.len % BATCH]) = (pair, tag);
        batch.len += 1;
        Some((kind, batch.len == BATCH))
    }

    #[cold]
    fn start<'b>(
        place: &'b mut Option<Batch<'a, V>>,
        pair: [Body<'a, V>; 2],
    ) -> &'b mut Batch<'a, V> {
        place.insert(Batch { pairs: [pair; BATCH], tags: [0; BATCH], len: 0 })
    }

    /// The number of every batch.
    pub fn all() -> Range<usize> {
        0..KINDS * KINDS
    }

    /// Empties a batch through its kernel, unless it is empty.
    #[inline]
    pub fn run(
        &mut self,
        kind: usize,
        manifolds: Option<&mut Vec<Manifold<V>>>,
    ) -> Option<Outcome<'_, V>> {
        let batch = self.batches[kind].as_mut().filter(|batch| batch.len > 0)?;
        let count = std::mem::take(&mut batch.len);
        let contacts = &mut self.contacts[..if self.wants_contacts { BATCH } else { 0 }];
        let start = manifolds.as_ref().map_or(0, |list| list.len());
        let mut output = Output { touching: 0, undecided: 0, contacts, manifolds };
        Run { pairs: &batch.pairs, count, margin: self.margin }.collide(&mut output);
        let end = output.manifolds.map_or(0, |list| list.len());
        let Output { touching, undecided, .. } = output;
        Some(Outcome { tags: &batch.tags, contacts, touching, undecided, manifolds: start..end })
    }
}

impl<V: Vector> Outcome<'_, V> {
    /// The tag of each pair that touches, its contact, and its range of the manifolds.
    #[inline]
    pub fn touching(&self) -> impl Iterator<Item = (u32, Option<Contact<V>>, Range<usize>)> {
        let (Range { start, end }, each) = (self.manifolds.clone(), !self.manifolds.is_empty());
        ones(self.touching.into()).zip(start..).map(move |(pair, at)| {
            let manifolds = if each { at..at + 1 } else { end..end };
            (self.tags[pair % BATCH], self.contacts.get(pair).copied(), manifolds)
        })
    }

    /// The tags of the pairs that the kernel could not answer for.
    #[inline]
    pub fn undecided(&self) -> impl Iterator<Item = u32> {
        ones(self.undecided.into()).map(|pair| self.tags[pair % BATCH])
    }
}
