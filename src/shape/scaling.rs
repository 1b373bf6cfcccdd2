//! Stretching and mirroring a shape along its own axes.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DMat3, DVec3, Vec3Swizzles};

use super::composite::{Composite, Kind};
use super::convex::{Convex, Core};
use super::geometry::Geometry;
use crate::math::Isometry;
use crate::math::tolerance::WELD;

/// The compounds that have been scaled, by address and factors, so that what was shared stays so.
type Scaled = HashMap<(usize, [u64; 3]), Composite>;

/// No factor is 0, and in 2D the third is the size of the first. `None` if a part of a compound
/// would be sheared.
pub(super) fn scaled(geometry: &Geometry, factors: DVec3) -> Option<Geometry> {
    scaled_once(geometry, factors, &mut Scaled::new())
}

fn scaled_once(geometry: &Geometry, factors: DVec3, done: &mut Scaled) -> Option<Geometry> {
    Some(match geometry {
        Geometry::Convex(convex) => Geometry::Convex(scaled_convex(convex, factors)),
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
    let (signs, mirror) = (factors.signum(), DMat3::from_diagonal(factors.signum()));
    let part = |(part, frame): &(Geometry, Isometry)| {
        let part = scaled_once(part, along_axes(factors.abs(), frame)? * signs, done)?;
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
    local
        .abs_diff_eq(DMat3::from_diagonal(diagonal), WELD * factors.max_element())
        .then(|| diagonal.map(|rounded| factors[(factors - rounded).abs().min_position()]))
}

fn scaled_convex(convex: &Convex, factors: DVec3) -> Convex {
    let DVec3 { x, y, z } = factors.abs();
    let stays_round = convex.radius == 0.0 || (x == y && (convex.planar || x == z));
    let mut radius = convex.radius * x;
    let mut stretched = || {
        radius = 0.0;
        Core::Stretched { base: Arc::new(convex.clone()), scale: factors }
    };
    let core = match convex.core {
        _ if !stays_round => stretched(),
        Core::Point => Core::Point,
        Core::Segment { half_height } => Core::Segment { half_height: half_height * y },
        Core::Cuboid { half } => Core::Cuboid { half: half * factors.abs() },
        Core::Cylinder { radius, half_height } if x == z => {
            Core::Cylinder { radius: radius * x, half_height: half_height * y }
        }
        Core::Cone { radius, half_height } if x == z && factors.y > 0.0 => {
            Core::Cone { radius: radius * x, half_height: half_height * y }
        }
        Core::Polygon(ref sides) => {
            let corners = sides.iter().map(|side| side.start * factors.xy());
            match (factors.x < 0.0) == (factors.y < 0.0) {
                true => Core::polygon(corners),
                false => Core::polygon(corners.rev()),
            }
        }
        Core::Hull { ref polytope, scale } => Core::Hull {
            polytope: polytope.clone(),
            scale: Some(scale.unwrap_or(DVec3::ONE) * factors),
        },
        Core::Stretched { ref base, scale } => {
            Core::Stretched { base: base.clone(), scale: scale * factors }
        }
        _ => stretched(),
    };
    let aligned = convex.upright && matches!(convex.core, Core::Cuboid { .. });
    let mut scaled = Convex::new(core, radius, convex.planar);
    scaled.upright |= aligned;
    scaled
}
