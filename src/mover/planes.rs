//! Motions that respect a set of planes: the push that leaves them all, and the slide along them.

use glam::DVec3;

use crate::math::tolerance::{COPLANAR, TOUCH};

/// The passes that [`solve_push`] makes over its constraints.
const SOLVER_ITERATIONS: usize = 8;

/// A push is deflected by this many planes at most, as [`project`] takes cubic time.
const MAX_PLANES: usize = 16;

/// A push must go at least `distance` along the unit `normal`. If the distance is negative, it may go
/// so far against it.
#[derive(Clone, Copy)]
pub(super) struct Constraint {
    pub normal: DVec3,
    pub distance: f64,
}

/// The component of `vector` that is perpendicular to a unit `axis`.
pub(super) fn across(vector: DVec3, axis: DVec3) -> DVec3 {
    vector - axis * vector.dot(axis)
}

/// Satisfies each constraint in turn, as Gauss-Seidel iteration does. If they conflict, each pass
/// still lengthens the push by a bounded amount.
pub(super) fn solve_push(constraints: &[Constraint]) -> DVec3 {
    let mut push = DVec3::ZERO;
    for _ in 0..SOLVER_ITERATIONS {
        for Constraint { normal, distance } in constraints {
            push += *normal * (distance - normal.dot(push)).max(0.0);
        }
    }
    push
}

/// If `push` goes deeper into some contact, this is the nearest push that goes deeper into none.
pub(super) fn deflect_push(push: DVec3, constraints: &[Constraint]) -> Option<DVec3> {
    let violated = constraints.iter().filter(|constraint| constraint.distance > 0.0);
    if violated.clone().all(|constraint| constraint.normal.dot(push) >= 0.0) {
        return None;
    }
    let mut normals = Vec::<DVec3>::new();
    for &Constraint { normal, .. } in violated {
        if normals.len() < MAX_PLANES && normals.iter().all(|known| known.dot(normal) < COPLANAR) {
            normals.push(normal);
        }
    }
    Some(project(push, &normals))
}

/// The motion nearest to `wanted` that goes against none of the unit `normals`. It is along a plane
/// or a crease of two, and of such projections the longest is the nearest.
pub(super) fn project(wanted: DVec3, normals: &[DVec3]) -> DVec3 {
    let slack = TOUCH * wanted.length();
    let mut best = DVec3::ZERO;
    let mut consider = |motion: DVec3| {
        if motion.length_squared() > best.length_squared().max(slack * slack)
            && normals.iter().all(|normal| normal.dot(motion) >= -slack)
        {
            best = motion;
        }
    };
    consider(wanted);
    for (index, &normal) in normals.iter().enumerate() {
        consider(across(wanted, normal));
        for other in &normals[..index] {
            let crease = normal.cross(*other).normalize_or_zero();
            consider(crease * crease.dot(wanted));
        }
    }
    best
}
