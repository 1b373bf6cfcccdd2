//! A shape of the library, with what Python adds: an origin of its own, an axis, and a sign despite holes.

use std::f64::consts::FRAC_1_SQRT_2;
use std::sync::{Arc, OnceLock};

use jostle::glam::{DVec3, DVec4, Vec2, Vec3, Vec3Swizzles};
use jostle::{Pose, Shape, ShapeKind};
use serde::{Deserialize, Serialize};

use crate::dimension::{Dimension, Either};
use crate::error::{Result, in_row, invalid};
use crate::origin::{check_body, is_spoiled, origin_of};
use crate::poses::Placement;

pub type AnyModel = Either<Arc<Model<Vec2>>, Arc<Model<Vec3>>>;

/// Where the library's y axis points. Pickles store its index.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Axis {
    X,
    #[default]
    Y,
    Z,
}

impl Axis {
    pub fn read(name: &str, dim: usize) -> Result<Self> {
        match name {
            "x" => Ok(Self::X),
            "y" => Ok(Self::Y),
            "z" if dim == 3 => Ok(Self::Z),
            _ => Err(invalid(format_args!("axis is {name:?}; use x or y, or in 3D z"))),
        }
    }

    /// Exchanges it with y. For a shape that is symmetric about y, that is the same as turning it.
    pub fn swap(self, vector: DVec3) -> DVec3 {
        match self {
            Self::X => vector.yxz(),
            Self::Y => vector,
            Self::Z => vector.xzy(),
        }
    }

    fn rotation<V: Dimension>(self) -> DVec4 {
        match self {
            Self::X if V::DIM == 2 => DVec4::new(-std::f64::consts::FRAC_PI_2, 0.0, 0.0, 0.0),
            Self::X => DVec4::new(0.0, 0.0, -FRAC_1_SQRT_2, FRAC_1_SQRT_2),
            Self::Y => V::UNTURNED,
            Self::Z => DVec4::new(FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2),
        }
    }
}

/// How a shape of the library stands for the user's. Pickles store it.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Form {
    /// Where the library's origin is, in the user's coordinates of the shape.
    pub origin: DVec3,
    pub axis: Axis,
    /// Whether it has a mesh with holes that is a surface, but has an inside for a point.
    pub has_holes: bool,
}

pub struct Model<V: Dimension> {
    pub shape: Shape<V>,
    pub form: Form,
    /// Half the diagonal of its box, which is infinite for a half-space.
    pub size: f64,
    /// A bound of its number of parts, which is 1 only if it is convex.
    pub parts: u64,
    filled: OnceLock<Shape<V>>,
}

impl<V: Dimension> Model<V> {
    pub fn new(shape: Shape<V>, form: Form) -> Arc<Self> {
        let aabb = shape.at(Pose::default()).ok().and_then(|posed| posed.aabb());
        let size = aabb.map_or(f64::INFINITY, |aabb| aabb.half_extents().widen().length());
        Arc::new(Self {
            parts: count_parts(&shape, true),
            shape,
            form,
            size,
            filled: OnceLock::new(),
        })
    }

    pub fn plain(shape: Shape<V>) -> Arc<Self> {
        Self::new(shape, Form::default())
    }

    pub fn about(shape: Shape<V>, origin: DVec3) -> Arc<Self> {
        Self::new(shape, Form { origin, ..Form::default() })
    }

    pub fn along(shape: Shape<V>, axis: &str) -> Result<Arc<Self>> {
        Ok(Self::new(shape, Form { axis: Axis::read(axis, V::DIM)?, ..Form::default() }))
    }

    pub fn compound(parts: &[(Arc<Self>, Placement)]) -> Result<Arc<Self>> {
        let (origin, placed) = Self::arrange(parts)?;
        let has_holes = parts.iter().any(|(part, _)| part.form.has_holes);
        Ok(Self::new(Shape::compound(placed)?, Form { origin, has_holes, ..Form::default() }))
    }

    /// The library's shapes and poses, about an origin of their own.
    #[expect(clippy::type_complexity, reason = "the list is what the library takes")]
    pub fn arrange(parts: &[(Arc<Self>, Placement)]) -> Result<(DVec3, Vec<(Shape<V>, Pose<V>)>)> {
        let origin = origin_of(parts.iter().map(|(part, at)| (part.place(at).position, part.size)));
        let arranged = parts.iter().enumerate().map(|(row, (part, at))| {
            let pose = part.checked_pose(at, origin)?;
            part.shape.at(pose).map_err(in_row(row))?;
            Ok((part.shape.clone(), pose))
        });
        Ok((origin, arranged.collect::<Result<_>>()?))
    }

    pub fn scaled(&self, factors: DVec3) -> Result<Arc<Self>> {
        let own_factors = self.form.axis.swap(factors);
        let form = Form { origin: self.form.origin * factors, ..self.form };
        Ok(Self::new(self.shape.scaled(V::narrow(own_factors))?, form))
    }

    /// Where the library's shape is when the user's is `at`.
    #[inline]
    pub fn place(&self, at: &Placement) -> Placement {
        let mut placed = *at;
        if self.form.origin != DVec3::ZERO {
            placed.position += V::rotate(at.rotation, self.form.origin);
        }
        if self.form.axis != Axis::Y {
            placed.rotation = V::compose(at.rotation, self.form.axis.rotation::<V>());
        }
        placed
    }

    /// The same in coordinates that start at `origin`, unless rounding spoils it.
    #[inline]
    pub fn checked_pose(&self, at: &Placement, origin: DVec3) -> Result<Pose<V>> {
        let placed = self.place(at);
        check_body(placed.position - origin, self.size)?;
        Ok(placed.pose(origin))
    }

    /// The library's pose when the user's shape is not moved, in coordinates that start at its own origin.
    pub fn rest_pose(&self) -> Pose<V> {
        Pose::new(V::default(), V::narrow_rotation(self.form.axis.rotation::<V>()))
    }

    /// A shape that needs no [`Self::rest_pose`].
    pub fn turned(&self, shape: &Shape<V>) -> Result<Shape<V>> {
        if self.form.axis == Axis::Y {
            return Ok(shape.clone());
        }
        Ok(Shape::compound([(shape.clone(), self.rest_pose())])?)
    }

    /// The same model without an origin of its own, for a sweep, which turns it about the user's.
    pub fn about_users_origin(self: &Arc<Self>) -> Result<Arc<Self>> {
        let origin = self.form.origin;
        if origin == DVec3::ZERO {
            return Ok(self.clone());
        }
        if is_spoiled(origin.length() * f64::from(f32::EPSILON), self.size) {
            return Err(invalid(format_args!(
                "a shape that is swept lies {:.2e} from its origin; model it about that",
                origin.length()
            )));
        }
        Ok(Self::plain(Shape::compound([(self.shape.clone(), V::narrow(origin))])?))
    }

    /// The shape that says which points are inside.
    pub fn filled(&self) -> Result<&Shape<V>> {
        if !self.form.has_holes {
            return Ok(&self.shape);
        }
        if let Some(filled) = self.filled.get() {
            return Ok(filled);
        }
        // It is not made under the lock: a thread that waits for its own jobs may take up one that wants it.
        let filled = fill(&self.shape)?;
        Ok(self.filled.get_or_init(|| filled))
    }
}

fn fill<V: Dimension>(shape: &Shape<V>) -> Result<Shape<V>> {
    Ok(match shape.kind() {
        ShapeKind::Mesh { vertices, triangles, .. } => {
            let solid = crate::meshes::solid_if_open(vertices, triangles)?;
            let solid = solid.map(|solid| Either::Three(Model::plain(solid)));
            solid.as_ref().and_then(V::model).map_or(shape, |solid| &solid.shape).clone()
        }
        ShapeKind::Scaled { shape, scale, .. } => fill(shape)?.scaled(scale)?,
        ShapeKind::Compound { parts, .. } => {
            let parts = parts.iter().map(|(part, pose)| Ok((fill(part)?, *pose)));
            Shape::compound(parts.collect::<Result<Vec<_>>>()?)?
        }
        _ => shape.clone(),
    })
}

/// Compounds within compounds are not opened, as a few of them can hold a vast number of parts.
fn count_parts<V: Dimension>(shape: &Shape<V>, opens: bool) -> u64 {
    match shape.kind() {
        ShapeKind::Sphere { .. }
        | ShapeKind::Cuboid { .. }
        | ShapeKind::Capsule { .. }
        | ShapeKind::Cylinder { .. }
        | ShapeKind::Cone { .. }
        | ShapeKind::ConvexHull { .. }
        | ShapeKind::HalfSpace { .. }
        | ShapeKind::Rounded { .. } => 1,
        ShapeKind::Mesh { triangles, .. } | ShapeKind::SolidMesh { triangles, .. } => {
            triangles.len() as u64 + 1
        }
        ShapeKind::Polygon { outline, holes, .. } => {
            holes.iter().fold(outline.len(), |count, hole| count + hole.len()) as u64
        }
        ShapeKind::Scaled { shape, .. } => count_parts(shape, opens),
        ShapeKind::Compound { parts, .. } if opens => {
            parts.iter().fold(1, |count, (part, _)| count_parts(part, false).saturating_add(count))
        }
        _ => u64::MAX,
    }
}
