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
const KIN_SHIFT: u32 = STATIC.ilog2();
const _: () = assert!(ProxySphere::OWNED << KIN_SHIFT == OWNED);

/// Half extents whose sums can be squared, and whose hundredths can be too.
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
    /// `None` if the shaders will not look it up.
    #[inline]
    pub(crate) fn of(proxy: &Proxy) -> Option<Self> {
        let (FilteredAabb { layers, mask, .. }, owner) = (proxy.aabb, proxy.sphere.owner());
        let is_plain = (layers == 1) & (mask == u32::MAX) & owner.is_none();
        let (owner, space) = (proxy.sphere.owner, proxy.space);
        ((!is_plain | (space != Space::EVERY)) & proxy.can_pair()).then_some(Self {
            layers,
            mask,
            owner,
            space,
        })
    }
}

impl PackedBody {
    /// The box is exact. So is the sphere if it is about the box's centre, as most are; if not, the
    /// pairs that its rounding leaves in doubt come back marked as unsure.
    #[inline]
    pub(crate) fn new(index: u32, proxy: &Proxy) -> Self {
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
        let flags =
            PRESENT | (flags << KIN_SHIFT) | kind | Filter::of(proxy).map_or(0, |_| FILTERED);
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

/// A unit is 1/128 of the box's largest half extent. The centre is rounded by at most 0.44 of one,
/// and the radius by half.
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
