//! The volume of the hull of some points, at a small share of the cost of building it.
//!
//! The points that are farthest along a fixed set of directions are joined as those directions are on
//! the sphere. That errs least for a round cloud, so it is done in a frame that makes the cloud round.

use std::sync::LazyLock;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};
use glam::{DMat3, DVec3, Vec3};

use super::fragment::Plane;
use crate::math::{DAabb, hull_3d, principal_axes, trig};
use crate::shape::triangle_mesh::fan;
use crate::util::simd::level;

const LANES: usize = 16;
const DIRECTIONS: usize = 8 * LANES;

/// Steps of this angle, in radians, spread points evenly around a sphere.
const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;

/// The fixed directions, and the triangles that join them into a sphere.
struct Globe {
    directions: Vec<Vec3>,
    /// The directions again, in groups of [`LANES`], with an array for each axis.
    groups: Vec<[[f32; LANES]; 3]>,
    triangles: Vec<[u8; 3]>,
}

static GLOBE: LazyLock<Globe> = LazyLock::new(|| {
    let direction = |index: usize| {
        let height = (2 * index + 1) as f64 / DIRECTIONS as f64 - 1.0;
        let around = trig::direction(index as f64 * GOLDEN_ANGLE) * (1.0 - height * height).sqrt();
        around.extend(height).as_vec3()
    };
    let hull = hull_3d(&(0..DIRECTIONS).map(direction).collect::<Vec<_>>());
    let group = |group: &[Vec3; LANES]| [0, 1, 2].map(|axis| group.map(|way| way[axis]));
    let triangles = hull.faces.iter().flat_map(|face| fan(face));
    Globe {
        groups: hull.vertices.as_chunks().0.iter().map(group).collect(),
        triangles: triangles.map(|corners| corners.map(|corner| corner as u8)).collect(),
        directions: hull.vertices,
    }
});

/// Coordinates along a cloud's principal axes, in which it reaches from -1 to 1.
pub(super) struct Frame {
    center: DVec3,
    axes: DMat3,
    half: DVec3,
    /// For each direction, how far the skin moves the farthest point.
    skin: [Vec3; DIRECTIONS],
}

impl Frame {
    pub fn of(points: &[DVec3], skin: f64) -> Self {
        let axes = DMat3::from_quat(principal_axes(points));
        let bounds = DAabb::of(points.iter().map(|point| axes.transpose() * (point - points[0])));
        let half = bounds.half() + skin;
        // A direction in this frame is stretched by the first to give one in space, and the second
        // takes a step through the skin back into this frame.
        let thinness = (half.min_element() / half).as_vec3();
        let thickness = (skin / half).as_vec3();
        let globe = &*GLOBE;
        let skin =
            std::array::from_fn(|k| (globe.directions[k] * thinness).normalize() * thickness);
        Self { center: points[0] + axes * bounds.center(), axes, half, skin }
    }

    pub fn local(&self, point: DVec3) -> Vec3 {
        (self.axes.transpose() * (point - self.center) / self.half).as_vec3()
    }

    /// A local point's offset from the centre along the principal axes, in the mesh's units.
    pub fn offset(&self, point: Vec3) -> DVec3 {
        point.as_dvec3() * self.half
    }

    pub fn global(&self, point: Vec3) -> DVec3 {
        self.center + self.axes * self.offset(point)
    }

    pub fn local_plane(&self, plane: Plane) -> Plane {
        let (normal, length) =
            (self.axes.transpose() * plane.normal * self.half).normalize_and_length();
        Plane { normal, offset: -plane.height(self.center) / length }
    }

    /// Also gives the length that a unit of height above the local plane stands for.
    pub fn global_plane(&self, plane: Plane) -> (Plane, f64) {
        let (normal, length) = (self.axes * (plane.normal / self.half)).normalize_and_length();
        (Plane { normal, offset: plane.offset / length + normal.dot(self.center) }, length.recip())
    }

    /// Takes points in this frame, and gives a volume in the mesh's units.
    pub fn hull_volume(&self, points: &[Vec3]) -> f64 {
        if points.is_empty() {
            return 0.0;
        }
        let globe = &*GLOBE;
        let farthest = dispatch!(level(), simd => farthest(simd, &globe.groups, points));
        let corners: [Vec3; DIRECTIONS] = std::array::from_fn(|k| {
            points[farthest.as_flattened()[k] as usize] - points[0] + self.skin[k]
        });
        let cone = |triangle: &[u8; 3]| {
            let corner = |k: usize| corners[usize::from(triangle[k])];
            corner(0).cross(corner(1)).dot(corner(2))
        };
        f64::from(globe.triangles.iter().map(cone).sum::<f32>()) * self.half.element_product() / 6.0
    }
}

/// For each direction, the index of the first point that is farthest along it.
#[inline(always)]
fn farthest<S: Simd>(
    simd: S,
    groups: &[[[f32; LANES]; 3]],
    points: &[Vec3],
) -> [[f32; LANES]; DIRECTIONS / LANES] {
    let mut all = [[0.0; LANES]; DIRECTIONS / LANES];
    for (found, &[x, y, z]) in all.iter_mut().zip(groups) {
        let x = f32x16::load_array(simd, x);
        let y = f32x16::load_array(simd, y);
        let z = f32x16::load_array(simd, z);
        let mut highest = f32x16::splat(simd, f32::MIN);
        let mut best = f32x16::splat(simd, 0.0);
        let mut index = best;
        for point in points {
            let height = x * point.x + y * point.y + z * point.z;
            best = height.simd_gt(highest).select(index, best);
            highest = highest.max(height);
            index += 1.0;
        }
        *found = best.to_array();
    }
    all
}
