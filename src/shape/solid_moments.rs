//! The moments of solid meshes and of the ground of height fields. A mesh that overlaps itself or has
//! holes is summed over thin columns along Z.

use glam::{DAffine3, DMat3, DVec2, DVec3, Vec3Swizzles};

use super::Moments;
use super::composite::{Composite, HeightField, steps_to_plane};
use crate::math::tolerance::{TOUCH, WELD};
use crate::math::{DAabb, sampling};

/// This many columns give the volume of a compact solid to a few parts in a thousand.
const COLUMNS: usize = 4096;

/// A stretch of a column, which counts `weight` times.
struct Stretch {
    heights: [f64; 2],
    weight: f64,
}

impl Moments {
    /// The solid mesh is not scaled. The result is exact if the mesh is closed and no shell
    /// overlaps another.
    pub fn of_solid(solid: &Composite) -> Self {
        let (origin, solid) = solid.recentred();
        let DAabb { min, max } = solid.local_aabb;
        let size = solid.extent.size;
        let moments = if solid.has_holes() {
            Self::of_columns(solid.local_aabb, |place| {
                let stretches = solid.stretches_inside(place.extend(min.z), place.extend(max.z));
                let height = |share: f64| min.z + (max.z - min.z) * share;
                stretches.into_iter().map(|shares| shares.map(height)).collect()
            })
        } else {
            let triangles: Vec<_> = solid.outward_triangles().collect();
            let surplus = columns(solid.local_aabb, |place| miscounted(solid, place));
            Self::sum(surplus.into_iter().chain([Self::of_triangles(triangles.iter().copied())]))
        };
        // What is left of the volume of a sheet with two sides is rounding, and has no centre.
        if moments.volume <= TOUCH * size * size * size {
            return Self::NONE;
        }
        moments.mapped(&DAffine3::from_translation(origin))
    }

    /// The ground is each triangle of the field, swept down by its depth.
    pub fn of_ground(field: &HeightField) -> Self {
        let depth = f64::from(field.ground_depth());
        let surface = Self::sum(field.triangles().map(|samples| {
            let corners @ [a, b, c] = samples.map(|sample| field.place(sample));
            Self::simplex(&corners, (b - a).cross(c - a).y / 2.0 * depth)
        }));
        let sweep = DMat3::from_diagonal(DVec3::Y * (surface.volume * depth * depth / 12.0));
        let center = surface.center - DVec3::Y * (depth / 2.0);
        Self { center, second: surface.second + sweep, ..surface }
    }

    /// `inside` gives the heights between which the column at a place is in the solid. Those stretches
    /// do not overlap.
    fn of_columns(bounds: DAabb, inside: impl Fn(DVec2) -> Vec<[f64; 2]>) -> Self {
        let once = |heights| Stretch { heights, weight: 1.0 };
        let all = columns(bounds, |place| inside(place).into_iter().map(once).collect());
        Self::sum(all.into_iter())
    }
}

fn columns(bounds: DAabb, stretches: impl Fn(DVec2) -> Vec<Stretch>) -> Vec<Moments> {
    let sides = (bounds.max - bounds.min).xy();
    let area = sides.element_product() / COLUMNS as f64;
    let mut all = Vec::new();
    for column in 0..COLUMNS {
        let place = bounds.min.xy() + sides * sampling::in_unit_square(column);
        for Stretch { heights: [low, high], weight } in stretches(place) {
            let length = high - low;
            let center = place.extend(low.midpoint(high));
            let squares = DVec3::Z * (length * length / 12.0);
            all.push(Moments::along_axes(area * length * weight, center, squares));
        }
    }
    all
}

/// The tetrahedra of a closed mesh count each point as often as the mesh winds around it. These are the
/// stretches of a column where that is not once, with the weights that make it so.
fn miscounted(solid: &Composite, place: DVec2) -> Vec<Stretch> {
    let start = place.extend(solid.local_aabb.min.z - solid.extent.size);
    let mut crossings = Vec::new();
    solid.crossings(start, &mut |crossing| {
        let height = start.z + steps_to_plane(crossing.corners, start, DVec3::Z);
        crossings.push((height, crossing.sign));
    });
    crossings.sort_by(|p, q| p.0.total_cmp(&q.0));
    let mut winding = 0;
    let mut stretches = Vec::new();
    for &[(low, sign), (high, _)] in crossings.array_windows() {
        winding -= sign;
        if !(0..=1).contains(&winding) && high - low > WELD * solid.extent.size {
            stretches.push(Stretch { heights: [low, high], weight: f64::from(1 - winding) });
        }
    }
    stretches
}
