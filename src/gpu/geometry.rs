//! Shapes as the shaders hold them; `shaders/shape/leaf.wgsl` shows the layout.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DQuat, DVec3, Vec3, Vec3Swizzles};

use super::hull::HullRows;
use crate::error::{Error, ErrorKind, Result};
use crate::math::{Aabb3, DAabb, Isometry};
use crate::query::{SubShape, any_leaf_near, holds_its_middle};
use crate::shape::{Core, Geometry, depth_first};

/// A vector and a word, or four words.
pub(crate) type Row = [u32; 4];

pub(super) fn row(vector: DVec3, word: usize) -> Row {
    let [x, y, z] = vector.as_vec3().to_array().map(f32::to_bits);
    [x, y, z, word as u32]
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Point,
    Segment,
    Box,
    Cylinder,
    Cone,
    Hull,
    Triangle,
    HalfSpace,
    Composite,
}

/// Bits of a tag.
const UPRIGHT: usize = 16;
const ONE_SIDED: usize = 32;
const IS_PART: usize = 64;
/// The rest are those of the hash of its indices below the outermost composite.
const PATH: usize = 0xffff_ff80;

/// A composite has no path, and uses this bit instead.
const HOLDS_MIDDLE: usize = 128;

const RECORD_ROWS: usize = 4;
const NODE_ROWS: usize = 2;

/// One shape's rows, of which the first are its record. They can be put anywhere.
#[derive(Debug)]
pub(crate) struct ShapeRows {
    pub rows: Vec<Row>,
    pub is_composite: bool,
    pub has_ground: bool,
    /// Whether it has a triangle or a segment, or is a half-space.
    pub is_only_for_level: bool,
}

impl ShapeRows {
    /// Gives up as soon as there are more than `most` rows.
    pub(crate) fn new(geometry: &Geometry, most: usize) -> Result<Self> {
        let ground_depth = ground_depth(geometry)?;
        let (mut leaves, mut outcome) = (Leaves::default(), Ok(()));
        let whole = [SubShape::whole(geometry, &Isometry::IDENTITY)];
        any_leaf_near(&whole, DVec3::ZERO, f64::INFINITY, &mut |leaf| {
            let rows = leaves.rows.len() + leaves.hull_rows.len() + NODE_ROWS * leaves.boxes.len();
            outcome = check_rows(rows, most).and_then(|()| leaves.add(leaf));
            outcome.is_err()
        });
        outcome?;
        let is_composite = whole[0].composite().is_some();
        let mut rows = Vec::new();
        match geometry.local_aabb().filter(|_| is_composite) {
            Some(aabb) => leaves.write_tree(aabb, geometry.extent().reach, &mut rows),
            None => leaves.write([0], &mut rows),
        }
        if is_composite && holds_its_middle(geometry) {
            rows[0][3] |= HOLDS_MIDDLE as u32;
        }
        rows[1][3] = (ground_depth as f32).to_bits();
        check_rows(rows.len(), most)?;
        let is_only_for_level = leaves.is_only_for_level || geometry.has_interior();
        Ok(Self { rows, is_composite, has_ground: ground_depth != 0.0, is_only_for_level })
    }
}

/// The shaders know no other interior than the ground of a whole height field.
fn ground_depth(geometry: &Geometry) -> Result<f64> {
    match geometry {
        Geometry::Composite(whole) if whole.has_interior() => {
            whole.ground_depth().ok_or_else(|| {
                let value = "a solid mesh, or a compound with one or with a height field";
                let remedy = "give the shaders a one-sided mesh, and each height field as a body";
                Error::invalid("shape", value, remedy)
            })
        }
        _ => Ok(0.0),
    }
}

pub(crate) fn check_rows(rows: usize, most: usize) -> Result<()> {
    if rows <= most {
        return Ok(());
    }
    let bytes = most * size_of::<Row>();
    let remedy = "use fewer parts, or a device with a larger `max_storage_buffer_binding_size`";
    let message = format!("the shapes are over this device's limit of {bytes} bytes: {remedy}");
    Err(Error::new(ErrorKind::BodyLimit, message))
}

/// The convex parts of a shape.
#[derive(Default)]
struct Leaves {
    /// Four for each, of which a triangle in 3D needs three. A hull's data is an offset into `hull_rows`.
    rows: Vec<Row>,
    boxes: Vec<Aabb3>,
    hull_rows: Vec<Row>,
    /// Each hull by its address and scale, with its offset and the box that it is centred in.
    hulls: HashMap<(usize, [u64; 3]), (usize, DAabb)>,
    is_only_for_level: bool,
    has_segments: bool,
}

impl Leaves {
    fn add(&mut self, leaf: &SubShape) -> Result<()> {
        let flag = |bit: usize, is_set: bool| if is_set { bit } else { 0 };
        let flags = flag(IS_PART, leaf.is_part)
            | flag(ONE_SIDED, leaf.is_one_sided)
            | flag(UPRIGHT, !leaf.is_part && leaf.geometry.is_upright())
            | (leaf.id.path as usize & PATH);
        let (part, subpart) = (leaf.id.part as usize, leaf.id.subpart as usize);
        self.boxes.push(leaf.geometry.aabb(&leaf.frame).unwrap_or(DAabb::EMPTY).outward());
        if let Some(corners) = corners_of(leaf) {
            let [a, b, c] = corners.map(|corner| leaf.frame.point(corner));
            let tag = Kind::Triangle as usize | flags;
            let [first, second] = leaf
                .corner_fronts
                .map(|front| leaf.frame.vector(front.as_dvec2().extend(0.0)).as_vec3().truncate());
            let fronts = [first.x, first.y, second.x, second.y].map(f32::to_bits);
            self.rows.extend([row(a, tag), row(b, part), row(c, subpart), fronts]);
            self.has_segments |= leaf.is_segment;
            self.is_only_for_level = true;
            return Ok(());
        }
        let Record { kind, center, turn, half, radius, data } = self.record_of(&leaf.geometry)?;
        self.is_only_for_level |= kind == Kind::HalfSpace;
        let rotation = (DQuat::from_mat3(&leaf.frame.rotation) * turn).normalize().as_quat();
        let size = match kind {
            Kind::Cylinder | Kind::Cone => half.xy().length(),
            Kind::Hull => {
                half.length().min(leaf.size() + center.distance(leaf.geometry.extent().center))
            }
            _ => half.length() + radius,
        };
        let [radius, size] = [radius, size].map(|length| (length as f32).to_bits());
        self.rows.extend([
            row(leaf.frame.point(center), kind as usize | flags),
            row(half, part),
            rotation.to_array().map(f32::to_bits),
            [radius, size, data as u32, subpart as u32],
        ]);
        Ok(())
    }

    fn record_of(&mut self, geometry: &Geometry) -> Result<Record> {
        let convex = match geometry {
            Geometry::Convex(convex) => convex,
            &Geometry::HalfSpace(normal) => {
                return Ok(Record::new(Kind::HalfSpace, DVec3::ZERO).along(normal));
            }
            Geometry::Composite(_) => unreachable!("a leaf has no parts"),
        };
        let record = match convex.core {
            Core::Point => Record::new(Kind::Point, DVec3::ZERO),
            Core::Segment { half_height } => Record::new(Kind::Segment, DVec3::Y * half_height),
            Core::Cuboid { half } => Record::new(Kind::Box, half),
            Core::Cylinder { radius, half_height } => {
                Record::new(Kind::Cylinder, DVec3::new(radius, half_height, radius))
            }
            Core::Cone { radius, half_height } => {
                Record::new(Kind::Cone, DVec3::new(radius, half_height, radius))
            }
            Core::Polygon(ref sides) => {
                let points: Vec<_> = sides.iter().map(|side| side.start.extend(0.0)).collect();
                let key = (Arc::as_ptr(sides).addr(), [0; 3]);
                self.hull(key, &points, convex.middle(), |center| HullRows::polygon(sides, center))
            }
            Core::Hull { ref polytope, scale } => {
                let scale = scale.unwrap_or(DVec3::ONE);
                let points: Vec<_> = polytope.map.points().iter().map(|p| p * scale).collect();
                let key = (Arc::as_ptr(polytope).addr(), scale.to_array().map(f64::to_bits));
                self.hull(key, &points, convex.middle(), |center| {
                    HullRows::polytope(polytope, scale, center)
                })
            }
            _ => {
                let value = "custom, or curved and scaled unevenly";
                return Err(Error::invalid("shape", value, "give the shaders its convex hull"));
            }
        };
        Ok(Record { radius: convex.radius, ..record })
    }

    fn hull(
        &mut self,
        key: (usize, [u64; 3]),
        points: &[DVec3],
        middle: DVec3,
        rows: impl FnOnce(DVec3) -> HullRows,
    ) -> Record {
        if let [start] | [start, _] = *points {
            let along = (points[points.len() - 1] - start) / 2.0;
            let kind = if points.len() == 1 { Kind::Point } else { Kind::Segment };
            let record = Record::new(kind, DVec3::Y * along.length());
            return Record { center: start + along, ..record.along(along.normalize_or(DVec3::Y)) };
        }
        let &mut (data, aabb) = self.hulls.entry(key).or_insert_with(|| {
            let data = self.hull_rows.len();
            let half =
                points.iter().map(|point| (point - middle).abs()).fold(DVec3::ZERO, DVec3::max);
            rows(middle).write(&mut self.hull_rows);
            (data, DAabb::around(middle, half))
        });
        Record { center: middle, data, ..Record::new(Kind::Hull, aabb.half()) }
    }

    fn kind_is(&self, leaf: u32, kind: Kind) -> bool {
        self.rows[RECORD_ROWS * leaf as usize][3] % UPRIGHT as u32 == kind as u32
    }

    fn length_of(&self, leaf: u32) -> usize {
        RECORD_ROWS - usize::from(self.kind_is(leaf, Kind::Triangle) && !self.has_segments)
    }

    /// Adds the records of the leaves, and then the hulls.
    fn write(&self, leaves: impl IntoIterator<Item = u32> + Clone, rows: &mut Vec<Row>) {
        let records: usize = leaves.clone().into_iter().map(|leaf| self.length_of(leaf)).sum();
        let hulls = rows.len() + records;
        for leaf in leaves {
            let start = rows.len();
            rows.extend(&self.rows[RECORD_ROWS * leaf as usize..][..self.length_of(leaf)]);
            if self.kind_is(leaf, Kind::Hull) {
                rows[start + 3][2] += (hulls - start) as u32;
            }
        }
        rows.extend(&self.hull_rows);
    }

    fn write_tree(&self, aabb: DAabb, reach: f64, rows: &mut Vec<Row>) {
        let nodes = depth_first(self.boxes.iter().copied());
        let size = (aabb.half().length() as f32).to_bits();
        rows.extend([
            row(aabb.center(), Kind::Composite as usize),
            row(aabb.half(), 0),
            [0, 0, 0, 1f32.to_bits()],
            [0, size, (NODE_ROWS * nodes.len()) as u32, 0],
        ]);
        // The parts' own records are rounded too.
        let padding = Vec3::splat(4.0 * f32::EPSILON * reach as f32);
        let mut next_record = rows.len() + NODE_ROWS * nodes.len();
        for node in &nodes {
            let to_leaf = node.leaf.map_or(0, |_| next_record - rows.len());
            next_record += node.leaf.map_or(0, |leaf| self.length_of(leaf));
            rows.push(row((node.aabb.min() - padding).into(), NODE_ROWS * (1 + node.descendants)));
            rows.push(row((node.aabb.max() + padding).into(), to_leaf));
        }
        self.write(nodes.iter().filter_map(|node| node.leaf), rows);
    }
}

/// The corners of a triangle, or the ends of a segment with the last twice.
fn corners_of(leaf: &SubShape) -> Option<[DVec3; 3]> {
    match *leaf.core()? {
        Core::Triangle(corners) => Some(corners),
        Core::Cuboid { half } if leaf.is_segment => Some([half, -half, -half]),
        _ => None,
    }
}

/// A convex shape in its own frame.
struct Record {
    kind: Kind,
    center: DVec3,
    turn: DQuat,
    half: DVec3,
    radius: f64,
    data: usize,
}

impl Record {
    fn new(kind: Kind, half: DVec3) -> Self {
        Self { kind, center: DVec3::ZERO, turn: DQuat::IDENTITY, half, radius: 0.0, data: 0 }
    }

    /// With its y axis along a unit vector. One in the plane z = 0 turns it about z.
    fn along(self, axis: DVec3) -> Self {
        let side = 1f64.copysign(axis.y);
        let half_turn = if side < 0.0 { DQuat::from_xyzw(0.0, 0.0, 1.0, 0.0) } else { self.turn };
        let turn = DQuat::from_vec4((DVec3::Y * side).cross(axis).extend(1.0 + axis.y.abs()));
        Self { turn: turn.normalize() * half_turn, ..self }
    }
}
