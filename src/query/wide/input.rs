//! Pairs of shapes at poses, in columns that load straight into lanes.

use crate::math::{Pose, Vector};
use crate::shape::{Convex, Primitive};

/// The numbers of a pose: its position, and then its packed rotation.
pub(super) const NUMBERS: usize = 7;

/// The first of the rotation's numbers.
pub(super) const TURN: usize = 3;

/// `WIDTH` pairs of one kind: their first shapes, then their second.
#[derive(Clone, Copy)]
pub(super) struct Input<'a, const WIDTH: usize> {
    pub shapes: [[&'a Convex; WIDTH]; 2],
    pub poses: [[[f32; WIDTH]; NUMBERS]; 2],
}

impl<'a, const WIDTH: usize> Input<'a, WIDTH> {
    /// With these shapes in every lane, and no poses yet.
    #[inline(always)]
    pub fn new([a, b]: [&'a Convex; 2]) -> Self {
        Self { shapes: [[a; WIDTH], [b; WIDTH]], poses: [[[0.0; WIDTH]; NUMBERS]; 2] }
    }

    #[inline(always)]
    pub fn set<V: Vector>(&mut self, lane: usize, shapes: [&'a Convex; 2], poses: [&Pose<V>; 2]) {
        for side in 0..2 {
            let convex = shapes[side];
            self.shapes[side][lane] = convex;
            let columns = &mut self.poses[side];
            let position = poses[side].position().to_vec3();
            for axis in 0..V::DIM {
                columns[axis][lane] = position[axis];
            }
            let turn_len = if V::DIM == 2 { 2 } else { 4 };
            let mut set_turn = |turn: [f32; 4]| {
                for k in 0..turn_len {
                    columns[TURN + k][lane] = turn[k];
                }
            };
            set_turn(poses[side].turn());
            // An axis-aligned box ignores its pose's rotation.
            if convex.upright & (convex.primitive == Primitive::Box) {
                std::hint::cold_path();
                set_turn(if V::DIM == 2 { [1.0, 0.0, 0.0, 0.0] } else { [0.0, 0.0, 0.0, 1.0] });
            }
        }
    }

    #[inline]
    pub fn lane(&self, lane: usize) -> Input<'a, 1> {
        Input {
            shapes: self.shapes.each_ref().map(|column| [column[lane]]),
            poses: self.poses.each_ref().map(|pose| pose.each_ref().map(|column| [column[lane]])),
        }
    }
}
