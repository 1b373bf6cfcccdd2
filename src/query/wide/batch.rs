//! The entry points of the kernels: for one pair, or for many that are sorted by kind as they come.

use std::ops::Range;

use super::dispatch::{Run, has_kernel};
use super::input::Input;
use super::output::Output;
use super::round::Spheres;
use crate::math::{MAX_LANES, Pose, Vector};
use crate::query::posed::Posed;
use crate::query::results::{Contact, Manifold};
use crate::shape::{Convex, Geometry, Primitive, Shape};
use crate::util::bit_set::ones;

/// Pairs in a full batch: a few runs of the widest lanes, and the bits of an [`Output`].
const BATCH: usize = 4 * MAX_LANES;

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
    // The poses are read here, where they may still be in registers.
    let mut inputs = [Input::<1>::new(shapes)];
    inputs[0].set(0, shapes, [&a.pose(), &b.pose()]);
    if shapes.iter().any(|shape| shape.primitive != Primitive::Sphere) {
        return collide(&inputs, margin, contact, manifolds);
    }
    // Two spheres take less time than a call.
    let mut output = Output::new(contact, manifolds);
    Run { inputs: &inputs, count: 1, margin }.with_short::<Spheres, V>(false, &mut output);
    output.verdict()
}

#[inline(never)]
fn collide<V: Vector>(
    inputs: &[Input<1>; 1],
    margin: f64,
    contact: &mut [Contact<V>],
    manifolds: Option<&mut Vec<Manifold<V>>>,
) -> Option<bool> {
    let mut output = Output::new(contact, manifolds);
    Run { inputs, count: 1, margin }.collide(&mut output);
    output.verdict()
}

/// Pairs of one kind that wait for their kernel, each with a number of the caller's.
struct Batch<'a> {
    inputs: [Input<'a, MAX_LANES>; BATCH / MAX_LANES],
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
    /// A bit for each pair, as in [`Output`].
    touching: u32,
    undecided: u32,
    /// Where the batch's manifolds are in the caller's list.
    manifolds: Range<usize>,
}

impl<'a, V: Vector> Batches<'a, V> {
    /// The margin is checked, but may be -0.
    #[inline]
    pub fn new(margin: f32, wants_contacts: bool) -> Self {
        Self {
            batches: [const { None }; KINDS * KINDS],
            margin: margin.abs().into(),
            contacts: [Contact::blank(); BATCH],
            wants_contacts,
        }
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
        // The remainders here change nothing, but spare the bounds checks.
        let kind = (a.primitive as usize * KINDS + b.primitive as usize) % (KINDS * KINDS);
        let batch = match &mut self.batches[kind] {
            Some(batch) => batch,
            unused => Self::start(unused, a, b),
        };
        debug_assert!(batch.len < BATCH, "a full batch was not run");
        let place = batch.len % BATCH;
        batch.inputs[place / MAX_LANES].set(place % MAX_LANES, shapes, poses);
        batch.tags[place] = tag;
        batch.len = place + 1;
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
        let mut output = Output::new(contacts, manifolds);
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
        let Range { start, end } = self.manifolds;
        let has_manifolds = start < end;
        ones(self.touching.into()).zip(start..).map(move |(pair, at)| {
            let manifolds = if has_manifolds { at..at + 1 } else { end..end };
            (self.tags[pair % BATCH], self.contacts.get(pair).copied(), manifolds)
        })
    }

    /// The tags of the pairs that the kernel could not answer for.
    #[inline]
    pub fn undecided(&self) -> impl Iterator<Item = u32> {
        ones(self.undecided.into()).map(|pair| self.tags[pair % BATCH])
    }
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec2, Vec3};

    use super::*;
    use crate::shape::{Shape2, Shape3};

    /// Of the pairs that touch, at most one in twenty is left to the general algorithms.
    fn assert_mostly_decided<V: Vector>(shapes: &[Shape<V>], rotation: fn(Vec3) -> V::Rotation) {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut vector = move || Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
        for (a, b) in shapes.iter().flat_map(|a| shapes.iter().map(move |b| (a, b))) {
            let mut touching = 0;
            let mut undecided = 0;
            for _ in 0..1000 {
                let mut pose = || Pose::new(V::from_vec3(vector() * 0.6), rotation(vector() * 3.0));
                let (a, b) = (a.at(pose()).unwrap(), b.at(pose()).unwrap());
                match single([&a, &b], 0.02, &mut [], Some(&mut Vec::new())) {
                    Some(touches) => touching += usize::from(touches),
                    None => undecided += 1,
                }
            }
            assert!(touching > 100 && 20 * undecided < touching, "{a:?}, {b:?}: {undecided}");
        }
    }

    #[test]
    fn kernels_decide_nearly_every_pair() {
        let half = Vec3::new(0.5, 0.3, 0.4);
        let solids = [Shape3::sphere(0.4), Shape3::capsule(0.25, 0.4), Shape3::cuboid(half)];
        assert_mostly_decided(&solids.map(Result::unwrap), Quat::from_scaled_axis);
        let kite = Shape2::convex_hull(&[Vec2::X, Vec2::Y * 0.3, Vec2::X * -0.4, Vec2::Y * -0.3]);
        let flats = [Shape2::sphere(0.4), Shape2::cuboid(half.truncate()), kite];
        assert_mostly_decided(&flats.map(Result::unwrap), |turn| turn.z);
    }
}
