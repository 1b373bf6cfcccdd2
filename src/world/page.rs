//! A run of candidate pairs in order, each with what the narrow phase found for it.

use std::ops::Range;

use super::{BodyId, Pair};
use crate::math::Vector;
use crate::query::{Contact, Manifold};
use crate::util::pair_lists::key;
use crate::util::prefetch::hint;

/// The candidates of one job of the narrow phase.
pub(super) const PAGE: usize = 1024;
/// A page that grows past this is split.
pub(super) const MAX_PAGE_LEN: usize = 2 * PAGE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum State {
    /// The pair is no longer a candidate. It keeps its place until the page is packed.
    Gone,
    /// The pair is ignored or the user's filter has dropped it, so it was not tested.
    Vetoed,
    /// The pair is left for the pass over the static surface, which gives it another state within
    /// the step.
    Postponed,
    Apart,
    Touching,
}

const NO_CONTACT: u32 = u32::MAX;
/// A page is packed once its garbage is more than this plus a third of all that it holds.
const TOLERATED_GARBAGE: usize = 16;

#[derive(Clone, Copy, Debug)]
struct Record {
    generations: [u32; 2],
    /// An index into the page's contacts, or [`NO_CONTACT`].
    contact: u32,
    first_manifold: u32,
    manifold_count: u32,
    state: State,
    /// Whether the pair was tested as that of a mover with the static surface.
    is_with_surface: bool,
}

impl Record {
    #[inline(always)]
    fn without_results(generations: [u32; 2], state: State) -> Self {
        Self {
            generations,
            contact: NO_CONTACT,
            first_manifold: 0,
            manifold_count: 0,
            state,
            is_with_surface: false,
        }
    }
}

/// Results are held by place, so that changing one pair's moves no other's.
#[derive(Clone, Debug, Default)]
pub(super) struct Page<V: Vector> {
    pairs: Vec<[u32; 2]>,
    records: Vec<Record>,
    contacts: Vec<Contact<V>>,
    pub manifolds: Vec<Manifold<V>>,
    /// At least the number of entries in these lists that nothing needs any more.
    garbage: usize,
}

impl<V: Vector> Page<V> {
    pub(super) fn clear(&mut self) {
        self.pairs.clear();
        self.records.clear();
        self.contacts.clear();
        self.manifolds.clear();
        self.garbage = 0;
    }

    /// As `clone_from`, in the memory that it has.
    pub(super) fn copy_from(&mut self, source: &Self) {
        let Self { pairs, records, contacts, manifolds, garbage } = source;
        self.pairs.clone_from(pairs);
        self.records.clone_from(records);
        self.contacts.clone_from(contacts);
        self.manifolds.clone_from(manifolds);
        self.garbage = *garbage;
    }

    pub(super) fn shift(&mut self, offset: V) {
        self.contacts.iter_mut().for_each(|contact| *contact = contact.shifted(offset));
        self.manifolds.iter_mut().for_each(|manifold| *manifold = manifold.shifted(offset));
    }

    /// Adds a pair after all others, with no results yet.
    #[inline(always)]
    pub(super) fn push(&mut self, pair: Pair, state: State) {
        self.pairs.push(pair.indices());
        let generations = [pair.a().generation, pair.b().generation];
        self.records.push(Record::without_results(generations, state));
    }

    #[inline]
    pub(super) fn mark_with_surface(&mut self, place: usize) {
        self.records[place].is_with_surface = true;
    }

    pub(super) fn postpone(&mut self, place: usize) {
        self.records[place].state = State::Postponed;
    }

    pub(super) fn len(&self) -> usize {
        self.pairs.len()
    }

    /// Gives results to a pair that was pushed as apart. `manifolds` is its range of
    /// [`Self::manifolds`].
    #[inline(always)]
    pub(super) fn touch(
        &mut self,
        place: usize,
        contact: Option<Contact<V>>,
        manifolds: Range<usize>,
    ) {
        let record = &mut self.records[place];
        record.contact = if contact.is_some() { self.contacts.len() as u32 } else { NO_CONTACT };
        record.first_manifold = manifolds.start as u32;
        record.manifold_count = manifolds.len() as u32;
        record.state = State::Touching;
        self.contacts.extend(contact);
    }

    /// Adds manifolds to a pair, and a contact if it has none, without making it an overlap.
    pub(super) fn add_results(
        &mut self,
        place: usize,
        contact: Contact<V>,
        manifolds: &[Manifold<V>],
    ) {
        let record = &mut self.records[place];
        if record.contact == NO_CONTACT {
            record.contact = self.contacts.len() as u32;
            self.contacts.push(contact);
        }
        let first = record.first_manifold as usize;
        let count = record.manifold_count as usize;
        record.first_manifold = self.manifolds.len() as u32;
        record.manifold_count += manifolds.len() as u32;
        self.manifolds.extend_from_within(first..first + count);
        self.manifolds.extend_from_slice(manifolds);
        self.garbage += count;
    }

    /// The place of a pair, or the place that it would have.
    #[inline]
    pub(super) fn find(&self, pair: [u32; 2]) -> Result<usize, usize> {
        self.pairs.binary_search_by_key(&key(pair), |&other| key(other))
    }

    /// Whether at least `count` entries, which is not 0, come before `pair`.
    #[inline]
    pub(super) fn has_before(&self, count: usize, pair: [u32; 2]) -> bool {
        let last = self.pairs.get(count.min(self.pairs.len()).wrapping_sub(1));
        last.is_some_and(|&last| key(last) < key(pair)) & (count <= self.pairs.len())
    }

    #[inline]
    pub(super) fn entry(&self, place: usize) -> Entry<'_, V> {
        Entry { page: self, indices: self.pairs[place], record: &self.records[place] }
    }

    #[inline]
    pub(super) fn hint_entry(&self, place: usize) {
        hint(&self.records, place);
    }

    #[inline]
    pub(super) fn hint_results(&self, place: usize) {
        let record = &self.records[place];
        if record.contact != NO_CONTACT {
            hint(&self.contacts, record.contact as usize);
            hint(&self.manifolds, record.first_manifold as usize);
        }
    }

    /// Every entry from `place` on, those that are gone included.
    #[inline]
    pub(super) fn entries_from(&self, place: usize) -> impl Iterator<Item = Entry<'_, V>> + Clone {
        let entries = self.pairs[place..].iter().zip(&self.records[place..]);
        entries.map(|(&indices, record)| Entry { page: self, indices, record })
    }

    /// Appends the pairs that touch, with no branch on which do. It first cuts the list to `count`.
    pub(super) fn list_overlaps(&self, overlaps: &mut Vec<Pair>, mut count: usize) {
        overlaps.resize(count + self.pairs.len(), Pair::default());
        let out = &mut overlaps[..];
        for entry in self.entries_from(0) {
            out[count] = entry.pair();
            count += usize::from(entry.record.state == State::Touching);
        }
        overlaps.truncate(count);
    }

    /// Makes a place for a pair, which is gone until it is set.
    pub(super) fn insert(&mut self, place: usize, pair: [u32; 2]) {
        self.pairs.insert(place, pair);
        self.records.insert(place, Record::without_results([0; 2], State::Gone));
    }

    /// Gives the pair at `place` the results of `new`, in its old memory if they fit.
    #[inline]
    pub(super) fn set(&mut self, place: usize, new: Entry<'_, V>) {
        let old = self.records[place];
        let mut record = *new.record;
        match (self.contacts.get_mut(old.contact as usize), new.contact()) {
            (Some(held), Some(contact)) => {
                *held = *contact;
                record.contact = old.contact;
            }
            (None, Some(contact)) => {
                record.contact = self.contacts.len() as u32;
                self.contacts.push(*contact);
            }
            (Some(_), None) => self.garbage += 1,
            (None, None) => {}
        }
        let manifolds = new.manifolds();
        self.garbage += old.manifold_count as usize;
        if record.manifold_count <= old.manifold_count {
            record.first_manifold = old.first_manifold;
            self.manifolds[old.first_manifold as usize..][..manifolds.len()]
                .copy_from_slice(manifolds);
            self.garbage -= manifolds.len();
        } else {
            record.first_manifold = self.manifolds.len() as u32;
            self.manifolds.extend_from_slice(manifolds);
        }
        self.records[place] = record;
    }

    pub(super) fn remove(&mut self, place: usize) {
        let record = &mut self.records[place];
        // The entry and its contact, which it may lack, count as one each.
        self.garbage += 2 + record.manifold_count as usize;
        record.state = State::Gone;
        record.contact = NO_CONTACT;
        record.manifold_count = 0;
    }

    pub(super) fn needs_packing(&self) -> bool {
        let held = self.pairs.len() + self.contacts.len() + self.manifolds.len();
        self.pairs.len() > MAX_PAGE_LEN || self.garbage > TOLERATED_GARBAGE + held / 3
    }

    /// The entries that are not gone, in as few pages as hold them, evenly.
    pub(super) fn packed(&self) -> Vec<Self> {
        let live: Vec<_> = self.entries_from(0).filter(|entry| entry.is_live()).collect();
        let pack = |entries: &[Entry<'_, V>]| {
            let mut page = Self::default();
            for (place, &entry) in entries.iter().enumerate() {
                page.insert(place, entry.indices);
                page.set(place, entry);
            }
            page
        };
        let pages = live.len().div_ceil(PAGE).max(1);
        live.chunks(live.len().div_ceil(pages).max(1)).map(pack).collect()
    }

    /// Asserts the invariants of a finished page whose pairs must have their keys in `keys`.
    pub(super) fn check(&self, keys: Range<u64>) {
        assert_eq!(self.pairs.len(), self.records.len());
        let mut min_key = keys.start;
        for (&pair, record) in self.pairs.iter().zip(&self.records) {
            assert!(pair[0] < pair[1], "{pair:?} does not have its lower body first");
            assert!((min_key..keys.end).contains(&key(pair)), "{pair:?} is out of order");
            min_key = key(pair) + 1;

            let has_contact = record.contact != NO_CONTACT;
            assert!(!has_contact || (record.contact as usize) < self.contacts.len());
            assert!(
                (record.first_manifold + record.manifold_count) as usize <= self.manifolds.len()
            );
            match record.state {
                State::Gone | State::Vetoed => assert!(!has_contact && record.manifold_count == 0),
                State::Postponed => panic!("the pass over the static surface has missed {pair:?}"),
                // A pair that is apart may have speculative results.
                State::Apart | State::Touching => {}
            }
        }
    }
}

/// One candidate and its results.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a, V: Vector> {
    page: &'a Page<V>,
    pub indices: [u32; 2],
    record: &'a Record,
}

impl<'a, V: Vector> Entry<'a, V> {
    #[inline]
    pub(super) fn pair(self) -> Pair {
        let id = |side: usize| BodyId {
            index: self.indices[side],
            generation: self.record.generations[side],
        };
        Pair::ordered(id(0), id(1))
    }

    #[inline]
    pub(super) fn is_vetoed(self) -> bool {
        self.record.state == State::Vetoed
    }

    #[inline]
    pub(super) fn is_postponed(self) -> bool {
        self.record.state == State::Postponed
    }

    #[inline]
    pub(super) fn is_with_surface(self) -> bool {
        self.record.is_with_surface
    }

    #[inline]
    pub(super) fn is_live(self) -> bool {
        self.record.state != State::Gone
    }

    #[inline]
    pub(super) fn overlap(self) -> Option<Pair> {
        (self.record.state == State::Touching).then(|| self.pair())
    }

    #[inline]
    pub(super) fn contact(self) -> Option<&'a Contact<V>> {
        self.page.contacts.get(self.record.contact as usize)
    }

    #[inline]
    pub(super) fn manifolds(self) -> &'a [Manifold<V>] {
        let Record { first_manifold, manifold_count, .. } = *self.record;
        &self.page.manifolds[first_manifold as usize..][..manifold_count as usize]
    }
}
