//! Bodies as the shaders hold them; `shaders/shared/body.wgsl` explains the layout.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec3A};

use super::numbers::wgsl_constants;
use crate::bvh::FilteredAabb;
use crate::math::Space;
use crate::protocol::proxy::{NO_RADIUS, Proxy, ProxySphere, TargetProxy};

wgsl_constants!("shared/body", pub(super) u32: PRESENT STATIC OWNED FILTERED CENTERED QUANTIZED);
wgsl_constants!("output/candidate", u32: UNKNOWN);
/// Where the flags of a [`ProxySphere`] go.
const FLAGS_SHIFT: u32 = STATIC.ilog2();
const _: () = assert!(ProxySphere::OWNED << FLAGS_SHIFT == OWNED);

/// The half extents for which the shaders' squares neither overflow nor underflow.
const USUAL_SIZES: std::ops::RangeInclusive<f32> = 1e-13..=1e17;

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PackedBody {
    pub low: Vec3,
    pub index_and_flags: u32,
    pub high: Vec3,
    pub sphere: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Filter {
    pub layers: u32,
    pub mask: u32,
    pub owner: u32,
    pub space: Space,
}

/// A filter that waits to be put in place.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct FilterChange {
    pub rules: Filter,
    pub body: u32,
}

/// A pose as `shaders/shape/poses.wgsl` reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PoseRow {
    pub position: Vec3,
    pub shape: u32,
    pub rotation: [f32; 4],
}

impl Filter {
    /// The body's filter, or `None` if it has the default one or can't pair. The shaders then never read it.
    #[inline]
    pub(crate) fn of(proxy: &Proxy) -> Option<Self> {
        let FilteredAabb { layers, mask, .. } = proxy.aabb;
        let space = proxy.space;
        let is_plain = (layers == 1)
            & (mask == u32::MAX)
            & proxy.sphere.owner().is_none()
            & (space == Space::EVERY);
        let filter = Self { layers, mask, owner: proxy.sphere.owner, space };
        (!is_plain & proxy.can_pair()).then_some(filter)
    }
}

impl PackedBody {
    /// The box is exact. So is the sphere if it is about the box's centre, as most are; if not, the
    /// pairs that its rounding leaves undecided come back marked as unsure.
    #[inline]
    pub(crate) fn new(index: u32, proxy: &Proxy) -> Self {
        debug_assert!(index < PRESENT, "the index would run into the flags");
        if !proxy.can_pair() {
            return Self { index_and_flags: index, ..Self::default() };
        }
        let ProxySphere { radius, flags, .. } = proxy.sphere;
        let [min, max, center] = proxy.vectors();
        let half = max - center;
        let is_exact = (center - half).cmpeq(min)
            & (center + half).cmpeq(max)
            & half.cmple(Vec3A::splat(*USUAL_SIZES.end()));
        let (low, high, kind, sphere) = if is_exact.all() {
            (center, half, CENTERED, radius.min(NO_RADIUS).to_bits())
        } else if radius >= NO_RADIUS {
            (min, max, 0, 0)
        } else {
            (min, max, QUANTIZED, quantize(min, max, center, radius))
        };
        let filtered = if Filter::of(proxy).is_some() { FILTERED } else { 0 };
        let flags = PRESENT | (flags << FLAGS_SHIFT) | kind | filtered;
        bytemuck::cast([
            low.extend(f32::from_bits(index | flags)),
            high.extend(f32::from_bits(sphere)),
        ])
    }

    pub(crate) fn target(index: u32, point: &TargetProxy, has_spaces: bool) -> Self {
        let index_and_flags = index | CENTERED | if point.layers == 0 { 0 } else { PRESENT };
        let high = bytemuck::cast([if has_spaces { point.space.0 } else { 0 }, 0, 0]);
        Self { low: point.position, index_and_flags, high, sphere: point.layers }
    }
}

/// Packs a sphere into four bytes, relative to its box. A unit is 1/128 of the box's largest half extent. The centre is
/// rounded by at most 0.44 of a unit, and the radius by half.
#[inline]
fn quantize(min: Vec3A, max: Vec3A, center: Vec3A, radius: f32) -> u32 {
    let half = (max * 0.5 - min * 0.5).max_element();
    let offset = (center - (min * 0.5 + max * 0.5)) * 2.0;
    let bytes = offset.extend(radius) * (128.0 / half) + glam::vec4(128.5, 128.5, 128.5, 0.5);
    let fits = bytes.cmpge(glam::Vec4::ZERO) & bytes.cmplt(glam::Vec4::splat(255.0));
    if fits.all() && USUAL_SIZES.contains(&half) {
        u32::from_le_bytes(bytes.to_array().map(|byte| byte as u8))
    } else {
        UNKNOWN
    }
}
