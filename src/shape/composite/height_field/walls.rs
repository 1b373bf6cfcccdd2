//! The walls of a height field's ground, at its rim and around its holes.
//!
//! Nothing is stored for them. A search cuts the grid into quarters again and again, and follows only
//! those that reach the rim or may have a hole.

use glam::{DVec2, DVec3, IVec2, UVec2, Vec3Swizzles};

use super::{HeightField, SIDE, cell_heights, is_hole, tile_index};
use crate::math::DAabb;
use crate::shape::composite::node::{Node, Test, rounded_limit};
use crate::shape::composite::{PartGeometry, Visit, is_mirroring};

/// One side of a cell.
struct Side {
    /// The step to the cell beyond it.
    across: IVec2,
    /// Its ends within the cell, from left to right as seen from beyond.
    ends: [UVec2; 2],
    /// The half of the cell that has it.
    half: usize,
}

const SIDES: [Side; 4] = [
    Side { across: IVec2::NEG_Y, ends: [UVec2::X, UVec2::ZERO], half: 0 },
    Side { across: IVec2::X, ends: [UVec2::ONE, UVec2::X], half: 0 },
    Side { across: IVec2::Y, ends: [UVec2::Y, UVec2::ONE], half: 1 },
    Side { across: IVec2::NEG_X, ends: [UVec2::ZERO, UVec2::Y], half: 1 },
];

/// Cells, of which a power of two lie along each side. Some may be past the end of the field.
#[derive(Clone, Copy)]
struct Square {
    first: UVec2,
    width: u32,
}

impl HeightField {
    /// Whether a wall may pass through a box.
    #[inline]
    pub(super) fn may_have_walls_in(&self, aabb: DAabb) -> bool {
        let corners = [aabb.min, aabb.max].map(|corner| (corner * self.per_scale).xz());
        let is_within =
            |at: &DVec2| (at.cmpgt(DVec2::ZERO) & at.cmplt(self.cells.as_dvec2())).all();
        self.depth > 0.0 && (self.has_holes || !corners.iter().all(is_within))
    }

    /// Visits the walls of the cells whose boxes pass `test`. Each has the number of the triangle
    /// at its top.
    pub(super) fn walls(&self, test: &Test, limit: f32, visit: &mut Visit) {
        let width = self.cells.max_element().next_power_of_two().max(2);
        self.walls_in(Square { first: UVec2::ZERO, width }, test, limit, visit);
    }

    fn walls_in(&self, square: Square, test: &Test, limit: f32, visit: &mut Visit) -> f32 {
        let width = square.width / 2;
        let quarter = |lane: usize| Square {
            first: square.first + UVec2::new(lane as u32 % 2, lane as u32 / 2) * width,
            width,
        };
        let mut node = Node::default();
        for lane in 0..4 {
            if let Some(aabb) = self.box_of_walls(quarter(lane)) {
                node.set(lane, [aabb.min.as_vec3(), aabb.max.as_vec3()]);
            }
        }
        node.search(test, limit, |lane, cost, limit| {
            if width == 1 {
                self.walls_at(quarter(lane).first, cost, limit, visit)
            } else {
                self.walls_in(quarter(lane), test, limit, visit)
            }
        })
    }

    /// `None` if the square is sure to have no wall.
    fn box_of_walls(&self, Square { first, width }: Square) -> Option<DAabb> {
        if first.cmpge(self.cells).any() {
            return None;
        }
        let end = (first + width).min(self.cells);
        let page = &self.pages[self.page_index(first / (SIDE * SIDE))];
        let tile = tile_index(first / SIDE);
        let ([low, high], may_have_holes) = match width {
            1 => (page.tiles[tile].0, !self.is_ground(first.as_ivec2())),
            _ if width <= SIDE => (page.tiles[tile].0, page.rises[tile] == f32::MAX),
            _ if width <= SIDE * SIDE => (page.range, page.rise == f32::MAX),
            _ => (self.range, self.has_holes),
        };
        let reaches_rim = first.min_element() == 0 || end.cmpeq(self.cells).any();
        let corner =
            |at: UVec2, height: f64| DVec3::new(at.x.into(), height, at.y.into()) * self.scale;
        let corners = [corner(first, f64::from(low) - self.depth), corner(end, high.into())];
        ((reaches_rim || may_have_holes) && low <= high).then(|| DAabb::of(corners))
    }

    /// Visits the walls around a hole, or those of a cell of ground at the rim.
    fn walls_at(&self, cell: UVec2, cost: f32, mut limit: f32, visit: &mut Visit) -> f32 {
        let cell = cell.as_ivec2();
        let is_ground = self.is_ground(cell);
        for (number, side) in SIDES.iter().enumerate() {
            let owner = if is_ground { cell } else { cell - side.across };
            let has_wall =
                if is_ground { !self.has_cell(cell + side.across) } else { self.is_ground(owner) };
            if !has_wall {
                continue;
            }
            for half in 0..2 {
                if limit >= 0.0 {
                    let corners = self.wall_triangle(owner.as_uvec2(), side, half);
                    let part = PartGeometry::Wall { corners, number: (2 * number + half) as u32 };
                    let index = self.number(owner.as_uvec2(), side.half);
                    limit = rounded_limit(visit(part, index, cost.into()));
                }
            }
        }
        limit
    }

    fn wall_triangle(&self, cell: UVec2, side: &Side, half: usize) -> [DVec3; 3] {
        let [left, right] = side.ends.map(|end| self.place(cell + end));
        let down = DVec3::NEG_Y * self.depth * self.scale.y;
        let [a, b, c] = [[left, left + down, right], [right, left + down, right + down]][half];
        if is_mirroring(self.scale) { [a, c, b] } else { [a, b, c] }
    }

    fn has_cell(&self, cell: IVec2) -> bool {
        cell.min_element() >= 0 && cell.as_uvec2().cmplt(self.cells).all()
    }

    fn is_ground(&self, cell: IVec2) -> bool {
        let is_hole = |cell: UVec2| is_hole(&cell_heights(self.tile(cell / SIDE).1, cell));
        self.has_cell(cell) && !is_hole(cell.as_uvec2())
    }
}
