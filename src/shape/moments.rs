//! Second moments about the centre of mass, which an affine map transforms and parts add up. A shape
//! with flat faces is a sum of triangles or tetrahedra.

use std::f64::consts::PI;

use glam::{DAffine3, DMat3, DVec3};

use crate::math::{Vector, widen};

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Moments {
    pub volume: f64,
    pub center: DVec3,
    /// The integral of the outer square of the offset from the centre.
    pub second: DMat3,
}

impl Moments {
    pub const NONE: Self = Self { volume: 0.0, center: DVec3::ZERO, second: DMat3::ZERO };

    /// `squares` holds the mean square of the offset from the centre along each axis.
    pub fn along_axes(volume: f64, center: DVec3, squares: DVec3) -> Self {
        Self { volume, center, second: DMat3::from_diagonal(squares * volume) }
    }

    pub fn cuboid<V: Vector>(half: DVec3) -> Self {
        let volume = (2.0 * half).to_array()[..V::DIM].iter().product();
        Self::along_axes(volume, DVec3::ZERO, half * half / 3.0)
    }

    pub fn cylinder(radius: f64, half_height: f64) -> Self {
        let squares = DVec3::splat(radius * radius / 4.0).with_y(half_height * half_height / 3.0);
        Self::along_axes(2.0 * PI * radius * radius * half_height, DVec3::ZERO, squares)
    }

    pub fn cone(radius: f64, half_height: f64) -> Self {
        let sizes = DVec3::new(radius, half_height, radius);
        let volume = 2.0 / 3.0 * PI * radius * radius * half_height;
        Self::along_axes(volume, DVec3::Y * (-0.5 * half_height), sizes * sizes * 0.15)
    }

    /// A rounded box is the sum of a piece for each choice of the axes along which to be past the
    /// box. That piece is a ball in those axes, cut through its middle and moved apart, and the box
    /// in the others.
    pub fn rounded_box<V: Vector>(half: DVec3, radius: f64) -> Self {
        // By its number of axes, the volume of a unit ball, and its mean distance from a middle plane.
        const VOLUMES: [f64; 4] = [1.0, 2.0, PI, 4.0 / 3.0 * PI];
        const DISTANCES: [f64; 4] = [0.0, 0.5, 4.0 / (3.0 * PI), 3.0 / 8.0];
        Self::sum((0..1u32 << V::DIM).map(|round_axes| {
            let count = round_axes.count_ones() as usize;
            let ball_square = radius * radius / (count + 2) as f64;
            let mut volume = VOLUMES[count];
            let mut squares = half * half / 3.0;
            for axis in 0..V::DIM {
                if round_axes >> axis & 1 == 1 {
                    volume *= radius;
                    let distance = DISTANCES[count] * radius;
                    squares[axis] = half[axis] * (half[axis] + 2.0 * distance) + ball_square;
                } else {
                    volume *= 2.0 * half[axis];
                }
            }
            Self::along_axes(volume, DVec3::ZERO, squares)
        }))
    }

    /// The moments of triangles that fill a 2D shape, or enclose a 3D one and all run the same way round.
    pub fn of_triangles<V: Vector>(triangles: impl Iterator<Item = [V; 3]> + Clone) -> Self {
        let apex = triangles.clone().next().map_or(DVec3::ZERO, |[first, ..]| widen(first));
        let simplices = triangles.map(|corners| {
            let [a, b, c] = corners.map(widen);
            let area = (b - a).cross(c - a) / 2.0;
            match V::DIM {
                2 => Self::simplex(&[a, b, c], area.z),
                _ => Self::simplex(&[a, b, c, apex], area.dot(a - apex) / 3.0),
            }
        });
        let Self { volume, center, second } = Self::sum(simplices);
        Self { volume: volume.abs(), center, second: second * volume.signum() }
    }

    pub fn is_possible(&self) -> bool {
        (0.0..f64::INFINITY).contains(&self.volume)
            && self.center.is_finite()
            && self.second.is_finite()
    }

    /// The moments of a triangle or a tetrahedron that is given this volume.
    pub fn simplex(corners: &[DVec3], volume: f64) -> Self {
        let count = corners.len() as f64;
        let center = corners.iter().sum::<DVec3>() / count;
        let squares: DMat3 = corners.iter().map(|corner| outer_square(corner - center)).sum();
        Self { volume, center, second: squares * (volume / (count * (count + 1.0))) }
    }

    pub fn sum(parts: impl Iterator<Item = Self> + Clone) -> Self {
        let volume: f64 = parts.clone().map(|part| part.volume).sum();
        if volume == 0.0 {
            return Self::NONE;
        }
        let center = parts.clone().map(|part| part.center * part.volume).sum::<DVec3>() / volume;
        let moved = |part: Self| part.second + outer_square(part.center - center) * part.volume;
        Self { volume, center, second: parts.map(moved).sum() }
    }

    pub fn mapped(self, map: &DAffine3) -> Self {
        let linear = map.matrix3;
        let growth = linear.determinant().abs();
        Self {
            volume: self.volume * growth,
            center: map.transform_point3(self.center),
            second: linear * self.second * linear.transpose() * growth,
        }
    }
}

fn outer_square(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}
