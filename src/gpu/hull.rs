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

use super::numbers::wgsl_constants;
use super::rows::{Row, row};
use crate::shape::{Polytope, Side};

wgsl_constants!("shape/support", usize: SAMPLED);

pub(super) struct HullRows {
    vertices: Vec<DVec3>,
    faces: Vec<Face>,
}

struct Face {
    normal: DVec3,
    /// The indices of its vertices, in either sense. In 2D, and at the rim of a flat hull, there are two.
    corners: Vec<u32>,
}

/// The ends of each side of a polygon.
fn sides(corners: &[u32]) -> impl Iterator<Item = [u32; 2]> {
    corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

impl HullRows {
    pub(super) fn polygon(outline: &[Side], center: DVec3) -> Self {
        let count = outline.len() as u32;
        let face = |(start, side): (u32, &Side)| Face {
            normal: side.normal.extend(0.0),
            corners: vec![start, (start + 1) % count],
        };
        Self {
            vertices: outline.iter().map(|side| side.start.extend(0.0) - center).collect(),
            faces: (0..).zip(outline).map(face).collect(),
        }
    }

    pub(super) fn polytope(polytope: &Polytope, scale: DVec3, center: DVec3) -> Self {
        let points = polytope.map.points();
        let mut faces: Vec<_> = (polytope.faces.iter())
            .map(|face| Face {
                normal: face.normal,
                corners: polytope.corners[face.corners()].to_vec(),
            })
            .collect();
        // The two planes of a flat hull do not bound it, so it also gets a face at each side of its rim.
        if let [front, _] = &faces[..] {
            let rim_face = |[from, to]: [u32; 2]| Face {
                normal: (points[to as usize] - points[from as usize]).cross(front.normal),
                corners: vec![from, to],
            };
            let rim: Vec<_> = sides(&front.corners).map(rim_face).collect();
            faces.extend(rim);
        }
        for face in &mut faces {
            face.normal = (face.normal / scale).normalize_or(DVec3::Y);
        }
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
        for [from, to] in self.faces.iter().flat_map(|face| sides(&face.corners)) {
            neighbours[from as usize].push(to as usize);
        }
        // A vertex in the midst of faces that were merged is on no edge, so a climb can't start there.
        let starts: Vec<_> = (0..neighbours.len()).filter(|&v| !neighbours[v].is_empty()).collect();
        let samples = self.vertices.len().min(SAMPLED).next_multiple_of(4);
        let mut list_offsets = Vec::with_capacity(neighbours.len());
        let mut next_list = samples;
        for list in &neighbours {
            list_offsets.push(next_list);
            next_list += 1 + list.len();
        }
        let vertex = |index: usize| row(self.vertices[index], list_offsets[index]);
        rows.extend((0..samples).map(|sample| vertex(starts[sample * starts.len() / samples])));
        if self.vertices.len() > SAMPLED {
            for list in &neighbours {
                rows.push([list.len() as u32, 0, 0, 0]);
                rows.extend(list.iter().map(|&index| vertex(index)));
            }
        }
    }

    fn write_faces(&self, rows: &mut Vec<Row>) {
        let mut frames = Vec::new();
        let mut corner_rows = Vec::new();
        for Face { normal, corners } in &self.faces {
            let points: Vec<_> = corners.iter().map(|&v| self.vertices[v as usize]).collect();
            let height = points.iter().map(|point| point.dot(*normal)).fold(f64::MIN, f64::max);
            rows.push(row(*normal, (height as f32).to_bits() as usize));

            let center = points.iter().sum::<DVec3>() / points.len() as f64;
            let u = (points[1] - points[0]).normalize_or(DVec3::X);
            let v = normal.cross(u);
            let mut places: Vec<_> = (points.iter())
                .map(|point| DVec3::new((point - center).dot(u), (point - center).dot(v), 0.0))
                .collect();
            // The shaders take corners to run anticlockwise, which a mirror reverses.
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
