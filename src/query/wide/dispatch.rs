//! The choice of a kernel for a kind of pair, and of the lanes to run it in.

use fearless_simd::Simd;

use super::input::Input;
use super::kernel::Kernel;
use super::output::{Block, Output};
use super::pair::Pairs;
use super::{box_capsule, boxes, polygons, round};
use crate::math::{Lanes, MAX_LANES, Pack, Vector, compiled_once};
use crate::shape::Primitive::{self, Box, Capsule, Polygon, Sphere};
use crate::util::simd;

/// Pairs of one kind: a single one, or [`MAX_LANES`] to an input.
pub(super) struct Run<'a, const WIDTH: usize> {
    /// Other shapes of the kind fill the lanes after the last pair.
    pub inputs: &'a [Input<'a, WIDTH>],
    pub count: usize,
    pub margin: f64,
}

/// Whether there is a kernel for shapes of these kinds.
#[inline(always)]
pub(super) fn has_kernel(a: Primitive, b: Primitive) -> bool {
    // A set of kinds has a bit for each.
    let kinds = 1 << a as u8 | 1 << b as u8;
    let polygon_and_capsule = 1 << Polygon as u8 | 1 << Capsule as u8;
    (kinds < 1 << Primitive::Other as u8) & (kinds != polygon_and_capsule)
}

/// Runs a kernel on `input`, as pair number `first` of the output.
#[inline(never)]
fn without_simd<K: Kernel, V: Vector>(
    input: &Input<1>,
    first: usize,
    is_swapped: bool,
    margin: f64,
    output: &mut Output<V>,
) {
    K::collide(&Pairs::new(0.0, input, 0, is_swapped, margin), &mut Block::new(output, first, 1));
}

impl Run<'_, 1> {
    #[inline(always)]
    pub fn collide<V: Vector>(&self, output: &mut Output<V>) {
        if !self.collide_round(output) {
            compiled_once!(V, fn(&Run<1>, &mut Output<V>), choose)(self, output);
        }
    }
}

impl Run<'_, MAX_LANES> {
    #[inline(always)]
    pub fn collide<V: Vector>(&self, output: &mut Output<V>) {
        compiled_once!(V, fn(&Run<MAX_LANES>, &mut Output<V>), choose)(self, output);
    }
}

impl<const WIDTH: usize> Run<'_, WIDTH> {
    /// The kinds in a kernel's order, and whether that is the reverse of the caller's.
    #[inline(always)]
    fn kinds(&self) -> (Primitive, Primitive, bool) {
        let shapes = &self.inputs[0].shapes;
        let (a, b) = (shapes[0][0].primitive, shapes[1][0].primitive);
        (a.max(b), a.min(b), a < b)
    }

    /// Runs the kernel if the pairs have one of the short ones in `round`, and returns whether they
    /// do.
    #[inline(always)]
    fn collide_round<V: Vector>(&self, output: &mut Output<V>) -> bool {
        match self.kinds() {
            (Sphere, ..) => self.with_short::<round::Spheres, V>(false, output),
            (Capsule, Sphere, swap) => self.with_short::<round::CapsuleSphere, V>(swap, output),
            (Capsule, ..) => self.with_short::<round::Capsules, V>(false, output),
            (Box, Sphere, swap) => self.with_short::<round::BoxSphere, V>(swap, output),
            _ => return false,
        }
        true
    }

    /// Runs a short kernel. For one pair it gains less from SIMD than the dispatch would cost.
    #[inline(always)]
    pub fn with_short<K: Kernel, V: Vector>(&self, is_swapped: bool, output: &mut Output<V>) {
        if const { WIDTH == 1 } {
            let pairs = Pairs::new(0.0, &self.inputs[0], 0, is_swapped, self.margin);
            K::collide(&pairs, &mut Block::new(output, 0, 1));
        } else {
            self.with::<K, V>(is_swapped, output);
        }
    }

    #[inline(always)]
    fn in_packs<K: Kernel, S: Simd, V: Vector>(
        &self,
        simd: S,
        is_swapped: bool,
        output: &mut Output<V>,
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                let zero = Pack::<S, S::f64s>::zero(simd);
                let len = Pack::<S, S::f64s>::LEN;
                for first in (0..self.count).step_by(len) {
                    let input = &self.inputs[first / WIDTH];
                    let pairs = Pairs::new(zero, input, first, is_swapped, self.margin);
                    K::collide(&pairs, &mut Block::new(output, first, len.min(self.count - first)));
                }
            },
        );
    }

    #[inline(always)]
    fn one_by_one<K: Kernel, V: Vector>(&self, is_swapped: bool, output: &mut Output<V>) {
        for pair in 0..self.count {
            let input = self.inputs[pair / WIDTH].lane(pair % WIDTH);
            without_simd::<K, V>(&input, pair, is_swapped, self.margin, output);
        }
    }

    /// Runs a kernel in the widest lanes. Below AVX2 there is only one, as two lanes with no blend
    /// instruction would gain little.
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    #[inline(always)]
    fn with<K: Kernel, V: Vector>(&self, is_swapped: bool, output: &mut Output<V>) {
        let level = simd::level();
        let Some(avx2) = level.as_avx2() else {
            return self.one_by_one::<K, V>(is_swapped, output);
        };
        if const { WIDTH == 1 } {
            avx2.vectorize(
                #[inline(always)]
                || {
                    let zero = Pack::<_, fearless_simd::f64x2<_>, true>::zero(avx2);
                    let pairs = Pairs::new(zero, &self.inputs[0], 0, is_swapped, self.margin);
                    K::collide(&pairs, &mut Block::new(output, 0, 1));
                },
            );
        } else if let Some(avx512) = level.as_avx512() {
            self.in_packs::<K, _, V>(avx512, is_swapped, output);
        } else {
            self.in_packs::<K, _, V>(avx2, is_swapped, output);
        }
    }

    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    #[inline(always)]
    fn with<K: Kernel, V: Vector>(&self, is_swapped: bool, output: &mut Output<V>) {
        if const { WIDTH == 1 } {
            self.one_by_one::<K, V>(is_swapped, output);
        } else {
            let level = simd::level();
            fearless_simd::dispatch!(level, simd => self.in_packs::<K, _, V>(simd, is_swapped, output));
        }
    }
}

/// Runs the kernel for the run's kind. A single pair has tried the short kernels already.
fn choose<V: Vector, const WIDTH: usize>(run: &Run<WIDTH>, output: &mut Output<V>) {
    if const { WIDTH > 1 } && run.collide_round(output) {
        return;
    }
    let (a, b, is_swapped) = run.kinds();
    if b == Capsule {
        run.with::<box_capsule::BoxCapsule, V>(is_swapped, output);
    } else if const { V::DIM == 3 } {
        run.with::<boxes::Boxes, V>(false, output);
    } else {
        match (a, b) {
            (Box, _) => run.with::<polygons::Rectangles, V>(false, output),
            (_, Sphere) => run.with::<polygons::PolygonDisc, V>(is_swapped, output),
            (_, Polygon) => run.with::<polygons::Polygons, V>(false, output),
            _ => run.with::<polygons::PolygonRectangle, V>(is_swapped, output),
        }
    }
}
