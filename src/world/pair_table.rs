//! Every candidate of a step with its results, in order: a B-tree of two levels, whose leaves are
//! the pages that the narrow phase fills.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::Pair;
use super::page::{Entry, LONGEST_PAGE, PAGE, Page};
use crate::math::Vector;
use crate::neighbours::Lists;
use crate::util::bit_set::BitSet;
use crate::util::pair_lists::key;
use crate::util::prefetch::prefetch;
use crate::util::radix_sort::Sorter;
use crate::util::threads;

/// A page, and a place in it. It holds until the next insertion.
pub(super) type Place = [u32; 2];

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

/// Memory for [`PairTable::list_places`].
#[derive(Default)]
pub(super) struct Scratch {
    bodies: Vec<u32>,
    sought: Vec<[u32; 2]>,
    starts: Vec<[usize; 2]>,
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
        // Lists cost a little for every body, and a set much more for every pair.
        if pairs.len() * 32 < bodies {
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

    /// In order.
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

    /// In order, those that are gone included.
    pub(super) fn entries(&self) -> impl Iterator<Item = Entry<'_, V>> + Clone {
        self.pages().iter().flat_map(|page| page.entries_from(0))
    }

    #[inline]
    fn page_of(&self, pair: [u32; 2]) -> Option<usize> {
        self.starts.partition_point(|&start| start <= key(pair)).checked_sub(1)
    }

    #[inline]
    pub(super) fn at(&self, [page, place]: Place) -> Entry<'_, V> {
        self.pages[page as usize].entry(place as usize)
    }

    #[inline]
    pub(super) fn find(&self, pair: [u32; 2]) -> Option<Place> {
        let page = self.page_of(pair)?;
        Some([page as u32, self.pages[page].find(pair).ok()? as u32])
    }

    /// The entries that `body` is in, in order, some of which may be gone.
    pub(super) fn places_of(&self, body: u32) -> impl Iterator<Item = Place> {
        let by_second = self.by_second.get_or_init(|| threads::alone(|| self.index_by_second()));
        let as_second = by_second.firsts(body).filter_map(move |first| self.find([first, body]));
        let start = self.page_of([body, 0]).unwrap_or_default();
        let from_body = (start..).zip(&self.pages()[start..]).flat_map(move |(number, page)| {
            let (Ok(first) | Err(first)) = page.find([body, 0]);
            let entries = (first as u32..).zip(page.entries_from(first));
            entries.map(move |(place, entry)| ([number as u32, place], entry.indices[0]))
        });
        as_second.chain(from_body.take_while(move |entry| entry.1 == body).map(|entry| entry.0))
    }

    fn index_by_second(&self) -> BySecond {
        let mut pairs = Vec::with_capacity(self.len);
        self.entries().for_each(|Entry { indices: [a, b], .. }| pairs.push([b, a]));
        BySecond::of(pairs)
    }

    /// Lists, in order, the live entries with a body in `changed`. Each pass over them is a tight
    /// loop, so that its cache misses overlap.
    pub(super) fn list_places(
        &mut self,
        changed: &BitSet,
        scratch: &mut Scratch,
        places: &mut Vec<([u32; 2], Place)>,
    ) {
        let Scratch { bodies, sought, starts } = scratch;
        bodies.clear();
        sought.clear();
        starts.clear();
        places.clear();
        changed.iter().for_each(|body| bodies.push(body));
        if bodies.is_empty() {
            return;
        }
        let by_second = self.by_second.get_or_init(|| self.index_by_second());
        prefetch(bodies, |body| by_second.listed(body as u32).first().copied().unwrap_or_default());
        for &body in bodies.iter() {
            // A body's pair with itself would come just before those in which it is first.
            sought.push([body, body]);
            let firsts = by_second.listed(body).iter().copied().chain(by_second.added(body));
            firsts
                .filter(|&first| !changed.contains(first))
                .for_each(|first| sought.push([first, body]));
        }
        sought.sort_unstable_by_key(|&pair| key(pair));
        starts.extend(sought.iter().map(|&pair| [self.page_of(pair).unwrap_or_default(), 0]));
        // All the binary searches take each step together.
        for step in (0..=LONGEST_PAGE.ilog2()).rev().map(|power| 1 << power) {
            for (&pair, [page, place]) in sought.iter().zip(&mut *starts) {
                *place += step * usize::from(self.pages[*page].has_before(*place + step, pair));
            }
        }
        starts.iter().for_each(|&[page, place]| self.pages[page].hint_entry(place));
        for (&[a, b], &[mut page, mut place]) in sought.iter().zip(&*starts) {
            while let Some(entries) = self.pages().get(page) {
                if place == entries.len() {
                    (page, place) = (page + 1, 0);
                    continue;
                }
                let entry = entries.entry(place);
                if entry.indices[0] != a || (a != b && entry.indices[1] != b) {
                    break;
                }
                places.extend(
                    entry.is_live().then_some((entry.indices, [page as u32, place as u32])),
                );
                place += 1;
            }
        }
    }

    /// Asks for the memory that [`Self::set`] will write.
    #[inline]
    pub(super) fn hint_results(&self, [page, place]: Place) {
        self.pages[page as usize].hint_results(place as usize);
    }

    /// Gives a live entry new results.
    #[inline]
    pub(super) fn set(&mut self, [page, place]: Place, new: Entry<'_, V>) {
        self.edit(page as usize).set(place as usize, new);
    }

    /// Returns the pair, if it touched.
    pub(super) fn remove(&mut self, [page, place]: Place) -> Option<Pair> {
        let overlap = self.at([page, place]).overlap();
        self.edit(page as usize).remove(place as usize);
        self.len -= 1;
        self.by_second.get_mut().into_iter().for_each(|index| index.changes += 1);
        overlap
    }

    /// Adds a pair that is not live, to a table that has been reset before.
    pub(super) fn insert(&mut self, new: Entry<'_, V>) {
        let [a, b] = new.indices;
        let page = self.edit(self.page_of([a, b]).unwrap_or_default());
        let (Ok(place) | Err(place)) =
            page.find([a, b]).inspect_err(|&place| page.insert(place, [a, b]));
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
        self.edited.retain(|&page| self.pages[page as usize].needs_packing());
        self.edited.sort_unstable();
        self.edited.dedup();
        while let Some(page) = self.edited.pop().map(|page| page as usize) {
            let mut packed = self.pages[page].packed();
            if packed.is_empty() && page == 0 {
                packed.push(Page::default());
            }
            let later = packed.iter().skip(1).map(|page| key(page.entry(0).indices));
            self.starts.splice(page + usize::from(!packed.is_empty())..page + 1, later);
            self.pages.splice(page..=page, packed);
        }
        if self.by_second.get().is_some_and(|index| index.changes > PAGE + self.len / 2) {
            self.by_second.take();
        }
    }
}
