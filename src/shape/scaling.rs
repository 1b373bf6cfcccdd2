//! Stretching and mirroring a shape along its own axes.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DMat3, DVec3};

use super::composite::{Composite, Kind};
use super::kind::Recipe;
use super::{Geometry, Shape};
use crate::error::{Error, Result};
use crate::math::tolerance::WELD;
use crate::math::{Isometry, MAX_LENGTH, Vector, round, widen};

/// The compounds that have been scaled, by address and factors, so that what was shared stays so.
type Scaled = HashMap<(usize, [u64; 3]), Composite>;

impl<V: Vector> Shape<V> {
    /// The shape stretched along its own axes. A negative factor mirrors it, and a one-sided mesh
    /// keeps its front. The data of a 3D hull, a mesh or a grid is shared, not copied.
    ///
    /// Unequal factors are refused for a compound if they would shear one of its turned parts.
    pub fn scaled(&self, scale: V) -> Result<Self> {
        let refuse = |remedy| Error::invalid("scale", scale, remedy);
        let (shape, earlier) = self.unscaled();
        let total = earlier.map_or(scale, |earlier| round(widen(earlier) * widen(scale)));
        let mut factors = widen(total);
        if V::DIM == 2 {
            factors.z = factors.x.abs();
        }
        if !(factors.is_finite() && factors.abs().min_element() > 0.0) {
            return Err(refuse("use finite factors other than 0"));
        }
        let Some(geometry) = scaled_geometry(shape.geometry(), factors, &mut Scaled::new()) else {
            return Err(refuse("it shears a turned part; scale the parts, or use equal factors"));
        };
        let aabb = geometry.local_aabb();
        if aabb.is_some_and(|aabb| aabb.max.max(-aabb.min).max_element() > MAX_LENGTH.into()) {
            return Err(refuse("keep the shape's coordinates within 1e17"));
        }
        let recipe = Recipe::Scaled { shape: shape.clone(), scale: total };
        Ok(Self::nested(geometry, recipe, shape.0.nesting))
    }
}

/// No factor is 0, and in 2D the third is the size of the first. The result is `None` if a part of a
/// compound would be sheared.
fn scaled_geometry(geometry: &Geometry, factors: DVec3, done: &mut Scaled) -> Option<Geometry> {
    Some(match geometry {
        Geometry::Convex(convex) => Geometry::Convex(convex.scaled(factors)),
        Geometry::HalfSpace(normal) => Geometry::HalfSpace((normal / factors).normalize()),
        Geometry::Composite(whole) => Geometry::Composite(scaled_composite(whole, factors, done)?),
    })
}

fn scaled_composite(whole: &Composite, factors: DVec3, done: &mut Scaled) -> Option<Composite> {
    let compound = match &whole.kind {
        Kind::Mesh(mesh) => return Some(mesh.scaled(factors)),
        Kind::HeightField(field) => return Some(field.scaled(factors)),
        Kind::Voxels(voxels) => return Some(voxels.scaled(factors)),
        Kind::Compound(compound) => compound,
    };
    let key = (Arc::as_ptr(compound).addr(), factors.to_array().map(f64::to_bits));
    if let Some(known) = done.get(&key) {
        return Some(known.clone());
    }
    // Mirroring a part too keeps its frame a rotation.
    let signs = factors.signum();
    let mirror = DMat3::from_diagonal(signs);
    let part = |(part, frame): &(Geometry, Isometry)| {
        let part = scaled_geometry(part, along_axes(factors.abs(), frame)? * signs, done)?;
        let rotation = mirror * frame.rotation * mirror;
        Some((part, Isometry { rotation, position: frame.position * factors }))
    };
    let parts = compound.parts.iter().map(part).collect::<Option<_>>()?;
    let outline = whole.outline().and_then(|outline| scaled_composite(outline, factors, done));
    Some(done.entry(key).or_insert(Composite::compound(parts, outline)).clone())
}

/// The same positive factors along the axes of `frame`, unless they shear those.
fn along_axes(factors: DVec3, frame: &Isometry) -> Option<DVec3> {
    if factors == DVec3::splat(factors.x) {
        return Some(factors);
    }
    let local = frame.rotation.transpose() * DMat3::from_diagonal(factors) * frame.rotation;
    let diagonal = DVec3::new(local.x_axis.x, local.y_axis.y, local.z_axis.z);
    if !local.abs_diff_eq(DMat3::from_diagonal(diagonal), WELD * factors.max_element()) {
        return None;
    }
    // The diagonal holds the factors in another order, but for rounding.
    Some(diagonal.map(|rounded| factors[(factors - rounded).abs().min_position()]))
}
