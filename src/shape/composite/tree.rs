//! The hierarchy over a composite's parts: built once, eight children wide.
//!
//! Splits follow the binned surface area heuristic of Wald, "On fast construction of SAH-based
//! bounding volume hierarchies" (2007), on the longest axis alone. A node splits its largest child
//! until it has eight, as in Wald, Benthin and Boulos, "Getting rid of packets" (2008).

use std::ops::Range;

use glam::{Vec3, Vec3A};

use super::node::{Hits, Node};
use crate::bvh::{WIDTH, lanes};
use crate::math::Aabb3;
use crate::util::prefetch::hint;

const BINS: usize = 16;
/// Below this depth every split is at the median, which bounds the depth for any input.
const FREE_DEPTH: u32 = 8;
/// Seven waiting siblings on each of those levels, and of the eleven more that 2³¹ primitives need.
const STACK: usize = 7 * (FREE_DEPTH as usize + 11);
/// Marks a child that is a leaf, and not the index of a node.
const LEAF: u32 = 1 << 31;

pub(super) struct Tree {
    /// The root is first.
    nodes: Vec<Node>,
}

/// A node with all below it, or a leaf.
#[derive(Clone, Copy)]
pub(super) struct Subtree(u32);

impl Subtree {
    pub const ROOT: Self = Self(0);

    pub fn child(node: &Node, lane: usize) -> Self {
        Self(node.children[lane])
    }

    /// Its number, if it is a leaf.
    pub fn leaf(self) -> Option<u32> {
        self.0.checked_sub(LEAF)
    }
}

impl Tree {
    /// The top node of a subtree that is no leaf.
    pub fn node(&self, subtree: Subtree) -> &Node {
        &self.nodes[subtree.0 as usize]
    }

    /// There is at least one box. `leaf` is given the indices of up to `leaf_size` of them, and
    /// returns the number by which searches will name that leaf.
    pub fn new(
        boxes: impl Iterator<Item = Aabb3>,
        leaf_size: usize,
        leaf: impl FnMut(&mut dyn Iterator<Item = u32>) -> u32,
    ) -> Self {
        let primitive =
            |(aabb, index): (Aabb3, u32)| Primitive { min: aabb.min(), max: aabb.max(), index };
        let primitives: Vec<Primitive> = boxes.zip(0..).map(primitive).collect();
        let mut builder = Builder { primitives, nodes: Vec::new(), leaf_size, leaf };
        builder.node(builder.group(0..builder.primitives.len()), 0);
        builder.nodes.shrink_to_fit();
        Self { nodes: builder.nodes }
    }

    /// The same hierarchy around leaves that have moved, each of which `leaf` bounds.
    pub fn refitted(&self, leaf: impl Fn(u32) -> [Vec3; 2]) -> Self {
        let mut nodes = self.nodes.clone();
        // A node comes before its children.
        for index in (0..nodes.len()).rev() {
            for lane in lanes(nodes[index].used) {
                let child = nodes[index].children[lane];
                let bounds =
                    child.checked_sub(LEAF).map_or_else(|| nodes[child as usize].bounds(), &leaf);
                nodes[index].set(lane, bounds);
            }
        }
        Self { nodes }
    }

    /// Depth first, the child of least cost first, past every node that costs more than the limit.
    /// `visit` takes a leaf, its cost and the limit, and returns the new limit. `leaves` is what
    /// it will read, which is fetched while other nodes are searched.
    #[inline(always)]
    pub fn search<T>(
        &self,
        leaves: &[T],
        mut limit: f32,
        test: impl Fn(&Node, f32) -> Hits,
        mut visit: impl FnMut(u32, f32, f32) -> f32,
    ) {
        let (mut stack, mut waiting, mut next) = ([(0.0, 0); STACK], 0, (0.0, 0));
        loop {
            if next.1 >= LEAF {
                limit = visit(next.1 - LEAF, next.0, limit);
            } else {
                let node = &self.nodes[next.1 as usize];
                let (hits, costs) = test(node, limit);
                let mut children = lanes(hits & node.used).map(|k| (costs[k], node.children[k]));
                if let Some(first) = children.next() {
                    next = first;
                    let siblings = waiting;
                    for mut child in children {
                        if child.0 < next.0 {
                            (child, next) = (next, child);
                        }
                        match child.1.checked_sub(LEAF) {
                            Some(leaf) => hint(leaves, leaf as usize),
                            None => hint(&self.nodes, child.1 as usize),
                        }
                        let mut place = waiting;
                        while place > siblings && stack[place - 1].0 < child.0 {
                            stack[place] = stack[place - 1];
                            place -= 1;
                        }
                        stack[place] = child;
                        waiting += 1;
                    }
                    continue;
                }
            }
            loop {
                let Some(top) = waiting.checked_sub(1) else { return };
                (waiting, next) = (top, stack[top]);
                if next.0 <= limit {
                    break;
                }
            }
        }
    }
}

/// A child of a node, in a list that has it before its descendants.
#[cfg(feature = "gpu")]
pub(crate) struct ListedNode {
    pub aabb: Aabb3,
    pub descendants: usize,
    /// The index of its box, if it is a leaf.
    pub leaf: Option<u32>,
}

/// The tree over some boxes, for a traversal with no stack.
#[cfg(feature = "gpu")]
pub(crate) fn depth_first(boxes: impl ExactSizeIterator<Item = Aabb3>) -> Vec<ListedNode> {
    fn add(tree: &Tree, node: &Node, list: &mut Vec<ListedNode>) {
        for lane in lanes(node.used) {
            let [min, max] = node.get(lane);
            let (place, child) = (list.len(), node.children[lane]);
            let aabb = Aabb3::new(min, max);
            list.push(ListedNode { aabb, descendants: 0, leaf: child.checked_sub(LEAF) });
            if child < LEAF {
                add(tree, &tree.nodes[child as usize], list);
                list[place].descendants = list.len() - place - 1;
            }
        }
    }
    let mut list = Vec::new();
    if boxes.len() > 0 {
        let tree = Tree::new(boxes, 1, |members| members.next().unwrap_or(0));
        add(&tree, &tree.nodes[0], &mut list);
    }
    list
}

#[derive(Clone, Copy)]
struct Primitive {
    min: Vec3,
    max: Vec3,
    index: u32,
}

impl Primitive {
    /// Twice the middle.
    #[inline(always)]
    fn place(&self, axis: usize) -> f32 {
        self.min[axis] + self.max[axis]
    }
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

    /// Half the surface, and a little of the girth for boxes that have none.
    fn area(&self) -> f64 {
        let [x, y, z] = (self.max - self.min).to_array().map(f64::from);
        x * y + y * z + z * x + 1e-6 * (x + y + z) * (x + y + z)
    }
}

/// A run of primitives.
#[derive(Clone)]
struct Group {
    primitives: Range<usize>,
    bounds: Bounds,
    /// Around twice the primitives' middles.
    places: Bounds,
}

struct Builder<F> {
    primitives: Vec<Primitive>,
    nodes: Vec<Node>,
    leaf_size: usize,
    leaf: F,
}

impl<F: FnMut(&mut dyn Iterator<Item = u32>) -> u32> Builder<F> {
    fn group(&self, primitives: Range<usize>) -> Group {
        let (mut bounds, mut places) = (Bounds::EMPTY, Bounds::EMPTY);
        for primitive in &self.primitives[primitives.clone()] {
            let place = Vec3A::from(primitive.min) + Vec3A::from(primitive.max);
            (bounds, places) =
                (bounds.with(primitive.min, primitive.max), places.with(place, place));
        }
        Group { primitives, bounds, places }
    }

    fn node(&mut self, group: Group, depth: u32) -> u32 {
        let mut groups = Vec::with_capacity(WIDTH);
        groups.push(group);
        while groups.len() < WIDTH {
            // Children that fit one node each are split last, so that those nodes are full.
            let rank = |group: &Group| match group.primitives.len() {
                count if depth >= FREE_DEPTH => (true, count as f64),
                count => (count > WIDTH * self.leaf_size, group.bounds.area()),
            };
            let open = (0..groups.len()).filter(|&k| groups[k].primitives.len() > self.leaf_size);
            let Some(largest) =
                open.reduce(|j, k| if rank(&groups[k]) > rank(&groups[j]) { k } else { j })
            else {
                break;
            };
            let Range { start, end } = groups[largest].primitives;
            let middle = start + self.split(&groups[largest], depth);
            groups[largest] = self.group(start..middle);
            groups.push(self.group(middle..end));
        }
        let (index, mut node) = (self.nodes.len(), Node::default());
        self.nodes.push(node);
        for (lane, group) in groups.into_iter().enumerate() {
            node.set(lane, [group.bounds.min.into(), group.bounds.max.into()]);
            node.children[lane] = match group.primitives.len() > self.leaf_size {
                true => self.node(group, depth + 1),
                false => {
                    LEAF + (self.leaf)(
                        &mut self.primitives[group.primitives].iter().map(|i| i.index),
                    )
                }
            };
        }
        self.nodes[index] = node;
        index as u32
    }

    /// Reorders the group's primitives, and returns the length of the first of its two halves.
    fn split(&mut self, group: &Group, depth: u32) -> usize {
        let (primitives, leaf_size) =
            (&mut self.primitives[group.primitives.clone()], self.leaf_size);
        let widths = group.places.max - group.places.min;
        let axis = (1..3).fold(0, |best, k| if widths[k] > widths[best] { k } else { best });
        let per_width = BINS as f32 / widths[axis];
        if depth < FREE_DEPTH && primitives.len() > WIDTH * leaf_size && per_width.is_finite() {
            let least = group.places.min[axis];
            let bin = |primitive: &Primitive| {
                (((primitive.place(axis) - least) * per_width) as usize).min(BINS - 1)
            };
            let first_right = cheapest_bin(primitives, bin);
            let mut left = 0;
            for k in 0..primitives.len() {
                let goes_left = bin(&primitives[k]) < first_right;
                primitives.swap(left, k);
                left += usize::from(goes_left);
            }
            return left;
        }
        // Whole leaves go to the left. Ties are broken, so that every platform builds one tree.
        let left = primitives.len().div_ceil(leaf_size).div_ceil(2) * leaf_size;
        let key = |primitive: &Primitive| (primitive.place(axis), primitive.index);
        primitives
            .sort_unstable_by(|a, b| key(a).partial_cmp(&key(b)).unwrap_or(a.index.cmp(&b.index)));
        left
    }
}

/// The bin before which to split. The first and last bins are not empty.
fn cheapest_bin(primitives: &[Primitive], bin: impl Fn(&Primitive) -> usize) -> usize {
    let mut bins = [(Bounds::EMPTY, 0u32); BINS];
    for primitive in primitives {
        let (bounds, count) = &mut bins[bin(primitive)];
        (*bounds, *count) = (bounds.with(primitive.min, primitive.max), *count + 1);
    }
    let mut costs = [0.0; BINS];
    let mut sweep = |order: &mut dyn Iterator<Item = (usize, usize)>| {
        let (mut bounds, mut count) = (Bounds::EMPTY, 0);
        for (bin, split) in order {
            (bounds, count) = (bounds.with(bins[bin].0.min, bins[bin].0.max), count + bins[bin].1);
            costs[split] += bounds.area() * f64::from(count);
        }
    };
    sweep(&mut (1..BINS).map(|split| (split - 1, split)));
    sweep(&mut (1..BINS).rev().map(|split| (split, split)));
    (2..BINS).fold(1, |best, split| if costs[split] < costs[best] { split } else { best })
}
