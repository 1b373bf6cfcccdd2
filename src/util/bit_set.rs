//! A set of indices whose operations cost about what it holds, however large the indices are.

pub(crate) const WORD: usize = u64::BITS as usize;

#[derive(Clone, Debug, Default)]
pub(crate) struct BitSet {
    blocks: Vec<BitBlock>,
}

/// The members among [`Self::SPAN`] indices, which one thread can take as a job.
#[derive(Clone, Debug)]
#[repr(C)]
pub(crate) struct BitBlock {
    /// A bit for each word that may have a member.
    occupied: u64,
    len: usize,
    words: [u64; WORD],
}

/// The places of the set bits, lowest first.
#[inline]
pub(crate) fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize % WORD);
        bits &= bits.wrapping_sub(1);
        place
    })
}

impl BitBlock {
    pub(crate) const SPAN: usize = WORD * WORD;
    const EMPTY: Self = Self { occupied: 0, len: 0, words: [0; WORD] };

    /// Adds an index of the whole set that is in this block.
    #[inline]
    pub(crate) fn insert(&mut self, index: u32) {
        let word = index as usize / WORD % WORD;
        let bit = 1 << (index as usize % WORD);
        self.len += usize::from(self.words[word] & bit == 0);
        self.words[word] |= bit;
        self.occupied |= 1 << word;
    }

    /// The members in order, counted from the start of the block.
    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = usize> {
        ones(self.occupied)
            .flat_map(|word| ones(self.words[word]).map(move |bit| word * WORD + bit))
    }

    /// Adds the members of `other` that pass `test`, which gets them as [`Self::iter`] gives them.
    #[inline(always)]
    pub(crate) fn add_where(&mut self, other: &Self, mut test: impl FnMut(usize) -> bool) {
        for word in ones(other.occupied) {
            let mut passed = 0;
            for bit in ones(other.words[word]) {
                passed |= u64::from(test(word * WORD + bit)) << bit;
            }
            self.add_word(word, passed);
        }
    }

    /// Adds the members that `bits` marks among the [`WORD`] indices of one word.
    #[inline]
    pub(crate) fn add_word(&mut self, word: usize, bits: u64) {
        self.len += (bits & !self.words[word]).count_ones() as usize;
        self.words[word] |= bits;
        self.occupied |= u64::from(bits != 0) << word;
    }
}

impl BitSet {
    pub(crate) fn len(&self) -> usize {
        self.blocks.iter().map(|block| block.len).sum()
    }

    #[inline]
    pub(crate) fn contains(&self, index: u32) -> bool {
        let index = index as usize;
        let block = self.blocks.get(index / BitBlock::SPAN);
        block.is_some_and(|block| block.words[index / WORD % WORD] >> (index % WORD) & 1 == 1)
    }

    #[inline]
    pub(crate) fn insert(&mut self, index: u32) {
        self.blocks_mut(index as usize + 1)[index as usize / BitBlock::SPAN].insert(index);
    }

    pub(crate) fn remove(&mut self, index: u32) {
        if self.contains(index) {
            let block = &mut self.blocks[index as usize / BitBlock::SPAN];
            block.words[index as usize / WORD % WORD] ^= 1 << (index as usize % WORD);
            block.len -= 1;
        }
    }

    pub(crate) fn clear(&mut self) {
        for block in self.blocks.iter_mut().filter(|block| block.occupied != 0) {
            ones(block.occupied).for_each(|word| block.words[word] = 0);
            block.occupied = 0;
            block.len = 0;
        }
    }

    /// The members in order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = u32> {
        let blocks = self.blocks.iter().zip((0..).step_by(BitBlock::SPAN));
        blocks.flat_map(|(block, first)| block.iter().map(move |index| (first + index) as u32))
    }

    pub(crate) fn has_same_members(&self, other: &Self) -> bool {
        // Either set may have more blocks. If the lengths agree, those are empty.
        let mut blocks = self.blocks.iter().zip(&other.blocks);
        self.len() == other.len() && blocks.all(|(ours, theirs)| ours.words == theirs.words)
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.add_intersection(other, other);
    }

    /// Adds the indices that are in both `one` and `other`.
    pub(crate) fn add_intersection(&mut self, one: &Self, other: &Self) {
        let blocks = self.blocks_mut(one.blocks.len() * BitBlock::SPAN);
        for (ours, (one, other)) in blocks.iter_mut().zip(one.blocks.iter().zip(&other.blocks)) {
            for word in ones(one.occupied & other.occupied) {
                ours.add_word(word, one.words[word] & other.words[word]);
            }
        }
    }

    /// Adds the indices that are in `one` and not in `other`.
    pub(crate) fn add_difference(&mut self, one: &Self, other: &Self) {
        let others = other.blocks.iter().chain(std::iter::repeat(&BitBlock::EMPTY));
        let blocks = self.blocks_mut(one.blocks.len() * BitBlock::SPAN);
        for (ours, (one, other)) in blocks.iter_mut().zip(one.blocks.iter().zip(others)) {
            ones(one.occupied)
                .for_each(|word| ours.add_word(word, one.words[word] & !other.words[word]));
        }
    }

    pub(crate) fn blocks(&self) -> &[BitBlock] {
        &self.blocks
    }

    /// Enough blocks for the indices below `count`.
    #[inline]
    pub(crate) fn blocks_mut(&mut self, count: usize) -> &mut [BitBlock] {
        if self.blocks.len() * BitBlock::SPAN < count {
            self.blocks.resize(count.div_ceil(BitBlock::SPAN), BitBlock::EMPTY);
        }
        &mut self.blocks
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn it_behaves_as_an_ordered_set() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut random = |most: u32| {
            let (mut ours, mut theirs) = (BitSet::default(), BTreeSet::new());
            for _ in 0..5000 {
                let [added, removed] = [rng.u32(..most), rng.u32(..2 * most)];
                ours.insert(added);
                theirs.insert(added);
                ours.remove(removed);
                theirs.remove(&removed);
            }
            (ours, theirs)
        };
        let [(mut a, mut model), b, c] = [100, 30_000, 9000].map(&mut random);
        a.add_intersection(&b.0, &c.0);
        model.extend(b.1.intersection(&c.1));
        a.add_difference(&c.0, &b.0);
        model.extend(c.1.difference(&b.1));
        assert!(a.iter().eq(model.iter().copied()) && a.len() == model.len());
        assert!((0..40_000).all(|index| a.contains(index) == model.contains(&index)));
        let mut copy = BitSet::default();
        copy.blocks_mut(100_000);
        copy.add(&a);
        assert!(copy.has_same_members(&a) && !copy.has_same_members(&b.0));
        a.clear();
        assert_eq!((a.len(), a.iter().count()), (0, 0));
    }
}
