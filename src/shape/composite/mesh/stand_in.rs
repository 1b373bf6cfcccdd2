//! The solid that a closed mesh bounds: its hull if it is convex, or else a solid mesh.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::Form;
use super::welds::Welds;
use crate::math::tolerance::{STAND_IN_SLACK, WELD};
use crate::shape::Geometry;
use crate::shape::composite::{Composite, Kind};
use crate::shape::convex::{Convex, Core};
use crate::shape::polytope::Polytope;

/// See [`Composite::stand_in`].
pub(super) fn stand_in(
    vertices: &[Vec3],
    triangles: &Arc<[[u32; 3]]>,
    form: &Form,
    scale: DVec3,
) -> Option<Geometry> {
    let corners = triangles.iter().map(|it| it.map(|vertex| vertices[vertex as usize].as_dvec3()));
    let welded = match form {
        Form::Solid(welds) if welds.open_shell().is_none() => None,
        Form::Surface { one_sided: false } if may_be_closed(corners.clone()) => {
            let mut vertices = vertices.to_vec();
            let welds = Welds::new(&mut vertices, triangles);
            if welds.open_shell().is_some() {
                return None;
            }
            Some((vertices, welds))
        }
        _ => return None,
    };
    if let Some(polytope) = hull_if_convex(corners) {
        let scale = (scale != DVec3::ONE).then_some(scale);
        let core = Core::Hull { polytope: Arc::new(polytope), scale };
        return Some(Geometry::Convex(Convex::new(core, 0.0, false)));
    }
    let (vertices, welds) = welded?;
    let solid = Composite::mesh(vertices, triangles.clone(), Form::Solid(welds));
    let Kind::Mesh(solid) = &solid.kind else { return None };
    Some(Geometry::Composite(solid.scaled(scale)))
}

/// Twice the area, along the normal.
fn area([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

/// The areas of a closed mesh cancel. That rules out most others without looking up any edge.
fn may_be_closed(triangles: impl Iterator<Item = [DVec3; 3]> + Clone) -> bool {
    let total: f64 = triangles.clone().map(|corners| area(corners).length()).sum();
    triangles.map(area).sum::<DVec3>().length() < WELD * total
}

fn hull_if_convex(triangles: impl Iterator<Item = [DVec3; 3]> + Clone) -> Option<Polytope> {
    let points = triangles.clone().flatten();
    let middle = points.clone().sum::<DVec3>() / points.clone().count() as f64;
    let size = points.clone().map(|point| point.distance(middle)).fold(0.0, f64::max);
    // A sliver's normal is mostly rounding.
    let is_no_sliver = |&corners: &[DVec3; 3]| {
        let [a, b, c] = corners;
        area(corners).length() > STAND_IN_SLACK * (a.distance_squared(b) + a.distance_squared(c))
    };
    let planes =
        triangles.filter(is_no_sliver).map(|corners| (area(corners).normalize(), corners[0]));
    // All faces of a convex mesh look away from its middle, or all toward it. Most meshes fail this,
    // and are spared building a hull.
    let heights = planes.clone().map(|(normal, corner)| normal.dot(corner - middle));
    let side = heights.clone().next()?.signum();
    if !heights.into_iter().all(|height| height * side > 0.0) {
        return None;
    }
    let polytope = Polytope::new(&points.map(|point| point.as_vec3()).collect::<Vec<_>>());
    let mut overhangs = planes
        .map(|(normal, corner)| (polytope.map.support(normal * side) - corner).dot(normal * side));
    overhangs.all(|overhang| overhang <= STAND_IN_SLACK * size).then_some(polytope)
}
