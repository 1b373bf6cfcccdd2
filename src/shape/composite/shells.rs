//! Which shells of a closed mesh are inside out.
//!
//! A shell that no other holds must have a positive volume, and is turned if it has not. One that is
//! wholly within another is turned when that one is. So it stays a cavity if it was wound against its
//! holder, and otherwise stays part of the solid.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};

use super::Composite;

/// Toward the vertices of a shell that must all be inside another for that one to hold it.
const PROBES: [DVec3; 6] = [DVec3::X, DVec3::Y, DVec3::Z, DVec3::NEG_X, DVec3::NEG_Y, DVec3::NEG_Z];

#[derive(Clone)]
struct Shell {
    /// Six times its volume, as it is wound.
    volume: f64,
    /// One of its vertices, from which its volume is measured.
    apex: DVec3,
    /// Its farthest vertex along each of the [`PROBES`].
    extremes: [DVec3; 6],
}

/// For each triangle of the unscaled `mesh`, whether it must be turned. `None` if none must.
pub(super) fn inside_out_triangles(
    mesh: &Composite,
    vertices: &[Vec3],
    triangles: &[[u32; 3]],
    labels: &[u32],
) -> Option<Vec<bool>> {
    let shells = measure(vertices, triangles, labels);
    if shells.iter().all(|shell| shell.volume >= 0.0) {
        return None;
    }
    // A holder is larger than what it holds, so its own turn is known first.
    let mut order: Vec<usize> = (0..shells.len()).collect();
    order.sort_by(|&p, &q| shells[q].volume.abs().total_cmp(&shells[p].volume.abs()));
    let mut are_turned = vec![false; shells.len()];
    for shell in order {
        are_turned[shell] = match holder(mesh, &shells, labels, shell) {
            Some(holder) => are_turned[holder],
            None => shells[shell].volume < 0.0,
        };
    }
    Some(labels.iter().map(|&label| are_turned[label as usize]).collect())
}

fn measure(vertices: &[Vec3], triangles: &[[u32; 3]], labels: &[u32]) -> Vec<Shell> {
    let mut shells = Vec::new();
    for (triangle, &label) in triangles.iter().zip(labels) {
        let corners = triangle.map(|vertex| vertices[vertex as usize].as_dvec3());
        if label as usize == shells.len() {
            shells.push(Shell { volume: 0.0, apex: corners[0], extremes: [corners[0]; 6] });
        }
        let shell = &mut shells[label as usize];
        let [a, b, c] = corners.map(|corner| corner - shell.apex);
        shell.volume += a.cross(b).dot(c);
        for (extreme, probe) in shell.extremes.iter_mut().zip(PROBES) {
            for corner in corners {
                if corner.dot(probe) > extreme.dot(probe) {
                    *extreme = corner;
                }
            }
        }
    }
    shells
}

/// The largest of the larger shells that wholly hold this one.
fn holder(mesh: &Composite, shells: &[Shell], labels: &[u32], shell: usize) -> Option<usize> {
    let size = |shell: usize| shells[shell].volume.abs();
    let mut probes_within = BTreeMap::<usize, usize>::new();
    for point in shells[shell].extremes {
        let mut windings = BTreeMap::<usize, i32>::new();
        mesh.crossings(point, &mut |triangle, sign| {
            *windings.entry(labels[triangle as usize] as usize).or_default() += sign;
        });
        for (other, _) in windings.into_iter().filter(|&(_, winding)| winding != 0) {
            *probes_within.entry(other).or_default() += 1;
        }
    }
    let holders = probes_within.into_iter().filter(|&(_, count)| count == PROBES.len());
    let holders = holders.map(|(other, _)| other).filter(|&other| size(other) > size(shell));
    holders.max_by(|&p, &q| size(p).total_cmp(&size(q)))
}
