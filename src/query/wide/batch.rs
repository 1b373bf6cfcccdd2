//! The way in: one pair at once, or many that are sorted by kind as they come.

use std::ops::Range;

use super::dispatch::{Run, has_kernel};
use super::input::Input;
use super::output::Output;
use crate::math::{MOST_LANES, Pose, Vector};
use crate::query::posed::Posed;
use crate::query::results::{Contact, Manifold};
use crate::shape::{Convex, Geometry, Primitive, Shape};
use crate::util::bit_set::ones;

/// Pairs in a full batch: a few runs of the widest lanes, and the bits of an [`Output`].
const BATCH: usize = 4 * MOST_LANES;

/// The primitives that have kernels.
const KINDS: usize = Primitive::Other as usize;

/// `None` unless there is a kernel for the pair.
#[inline(always)]
fn primitives<V: Vector>([a, b]: [&Shape<V>; 2]) -> Option<[&Convex; 2]> {
    let (Geometry::Convex(a), Geometry::Convex(b)) = (a.geometry(), b.geometry()) else {
        return None;
    };
    has_kernel(a.primitive, b.primitive).then_some([a, b])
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
    let shapes = primitives([a.shape(), b.shape()])?;
    let mut output = Output { touching: 0, undecided: 0, contacts: contact, manifolds };
    let mut inputs = [Input::<1>::new(shapes)];
    inputs[0].set(0, shapes, [&a.pose(), &b.pose()]);
    Run { inputs: &inputs, count: 1, margin }.collide(&mut output);
    (output.undecided == 0).then_some(output.touching != 0)
}

/// Pairs of one kind that wait for their kernel, each with a number of the caller's.
struct Batch<'a> {
    inputs: [Input<'a, MOST_LANES>; BATCH / MOST_LANES],
    tags: [u32; BATCH],
    len: usize,
}

/// A batch for each kind of pair.
pub(crate) struct Batches<'a, V: Vector> {
    batches: [Option<Batch<'a>>; KINDS * KINDS],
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
    pub fn add(
        &mut self,
        shapes: [&'a Shape<V>; 2],
        poses: [&Pose<V>; 2],
        tag: u32,
    ) -> Option<(usize, bool)> {
        let shapes @ [a, b] = primitives(shapes)?;
        let kind = (a.primitive as usize * KINDS + b.primitive as usize) % (KINDS * KINDS);
        let batch = match &mut self.batches[kind] {
            Some(batch) => batch,
            unused => Self::start(unused, a, b),
        };
        let place = batch.len % BATCH;
        batch.inputs[place / MOST_LANES].set(place % MOST_LANES, shapes, poses);
        (batch.tags[place], batch.len) = (tag, place + 1);
        Some((kind, place + 1 == BATCH))
    }

    #[cold]
    #[inline(never)]
    fn start<'b>(
        place: &'b mut Option<Batch<'a>>,
        a: &'a Convex,
        b: &'a Convex,
    ) -> &'b mut Batch<'a> {
        place.insert(Batch { inputs: [Input::new([a, b]); _], tags: [0; BATCH], len: 0 })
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
        Run { inputs: &batch.inputs, count, margin: self.margin }.collide(&mut output);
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
