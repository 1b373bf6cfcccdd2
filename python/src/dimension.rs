//! From a dimension that is known at run time to code for `Vec2` or `Vec3`.

use std::sync::Arc;

use jostle::Vector;
use jostle::glam::{DMat3, DQuat, DVec3, DVec4, IVec2, IVec3, Quat, Vec2, Vec3};

use crate::model::{AnyModel, Model};

#[derive(Clone)]
pub enum Either<Two, Three> {
    Two(Two),
    Three(Three),
}

impl<Two, Three> Either<Two, Three> {
    pub fn dim(&self) -> usize {
        if matches!(self, Self::Two(_)) { 2 } else { 3 }
    }
}

/// The same expression of whichever side an `Either` has.
macro_rules! either {
    ($value:expr, $side:ident => $body:expr) => {
        match $value {
            $crate::dimension::Either::Two($side) => $body,
            $crate::dimension::Either::Three($side) => $body,
        }
    };
}

/// An `Either` of an expression that names the vector of `dim`. It returns an error from the caller for
/// any other than 2 or 3.
macro_rules! in_dimension {
    ($dim:expr, $vector:ident => $body:expr) => {
        match $dim {
            2 => {
                type $vector = jostle::glam::Vec2;
                $crate::dimension::Either::Two($body)
            }
            3 => {
                type $vector = jostle::glam::Vec3;
                $crate::dimension::Either::Three($body)
            }
            dim => return Err($crate::error::invalid(format_args!("dim is {dim}; use 2 or 3"))),
        }
    };
}

pub(crate) use {either, in_dimension};

/// In double precision a vector is a `DVec3`, whose z is 0 in 2D. A rotation is a `DVec4`, which holds a
/// quaternion of any length, or in 2D an angle and then zeros.
pub trait Dimension: Vector {
    /// The shape of one angle or quaternion in an array.
    const ROTATION: &[usize];
    const UNTURNED: DVec4;

    fn narrow_rotation(rotation: DVec4) -> Self::Rotation;
    fn rotation_of_matrix(matrix: &DMat3) -> DVec4;
    fn rotate(rotation: DVec4, vector: DVec3) -> DVec3;
    /// The rotation by `inner` and then by `outer`.
    fn compose(outer: DVec4, inner: DVec4) -> DVec4;
    fn cell(cell: IVec3) -> Self::Cell;
    fn model(model: &AnyModel) -> Option<&Arc<Model<Self>>>;

    #[inline]
    fn widen(self) -> DVec3 {
        self.to_vec3().as_dvec3()
    }

    #[inline]
    fn narrow(vector: DVec3) -> Self {
        Self::from_vec3(vector.as_vec3())
    }

    #[inline]
    fn wide_from(numbers: &[f64]) -> DVec3 {
        DVec3::new(numbers[0], numbers[1], if Self::DIM == 2 { 0.0 } else { numbers[2] })
    }

    fn components(vector: DVec3) -> impl Iterator<Item = f64> {
        vector.to_array().into_iter().take(Self::DIM)
    }
}

impl Dimension for Vec2 {
    const ROTATION: &[usize] = &[];
    const UNTURNED: DVec4 = DVec4::ZERO;

    #[inline]
    fn narrow_rotation(rotation: DVec4) -> f32 {
        // An angle of many turns would lose its fraction of a turn.
        let angle = rotation.x;
        (if angle.abs() > std::f64::consts::TAU { angle % std::f64::consts::TAU } else { angle })
            as f32
    }

    fn rotation_of_matrix(matrix: &DMat3) -> DVec4 {
        DVec4::X * matrix.x_axis.y.atan2(matrix.x_axis.x)
    }

    fn rotate(rotation: DVec4, vector: DVec3) -> DVec3 {
        DMat3::from_rotation_z(rotation.x) * vector
    }

    fn compose(outer: DVec4, inner: DVec4) -> DVec4 {
        outer + inner
    }

    fn cell(cell: IVec3) -> IVec2 {
        cell.truncate()
    }

    fn model(model: &AnyModel) -> Option<&Arc<Model<Self>>> {
        if let Either::Two(model) = model { Some(model) } else { None }
    }
}

impl Dimension for Vec3 {
    const ROTATION: &[usize] = &[4];
    const UNTURNED: DVec4 = DVec4::W;

    #[inline]
    fn narrow_rotation(rotation: DVec4) -> Quat {
        Quat::from_vec4(rotation.as_vec4())
    }

    /// Shepperd's method (1978). Each row is a multiple of the quaternion, and a long one is picked by
    /// its index, since a branch on random rotations would take most of the time.
    #[inline]
    fn rotation_of_matrix(&DMat3 { x_axis: x, y_axis: y, z_axis: z }: &DMat3) -> DVec4 {
        let rows = [
            DVec4::new(1.0 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y),
            DVec4::new(x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y, z.x - x.z),
            DVec4::new(x.z + z.x, y.z + z.y, 1.0 - x.x - y.y + z.z, x.y - y.x),
            DVec4::new(y.z - z.y, z.x - x.z, x.y - y.x, 1.0 + x.x + y.y + z.z),
        ];
        let is_late = z.z > 0.0;
        let is_second = y.y + x.x * if is_late { 1.0 } else { -1.0 } > 0.0;
        rows[2 * usize::from(is_late) + usize::from(is_second)].normalize()
    }

    fn rotate(rotation: DVec4, vector: DVec3) -> DVec3 {
        DMat3::from_quat(DQuat::from_vec4(rotation).normalize()) * vector
    }

    #[inline]
    fn compose(outer: DVec4, inner: DVec4) -> DVec4 {
        (DQuat::from_vec4(outer) * DQuat::from_vec4(inner)).into()
    }

    fn cell(cell: IVec3) -> IVec3 {
        cell
    }

    fn model(model: &AnyModel) -> Option<&Arc<Model<Self>>> {
        if let Either::Three(model) = model { Some(model) } else { None }
    }
}
