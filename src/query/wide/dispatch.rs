//! The choice of a kernel for a kind of pair, and of the lanes to run it in.

use std::any::Any;

use fearless_simd::Simd;
use glam::{Vec2, Vec3};

use super::output::{Block, Output};
use super::pair::{Body, Pairs};
use super::{box_capsule, boxes, polygons, round};
use crate::math::{Lanes, Pack, Vector};
use crate::shape::Primitive;
use crate::util::simd;

pub(super) trait Kernel {
    fn collide<L: Lanes, V: Vector>(pairs: &Pairs<L, V>, block: &mut Block<V>);
}

/// Pairs of one kind.
pub(super) struct Run<'a, V> {
    /// Unless `count` is 1, further pairs of the kind fill the last lanes.
    pub pairs: &'a [[Body<'a, V>; 2]],
    pub count: usize,
    pub margin: f64,
}

/// Whether there is a kernel for shapes of these kinds.
#[inline(always)]
pub(super) fn has_kernel(a: Primitive, b: Primitive) -> bool {
    let kinds = 1 << a as u8 | 1 << b as u8;
    let unsuited = 1 << Primitive::Polygon as u8 | 1 << Primitive::Capsule as u8;
    (kinds < 1 << Primitive::Other as u8) & (kinds != unsuited)
}

impl<V: Vector> Run<'_, V> {
    /// The kernels are compiled with this crate, and not again with each that uses it.
    #[inline(always)]
    pub fn collide(&self, output: &mut Output<V>) {
        type Entry<V> = fn(&Run<V>, &mut Output<V>);
        static ENTRIES: (Entry<Vec2>, Entry<Vec3>) = (choose, choose);
        let entry: &dyn Any = if V::DIM == 2 { &ENTRIES.0 } else { &ENTRIES.1 };
        if let Some(entry) = entry.downcast_ref::<Entry<V>>() {
            entry(self, output);
        }
    }

    #[inline(always)]
    pub fn in_lanes<K: Kernel, L: Lanes>(&self, zero: L, is_swapped: bool, output: &mut Output<V>) {
        let mut first = 0;
        loop {
            let pairs = Pairs::new(zero, &self.pairs[first..], is_swapped, self.margin);
            K::collide(&pairs, &mut Block::new(output, first, L::LEN.min(self.count - first)));
            first += L::LEN;
            if first >= self.count {
                break;
            }
        }
    }

    #[inline(always)]
    fn in_packs<K: Kernel, S: Simd>(&self, simd: S, is_swapped: bool, output: &mut Output<V>) {
        simd.vectorize(
            #[inline(always)]
            || self.in_lanes::<K, _>(Pack::<S, S::f64s>::zero(simd), is_swapped, output),
        );
    }

    #[inline(never)]
    fn one_by_one<K: Kernel>(&self, is_swapped: bool, output: &mut Output<V>) {
        self.in_lanes::<K, f64>(0.0, is_swapped, output);
    }

    /// Two lanes with no blend instruction would gain little, so below AVX2 there is one.
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    #[inline(always)]
    fn with<K: Kernel>(&self, is_swapped: bool, output: &mut Output<V>) {
        let level = simd::level();
        match (level.as_avx2(), level.as_avx512()) {
            (Some(simd), _) if self.count == 1 => simd.vectorize(
                #[inline(always)]
                || {
                    let zero = Pack::<_, fearless_simd::f64x2<_>, true>::zero(simd);
                    Run { count: 1, ..*self }.in_lanes::<K, _>(zero, is_swapped, output);
                },
            ),
            (_, Some(simd)) => self.in_packs::<K, _>(simd, is_swapped, output),
            (Some(simd), _) => self.in_packs::<K, _>(simd, is_swapped, output),
            _ => self.one_by_one::<K>(is_swapped, output),
        }
    }

    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    #[inline(always)]
    fn with<K: Kernel>(&self, is_swapped: bool, output: &mut Output<V>) {
        if self.count == 1 {
            return self.one_by_one::<K>(is_swapped, output);
        }
        fearless_simd::dispatch!(simd::level(), it => self.in_packs::<K, _>(it, is_swapped, output));
    }
}

fn choose<V: Vector>(run: &Run<V>, output: &mut Output<V>) {
    use Primitive::{Box, Capsule, Polygon, Sphere};
    let [a, b] = run.pairs[0].map(|body| body.convex.primitive);
    let is_swapped = a < b;
    match (a.max(b), a.min(b)) {
        (Sphere, _) => run.with::<round::Spheres>(false, output),
        (Capsule, Sphere) => run.with::<round::CapsuleSphere>(is_swapped, output),
        (Capsule, _) => run.with::<round::Capsules>(false, output),
        (Box, Sphere) => run.with::<round::BoxSphere>(is_swapped, output),
        (Box, Capsule) => run.with::<box_capsule::BoxCapsule>(is_swapped, output),
        kinds => {
            if const { V::DIM == 3 } {
                run.with::<boxes::Boxes>(false, output);
            } else {
                match kinds {
                    (Box, _) => run.with::<polygons::Rectangles>(false, output),
                    (_, Sphere) => run.with::<polygons::PolygonDisc>(is_swapped, output),
                    (_, Polygon) => run.with::<polygons::Polygons>(false, output),
                    _ => run.with::<polygons::PolygonRectangle>(is_swapped, output),
                }
            }
        }
    }
}
