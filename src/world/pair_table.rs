//! Every candidate of a step with its results, in order: a B-tree of two levels, whose leaves are
//! the pages that the narrow phase fills.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::OnceLock;

use super::Pair;
use super::page::{Entry, MAX_PAGE_LEN, PAGE, Page};
use crate::math::Vector;
use crate::neighbours::Lists;
use crate::util::bit_set::BitSet;
use crate::util::pair_lists::key;
use crate::util::prefetch::prefetch;
use crate::util::radix_sort::Sorter;
use crate::util::threads;

/// [`BySecond`] uses a set if there are more than this many bodies for each pair. Lists cost a little
/// for every body, and a set much more for every pair.
const SPARSE_BODIES_PER_PAIR: usize = 32;

/// Where an entry is. It holds until the next insertion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Address {
    pub page: u32,
    pub place: u32,
}

impl Address {
    #[inline]
    pub(super) fn new(page: usize, place: usize) -> Self {
        Self { page: page as u32, place: place as u32 }
    }
}

/// A pair and the address of its entry. These sort by their pairs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LocatedPair {
    pub pair: [u32; 2],
    pub address: Address,
}

#[derive(Clone, Debug, Default)]
pub(super) struct PairTable<V: Vector> {
    /// The least key that belongs in each page. The first is 0.
    starts: Vec<u64>,
    /// Pages past those in `starts` only keep their memory, as the number of candidates wavers.
    pages: Vec<Page<V>>,
    len: usize,
    by_second: OnceLock<BySecond>,
    /// The pages that have been changed since the last [`Self::pack`].
    edited: Vec<u32>,
}

/// Memory for [`PairTable::locate_pairs_of`].
#[derive(Default)]
pub(super) struct Scratch {
    bodies: Vec<u32>,
    /// The pairs to look up, in order. `[body, body]` stands for all the pairs in which `body` is
    /// first.
    sought: Vec<[u32; 2]>,
    /// For each sought pair, the first entry that is not before it.
    lower_bounds: Vec<Cursor>,
}

/// A position in the table, which may be the end of its page.
#[derive(Clone, Copy)]
struct Cursor {
    page: usize,
    place: usize,
}

/// For each body, the bodies before it that it is a candidate with, and some that it once was.
#[derive(Clone, Debug, Default)]
struct BySecond {
    listed: Lists,
    /// Those that are not listed, the second body first.
    added: BTreeSet<[u32; 2]>,
    /// How many candidates have come or gone since it was made.
    changes: usize,
}

impl BySecond {
    fn of(pairs: Vec<[u32; 2]>) -> Self {
        let bodies = pairs.iter().map(|pair| pair[0] as usize + 1).max().unwrap_or_default();
        let mut index = Self::default();
        if pairs.len() * SPARSE_BODIES_PER_PAIR < bodies {
            index.added = pairs.into_iter().collect();
        } else {
            index.listed.fill(&mut Sorter::default(), &pairs, bodies, false);
        }
        index
    }

    fn listed(&self, body: u32) -> &[u32] {
        self.listed.get(body as usize).unwrap_or_default()
    }

    fn added(&self, body: u32) -> impl Iterator<Item = u32> {
        self.added.range([body, 0]..[body, body]).map(|pair| pair[1])
    }

    /// The listed and the added partners of `body`, merged in order.
    fn firsts(&self, body: u32) -> impl Iterator<Item = u32> {
        let mut listed = self.listed(body).iter().copied().peekable();
        let mut added = self.added(body).peekable();
        std::iter::from_fn(move || match added.peek() {
            Some(&next) => listed.next_if(|&first| first < next).or_else(|| added.next()),
            None => listed.next(),
        })
    }
}

impl<V: Vector> PairTable<V> {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn pages(&self) -> &[Page<V>] {
        &self.pages[..self.starts.len()]
    }

    /// As `clone_from`, in the memory that it has.
    pub(super) fn copy_from(&mut self, source: &Self) {
        self.starts.clone_from(&source.starts);
        let pages = threads::at_least(&mut self.pages, source.starts.len());
        for (page, theirs) in pages.iter_mut().zip(source.pages()) {
            page.copy_from(theirs);
        }
        self.len = source.len;
        self.by_second.clone_from(&source.by_second);
        self.edited.clone_from(&source.edited);
    }

    pub(super) fn shift(&mut self, offset: V) {
        self.pages[..self.starts.len()].iter_mut().for_each(|page| page.shift(offset));
    }

    /// Starts again. Each page is to be filled with the next [`PAGE`] of the `sorted` pairs.
    pub(super) fn reset(&mut self, sorted: &[[u32; 2]]) -> &mut [Page<V>] {
        self.starts.clear();
        self.starts.push(0);
        self.starts.extend(sorted.iter().step_by(PAGE).skip(1).map(|&pair| key(pair)));
        self.len = sorted.len();
        self.by_second.take();
        threads::at_least(&mut self.pages, self.starts.len())
    }

    /// Every entry in order, those that are gone included.
    pub(super) fn entries(&self) -> impl Iterator<Item = Entry<'_, V>> + Clone {
        self.pages().iter().flat_map(|page| page.entries_from(0))
    }

    #[inline]
    fn page_of(&self, pair: [u32; 2]) -> Option<usize> {
        self.starts.partition_point(|&start| start <= key(pair)).checked_sub(1)
    }

    #[inline]
    pub(super) fn at(&self, Address { page, place }: Address) -> Entry<'_, V> {
        self.pages[page as usize].entry(place as usize)
    }

    #[inline]
    pub(super) fn find(&self, pair: [u32; 2]) -> Option<Address> {
        let page = self.page_of(pair)?;
        Some(Address::new(page, self.pages[page].find(pair).ok()?))
    }

    /// The entries that `body` is in, in order, some of which may be gone.
    pub(super) fn addresses_of(&self, body: u32) -> impl Iterator<Item = Address> {
        let by_second = self.by_second.get_or_init(|| threads::alone(|| self.index_by_second()));
        let as_second = by_second.firsts(body).filter_map(move |first| self.find([first, body]));

        let start = self.page_of([body, 0]).unwrap_or_default();
        let onwards = (start..).zip(&self.pages()[start..]).flat_map(move |(number, page)| {
            let (Ok(first) | Err(first)) = page.find([body, 0]);
            let entries = (first..).zip(page.entries_from(first));
            entries.map(move |(place, entry)| LocatedPair {
                pair: entry.indices,
                address: Address::new(number, place),
            })
        });
        let as_first = onwards.take_while(move |located| located.pair[0] == body);
        as_second.chain(as_first.map(|located| located.address))
    }

    fn index_by_second(&self) -> BySecond {
        let mut pairs = Vec::with_capacity(self.len);
        self.entries().for_each(|Entry { indices: [a, b], .. }| pairs.push([b, a]));
        BySecond::of(pairs)
    }

    /// Lists, in order, the live entries with a body in `changed`. Each pass over them is a tight
    /// loop, so that its cache misses overlap.
    pub(super) fn locate_pairs_of(
        &mut self,
        changed: &BitSet,
        scratch: &mut Scratch,
        found: &mut Vec<LocatedPair>,
    ) {
        let Scratch { bodies, sought, lower_bounds } = scratch;
        found.clear();
        bodies.clear();
        changed.iter().for_each(|body| bodies.push(body));
        if bodies.is_empty() {
            return;
        }
        self.list_sought(bodies, changed, sought);
        self.find_lower_bounds(sought, lower_bounds);
        for (&pair, &from) in sought.iter().zip(&*lower_bounds) {
            self.append_matches(pair, from, found);
        }
    }

    /// Fills [`Scratch::sought`]. `bodies` lists the members of `changed`.
    fn list_sought(&self, bodies: &[u32], changed: &BitSet, sought: &mut Vec<[u32; 2]>) {
        let by_second = self.by_second.get_or_init(|| self.index_by_second());
        prefetch(bodies, |body| by_second.listed(body as u32).first().copied().unwrap_or_default());
        sought.clear();
        for &body in bodies {
            // A body's pair with itself would come just before those in which it is first.
            sought.push([body, body]);
            let firsts = by_second.listed(body).iter().copied().chain(by_second.added(body));
            firsts
                .filter(|&first| !changed.contains(first))
                .for_each(|first| sought.push([first, body]));
        }
        sought.sort_unstable_by_key(|&pair| key(pair));
    }

    /// Runs a binary search for each pair. All the searches take each step together.
    fn find_lower_bounds(&self, sought: &[[u32; 2]], cursors: &mut Vec<Cursor>) {
        let start_of_page =
            |&pair| Cursor { page: self.page_of(pair).unwrap_or_default(), place: 0 };
        cursors.clear();
        cursors.extend(sought.iter().map(start_of_page));
        for step in (0..=MAX_PAGE_LEN.ilog2()).rev().map(|power| 1 << power) {
            for (&pair, Cursor { page, place }) in sought.iter().zip(&mut *cursors) {
                *place += step * usize::from(self.pages[*page].has_before(*place + step, pair));
            }
        }
        for cursor in cursors {
            self.pages[cursor.page].hint_entry(cursor.place);
        }
    }

    /// Appends the live entries that the sought pair `[a, b]` stands for, which start at `from`.
    #[inline]
    fn append_matches(&self, [a, b]: [u32; 2], from: Cursor, found: &mut Vec<LocatedPair>) {
        let Cursor { mut page, mut place } = from;
        while let Some(entries) = self.pages().get(page) {
            if place == entries.len() {
                page += 1;
                place = 0;
                continue;
            }
            let entry = entries.entry(place);
            if entry.indices[0] != a || (a != b && entry.indices[1] != b) {
                break;
            }
            if entry.is_live() {
                found.push(LocatedPair { pair: entry.indices, address: Address::new(page, place) });
            }
            place += 1;
        }
    }

    /// Asks for the memory that [`Self::set`] will write.
    #[inline]
    pub(super) fn hint_results(&self, Address { page, place }: Address) {
        self.pages[page as usize].hint_results(place as usize);
    }

    /// Gives a live entry new results.
    #[inline]
    pub(super) fn set(&mut self, Address { page, place }: Address, new: Entry<'_, V>) {
        self.edit(page as usize).set(place as usize, new);
    }

    /// Removes a live entry, and returns its pair if that was an overlap.
    pub(super) fn remove(&mut self, address: Address) -> Option<Pair> {
        debug_assert!(self.at(address).is_live());
        let overlap = self.at(address).overlap();
        self.edit(address.page as usize).remove(address.place as usize);
        self.len -= 1;
        if let Some(index) = self.by_second.get_mut() {
            index.changes += 1;
        }
        overlap
    }

    /// Adds a pair that is not live, to a table that has been reset before.
    pub(super) fn insert(&mut self, new: Entry<'_, V>) {
        let [a, b] = new.indices;
        let page = self.edit(self.page_of([a, b]).unwrap_or_default());
        let place = page.find([a, b]).unwrap_or_else(|place| {
            page.insert(place, [a, b]);
            place
        });
        debug_assert!(!page.entry(place).is_live());
        page.set(place, new);
        self.len += 1;
        if let Some(index) = self.by_second.get_mut()
            && index.listed(b).binary_search(&a).is_err()
        {
            index.changes += usize::from(index.added.insert([b, a]));
        }
    }

    #[inline]
    fn edit(&mut self, page: usize) -> &mut Page<V> {
        if self.edited.last() != Some(&(page as u32)) {
            self.edited.push(page as u32);
        }
        &mut self.pages[page]
    }

    /// Splits the pages that have grown too long, and rids others of what is gone.
    pub(super) fn pack(&mut self) {
        if cfg!(debug_assertions) {
            for &page in &self.edited {
                self.check(page as usize..page as usize + 1);
            }
        }
        self.edited.retain(|&page| self.pages[page as usize].needs_packing());
        self.edited.sort_unstable();
        self.edited.dedup();
        // The last page goes first, because packing a page renumbers those after it.
        while let Some(page) = self.edited.pop() {
            self.pack_page(page as usize);
        }
        if self.by_second.get().is_some_and(|index| index.changes > PAGE + self.len / 2) {
            self.by_second.take();
        }
    }

    /// Replaces a page by as many as its live entries need. Only the table's first page may stay empty.
    fn pack_page(&mut self, page: usize) {
        let mut packed = self.pages[page].packed();
        if packed.is_empty() && page == 0 {
            packed.push(Page::default());
        }
        let count = packed.len();
        if count == 0 {
            self.starts.remove(page);
        } else {
            let later_starts = packed[1..].iter().map(|page| key(page.entry(0).indices));
            self.starts.splice(page + 1..page + 1, later_starts);
        }
        self.pages.splice(page..=page, packed);
        if cfg!(debug_assertions) {
            self.check(page..page + count);
        }
    }

    /// Asserts the table's invariants for the `pages` that have just been written: each holds, in
    /// order, only pairs whose keys lie between its start and the next. If these are all the pages,
    /// their live entries must also add up to the table's length.
    pub(super) fn check(&self, pages: Range<usize>) {
        assert_eq!(self.starts.first(), Some(&0));
        for page in pages.clone() {
            let end = self.starts.get(page + 1).copied().unwrap_or(u64::MAX);
            assert!(self.starts[page] < end, "page {page} starts no earlier than the next");
            self.pages[page].check(self.starts[page]..end);
        }
        if pages.len() == self.starts.len() {
            assert_eq!(self.entries().filter(|entry| entry.is_live()).count(), self.len);
        }
    }
}
