//! Which shells of a solid mesh are inside out.
//!
//! A shell that no other holds must have a positive volume, and is turned if it has not. One that is
//! wholly within another is turned when that one is. So it stays a cavity if it was wound against its
//! holder, and otherwise stays part of the solid.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};

use super::solid::Crossing;
use super::welds::Welds;
use crate::shape::composite::Composite;

/// These point to the vertices of a shell that must all be inside another for that one to hold it.
const PROBES: [DVec3; 6] = [DVec3::X, DVec3::Y, DVec3::Z, DVec3::NEG_X, DVec3::NEG_Y, DVec3::NEG_Z];

/// A shell with more than this share of its area facing one way, as a terrain has, is taken as it
/// is wound.
const MAX_ONE_WAY_SHARE: f64 = 0.6;

#[derive(Clone)]
struct Shell {
    /// Six times its volume from `apex`, as it is wound.
    volume: f64,
    apex: DVec3,
    /// Twice its area, and the same summed along its normals, which cancel if it is closed.
    area: f64,
    facing: DVec3,
    /// The sum of its triangles' middles from `apex`, each times its share of `area`.
    moment: DVec3,
    /// Its farthest vertex along each of the [`PROBES`].
    extremes: [DVec3; 6],
}

impl Shell {
    /// A shell with no triangles yet. `apex` is one of its vertices.
    fn new(apex: DVec3) -> Self {
        Self {
            volume: 0.0,
            apex,
            area: 0.0,
            facing: DVec3::ZERO,
            moment: DVec3::ZERO,
            extremes: [apex; 6],
        }
    }

    fn add(&mut self, corners: [DVec3; 3]) {
        let [a, b, c] = corners.map(|corner| corner - self.apex);
        let area = (b - a).cross(c - a);
        self.volume += area.dot(a);
        self.area += area.length();
        self.facing += area;
        self.moment += (a + b + c) * (area.length() / 3.0);
        for (extreme, probe) in self.extremes.iter_mut().zip(PROBES) {
            for corner in corners {
                if corner.dot(probe) > extreme.dot(probe) {
                    *extreme = corner;
                }
            }
        }
    }

    /// The volume of one with holes depends on where it is measured from, which is its middle here.
    fn is_inside_out(&self) -> bool {
        self.facing.length() < MAX_ONE_WAY_SHARE * self.area
            && self.volume < self.facing.dot(self.moment) / self.area
    }
}

/// For each triangle of the unscaled `mesh`, whether it must be turned. `None` if none must.
pub(super) fn inside_out_triangles(
    mesh: &Composite,
    vertices: &[Vec3],
    triangles: &[[u32; 3]],
    welds: &Welds,
) -> Option<Vec<bool>> {
    let shells = measure(vertices, triangles, welds);
    if !shells.iter().any(Shell::is_inside_out) {
        return welds.are_turned().contains(&true).then(|| welds.are_turned().to_vec());
    }
    // A holder is larger than what it holds, so its own turn is known first.
    let mut order: Vec<usize> = (0..shells.len()).collect();
    order.sort_by(|&p, &q| shells[q].volume.abs().total_cmp(&shells[p].volume.abs()));
    let mut are_turned = vec![false; shells.len()];
    for shell in order {
        are_turned[shell] = match holder(mesh, &shells, welds, shell) {
            Some(holder) => are_turned[holder],
            None => shells[shell].is_inside_out(),
        };
    }
    let turns = welds.shells().iter().zip(welds.are_turned());
    Some(turns.map(|(&label, &is_turned)| are_turned[label as usize] != is_turned).collect())
}

fn measure(vertices: &[Vec3], triangles: &[[u32; 3]], welds: &Welds) -> Vec<Shell> {
    let mut shells = Vec::new();
    for ((triangle, &label), &is_turned) in
        triangles.iter().zip(welds.shells()).zip(welds.are_turned())
    {
        let mut corners = triangle.map(|vertex| vertices[vertex as usize].as_dvec3());
        if is_turned {
            corners.reverse();
        }
        if label as usize == shells.len() {
            shells.push(Shell::new(corners[0]));
        }
        shells[label as usize].add(corners);
    }
    shells
}

/// The largest of the larger shells that wholly hold this one.
fn holder(mesh: &Composite, shells: &[Shell], welds: &Welds, shell: usize) -> Option<usize> {
    let size = |shell: usize| shells[shell].volume.abs();
    let mut probes_within = BTreeMap::<usize, usize>::new();
    for point in shells[shell].extremes {
        let mut windings = BTreeMap::<usize, i32>::new();
        mesh.crossings(point, &mut |Crossing { triangle, sign, .. }| {
            let sign = if welds.are_turned()[triangle as usize] { -sign } else { sign };
            *windings.entry(welds.shells()[triangle as usize] as usize).or_default() += sign;
        });
        for (other, _) in windings.into_iter().filter(|&(_, winding)| winding != 0) {
            *probes_within.entry(other).or_default() += 1;
        }
    }
    let holders = probes_within.into_iter().filter(|&(_, count)| count == PROBES.len());
    let holders = holders.map(|(other, _)| other).filter(|&other| size(other) > size(shell));
    holders.max_by(|&p, &q| size(p).total_cmp(&size(q)))
}
