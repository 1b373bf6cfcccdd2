//! The hierarchy over a composite's parts, eight children wide, and the ways to search it.

use arrayvec::ArrayVec;
use glam::Vec3;

use super::build::{FREE_DEPTH, LEAF, NONE, Topology};
use super::node::{Hits, Node};
use crate::bvh::lanes;
use crate::math::Aabb3;
use crate::util::prefetch::hint;

/// A search keeps at most seven waiting siblings on each free level, and on each of the eleven more
/// that 2³¹ parts need.
const STACK_LEN: usize = 7 * (FREE_DEPTH as usize + 11);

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

/// A child that a search has yet to visit.
#[derive(Clone, Copy)]
struct Pending {
    cost: f32,
    child: u32,
}

impl Tree {
    /// The top node of a subtree that is no leaf.
    pub fn node(&self, subtree: Subtree) -> &Node {
        &self.nodes[subtree.0 as usize]
    }

    /// A tree over at least one box, each of which is a leaf with its own number.
    pub fn new(boxes: impl Iterator<Item = Aabb3>) -> Self {
        let boxes: Vec<_> = boxes.map(|aabb| [aabb.min(), aabb.max()]).collect();
        let mut topology = Topology::new(boxes.len(), 1, &|index| boxes[index as usize]);
        for child in topology.nodes.as_flattened_mut() {
            if (LEAF..NONE).contains(child) {
                *child = LEAF + topology.leaves[(*child - LEAF) as usize][0];
            }
        }
        let tree = Self::of_topology(&topology, |leaf| boxes[leaf as usize]);
        tree.check(boxes.len(), |leaf| [leaf], |index| boxes[index as usize]);
        tree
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
                let bounds = match child.checked_sub(LEAF) {
                    Some(number) => leaf(number),
                    None => nodes[child as usize].bounds(),
                };
                nodes[index].set(lane, bounds);
            }
        }
        Self { nodes }
    }

    /// In a debug build, asserts that the nodes make one tree, that each box holds all that is below it,
    /// and that each of `count` primitives is in exactly one leaf. It reads each node and primitive once.
    ///
    /// `members` gives the primitives of a leaf, and `bounds` the least and the greatest corner of one.
    pub fn check<M: IntoIterator<Item = u32>>(
        &self,
        count: usize,
        members: impl Fn(u32) -> M,
        bounds: impl Fn(u32) -> [Vec3; 2],
    ) {
        if !cfg!(debug_assertions) {
            return;
        }
        let mut node_uses = vec![0; self.nodes.len()];
        let mut primitive_uses = vec![0; count];
        for (index, node) in self.nodes.iter().enumerate() {
            debug_assert!(node.used != 0, "node {index} has no child");
            for lane in lanes(node.used) {
                let [min, max] = node.get(lane);
                let holds = |[low, high]: [Vec3; 2]| (min.cmple(low) & high.cmple(max)).all();
                let child = node.children[lane];
                if let Some(leaf) = child.checked_sub(LEAF) {
                    for primitive in members(leaf) {
                        debug_assert!(
                            holds(bounds(primitive)),
                            "primitive {primitive} leaves its box"
                        );
                        primitive_uses[primitive as usize] += 1;
                    }
                } else {
                    let child = child as usize;
                    debug_assert!(child > index, "node {child} comes before its parent");
                    debug_assert!(holds(self.nodes[child].bounds()), "node {child} leaves its box");
                    node_uses[child] += 1;
                }
            }
        }
        debug_assert!(node_uses[1..].iter().all(|&uses| uses == 1), "a node has no parent, or two");
        debug_assert!(
            primitive_uses.iter().all(|&uses| uses == 1),
            "a primitive is in no leaf, or two"
        );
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

    /// Searches depth first, the cheapest child first, and skips every node that costs more than
    /// the limit. `visit` takes a leaf, its cost and the limit, and returns the new limit. `leaves`
    /// is what it will read, which is fetched while other nodes are searched.
    #[inline(always)]
    pub fn search<T>(
        &self,
        leaves: &[T],
        mut limit: f32,
        test: impl Fn(&Node, f32) -> Hits,
        mut visit: impl FnMut(u32, f32, f32) -> f32,
    ) {
        let mut stack = ArrayVec::<Pending, STACK_LEN>::new();
        let mut next = Pending { cost: 0.0, child: 0 };
        loop {
            if next.child >= LEAF {
                limit = visit(next.child - LEAF, next.cost, limit);
            } else {
                let node = &self.nodes[next.child as usize];
                let (hits, costs) = test(node, limit);
                let mut children = lanes(hits & node.used)
                    .map(|lane| Pending { cost: costs[lane], child: node.children[lane] });
                if let Some(first) = children.next() {
                    // The cheapest child is visited next, and the others wait on the stack.
                    next = first;
                    let first_sibling = stack.len();
                    for mut sibling in children {
                        if sibling.cost < next.cost {
                            std::mem::swap(&mut sibling, &mut next);
                        }
                        match sibling.child.checked_sub(LEAF) {
                            Some(leaf) => hint(leaves, leaf as usize),
                            None => hint(&self.nodes, sibling.child as usize),
                        }
                        push_in_order(&mut stack, first_sibling, sibling);
                    }
                    continue;
                }
            }
            loop {
                let Some(top) = stack.pop() else { return };
                next = top;
                if next.cost <= limit {
                    break;
                }
            }
        }
    }
}

/// Inserts `new` among the entries from `first` on, so that the cheapest of them is on top.
#[inline(always)]
fn push_in_order(stack: &mut ArrayVec<Pending, STACK_LEN>, first: usize, new: Pending) {
    let mut place = stack.len();
    stack.push(new);
    while place > first && stack[place - 1].cost < new.cost {
        stack[place] = stack[place - 1];
        place -= 1;
    }
    stack[place] = new;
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
            let place = list.len();
            let child = node.children[lane];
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

#[cfg(all(test, debug_assertions))]
mod tests {
    use super::*;

    fn cube(index: u32) -> [Vec3; 2] {
        let min = Vec3::X * index as f32;
        [min, min + 0.5]
    }

    fn row(count: u32) -> Tree {
        Tree::new((0..count).map(cube).map(|[min, max]| Aabb3::new(min, max)))
    }

    #[test]
    #[should_panic(expected = "leaves its box")]
    fn the_check_sees_a_primitive_that_has_moved() {
        row(100).check(100, |leaf| [leaf], |index| cube(index + 1));
    }

    #[test]
    #[should_panic(expected = "in no leaf")]
    fn the_check_sees_a_primitive_that_is_left_out() {
        row(100).check(101, |leaf| [leaf], cube);
    }
}
