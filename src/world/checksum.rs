//! One number for all that a step has found.

use super::{Pair, Step};
use crate::math::{Vector, compiled_once};

impl<V: Vector> Step<V> {
    /// A hash of the overlaps, events, contacts, manifolds and impacts, with their handles. Worlds with
    /// the same history have the same one on every platform and back end, so peers can compare theirs
    /// to find the step at which they part.
    ///
    /// A body that touches nothing has no part in it. It may change with the release, as results may.
    #[doc(alias = "hash", alias = "desync")]
    pub fn checksum(&self) -> u64 {
        compiled_once!(V, fn(&Step<V>) -> u64, Step::hash_results)(self)
    }

    fn hash_results(&self) -> u64 {
        let mut hash = Hash(SEED);
        for list in [self.overlaps(), self.began(), self.ended()] {
            list.iter().for_each(|&pair| hash.pair(pair));
            hash.end_list();
        }
        for (pair, contact) in self.contacts() {
            hash.pair(pair);
            hash.parts(contact.part_a(), contact.part_b());
            hash.parts(contact.subpart_a(), contact.subpart_b());
            hash.number(contact.distance());
            hash.vectors([contact.normal(), contact.point_a(), contact.point_b()]);
        }
        hash.end_list();
        for (pair, manifold) in self.manifolds() {
            hash.pair(pair);
            hash.parts(manifold.part_a(), manifold.part_b());
            hash.parts(manifold.subpart_a(), manifold.subpart_b());
            hash.vectors([manifold.normal()]);
            for point in manifold.points() {
                hash.word(point.id().into());
                hash.parts(point.part_a(), point.part_b());
                hash.number(point.distance());
                hash.vectors([point.point_a(), point.point_b()]);
            }
        }
        hash.end_list();
        for (pair, impact) in self.impacts() {
            hash.pair(pair);
            hash.parts(impact.part_a(), impact.part_b());
            hash.parts(impact.subpart_a(), impact.subpart_b());
            hash.number(impact.time());
            hash.vectors([impact.normal(), impact.point()]);
        }
        hash.0
    }
}

/// The fraction of π. Any number but 0 would do.
const SEED: u64 = 0x243f_6a88_85a3_08d3;
/// The fraction of the golden ratio, which is odd.
const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// Each word changes the state one to one, so two runs that differ in one word never collide.
struct Hash(u64);

impl Hash {
    fn word(&mut self, word: u64) {
        let product = (self.0 ^ word).wrapping_mul(MULTIPLIER);
        self.0 = product ^ (product >> 32);
    }

    /// No handle has these bits.
    fn end_list(&mut self) {
        self.word(u64::MAX);
    }

    fn pair(&mut self, pair: Pair) {
        self.word(pair.a().to_bits());
        self.word(pair.b().to_bits());
    }

    fn parts(&mut self, a: u32, b: u32) {
        self.word(u64::from(a) << 32 | u64::from(b));
    }

    fn number(&mut self, number: f32) {
        self.word(number.to_bits().into());
    }

    fn vectors<V: Vector, const N: usize>(&mut self, vectors: [V; N]) {
        for vector in vectors {
            vector.to_vec3().to_array()[..V::DIM].iter().for_each(|&number| self.number(number));
        }
    }
}
