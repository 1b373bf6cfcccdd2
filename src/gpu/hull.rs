//! Convex hulls as the shaders hold them, about their middles.
//!
//! | Rows | Each is |
//! |---|---|
//! | One | The numbers of vertices and of faces, and the offset of the planes |
//! | Samples, in fours | A vertex, and the offset of its list from the first sample |
//! | Lists, if there are more vertices than samples | A count, then that many neighbours, each like a sample |
//! | Planes | A face's normal and its height |
//! | Faces, two rows each | Its centre and the offset of its corners; its first axis and their number |
//! | Corners | Coordinates along that axis and the next |

use glam::DVec3;

use super::geometry::{Row, row};
use super::numbers::wgsl_constants;
use crate::shape::{Polytope, Side};

wgsl_constants!("shape/support", usize: SAMPLED);

pub(super) struct HullRows {
    vertices: Vec<DVec3>,
    /// A normal, and the corners around it in either sense. In 2D, and at the rim of a flat hull,
    /// there are two.
    faces: Vec<(DVec3, Vec<u32>)>,
}

fn sides(corners: &[u32]) -> impl Iterator<Item = [u32; 2]> {
    corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

impl HullRows {
    pub(super) fn polygon(outline: &[Side], center: DVec3) -> Self {
        let ends = sides(&Vec::from_iter(0..outline.len() as u32)).collect::<Vec<_>>();
        let face = |(side, ends): (&Side, [u32; 2])| (side.normal.extend(0.0), ends.to_vec());
        Self {
            vertices: outline.iter().map(|side| side.start.extend(0.0) - center).collect(),
            faces: outline.iter().zip(ends).map(face).collect(),
        }
    }

    pub(super) fn polytope(polytope: &Polytope, scale: DVec3, center: DVec3) -> Self {
        let points = polytope.map.points();
        let mut faces: Vec<_> = (polytope.faces.iter())
            .map(|face| (face.normal, polytope.corners[face.corners()].to_vec()))
            .collect();
        if let [(normal, rim), _] = &faces.clone()[..] {
            let along = |[from, to]: [u32; 2]| points[to as usize] - points[from as usize];
            faces.extend(sides(rim).map(|ends| (along(ends).cross(*normal), ends.to_vec())));
        }
        faces.iter_mut().for_each(|(normal, _)| *normal = (*normal / scale).normalize_or(DVec3::Y));
        Self { vertices: points.iter().map(|point| point * scale - center).collect(), faces }
    }

    pub(super) fn write(&self, rows: &mut Vec<Row>) {
        let start = rows.len();
        rows.push(Row::default());
        self.write_vertices(rows);
        let counts = [self.vertices.len(), self.faces.len(), rows.len() - start, 0];
        rows[start] = counts.map(|count| count as u32);
        self.write_faces(rows);
    }

    fn write_vertices(&self, rows: &mut Vec<Row>) {
        let mut neighbours = vec![Vec::new(); self.vertices.len()];
        for [from, to] in self.faces.iter().flat_map(|(_, corners)| sides(corners)) {
            neighbours[from as usize].push(to as usize);
        }
        // A vertex in the midst of faces that were merged is on no edge, so a climb can't start there.
        let starts: Vec<_> = (0..neighbours.len()).filter(|&v| !neighbours[v].is_empty()).collect();
        let samples = self.vertices.len().min(SAMPLED).next_multiple_of(4);
        let mut next_list = samples;
        let list_of = |neighbours: &Vec<usize>| {
            next_list += 1 + neighbours.len();
            next_list - 1 - neighbours.len()
        };
        let lists: Vec<_> = neighbours.iter().map(list_of).collect();
        let vertex = |index: usize| row(self.vertices[index], lists[index]);
        rows.extend((0..samples).map(|sample| vertex(starts[sample * starts.len() / samples])));
        for neighbours in neighbours.iter().filter(|_| self.vertices.len() > SAMPLED) {
            rows.push([neighbours.len() as u32, 0, 0, 0]);
            rows.extend(neighbours.iter().map(|&index| vertex(index)));
        }
    }

    fn write_faces(&self, rows: &mut Vec<Row>) {
        let (mut frames, mut corner_rows) = (Vec::new(), Vec::new());
        for (normal, corners) in &self.faces {
            let points: Vec<_> = corners.iter().map(|&v| self.vertices[v as usize]).collect();
            let height = points.iter().map(|point| point.dot(*normal)).fold(f64::MIN, f64::max);
            rows.push(row(*normal, (height as f32).to_bits() as usize));

            let center = points.iter().sum::<DVec3>() / points.len() as f64;
            let u = (points[1] - points[0]).normalize_or(DVec3::X);
            // The shaders take corners to run anticlockwise, which a mirror reverses.
            let v = normal.cross(u);
            let mut places: Vec<_> = (points.iter())
                .map(|point| DVec3::new((point - center).dot(u), (point - center).dot(v), 0.0))
                .collect();
            if places[0].y > 0.0 {
                places.reverse();
            }
            let to_corners = 2 * self.faces.len() - frames.len() + corner_rows.len();
            frames.extend([row(center, to_corners), row(u, points.len())]);
            corner_rows.extend(places.into_iter().map(|place| row(place, 0)));
        }
        rows.extend(frames.into_iter().chain(corner_rows));
    }
}
