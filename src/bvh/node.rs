//! Eight boxes side by side, and the SIMD tests on them.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, mask32x8, u32x8};
use glam::{Vec3, Vec3A, Vec4};

use crate::math::Aabb3;

pub(crate) const WIDTH: usize = 8;

/// A box with its collision filter. In an inner node the filter is the OR of those below.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct FilteredAabb {
    pub min: Vec3,
    pub layers: u32,
    pub max: Vec3,
    pub mask: u32,
}

impl FilteredAabb {
    /// The empty box, which meets nothing and leaves a union as it was.
    pub(crate) const NONE: Self =
        Self { min: Vec3::INFINITY, layers: 0, max: Vec3::NEG_INFINITY, mask: 0 };

    #[inline]
    pub(crate) fn new(aabb: Aabb3) -> Self {
        Self { min: aabb.min(), layers: u32::MAX, max: aabb.max(), mask: u32::MAX }
    }

    #[inline]
    pub(crate) fn center(&self) -> Vec3 {
        self.min * 0.5 + self.max * 0.5
    }

    /// Whether the two are equal. A NaN counts as equal to itself.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self == other || bytemuck::bytes_of(self) == bytemuck::bytes_of(other)
    }

    /// [`Block::meets`] for one box.
    #[inline(always)]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        let [min, max] = self.corners();
        let [other_min, other_max] = other.corners();
        ((min.cmple(other_max) & other_min.cmple(max)).bitmask() & 7 == 7)
            & self.filters_agree(other)
    }

    /// The two corners, in one load each. Their fourth lanes hold the filters.
    #[inline(always)]
    fn corners(&self) -> [Vec4; 2] {
        bytemuck::cast_ref::<_, [[f32; 4]; 2]>(self).each_ref().map(|it| Vec4::from_slice(it))
    }

    /// Whether the lowest corners are less than `distances` apart.
    #[inline(always)]
    pub(crate) fn starts_within(&self, other: &Self, distances: Vec3A) -> bool {
        Vec3A::from_vec4(self.corners()[0] - other.corners()[0]).abs().cmplt(distances).all()
    }

    /// [`Block::meets_images`] for one box.
    #[inline(always)]
    pub(crate) fn meets_images(&self, other: &Self, spans: Vec3A) -> bool {
        let [min, max, other_min, other_max] =
            [self.min, self.max, other.min, other.max].map(Vec3A::from);
        let across = min.cmple(other_max - spans) | max.cmpge(other_min + spans);
        ((min.cmple(other_max) & other_min.cmple(max)) | across).all() & self.filters_agree(other)
    }

    #[inline(always)]
    fn filters_agree(&self, other: &Self) -> bool {
        (self.layers & other.mask != 0) & (self.mask & other.layers != 0)
    }
}

/// The boxes and filters of eight sibling nodes, one in each lane.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(super) struct Block {
    min: [[f32; WIDTH]; 3],
    max: [[f32; WIDTH]; 3],
    layers: [u32; WIDTH],
    mask: [u32; WIDTH],
}

impl Block {
    pub(super) const EMPTY: Self = Self {
        min: [[f32::INFINITY; WIDTH]; 3],
        max: [[f32::NEG_INFINITY; WIDTH]; 3],
        layers: [0; WIDTH],
        mask: [0; WIDTH],
    };

    #[inline(always)]
    pub(super) fn get(&self, lane: usize) -> FilteredAabb {
        let corner =
            |axes: &[[f32; WIDTH]; 3]| Vec3::new(axes[0][lane], axes[1][lane], axes[2][lane]);
        FilteredAabb {
            min: corner(&self.min),
            layers: self.layers[lane],
            max: corner(&self.max),
            mask: self.mask[lane],
        }
    }

    #[inline(always)]
    pub(super) fn set(&mut self, lane: usize, primitive: FilteredAabb) {
        for axis in 0..3 {
            self.min[axis][lane] = primitive.min[axis];
            self.max[axis][lane] = primitive.max[axis];
        }
        self.layers[lane] = primitive.layers;
        self.mask[lane] = primitive.mask;
    }

    pub(super) fn union(&self) -> FilteredAabb {
        dispatch!(crate::util::simd::level(), simd => self.union_with(simd))
    }

    #[inline(always)]
    fn union_with<S: Simd>(&self, simd: S) -> FilteredAabb {
        let mut primitive = FilteredAabb::NONE;
        for axis in 0..3 {
            primitive.min[axis] = f32x8::load_array(simd, self.min[axis]).reduce_min();
            primitive.max[axis] = f32x8::load_array(simd, self.max[axis]).reduce_max();
        }
        for lane in 0..WIDTH {
            primitive.layers |= self.layers[lane];
            primitive.mask |= self.mask[lane];
        }
        primitive
    }

    /// A bit for each lane whose box touches `probe`'s and whose filter agrees with it.
    #[inline(always)]
    pub(super) fn meets<S: Simd>(&self, simd: S, probe: &FilteredAabb) -> u32 {
        (!self.refuses(simd, probe) & self.touches(simd, probe)).to_bitmask() as u32
    }

    /// As [`Self::meets`], where space repeats after `spans` and every box has its middle in the
    /// primary box. An image one period on then ends after the probe starts, so only its start is
    /// compared.
    #[inline(always)]
    pub(super) fn meets_images<S: Simd>(&self, simd: S, probe: &FilteredAabb, spans: Vec3A) -> u32 {
        let mut hit = !self.refuses(simd, probe);
        for axis in 0..3 {
            let min = f32x8::load_array(simd, self.min[axis]);
            let max = f32x8::load_array(simd, self.max[axis]);
            hit &= (min.simd_le(probe.max[axis]) & max.simd_ge(probe.min[axis]))
                | min.simd_le(probe.max[axis] - spans[axis])
                | max.simd_ge(probe.min[axis] + spans[axis]);
        }
        hit.to_bitmask() as u32
    }

    /// The lanes whose filter does not agree with `probe`'s.
    #[inline(always)]
    fn refuses<S: Simd>(&self, simd: S, probe: &FilteredAabb) -> mask32x8<S> {
        (u32x8::load_array(simd, self.layers) & probe.mask).simd_eq(0)
            | (u32x8::load_array(simd, self.mask) & probe.layers).simd_eq(0)
    }

    /// The lanes whose box touches `probe`'s.
    #[inline(always)]
    pub(super) fn touches<S: Simd>(&self, simd: S, probe: &FilteredAabb) -> mask32x8<S> {
        let mut hit = mask32x8::splat(simd, true);
        for axis in 0..3 {
            hit &= f32x8::load_array(simd, self.min[axis]).simd_le(probe.max[axis])
                & f32x8::load_array(simd, self.max[axis]).simd_ge(probe.min[axis]);
        }
        hit
    }

    /// A bit for each lane with a layer in `mask`. Empty lanes have none.
    #[inline(always)]
    pub(super) fn on_layers<S: Simd>(&self, simd: S, mask: u32) -> u32 {
        (u32x8::load_array(simd, self.layers) & mask).simd_ne(0).to_bitmask() as u32
    }

    /// A length in proportion to the sum of each box's sides, which is finite and above 0.
    #[inline]
    pub(super) fn perimeters(&self) -> [f32; WIDTH] {
        std::array::from_fn(|lane| {
            let side = |axis: usize| self.max[axis][lane] * 0.125 - self.min[axis][lane] * 0.125;
            let perimeter = side(0) + side(1) + side(2);
            if perimeter > f32::MIN_POSITIVE { perimeter } else { f32::MIN_POSITIVE }
        })
    }

    /// A bit for each lane whose box has no size.
    #[inline(always)]
    pub(super) fn points<S: Simd>(&self, simd: S) -> u32 {
        let mut points = u32::MAX;
        for axis in 0..3 {
            let max = f32x8::load_array(simd, self.max[axis]);
            points &= f32x8::load_array(simd, self.min[axis]).simd_eq(max).to_bitmask() as u32;
        }
        points
    }

    /// Along one axis, the interval of shifts of `probe` at which it overlaps each lane.
    #[inline(always)]
    pub(super) fn shifts<S: Simd>(
        &self,
        simd: S,
        probe: &FilteredAabb,
        axis: usize,
    ) -> (f32x8<S>, f32x8<S>) {
        (
            f32x8::load_array(simd, self.min[axis]) - probe.max[axis],
            f32x8::load_array(simd, self.max[axis]) - probe.min[axis],
        )
    }
}

/// Fills each block with eight of `primitives`.
pub(super) fn transpose(primitives: &[FilteredAabb], blocks: &mut [Block]) {
    let (rows, _) =
        bytemuck::cast_slice::<FilteredAabb, [u32; WIDTH]>(primitives).as_chunks::<WIDTH>();
    dispatch!(crate::util::simd::level(), simd => {
        for (block, rows) in blocks.iter_mut().zip(rows) {
            let mut words = [u32x8::splat(simd, 0); WIDTH];
            (0..WIDTH).for_each(|row| words[row] = u32x8::load_array(simd, rows[row]));
            // Three perfect shuffles transpose eight rows of eight.
            for _ in 0..3 {
                let before = words;
                for row in 0..WIDTH / 2 {
                    (words[2 * row], words[2 * row + 1]) =
                        before[row].interleave(before[row + WIDTH / 2]);
                }
            }
            for axis in 0..3 {
                block.min[axis] = bytemuck::cast(words[axis].to_array());
                block.max[axis] = bytemuck::cast(words[4 + axis].to_array());
            }
            block.layers = words[3].to_array();
            block.mask = words[7].to_array();
        }
    });
}

/// Makes each lane of `parents` the union of one block of `children`.
pub(super) fn enclose(children: &[Block], parents: &mut [Block]) {
    dispatch!(crate::util::simd::level(), simd => {
        for (parent, children) in parents.iter_mut().zip(children.chunks(WIDTH)) {
            for lane in 0..WIDTH {
                let union = match children.get(lane) {
                    Some(block) => block.union_with(simd),
                    None => FilteredAabb::NONE,
                };
                parent.set(lane, union);
            }
        }
    });
}

/// The indices of the set bits, lowest first.
#[inline(always)]
pub(crate) fn lanes(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % WIDTH);
        bits &= bits.wrapping_sub(1);
        lane
    })
}
