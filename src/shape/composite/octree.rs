//! A sparse set of cells, whose versions share all that they have in common.
//!
//! Bricks of 4 × 4 × 4 cells, a bit each, hang in an octree that has a branch only where they part
//! ways. Its form depends on the cells alone, and a change copies one path through it.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DVec3, IVec3, Vec3};

use super::node::{Node, Test, enclosing};
use crate::bvh::{WIDTH, lanes};
use crate::math::higher;

#[derive(Clone, Default)]
pub(super) enum Octree {
    #[default]
    Empty,
    /// Each byte is an octant of the brick, and each of its bits an octant of that.
    Brick {
        corner: IVec3,
        bits: u64,
    },
    Branch(Arc<Branch>),
}

/// A branch has two children or more.
#[derive(Clone)]
pub(super) struct Branch {
    /// The children's bounds, in cells.
    node: Node,
    children: [Octree; WIDTH],
    /// The bit of a cell's coordinates that chooses its child.
    level: u32,
    /// A cell whose higher bits all the children share.
    member: IVec3,
}

/// A change to the cells of one brick, a bit each.
#[derive(Clone, Copy, Default)]
struct BrickChange {
    changed: u64,
    /// The changed cells that are now present.
    present: u64,
}

/// The octant that one bit of each coordinate chooses.
fn octant(cell: IVec3, level: u32) -> usize {
    ((cell >> level) & 1).dot(IVec3::new(1, 2, 4)) as usize
}

#[inline(always)]
fn offset(octant: usize) -> IVec3 {
    IVec3::new(octant as i32, octant as i32 >> 1, octant as i32 >> 2) & 1
}

/// A cell's brick, and its bit there.
fn locate(cell: IVec3) -> (IVec3, u64) {
    (cell & !3, 1 << (8 * octant(cell, 1) + octant(cell, 0)))
}

fn cells_of(corner: IVec3, bits: u64) -> impl Iterator<Item = IVec3> {
    let set = (0..64).filter(move |bit| bits >> bit & 1 == 1);
    set.map(move |bit| corner + offset(bit / 8) * 2 + offset(bit % 8))
}

#[inline(always)]
fn cube(corner: IVec3, side: i32) -> [Vec3; 2] {
    [corner.as_vec3(), (corner + side).as_vec3()]
}

/// Eight cubes with this side, of which those in `used` are present.
#[inline(always)]
fn octants(corner: IVec3, side: i32, used: u32) -> Node {
    let mut node = Node::default();
    (0..WIDTH).for_each(|lane| node.set(lane, cube(corner + offset(lane) * side, side)));
    node.used = used;
    node
}

impl Octree {
    /// Adds and removes cells. Of changes to one cell the last holds.
    pub fn set(&mut self, changes: impl Iterator<Item = (IVec3, bool)>) {
        let mut bricks = HashMap::<IVec3, BrickChange>::new();
        for (cell, is_present) in changes {
            let (corner, bit) = locate(cell);
            let change = bricks.entry(corner).or_default();
            change.changed |= bit;
            if is_present {
                change.present |= bit;
            } else {
                change.present &= !bit;
            }
        }
        for (corner, change) in bricks {
            self.set_brick(corner, change);
        }
    }

    fn set_brick(&mut self, corner: IVec3, change: BrickChange) {
        let (member, level) = match self {
            Self::Empty => (corner, 1),
            Self::Brick { corner, .. } => (*corner, 1),
            Self::Branch(branch) => (branch.member, branch.level),
        };
        // The highest bit in which the brick differs from this subtree. If that is above the
        // subtree's own level, the brick lies outside it, and a new branch must hold both.
        let parting = ((member ^ corner).as_uvec3().max_element() | 1).ilog2();
        if parting > level {
            let mut branch = Branch {
                node: Node::default(),
                children: Default::default(),
                level: parting,
                member,
            };
            branch.change(member, |child| *child = std::mem::take(self));
            *self = Self::Branch(Arc::new(branch));
        }
        let bits = match self {
            Self::Empty => change.present,
            Self::Brick { bits, .. } => *bits & !change.changed | change.present,
            Self::Branch(branch) => {
                let branch = Arc::make_mut(branch);
                branch.change(corner, |child| child.set_brick(corner, change));
                // A branch with one child gives way to that child.
                if branch.node.used.is_power_of_two() {
                    *self = std::mem::take(&mut branch.children[branch.node.used.ilog2() as usize]);
                }
                return;
            }
        };
        *self = if bits == 0 { Self::Empty } else { Self::Brick { corner, bits } };
    }

    pub fn contains(&self, cell: IVec3) -> bool {
        match self {
            Self::Empty => false,
            Self::Brick { corner, bits } => *corner == locate(cell).0 && bits & locate(cell).1 != 0,
            Self::Branch(branch) => branch.children[octant(cell, branch.level)].contains(cell),
        }
    }

    /// The least and the greatest corner, in cells.
    pub fn bounds(&self) -> Option<[Vec3; 2]> {
        match self {
            Self::Empty => None,
            Self::Brick { corner, bits } => {
                Some(enclosing(cells_of(*corner, *bits).map(|cell| cube(cell, 1))))
            }
            Self::Branch(branch) => Some(branch.node.bounds()),
        }
    }

    pub fn list(&self, cells: &mut Vec<IVec3>) {
        match self {
            Self::Empty => {}
            Self::Brick { corner, bits } => cells.extend(cells_of(*corner, *bits)),
            Self::Branch(branch) => branch.children.iter().for_each(|child| child.list(cells)),
        }
    }

    /// The corner of a cell that is farthest along `direction` and its height, unless `best` is higher.
    pub fn farthest(&self, direction: DVec3, best: (f64, DVec3)) -> (f64, DVec3) {
        let top = |[min, max]: [Vec3; 2]| {
            let corner = Vec3::select(direction.cmpgt(DVec3::ZERO), max, min).as_dvec3();
            (corner.dot(direction), corner)
        };
        match self {
            Self::Empty => best,
            Self::Brick { corner, bits } => {
                cells_of(*corner, *bits).map(|cell| top(cube(cell, 1))).fold(best, higher)
            }
            Self::Branch(branch) => {
                let mut tops = [(f64::MIN, 0); WIDTH];
                lanes(branch.node.used).for_each(|k| tops[k] = (top(branch.node.get(k)).0, k));
                tops.sort_by(|p, q| q.0.total_cmp(&p.0));
                let mut best = best;
                for (top, lane) in tops {
                    if top > best.0 {
                        best = branch.children[lane].farthest(direction, best);
                    }
                }
                best
            }
        }
    }

    /// Visits the cells whose boxes pass `test`, those of least cost early. `visit` takes a cell and its
    /// cost, and returns the new limit, as this does.
    pub fn search(&self, test: &Test, limit: f32, visit: &mut dyn FnMut(IVec3, f32) -> f32) -> f32 {
        match self {
            Self::Empty => limit,
            Self::Brick { corner, bits } => {
                let bytes = bits.to_le_bytes();
                let used = (0..WIDTH).map(|lane| u32::from(bytes[lane] != 0) << lane).sum();
                octants(*corner, 2, used).search(test, limit, |lane, _, limit| {
                    let corner = corner + offset(lane) * 2;
                    let cells = octants(corner, 1, bytes[lane].into());
                    cells.search(test, limit, |lane, cost, _| visit(corner + offset(lane), cost))
                })
            }
            Self::Branch(branch) => branch.node.search(test, limit, |lane, _, limit| {
                branch.children[lane].search(test, limit, visit)
            }),
        }
    }
}

impl Branch {
    /// Changes the child that `cell` belongs to.
    fn change(&mut self, cell: IVec3, change: impl FnOnce(&mut Octree)) {
        let lane = octant(cell, self.level);
        change(&mut self.children[lane]);
        match self.children[lane].bounds() {
            Some(bounds) => self.node.set(lane, bounds),
            None => self.node.used &= !(1 << lane),
        }
    }
}
