//! Union-find, with path halving.

pub(crate) struct DisjointSets {
    /// Each member's parent is no later than itself, so a set's root is its first member.
    parents: Vec<usize>,
}

impl DisjointSets {
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count).collect() }
    }

    pub fn join(&mut self, first: usize, second: usize) {
        let [first, second] = [first, second].map(|member| self.root(member));
        self.parents[first.max(second)] = first.min(second);
    }

    /// The set of each member, counted from 0 in order of their first members.
    pub fn labels(self) -> Vec<u32> {
        let mut labels = Vec::with_capacity(self.parents.len());
        let mut count = 0;
        for (member, &parent) in self.parents.iter().enumerate() {
            labels.push(if parent == member { count } else { labels[parent] });
            count += u32::from(parent == member);
        }
        labels
    }

    fn root(&mut self, mut member: usize) -> usize {
        while self.parents[member] != member {
            self.parents[member] = self.parents[self.parents[member]];
            member = self.parents[member];
        }
        member
    }
}
