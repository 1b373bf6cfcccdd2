//! Shapes as the shaders hold them; `shaders/shape/rows.wgsl` shows the layout.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DQuat, DVec3, Vec3, Vec3Swizzles};

use super::hull::HullRows;
use super::numbers::wgsl_constants;
use super::rows::{Row, check_rows, row};
use crate::error::{Error, Result};
use crate::math::tolerance::PADDING_NODE;
use crate::math::{Aabb3, DAabb, Isometry};
use crate::query::Part;
use crate::shape::{Composite, Core, Geometry, Probe, depth_first};

wgsl_constants!("shape/rows", pub(super) u32:
    POINT SEGMENT BOX CYLINDER CONE HULL TRIANGLE HALF_SPACE COMPOSITE
    KIND UPRIGHT FLIPPED ONE_SIDED IS_PART BOUNDS_INSIDE PATH HOLDS_MIDDLE HAS_TRIANGLES IS_FIELD);
wgsl_constants!("shape/rows", pub(super) usize: RECORD_ROWS NODE_ROWS MAX_CHILDREN);
wgsl_constants!("narrow/descend", usize: WALK_BUDGET);

fn flag(bit: u32, is_set: bool) -> u32 {
    if is_set { bit } else { 0 }
}

/// What decides the kernels that some shapes need.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Traits {
    /// A bit for each kind of part.
    kinds: u32,
    /// The rounds of `descend` that it takes to reach the parts.
    pub walk_rounds: u32,
    /// Whether it has an inside that belongs to no part.
    pub has_interior: bool,
    pub has_fields: bool,
}

impl Traits {
    /// The traits of both sets of shapes together.
    pub(crate) fn with(self, other: Self) -> Self {
        Self {
            kinds: self.kinds | other.kinds,
            walk_rounds: self.walk_rounds.max(other.walk_rounds),
            has_interior: self.has_interior || other.has_interior,
            has_fields: self.has_fields || other.has_fields,
        }
    }

    pub(crate) fn has_more_than_spheres(self) -> bool {
        self.kinds & !(1 << POINT) != 0
    }

    pub(crate) fn has_hulls(self) -> bool {
        self.kinds & (1 << HULL) != 0
    }

    /// Whether some part has too many axes for `separating_axes`.
    pub(crate) fn has_many_axes(self) -> bool {
        self.kinds & (1 << HULL | 1 << CYLINDER | 1 << CONE) != 0
    }

    pub(super) fn is_only_for_level(self) -> bool {
        self.has_fields || self.kinds & (1 << HALF_SPACE) != 0
    }
}

/// One shape's rows, of which the first are its record. They can be put anywhere. A height field has only that
/// record here, and `field` lays out the rest.
#[derive(Debug)]
pub(super) struct ShapeRows {
    pub rows: Vec<Row>,
    pub traits: Traits,
}

impl ShapeRows {
    /// Gives up as soon as there are more than `max_rows`.
    pub(super) fn new(geometry: &Geometry, max_rows: usize) -> Result<Self> {
        if let Geometry::Composite(whole) = geometry
            && let Some(field) = whole.field_tiles()
        {
            return Ok(Self::of_field(whole, field.depth()));
        }
        let mut parts = Parts::default();
        parts.add_all(&Part::whole(geometry, &Isometry::IDENTITY), false, max_rows)?;
        let has_interior = geometry.has_interior();
        let mut traits = Traits { kinds: parts.kinds, has_interior, ..Traits::default() };
        let mut rows = Vec::new();
        if let Geometry::Composite(whole) = geometry {
            let flags = flag(HOLDS_MIDDLE, geometry.holds_its_middle())
                | flag(HAS_TRIANGLES, parts.kinds & (1 << TRIANGLE) != 0);
            // No point inside is farther than this from the surface above it.
            let depth = if has_interior { 4.0 * whole.local_aabb.half().length() } else { 0.0 };
            rows.extend(composite_record(whole, flags, depth));
            let nodes = parts.write_tree(whole.extent.reach, &mut rows);
            traits.walk_rounds = if nodes <= WALK_BUDGET { 1 } else { 2 };
        } else {
            parts.write([0], &mut rows);
        }
        check_rows(rows.len(), max_rows)?;
        Ok(Self { rows, traits })
    }

    fn of_field(whole: &Composite, depth: f64) -> Self {
        let rows = composite_record(whole, HAS_TRIANGLES | IS_FIELD, depth).to_vec();
        let traits =
            Traits { kinds: 1 << TRIANGLE, walk_rounds: 2, has_interior: true, has_fields: true };
        Self { rows, traits }
    }
}

/// The record of a composite, with the length of its tree left at 0.
fn composite_record(whole: &Composite, flags: u32, interior_depth: f64) -> [Row; RECORD_ROWS] {
    let aabb = whole.local_aabb;
    [
        row(aabb.center(), (COMPOSITE | flags) as usize),
        row(aabb.half(), (interior_depth as f32).to_bits() as usize),
        [0, 0, 0, 1f32.to_bits()],
        [0, (aabb.half().length() as f32).to_bits(), 0, 0],
    ]
}

/// The convex parts of a shape.
#[derive(Default)]
struct Parts {
    /// A record of four rows for each part, of which a triangle in 3D needs three. A hull's data is an offset into
    /// `hull_rows`.
    rows: Vec<Row>,
    boxes: Vec<Aabb3>,
    hull_rows: Vec<Row>,
    /// The hulls in `hull_rows`, which several parts may share.
    hulls: HashMap<HullKey, StoredHull>,
    /// A bit for each kind.
    kinds: u32,
    has_segments: bool,
}

#[derive(PartialEq, Eq, Hash)]
struct HullKey {
    address: usize,
    scale_bits: [u64; 3],
}

struct StoredHull {
    /// Its first row in [`Parts::hull_rows`].
    offset: usize,
    /// The half extents of the box about its middle that holds it.
    half: DVec3,
}

/// A node whose descendants are being written.
struct Ancestor {
    /// `None` for the parent of the top nodes, which has no rows of its own.
    index: Option<usize>,
    last_descendant: usize,
    children: usize,
}

impl Parts {
    /// Adds a convex part, or all those of a composite.
    fn add_all(&mut self, shape: &Part, is_flipped: bool, max_rows: usize) -> Result<()> {
        let Some(whole) = shape.composite() else {
            let rows = self.rows.len() + self.hull_rows.len() + NODE_ROWS * self.boxes.len();
            check_rows(rows, max_rows)?;
            return self.add(shape, is_flipped);
        };
        if whole.field_tiles().is_some() {
            let remedy = "give the shaders each height field as a body";
            return Err(Error::invalid("shape", "a compound with a height field", remedy));
        }
        // The shaders find the inside by counting crossings, which is right only for a closed mesh.
        if whole.has_holes() {
            let remedy =
                "give the shaders its `convex_decomposition`, or a plain `mesh` of its surface";
            return Err(Error::invalid("shape", "a solid mesh with holes", remedy));
        }
        let mut outcome = Ok(());
        whole.near(&Probe::point(DVec3::ZERO), f64::INFINITY, &mut |part, index, _| {
            if outcome.is_ok() {
                outcome = self.add_all(&shape.part(part, index), whole.is_flipped(index), max_rows);
            }
            // A negative limit ends the search.
            if outcome.is_ok() { f64::INFINITY } else { -1.0 }
        });
        outcome
    }

    fn add(&mut self, part: &Part, is_flipped: bool) -> Result<()> {
        debug_assert_eq!(self.rows.len(), RECORD_ROWS * self.boxes.len());
        let flags = flag(IS_PART, part.is_part)
            | flag(ONE_SIDED, part.is_one_sided)
            | flag(BOUNDS_INSIDE, part.is_closed)
            | flag(FLIPPED, is_flipped)
            | flag(UPRIGHT, !part.is_part && part.geometry.is_upright())
            | (part.id.path & PATH);
        self.boxes.push(part.geometry.aabb(&part.frame).unwrap_or(DAabb::EMPTY).outward());
        if let Some(corners) = corners_of(part) {
            self.add_triangle(part, corners, flags);
            return Ok(());
        }
        self.add_solid(part, flags)
    }

    /// In 2D the part is a segment.
    fn add_triangle(&mut self, part: &Part, corners: [DVec3; 3], flags: u32) {
        let [a, b, c] = corners.map(|corner| part.frame.point(corner));
        let [first, second] = part
            .corner_fronts
            .map(|front| part.frame.vector(front.as_dvec2().extend(0.0)).as_vec3());
        self.rows.extend([
            row(a, (TRIANGLE | flags) as usize),
            row(b, part.id.part as usize),
            row(c, part.id.subpart as usize),
            [first.x, first.y, second.x, second.y].map(f32::to_bits),
        ]);
        self.has_segments |= part.is_segment;
        self.kinds |= 1 << TRIANGLE;
    }

    fn add_solid(&mut self, part: &Part, flags: u32) -> Result<()> {
        let Record { kind, center, turn, half, radius, data } = self.record_of(&part.geometry)?;
        self.kinds |= 1 << kind;
        let rotation = (DQuat::from_mat3(&part.frame.rotation) * turn).normalize().as_quat();
        // The radius of a sphere about the centre that holds the part.
        let size = match kind {
            CYLINDER | CONE => half.xy().length() + radius,
            HULL => {
                let around_extent = part.size() + center.distance(part.geometry.extent().center);
                (half.length() + radius).min(around_extent)
            }
            _ => half.length() + radius,
        };
        let [radius, size] = [radius, size].map(|length| (length as f32).to_bits());
        self.rows.extend([
            row(part.frame.point(center), (kind | flags) as usize),
            row(half, part.id.part as usize),
            rotation.to_array().map(f32::to_bits),
            [radius, size, data as u32, part.id.subpart],
        ]);
        Ok(())
    }

    fn record_of(&mut self, geometry: &Geometry) -> Result<Record> {
        let convex = match geometry {
            Geometry::Convex(convex) => convex,
            &Geometry::HalfSpace(normal) => {
                return Ok(Record::new(HALF_SPACE, DVec3::ZERO).along(normal));
            }
            Geometry::Composite(_) => unreachable!("a part is not a composite"),
        };
        let record = match convex.core {
            Core::Point => Record::new(POINT, DVec3::ZERO),
            Core::Segment { half_height } => Record::new(SEGMENT, DVec3::Y * half_height),
            Core::Cuboid { half } => Record::new(BOX, half),
            Core::Cylinder { radius, half_height } => {
                Record::new(CYLINDER, DVec3::new(radius, half_height, radius))
            }
            Core::Cone { radius, half_height } => {
                Record::new(CONE, DVec3::new(radius, half_height, radius))
            }
            Core::Polygon(ref sides) => {
                let points: Vec<_> = sides.iter().map(|side| side.start.extend(0.0)).collect();
                let key = HullKey { address: Arc::as_ptr(sides).addr(), scale_bits: [0; 3] };
                self.hull(key, &points, convex.middle(), |center| HullRows::polygon(sides, center))
            }
            Core::Hull { ref polytope, scale } => {
                let scale = scale.unwrap_or(DVec3::ONE);
                let points: Vec<_> = polytope.map.points().iter().map(|p| p * scale).collect();
                let scale_bits = scale.to_array().map(f64::to_bits);
                let key = HullKey { address: Arc::as_ptr(polytope).addr(), scale_bits };
                self.hull(key, &points, convex.middle(), |center| {
                    HullRows::polytope(polytope, scale, center)
                })
            }
            Core::Triangle(_) | Core::Custom(_) | Core::Stretched { .. } => {
                let value = "custom, or curved and scaled unevenly";
                return Err(Error::invalid("shape", value, "give the shaders its convex hull"));
            }
        };
        Ok(Record { radius: convex.radius, ..record })
    }

    /// The record of a hull, whose `rows` are added unless they have been. One or two points make a point or a segment.
    fn hull(
        &mut self,
        key: HullKey,
        points: &[DVec3],
        middle: DVec3,
        rows: impl FnOnce(DVec3) -> HullRows,
    ) -> Record {
        if let [start] | [start, _] = *points {
            let along = (points[points.len() - 1] - start) / 2.0;
            let kind = if points.len() == 1 { POINT } else { SEGMENT };
            let record = Record::new(kind, DVec3::Y * along.length());
            return Record { center: start + along, ..record.along(along.normalize_or(DVec3::Y)) };
        }
        let stored = self.hulls.entry(key).or_insert_with(|| {
            let offset = self.hull_rows.len();
            let half =
                points.iter().map(|point| (point - middle).abs()).fold(DVec3::ZERO, DVec3::max);
            rows(middle).write(&mut self.hull_rows);
            StoredHull { offset, half: DAabb::around(middle, half).half() }
        });
        Record { center: middle, data: stored.offset, ..Record::new(HULL, stored.half) }
    }

    fn kind_of(&self, part: u32) -> u32 {
        self.rows[RECORD_ROWS * part as usize][3] & KIND
    }

    /// The number of rows that a part's record takes on the device.
    fn length_of(&self, part: u32) -> usize {
        RECORD_ROWS - usize::from(self.kind_of(part) == TRIANGLE && !self.has_segments)
    }

    /// Adds the records of these parts, and then the hulls.
    fn write(&self, parts: impl IntoIterator<Item = u32> + Clone, rows: &mut Vec<Row>) {
        let records: usize = parts.clone().into_iter().map(|part| self.length_of(part)).sum();
        let hulls = rows.len() + records;
        for part in parts {
            let start = rows.len();
            rows.extend(&self.rows[RECORD_ROWS * part as usize..][..self.length_of(part)]);
            if self.kind_of(part) == HULL {
                // The offset of its hull becomes one from this record.
                rows[start + 3][2] += (hulls - start) as u32;
            }
        }
        rows.extend(&self.hull_rows);
    }

    /// Adds the tree and the parts to a composite's record. Returns the number of nodes.
    fn write_tree(&self, reach: f64, rows: &mut Vec<Row>) -> usize {
        debug_assert_eq!(rows.len(), RECORD_ROWS);
        let nodes = depth_first(self.boxes.iter().copied());
        rows[3][2] = (NODE_ROWS * nodes.len()) as u32;
        // The nodes are padded, as the parts' own records are rounded too.
        let padding = Vec3::splat(PADDING_NODE * reach as f32);
        let mut next_record = rows.len() + NODE_ROWS * nodes.len();
        let mut ancestors =
            vec![Ancestor { index: None, last_descendant: nodes.len(), children: 0 }];
        for (index, node) in nodes.iter().enumerate() {
            while ancestors.pop_if(|ancestor| ancestor.last_descendant < index).is_some() {}
            let parent = ancestors.last_mut().expect("the first ancestor has every node below it");
            parent.children += 1;
            assert!(
                parent.children <= MAX_CHILDREN,
                "the shaders keep a byte for a node's children"
            );
            // A leaf links forward to its part's record, and any other node back to its parent.
            let link = if let Some(part) = node.leaf {
                let to_record = next_record - rows.len();
                next_record += self.length_of(part);
                to_record
            } else {
                let to_parent = parent.index.map_or(0, |parent| NODE_ROWS * (index - parent));
                let last_descendant = index + node.descendants;
                ancestors.push(Ancestor { index: Some(index), last_descendant, children: 0 });
                to_parent
            };
            rows.push(row((node.aabb.min() - padding).into(), NODE_ROWS * (1 + node.descendants)));
            rows.push(row((node.aabb.max() + padding).into(), link));
        }
        self.write(nodes.iter().filter_map(|node| node.leaf), rows);
        debug_assert_eq!(rows.len(), next_record + self.hull_rows.len());
        nodes.len()
    }
}

/// The corners of a triangle, or the ends of a segment with the last twice.
fn corners_of(part: &Part) -> Option<[DVec3; 3]> {
    match *part.core()? {
        Core::Triangle(corners) => Some(corners),
        Core::Cuboid { half } if part.is_segment => Some([half, -half, -half]),
        _ => None,
    }
}

/// A convex shape in its own frame.
struct Record {
    kind: u32,
    center: DVec3,
    turn: DQuat,
    half: DVec3,
    radius: f64,
    data: usize,
}

impl Record {
    fn new(kind: u32, half: DVec3) -> Self {
        Self { kind, center: DVec3::ZERO, turn: DQuat::IDENTITY, half, radius: 0.0, data: 0 }
    }

    /// Turns the record's y axis to a unit vector. If that is in the plane z = 0, the rotation is about z.
    fn along(self, axis: DVec3) -> Self {
        let side = 1f64.copysign(axis.y);
        let half_turn = if side < 0.0 { DQuat::from_xyzw(0.0, 0.0, 1.0, 0.0) } else { self.turn };
        let turn = DQuat::from_vec4((DVec3::Y * side).cross(axis).extend(1.0 + axis.y.abs()));
        Self { turn: turn.normalize() * half_turn, ..self }
    }
}
