//! Positions along the Hilbert curve, by Hamilton's state machine ("Compact Hilbert Indices",
//! 2006), tabulated six bits at a time.

use glam::{Vec3, Vec3A};

pub(super) const KEY_BITS: u32 = 24;

/// A set thinner than this share of its width is ordered as a flat one: a 3D curve that is cut by
/// a plane jumps about in it.
const FLAT: f32 = 1.0 / 32.0;

/// A table is indexed by a state and six bits of coordinates, and holds the next state and six bits
/// of key. A state is the corner at which the curve enters a cell, and the axis along which it
/// crosses that.
type Table = [u16; 32 << 6];

static SQUARE: Table = tabulate(2);
static CUBE: Table = tabulate(3);

const fn rotate_left(bits: u32, by: u32, dim: u32) -> u32 {
    (bits << (by % dim) | bits >> (dim - by % dim)) & ((1 << dim) - 1)
}

/// The corner at which the curve enters a cell's child number `digit`: Hamilton's e(i).
const fn child_entry(digit: u32) -> u32 {
    let even = digit.saturating_sub(1) & !1;
    even ^ even >> 1
}

/// The axis along which the curve crosses that child, up to a multiple of the dimension: Hamilton's
/// d(i).
const fn child_direction(digit: u32) -> u32 {
    if digit == 0 { 0 } else { ((digit - 1) | 1).trailing_ones() }
}

const fn tabulate(dim: u32) -> Table {
    let levels = 6 / dim;
    let mut table = [0; 32 << 6];
    let mut index = 0;
    while index < (dim << dim) << 6 {
        let state = index >> 6;
        let mut entry = state % (1 << dim);
        let mut direction = state >> dim;
        let mut key = 0;
        let mut level = levels;
        while level > 0 {
            level -= 1;
            let mut corner = 0;
            let mut axis = 0;
            while axis < dim {
                corner |= (index >> (axis * levels + level) & 1) << axis;
                axis += 1;
            }
            // In the cell's own frame, the corners lie along the curve in the order of a Gray code.
            let gray = rotate_left(corner ^ entry, 2 * dim - direction - 1, dim);
            let digit = gray ^ gray >> 1 ^ gray >> 2;
            key = key << dim | digit;
            entry ^= rotate_left(child_entry(digit), direction + 1, dim);
            direction = (direction + child_direction(digit) + 1) % dim;
        }
        table[index as usize] = ((direction << dim | entry) << 6 | key) as u16;
        index += 1;
    }
    table
}

/// The curve laid over a box, with square cells. Points outside take the nearest cell.
#[derive(Clone, Copy)]
pub(super) struct Curve {
    origin: Vec3A,
    scale: f32,
    /// The coordinates of the last cell.
    last: Vec3A,
    /// The two axes that a flat set spreads along.
    plane: Option<[usize; 2]>,
}

impl Curve {
    pub(super) fn over(min: Vec3, max: Vec3) -> Self {
        // Halved, so that the widest finite box does not overflow.
        let half = max * 0.5 - min * 0.5;
        let thin = half.min_position();
        let plane =
            (half[thin] <= half.max_element() * FLAT).then_some([(thin + 1) % 3, (thin + 2) % 3]);
        let last = if plane.is_some() { 4095.0 } else { 255.0 };
        let scale = (0.5 * last / half.max_element()).min(f32::MAX);
        Self { origin: min.into(), scale, last: Vec3A::splat(last), plane }
    }

    #[inline(always)]
    pub(super) fn key(&self, point: Vec3) -> u32 {
        let cell =
            ((Vec3A::from(point) - self.origin) * self.scale).max(Vec3A::ZERO).min(self.last);
        // Adding 2²³ leaves the nearest whole number in the low bits, with no conversion.
        let cell = (cell + 8_388_608.0).to_array().map(f32::to_bits);
        match self.plane {
            Some(axes) => follow(&SQUARE, axes.map(|axis| cell[axis % 3])),
            None => follow(&CUBE, cell),
        }
    }
}

/// A cell's position along the curve, in four look-ups of six bits each.
#[inline(always)]
fn follow<const DIM: usize>(table: &Table, cell: [u32; DIM]) -> u32 {
    let levels = 6 / DIM;
    let mut state = 0;
    let mut key = 0;
    for step in (0..4).rev() {
        let mut index = state;
        for (axis, along) in cell.iter().enumerate() {
            index |= (along >> (step * levels) & ((1 << levels) - 1)) << (axis * levels);
        }
        let found = u32::from(table[index as usize % table.len()]);
        state = found & !63;
        key = key << 6 | found & 63;
    }
    key
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_unit_steps<const DIM: usize>(table: &Table, side: u32) {
        let cell = |index: u32| {
            std::array::from_fn::<_, DIM, _>(|axis| index / side.pow(axis as u32) % side)
        };
        let mut cells: Vec<_> = (0..side.pow(DIM as u32)).map(cell).collect();
        cells.sort_by_key(|&cell| follow(table, cell));
        for step in cells.windows(2) {
            assert_eq!(
                (0..DIM).map(|axis| step[0][axis].abs_diff(step[1][axis])).sum::<u32>(),
                1,
                "{step:?}"
            );
        }
    }

    #[test]
    fn the_curve_moves_one_cell_at_a_time() {
        assert_unit_steps::<2>(&SQUARE, 128);
        assert_unit_steps::<3>(&CUBE, 32);
    }
}
