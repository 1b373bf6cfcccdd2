//! Bodies, agents and the elements of soft meshes as both back ends read them. The shaders declare the
//! same layouts and tests.

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec3A, Vec4};

use crate::bvh::FilteredAabb;
use crate::error::Error;
use crate::math::tolerance::SPHERE_SLACK;
use crate::math::{Period3, Space};

/// A sphere this large is not tested, as its square would overflow.
pub(crate) const NO_RADIUS: f32 = 1e18;

/// One body of the broad phase. With no layer or no mask it pairs with nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Proxy {
    pub aabb: FilteredAabb,
    pub sphere: ProxySphere,
    pub space: Space,
}

impl Proxy {
    #[inline]
    pub(crate) fn can_pair(&self) -> bool {
        self.aabb.layers != 0 && self.aabb.mask != 0
    }

    #[inline]
    pub(crate) fn is_static(&self) -> bool {
        self.sphere.flags & ProxySphere::STATIC != 0
    }

    /// The box's corners and the sphere's centre, each in one load.
    #[inline]
    pub(crate) fn vectors(&self) -> [Vec3A; 3] {
        let words: &[f32; 15] = bytemuck::cast_ref(self);
        [0, 4, 8].map(|at| Vec3A::from_vec4(Vec4::from_slice(&words[at..])))
    }

    /// Whether all is finite, the radius is not negative and the box is not inside out.
    #[inline]
    pub(crate) fn is_valid(&self) -> bool {
        let [min, max, center] = self.vectors();
        let is_ordered = min.cmpge(Vec3A::MIN) & min.cmple(max) & max.cmple(Vec3A::MAX);
        (is_ordered & center.abs().cmple(Vec3A::MAX)).all()
            & (0.0..=f32::MAX).contains(&self.sphere.radius)
    }

    /// Equality of bits, which is quicker than that of floats.
    #[inline]
    pub(crate) fn same(&self, other: &Self) -> bool {
        bytemuck::bytes_of(self) == bytemuck::bytes_of(other)
    }
}

/// The error of a search that has met a proxy that is not valid. Its caller can say which, and why.
pub(crate) fn invalid_bounds() -> Error {
    Error::invalid("bounds", "not finite or inside out", "mend the body that has them")
}

/// What is tested once two boxes meet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ProxySphere {
    pub center: Vec3,
    pub radius: f32,
    pub owner: u32,
    pub flags: u32,
}

impl ProxySphere {
    pub(crate) const STATIC: u32 = 1;
    pub(crate) const OWNED: u32 = 2;

    #[inline(always)]
    pub(crate) fn owner(&self) -> Option<u32> {
        (self.flags & Self::OWNED != 0).then_some(self.owner)
    }

    /// Whether both are static, or parts of one owner.
    #[inline(always)]
    pub(crate) fn related(&self, other: &Self) -> bool {
        let shared =
            if self.owner == other.owner { Self::STATIC | Self::OWNED } else { Self::STATIC };
        self.flags & other.flags & shared != 0
    }

    #[inline(always)]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        self.meets_at(other, self.center.distance_squared(other.center))
    }

    /// Whether it meets the nearest image of the other.
    #[inline(always)]
    pub(crate) fn meets_image(&self, other: &Self, period: &Period3) -> bool {
        let apart = Vec3A::from(self.center) - Vec3A::from(other.center);
        self.meets_at(other, (apart - period.whole(apart)).length_squared())
    }

    #[inline(always)]
    fn meets_at(&self, other: &Self, squared_distance: f32) -> bool {
        let reach = self.radius + other.radius;
        let touching = squared_distance <= reach * reach * SPHERE_SLACK;
        !self.related(other) & (touching | (reach >= NO_RADIUS))
    }
}

/// One point of a neighbour search.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TargetProxy {
    pub position: Vec3,
    pub layers: u32,
    pub space: Space,
}

/// One query of a neighbour search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct AgentProxy {
    pub position: Vec3,
    pub radius: f32,
    /// Scaled by a power of two to about unit size.
    pub heading: Vec3,
    /// See [`cone_of`].
    pub cone: f32,
    pub mask: u32,
    pub excluded: u32,
    /// As it was given, for checking. The shaders put this word to their own use.
    pub field_of_view: f32,
    pub space: Space,
}

pub(crate) const ALL_ROUND: f32 = -2.0;

/// The cosine of half a field of view times its own magnitude, which can be tested with no root.
pub(crate) fn cone_of(field_of_view: f32) -> f32 {
    let cosine = libm::cosf(field_of_view / 2.0);
    if field_of_view >= std::f32::consts::TAU { ALL_ROUND } else { cosine * cosine.abs() }
}

/// The vertices, triangles and edges of a soft mesh, as `shaders/soft/elements.wgsl` lays them out.
#[derive(Debug)]
#[cfg_attr(not(feature = "gpu"), expect(dead_code))]
pub(crate) struct ElementTable {
    pub rows: Vec<[u32; 4]>,
    pub layout: ElementLayout,
    /// No other table has this number.
    pub version: u64,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "gpu"), expect(dead_code))]
pub(crate) struct ElementLayout {
    pub first_loose_point: u32,
    pub vertices: u32,
    pub first_loose_edge: u32,
    pub first_side: u32,
    pub elements: u32,
    pub ignored_slots: u32,
}

/// What is asked about those elements.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "gpu"), expect(dead_code))]
pub(crate) enum ElementQuery {
    Proximity { distance: f32 },
    Collisions { thickness: f32 },
    Crossings,
}

/// The straight path of a vertex.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Path {
    pub start: Vec3,
    pub end: Vec3,
}
