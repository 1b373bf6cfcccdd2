//! Builds the hierarchy over a composite's parts.
//!
//! Splits follow the binned surface area heuristic of Wald, "On fast construction of SAH-based
//! bounding volume hierarchies" (2007), on the longest axis alone. Unlike there, the areas are estimated
//! from a sample, so that a split only has to move the parts' middles. A node splits its largest child
//! until it has eight, as in Wald, Benthin and Boulos, "Getting rid of packets" (2008).
//!
//! The tree is the same on every platform and for any number of threads.

use arrayvec::ArrayVec;
use glam::{Vec3, Vec3A};

use crate::bvh::WIDTH;
use crate::util::threads;

const BINS: usize = 16;
/// The areas of a split are those of about this many parts.
const SAMPLES: usize = 48;
/// Below this depth every split is at the median, which bounds the depth for any input.
pub(super) const FREE_DEPTH: u32 = 8;
/// The children of a node with fewer parts are built on one thread.
const PARTS_PER_JOB: usize = 32_768;

/// Marks a child that is a leaf, and not the index of a node.
pub(super) const LEAF: u32 = 1 << 31;
/// Fills the spare places of a node or a leaf.
pub(super) const NONE: u32 = u32::MAX;

/// A tree with no bounds yet.
#[derive(Default)]
pub(super) struct Topology {
    /// The children of each node. The root is first, and a node comes before its children.
    pub nodes: Vec<[u32; WIDTH]>,
    /// The parts of each leaf, in order.
    pub leaves: Vec<[u32; WIDTH]>,
}

impl Topology {
    /// `bounds` gives the least and the greatest corner of each of `count` parts, of which there is
    /// at least one. A leaf has up to `leaf_size` parts.
    pub fn new(count: usize, leaf_size: usize, bounds: &(dyn Fn(u32) -> [Vec3; 2] + Sync)) -> Self {
        debug_assert!(count > 0 && (1..=WIDTH).contains(&leaf_size));
        let mut parts = vec![Primitive::default(); count];
        threads::for_each(parts.chunks_mut(PARTS_PER_JOB).enumerate(), |(job, parts)| {
            for (index, part) in ((job * PARTS_PER_JOB) as u32..).zip(parts) {
                let [min, max] = bounds(index);
                *part = Primitive { centroid: (min + max).to_array(), index };
            }
        });
        let mut topology = Self::default();
        Builder { leaf_size, bounds }.add_node(Group::new(&mut parts), 0, &mut topology);
        topology
    }

    /// Returns the new number of the other's root.
    fn append(&mut self, other: &Self) -> u32 {
        let (first_node, first_leaf) = (self.nodes.len() as u32, self.leaves.len() as u32);
        let renumbered = |child: u32| match child {
            NONE => NONE,
            LEAF.. => child + first_leaf,
            _ => child + first_node,
        };
        self.nodes.extend(other.nodes.iter().map(|children| children.map(renumbered)));
        self.leaves.extend_from_slice(&other.leaves);
        first_node
    }
}

#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
struct Primitive {
    /// The middle of its box, doubled.
    centroid: [f32; 3],
    index: u32,
}

#[derive(Clone, Copy)]
struct Bounds {
    min: Vec3A,
    max: Vec3A,
}

impl Bounds {
    const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    #[inline(always)]
    fn with(self, min: impl Into<Vec3A>, max: impl Into<Vec3A>) -> Self {
        Self { min: self.min.min(min.into()), max: self.max.max(max.into()) }
    }

    /// Half the surface area, plus a little of the squared perimeter to rank boxes that have no area.
    #[inline(always)]
    fn area(&self) -> f64 {
        let [x, y, z] = (self.max - self.min).max(Vec3A::ZERO).to_array().map(f64::from);
        x * y + y * z + z * x + 1e-6 * (x + y + z) * (x + y + z)
    }
}

/// Some sampled parts, and the box around them.
#[derive(Clone, Copy)]
struct Bin {
    bounds: Bounds,
    count: u32,
}

impl Bin {
    const EMPTY: Self = Self { bounds: Bounds::EMPTY, count: 0 };

    #[inline]
    fn add(&mut self, other: Self) {
        self.bounds = self.bounds.with(other.bounds.min, other.bounds.max);
        self.count += other.count;
    }

    #[inline]
    fn cost(&self) -> f64 {
        self.bounds.area() * f64::from(self.count)
    }
}

struct Group<'p> {
    parts: &'p mut [Primitive],
    /// The box around the parts' centroids.
    centroids: Bounds,
}

impl<'p> Group<'p> {
    fn new(parts: &'p mut [Primitive]) -> Self {
        let centroids =
            parts.iter().fold(Bounds::EMPTY, |all, part| all.with(part.centroid, part.centroid));
        Self { parts, centroids }
    }
}

struct Builder<'b> {
    leaf_size: usize,
    bounds: &'b (dyn Fn(u32) -> [Vec3; 2] + Sync),
}

/// A child whose subtree is built apart from its parent's, on any thread.
struct Job<'p> {
    lane: usize,
    /// The job takes it as it starts.
    group: Option<Group<'p>>,
    subtree: Topology,
}

impl Builder<'_> {
    /// Returns the node's number.
    fn add_node(&self, group: Group, depth: u32, tree: &mut Topology) -> u32 {
        let is_large = group.parts.len() > PARTS_PER_JOB;
        let groups = self.children(group, depth);
        let number = tree.nodes.len();
        tree.nodes.push([NONE; WIDTH]);
        let mut jobs = ArrayVec::<_, WIDTH>::new();
        for (lane, group) in groups.into_iter().enumerate() {
            if group.parts.len() <= self.leaf_size {
                tree.nodes[number][lane] = LEAF + tree.leaves.len() as u32;
                tree.leaves.push(members(group.parts));
            } else if is_large {
                jobs.push(Job { lane, group: Some(group), subtree: Topology::default() });
            } else {
                tree.nodes[number][lane] = self.add_node(group, depth + 1, tree);
            }
        }
        threads::for_each(jobs.iter_mut(), |job| {
            if let Some(group) = job.group.take() {
                self.add_node(group, depth + 1, &mut job.subtree);
            }
        });
        for job in &jobs {
            tree.nodes[number][job.lane] = tree.append(&job.subtree);
        }
        number as u32
    }

    /// Splits a group into the children of one node, the group of the highest rank first.
    fn children<'p>(&self, group: Group<'p>, depth: u32) -> ArrayVec<Group<'p>, WIDTH> {
        // Children that fit one node each are split last, so that those nodes are full.
        let rank = |group: &Group| match group.parts.len() {
            count if count <= self.leaf_size => (0, 0.0),
            count if count <= WIDTH * self.leaf_size || depth >= FREE_DEPTH => (1, count as f64),
            _ => (2, group.centroids.area()),
        };
        let mut ranks = [rank(&group); WIDTH];
        let mut groups = ArrayVec::new();
        groups.push(group);
        while !groups.is_full() {
            let largest = (1..groups.len()).fold(0, |j, k| if ranks[k] > ranks[j] { k } else { j });
            if groups[largest].parts.len() <= self.leaf_size {
                break;
            }
            let count = self.split(&mut groups[largest], depth);
            let (first, second) = std::mem::take(&mut groups[largest].parts).split_at_mut(count);
            groups[largest] = Group::new(first);
            groups.push(Group::new(second));
            for changed in [largest, groups.len() - 1] {
                ranks[changed] = rank(&groups[changed]);
            }
        }
        groups
    }

    /// Reorders the group's parts, and returns the length of the first of its two halves.
    fn split(&self, group: &mut Group, depth: u32) -> usize {
        let widths = group.centroids.max - group.centroids.min;
        let axis = (1..3).fold(0, |best, k| if widths[k] > widths[best] { k } else { best });
        let per_width = BINS as f32 / widths[axis];
        let count = group.parts.len();
        if depth >= FREE_DEPTH || count <= WIDTH * self.leaf_size {
            // Whole leaves go to the left.
            let left = count.div_ceil(self.leaf_size).div_ceil(2) * self.leaf_size;
            group.parts.select_nth_unstable_by_key(left, |part| order_key(part, axis));
            return left;
        } else if !per_width.is_finite() {
            // Later samples depend on the order, which only a whole sort makes the same everywhere.
            group.parts.sort_unstable_by_key(|part| order_key(part, axis));
            return count / 2;
        }
        let min = group.centroids.min[axis];
        let bin = |part: &Primitive| (part.centroid[axis] - min) * per_width;
        let first_right = self.cheapest_bin(group.parts, |part| (bin(part) as usize).min(BINS - 1));
        let mut left = 0;
        for k in 0..count {
            let goes_left = bin(&group.parts[k]) < first_right as f32;
            group.parts.swap(left, k);
            left += usize::from(goes_left);
        }
        debug_assert!(0 < left && left < count, "the first and last bins are not empty");
        left
    }

    /// The bin before which to split.
    fn cheapest_bin(&self, parts: &[Primitive], bin: impl Fn(&Primitive) -> usize) -> usize {
        let bins = self.sampled_bins(parts, bin);
        // A split costs the area times the count on each of its sides, which grow from both ends at once.
        let mut costs = [0.0; BINS];
        let mut left = Bin::EMPTY;
        let mut right = Bin::EMPTY;
        for step in 1..BINS {
            left.add(bins[step - 1]);
            costs[step] += left.cost();
            right.add(bins[BINS - step]);
            costs[BINS - step] += right.cost();
        }
        // A sample's noise is no reason to leave the middle.
        let cost = |split: usize| costs[split] * (1.0 + 0.02 * split.abs_diff(BINS / 2) as f64);
        (1..BINS).fold(BINS / 2, |best, split| if cost(split) < cost(best) { split } else { best })
    }

    /// Bins one part from each of about [`SAMPLES`] runs.
    #[inline]
    fn sampled_bins(&self, parts: &[Primitive], bin: impl Fn(&Primitive) -> usize) -> [Bin; BINS] {
        let mut bins = [Bin::EMPTY; BINS];
        let stride = parts.len().div_ceil(SAMPLES);
        for (run, number) in parts.chunks(stride).zip(1u64..) {
            // A fixed place in each run would fall in step with the rows of a grid.
            let share = number.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
            let part = &run[((share * run.len() as u64) >> 32) as usize];
            let [min, max] = (self.bounds)(part.index);
            bins[bin(part)]
                .add(Bin { bounds: Bounds { min: min.into(), max: max.into() }, count: 1 });
        }
        bins
    }
}

/// Orders parts along an axis, and those that tie by index.
#[inline(always)]
fn order_key(part: &Primitive, axis: usize) -> u64 {
    let bits = (part.centroid[axis] + 0.0).to_bits();
    let ascending = bits ^ ((bits as i32 >> 31) as u32 | 1 << 31);
    u64::from(ascending) << 32 | u64::from(part.index)
}

/// The indices of a leaf's parts, in ascending order.
fn members(parts: &[Primitive]) -> [u32; WIDTH] {
    let mut members = [NONE; WIDTH];
    for part in parts {
        let rank = parts.iter().filter(|other| other.index < part.index).count();
        members[rank % WIDTH] = part.index;
    }
    members
}
