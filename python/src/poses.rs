//! Poses as numpy and scipy users have them: positions with angles, quaternions, matrices or a `Rotation`,
//! or else homogeneous matrices or a `RigidTransform`.

use jostle::Pose;
use jostle::glam::{DMat3, DVec3, DVec4};
use numpy::PyUntypedArray;
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use crate::arrays::{Array, Object};
use crate::columns::{Column, Stretched, broadcast};
use crate::dimension::Dimension;
use crate::error::{Result, invalid, with_room, wrong_type};
use crate::results::shaped;

/// How far an entry of a matrix may be from a rotation's. One that is written with three decimals passes.
const MATRIX_TOLERANCE: f64 = 3e-3;

/// A pose in double precision. [`Dimension`] says what its rotation holds.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Placement {
    pub position: DVec3,
    pub rotation: DVec4,
}

impl Placement {
    pub fn at<V: Dimension>(position: DVec3) -> Self {
        Self { position, rotation: V::UNTURNED }
    }

    /// The library's pose, in coordinates that start at `origin`.
    #[inline]
    pub fn pose<V: Dimension>(&self, origin: DVec3) -> Pose<V> {
        Pose::new(V::narrow(self.position - origin), V::narrow_rotation(self.rotation))
    }

    #[inline]
    fn check<V: Dimension>(&self, row: usize) -> Result<()> {
        let Self { position, rotation } = self;
        if !position.is_finite() {
            let position = V::narrow(*position);
            return Err(invalid(format_args!(
                "row {row}: position is {position}: use finite numbers"
            )));
        }
        if rotation.is_finite() && (V::DIM == 2 || *rotation != DVec4::ZERO) {
            return Ok(());
        }
        let rotation = V::narrow_rotation(*rotation);
        let remedy = if V::DIM == 2 { "a finite angle" } else { "a finite, non-zero quaternion" };
        Err(invalid(format_args!("row {row}: rotation is {rotation}: use {remedy}")))
    }
}

/// Checked poses.
pub struct Poses {
    pub column: Column<Placement>,
    /// If not, they are unturned.
    pub has_rotations: bool,
}

impl Poses {
    pub fn read<V: Dimension>(positions: &Object, rotations: Option<&Object>) -> Result<Self> {
        Self::read_named::<V>(["positions", "rotations"], positions, rotations)
    }

    pub fn read_named<V: Dimension>(
        [name, rotations_name]: [&'static str; 2],
        positions: &Object,
        rotations: Option<&Object>,
    ) -> Result<Self> {
        if has_method(positions, "as_quat")? {
            return Err(wrong_type(format_args!(
                "{name} is a Rotation; give it as {rotations_name}"
            )));
        }
        let positions = match has_method(positions, "as_matrix")? {
            true => Array::new(name, &positions.call_method0("as_matrix")?)?,
            false => Array::new(name, positions)?,
        };
        let homogeneous = [V::DIM + 1; 2];
        let are_matrices = positions.shape().ends_with(&homogeneous);
        let column = match rotations {
            Some(_) if are_matrices => {
                return Err(invalid(format_args!(
                    "{name} holds whole poses; give no {rotations_name}"
                )));
            }
            None if are_matrices => {
                positions.column(&homogeneous, |numbers| read_homogeneous::<V>(name, numbers))?
            }
            None => positions.column(&[V::DIM], |it| Ok(Placement::at::<V>(V::wide_from(it))))?,
            Some(rotations) => {
                let positions = positions.vectors::<V>()?;
                let rotations = read_rotations::<V>(rotations_name, rotations, &positions.shape)?;
                join(positions, rotations)?
            }
        };
        column.values.iter().enumerate().try_for_each(|(row, pose)| pose.check::<V>(row))?;
        Ok(Self { column, has_rotations: are_matrices || rotations.is_some() })
    }
}

/// The positions, and the angles or quaternions.
pub fn to_arrays<'py, V: Dimension>(
    py: Python<'py>,
    poses: &[Placement],
    shape: &[usize],
) -> Result<(Object<'py>, Object<'py>)> {
    let width = V::ROTATION.iter().product();
    let rotations = poses.iter().flat_map(|pose| pose.rotation.to_array().into_iter().take(width));
    let positions = poses.iter().flat_map(|pose| V::components(pose.position));
    Ok((
        shaped(py, positions.collect(), &[shape, &[V::DIM]].concat())?,
        shaped(py, rotations.collect(), &[shape, V::ROTATION].concat())?,
    ))
}

/// Looking for a missing attribute is slow, so an array is not asked.
fn has_method(value: &Object, name: &str) -> Result<bool> {
    Ok(!value.is_instance_of::<PyUntypedArray>() && value.hasattr(name)?)
}

fn join(positions: Column<DVec3>, rotations: Column<DVec4>) -> Result<Column<Placement>> {
    let name = positions.name;
    let shape = broadcast(&[positions.outline(), rotations.outline()])?;
    let positions = Stretched::new(positions, &shape);
    let rotations = Stretched::new(rotations, &shape);
    let rows = shape.iter().product();
    let mut values = with_room(rows)?;
    values.extend(
        (0..rows)
            .map(|row| Placement { position: *positions.get(row), rotation: *rotations.get(row) }),
    );
    Ok(Column { name, values, shape })
}

/// `rows` is the shape of the positions, which tells a 2 × 2 grid of angles from a matrix.
fn read_rotations<V: Dimension>(
    name: &'static str,
    value: &Object,
    rows: &[usize],
) -> Result<Column<DVec4>> {
    let array = match has_method(value, "as_quat")? {
        true if V::DIM == 2 => {
            return Err(wrong_type(format_args!("{name} is a Rotation, which is 3D; give angles")));
        }
        true => Array::new(name, &value.call_method0("as_quat")?)?,
        false => Array::new(name, value)?,
    };
    let square = [V::DIM; 2];
    if array.shape().ends_with(&square) && (V::DIM == 3 || array.shape() != rows) {
        return array.column(&square, |numbers| read_matrix::<V>(name, numbers, V::DIM));
    }
    if V::DIM == 2 {
        return array.column(&[], |angle: &[f64]| Ok(DVec4::new(angle[0], 0.0, 0.0, 0.0)));
    }
    match array.shape() {
        [0] | [.., 4] => array.column(&[4], |numbers| Ok(DVec4::from_slice(numbers))),
        _ => Err(array.misshapen("(n, 4) quaternions or (n, 3, 3) matrices")),
    }
}

/// The rotation in the top left corner of a matrix with rows of this `width`.
#[inline(always)]
fn read_matrix<V: Dimension>(name: &str, numbers: &[f64], width: usize) -> Result<DVec4> {
    let row = |index: usize| V::wide_from(&numbers[index * width..]);
    let (x, y) = (row(0), row(1));
    let z = if V::DIM == 2 { DVec3::Z } else { row(2) };
    let products = DVec3::new(x.dot(x), y.dot(y), x.dot(y));
    if !(products.abs_diff_eq(DVec3::new(1.0, 1.0, 0.0), MATRIX_TOLERANCE)
        && x.cross(y).abs_diff_eq(z, MATRIX_TOLERANCE))
    {
        return Err(invalid(format_args!(
            "{name} holds the matrix {numbers:?}, which scales, shears or mirrors; use `Shape.scaled`"
        )));
    }
    Ok(V::rotation_of_matrix(&DMat3::from_cols(x, y, z).transpose()))
}

#[inline]
fn read_homogeneous<V: Dimension>(name: &str, numbers: &[f64]) -> Result<Placement> {
    let width = V::DIM + 1;
    let last_row = &numbers[V::DIM * width..];
    let is_rigid = V::wide_from(last_row).abs_diff_eq(DVec3::ZERO, 1e-9)
        && (last_row[V::DIM] - 1.0).abs() <= 1e-6;
    if !is_rigid {
        return Err(invalid(format_args!(
            "{name} holds a matrix whose last row is {last_row:?}; put the position in the last column"
        )));
    }
    let position = [0, 1, 2].map(|axis| numbers[axis * width + V::DIM]);
    Ok(Placement {
        position: V::wide_from(&position),
        rotation: read_matrix::<V>(name, numbers, width)?,
    })
}
