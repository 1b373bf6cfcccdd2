//! From a dimension that is known at run time to code for `Vec2` or `Vec3`.

use jostle::Vector;
use jostle::glam::{Quat, Vec2, Vec3};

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

pub trait Dimension: Vector {
    /// The shape of one rotation in an array.
    const ROTATION: &[usize];

    fn rotation(numbers: &[f32]) -> Self::Rotation;
    fn rotation_numbers(rotation: Self::Rotation) -> impl IntoIterator<Item = f32>;
    fn shape(shape: &Either<jostle::Shape2, jostle::Shape3>) -> Option<&jostle::Shape<Self>>;

    fn numbers(self) -> impl Iterator<Item = f32> {
        self.to_vec3().to_array().into_iter().take(Self::DIM)
    }

    fn from_numbers(numbers: &[f32]) -> Self {
        Self::from_vec3(Vec3::new(numbers[0], numbers[1], numbers[Self::DIM - 1]))
    }
}

impl Dimension for Vec2 {
    const ROTATION: &[usize] = &[];

    fn rotation(numbers: &[f32]) -> f32 {
        numbers[0]
    }

    fn rotation_numbers(angle: f32) -> impl IntoIterator<Item = f32> {
        [angle]
    }

    fn shape(shape: &Either<jostle::Shape2, jostle::Shape3>) -> Option<&jostle::Shape2> {
        if let Either::Two(shape) = shape { Some(shape) } else { None }
    }
}

impl Dimension for Vec3 {
    const ROTATION: &[usize] = &[4];

    fn rotation(numbers: &[f32]) -> Quat {
        Quat::from_slice(numbers)
    }

    fn rotation_numbers(rotation: Quat) -> impl IntoIterator<Item = f32> {
        rotation.to_array()
    }

    fn shape(shape: &Either<jostle::Shape2, jostle::Shape3>) -> Option<&jostle::Shape3> {
        if let Either::Three(shape) = shape { Some(shape) } else { None }
    }
}
