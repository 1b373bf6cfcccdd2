//! From faces of any number of corners to triangles.

use std::collections::HashMap;

use glam::{DVec3, Vec2, Vec3};

use crate::math::tolerance::FACE_FLATNESS;
use crate::shape::decompose_polygon;
use crate::shape::triangle_mesh::fan;

/// The caller has checked that the indices are in range.
pub fn triangulate(face: &[u32], holes: &[Vec<u32>], vertices: &[Vec3]) -> Vec<[u32; 3]> {
    let split = (face.len() >= 3).then(|| split_concave(face, holes, vertices));
    split.flatten().unwrap_or_else(|| fan(face))
}

/// Every other triangle is turned, so that all face the same way.
pub fn strip(corners: &[u32]) -> Vec<[u32; 3]> {
    let turned =
        |(k, &[a, b, c]): (usize, &[u32; 3])| if k % 2 == 0 { [a, b, c] } else { [a, c, b] };
    corners.array_windows().enumerate().map(turned).collect()
}

/// The triangles of a flat face that a fan would overshoot, unless it crosses itself.
fn split_concave(face: &[u32], holes: &[Vec<u32>], vertices: &[Vec3]) -> Option<Vec<[u32; 3]>> {
    let place = |index: u32| vertices[index as usize].as_dvec3();
    let area = |[a, b, c]: [u32; 3]| (place(b) - place(a)).cross(place(c) - place(a));
    let fan_areas: Vec<_> = fan(face).into_iter().map(area).collect();
    let normal: DVec3 = fan_areas.iter().sum();
    if holes.is_empty() && fan_areas.iter().all(|area| area.dot(normal) >= 0.0) {
        return None;
    }
    let spokes = || face.iter().map(|&index| place(index) - place(face[0]));
    let width = spokes().map(DVec3::length).fold(0.0, f64::max);
    if spokes().any(|spoke| spoke.dot(normal).abs() > FACE_FLATNESS * width * normal.length()) {
        return None;
    }
    // The face is split in its projection along the axis that is nearest its normal.
    let axis = normal.abs().max_position();
    let [u, v] = if normal[axis] > 0.0 { [1, 2] } else { [2, 1] }.map(|k| (axis + k) % 3);
    let project =
        |&index: &u32| Vec2::new(vertices[index as usize][u], vertices[index as usize][v]);
    let ring = |corners: &[u32]| corners.iter().map(project).collect::<Vec<_>>();
    // Adding zero gives both zeros the same bits. Of corners in one place, the first stays.
    let key = |point: &Vec2| (point + 0.0).to_array().map(f32::to_bits);
    let all = face.iter().chain(holes.iter().flatten());
    let indices: HashMap<_, _> = all.rev().map(|index| (key(&project(index)), *index)).collect();
    let corner = |point: &Vec2| indices.get(&key(point)).copied();
    let holes: Vec<_> = holes.iter().map(|hole| ring(hole)).collect();
    let parts = decompose_polygon(&ring(face), &holes).ok()?;
    let fans = parts.iter().map(|part| fan(&part.iter().filter_map(corner).collect::<Vec<_>>()));
    Some(fans.flatten().collect())
}
