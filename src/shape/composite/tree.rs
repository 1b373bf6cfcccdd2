//! The hierarchy over a composite's parts, eight children wide, and the ways to search it.

use arrayvec::ArrayVec;
use glam::Vec3;

use super::build::{FREE_DEPTH, LEAF, NONE, Topology};
use super::node::{Hits, Node};
use crate::bvh::lanes;
use crate::math::Aabb3;
use crate::util::prefetch::hint;

/// Seven waiting siblings on each free level, and on each of the eleven more that 2³¹ parts need.
const STACK: usize = 7 * (FREE_DEPTH as usize + 11);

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

    /// Over at least one box, each of which is a leaf with its own number.
    pub fn new(boxes: impl Iterator<Item = Aabb3>) -> Self {
        let boxes: Vec<_> = boxes.map(|aabb| [aabb.min(), aabb.max()]).collect();
        let mut topology = Topology::new(boxes.len(), 1, &|index| boxes[index as usize]);
        for child in
            topology.nodes.iter_mut().flatten().filter(|child| (LEAF..NONE).contains(child))
        {
            *child = LEAF + topology.leaves[(*child - LEAF) as usize][0];
        }
        Self::of_topology(&topology, |leaf| boxes[leaf as usize])
    }

    /// `leaf` gives the least and the greatest corner of each.
    pub fn of_topology(topology: &Topology, leaf: impl Fn(u32) -> [Vec3; 2]) -> Self {
        let unbounded = |&children: &[u32; _]| {
            let mut node = Node::default();
            node.children = children;
            node.used = (1 << children.iter().take_while(|&&child| child != NONE).count()) - 1;
            node
        };
        Self::fitted(topology.nodes.iter().map(unbounded).collect(), leaf)
    }

    /// The same hierarchy around leaves that have moved.
    pub fn refitted(&self, leaf: impl Fn(u32) -> [Vec3; 2]) -> Self {
        Self::fitted(self.nodes.clone(), leaf)
    }

    fn fitted(mut nodes: Vec<Node>, leaf: impl Fn(u32) -> [Vec3; 2]) -> Self {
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

    /// Lists the leaves that pass `test`, and asks for their memory. It goes level by level, so that the
    /// nodes of each load together. It is `None` if more than `N` leaves or nodes pass.
    #[inline(always)]
    pub fn list_leaves<T, const N: usize>(
        &self,
        leaves: &[T],
        test: impl Fn(&Node) -> u32,
        found: &mut ArrayVec<u32, N>,
    ) -> Option<()> {
        let mut queue = ArrayVec::<u32, N>::new();
        let mut next = 0;
        let mut node = &self.nodes[0];
        loop {
            for lane in lanes(test(node) & node.used) {
                let child = node.children[lane];
                if let Some(leaf) = child.checked_sub(LEAF) {
                    hint(leaves, leaf as usize);
                    found.try_push(leaf).ok()?;
                } else {
                    hint(&self.nodes, child as usize);
                    queue.try_push(child).ok()?;
                }
            }
            let Some(&number) = queue.get(next) else { return Some(()) };
            node = &self.nodes[number as usize];
            next += 1;
        }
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
        let mut stack = ArrayVec::<(f32, u32), STACK>::new();
        // A cost and a child.
        let mut next = (0.0, 0);
        loop {
            if next.1 >= LEAF {
                limit = visit(next.1 - LEAF, next.0, limit);
            } else {
                let node = &self.nodes[next.1 as usize];
                let (hits, costs) = test(node, limit);
                let mut children = lanes(hits & node.used).map(|k| (costs[k], node.children[k]));
                if let Some(first) = children.next() {
                    next = first;
                    let siblings = stack.len();
                    for mut child in children {
                        if child.0 < next.0 {
                            (child, next) = (next, child);
                        }
                        match child.1.checked_sub(LEAF) {
                            Some(leaf) => hint(leaves, leaf as usize),
                            None => hint(&self.nodes, child.1 as usize),
                        }
                        let mut place = stack.len();
                        stack.push(child);
                        while place > siblings && stack[place - 1].0 < child.0 {
                            stack[place] = stack[place - 1];
                            place -= 1;
                        }
                        stack[place] = child;
                    }
                    continue;
                }
            }
            loop {
                let Some(top) = stack.pop() else { return };
                next = top;
                if next.0 <= limit {
                    break;
                }
            }
        }
    }
}

/// A child of a node, in a list that has it before its descendants.
pub(crate) struct ListedNode {
    pub aabb: Aabb3,
    pub descendants: usize,
    /// The index of its box, if it is a leaf.
    pub leaf: Option<u32>,
}

/// The tree over some boxes, for a traversal with no stack.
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
        let tree = Tree::new(boxes);
        add(&tree, &tree.nodes[0], &mut list);
    }
    list
}
