//! Shapes as the shaders hold them; `shaders/shape/rows.wgsl` shows the layout.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DQuat, DVec3, Vec3, Vec3Swizzles};

use super::hull::HullRows;
use super::numbers::wgsl_constants;
use crate::error::{Error, ErrorKind, Result};
use crate::math::tolerance::PADDING_NODE;
use crate::math::{Aabb3, DAabb, Isometry};
use crate::query::Part;
use crate::shape::{Composite, Core, Geometry, Probe, depth_first};

wgsl_constants!("shape/rows", pub(super) u32:
    POINT SEGMENT BOX CYLINDER CONE HULL TRIANGLE HALF_SPACE COMPOSITE
    KIND UPRIGHT FLIPPED ONE_SIDED IS_PART BOUNDS_INSIDE PATH HOLDS_MIDDLE HAS_TRIANGLES IS_FIELD);
wgsl_constants!("shape/rows", pub(super) usize: RECORD_ROWS NODE_ROWS MAX_CHILDREN);
wgsl_constants!("narrow/descend", usize: WALK_BUDGET);

/// A vector and a word, or four words.
pub(crate) type Row = [u32; 4];

pub(super) fn row(vector: DVec3, word: usize) -> Row {
    let [x, y, z] = vector.as_vec3().to_array().map(f32::to_bits);
    [x, y, z, word as u32]
}

fn flag(bit: u32, is_set: bool) -> u32 {
    if is_set { bit } else { 0 }
}

/// What decides the kernels that some shapes need.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Traits {
    /// A bit for each kind of leaf.
    kinds: u32,
    /// The rounds of `descend` that it takes to reach the leaves.
    pub walk_rounds: u32,
    /// Whether it has an inside that is no leaf.
    pub has_interior: bool,
    pub has_fields: bool,
}

impl Traits {
    /// Those of both together.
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
        self.kinds & 1 << HULL != 0
    }

    /// Whether some leaf has too many axes for `separating_axes`.
    pub(crate) fn has_many_axes(self) -> bool {
        self.kinds & (1 << HULL | 1 << CYLINDER | 1 << CONE) != 0
    }

    pub(super) fn is_only_for_level(self) -> bool {
        self.has_fields || self.kinds & 1 << HALF_SPACE != 0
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
    /// Gives up as soon as there are more than `most` rows.
    pub(super) fn new(geometry: &Geometry, most: usize) -> Result<Self> {
        if let Geometry::Composite(whole) = geometry
            && let Some(field) = whole.field_tiles()
        {
            let rows = composite_record(whole, HAS_TRIANGLES | IS_FIELD, field.depth()).to_vec();
            let traits = Traits {
                kinds: 1 << TRIANGLE,
                walk_rounds: 2,
                has_interior: true,
                has_fields: true,
            };
            return Ok(Self { rows, traits });
        }
        let mut leaves = Leaves::default();
        leaves.add_all(&Part::whole(geometry, &Isometry::IDENTITY), false, most)?;
        let has_interior = geometry.has_interior();
        let mut traits = Traits { kinds: leaves.kinds, has_interior, ..Traits::default() };
        let mut rows = Vec::new();
        if let Geometry::Composite(whole) = geometry {
            let flags = flag(HOLDS_MIDDLE, geometry.holds_its_middle())
                | flag(HAS_TRIANGLES, leaves.kinds & 1 << TRIANGLE != 0);
            // No point inside is farther than this from the surface above it.
            let depth = if has_interior { 4.0 * whole.local_aabb.half().length() } else { 0.0 };
            rows.extend(composite_record(whole, flags, depth));
            let nodes = leaves.write_tree(whole.extent.reach, &mut rows);
            traits.walk_rounds = if nodes <= WALK_BUDGET { 1 } else { 2 };
        } else {
            leaves.write([0], &mut rows);
        }
        check_rows(rows.len(), most)?;
        Ok(Self { rows, traits })
    }
}

/// With no tree yet.
fn composite_record(whole: &Composite, flags: u32, interior_depth: f64) -> [Row; RECORD_ROWS] {
    let aabb = whole.local_aabb;
    [
        row(aabb.center(), (COMPOSITE | flags) as usize),
        row(aabb.half(), (interior_depth as f32).to_bits() as usize),
        [0, 0, 0, 1f32.to_bits()],
        [0, (aabb.half().length() as f32).to_bits(), 0, 0],
    ]
}

pub(super) fn check_rows(rows: usize, most: usize) -> Result<()> {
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
    /// A bit for each kind.
    kinds: u32,
    has_segments: bool,
}

impl Leaves {
    /// Adds a leaf, or all those of a composite.
    fn add_all(&mut self, shape: &Part, is_flipped: bool, most: usize) -> Result<()> {
        let Some(whole) = shape.composite() else {
            check_rows(
                self.rows.len() + self.hull_rows.len() + NODE_ROWS * self.boxes.len(),
                most,
            )?;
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
                outcome = self.add_all(&shape.part(part, index), whole.is_flipped(index), most);
            }
            // A negative limit ends the search.
            if outcome.is_ok() { f64::INFINITY } else { -1.0 }
        });
        outcome
    }

    fn add(&mut self, leaf: &Part, is_flipped: bool) -> Result<()> {
        let flags = flag(IS_PART, leaf.is_part)
            | flag(ONE_SIDED, leaf.is_one_sided)
            | flag(BOUNDS_INSIDE, leaf.is_closed)
            | flag(FLIPPED, is_flipped)
            | flag(UPRIGHT, !leaf.is_part && leaf.geometry.is_upright())
            | (leaf.id.path & PATH);
        let (part, subpart) = (leaf.id.part as usize, leaf.id.subpart as usize);
        self.boxes.push(leaf.geometry.aabb(&leaf.frame).unwrap_or(DAabb::EMPTY).outward());
        if let Some(corners) = corners_of(leaf) {
            let [a, b, c] = corners.map(|corner| leaf.frame.point(corner));
            let tag = (TRIANGLE | flags) as usize;
            let [first, second] = leaf
                .corner_fronts
                .map(|front| leaf.frame.vector(front.as_dvec2().extend(0.0)).as_vec3().truncate());
            let fronts = [first.x, first.y, second.x, second.y].map(f32::to_bits);
            self.rows.extend([row(a, tag), row(b, part), row(c, subpart), fronts]);
            self.has_segments |= leaf.is_segment;
            self.kinds |= 1 << TRIANGLE;
            return Ok(());
        }
        let Record { kind, center, turn, half, radius, data } = self.record_of(&leaf.geometry)?;
        self.kinds |= 1 << kind;
        let rotation = (DQuat::from_mat3(&leaf.frame.rotation) * turn).normalize().as_quat();
        let size = match kind {
            CYLINDER | CONE => half.xy().length() + radius,
            HULL => {
                let around_extent = leaf.size() + center.distance(leaf.geometry.extent().center);
                (half.length() + radius).min(around_extent)
            }
            _ => half.length() + radius,
        };
        let [radius, size] = [radius, size].map(|length| (length as f32).to_bits());
        self.rows.extend([
            row(leaf.frame.point(center), (kind | flags) as usize),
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
                return Ok(Record::new(HALF_SPACE, DVec3::ZERO).along(normal));
            }
            Geometry::Composite(_) => unreachable!("a leaf has no parts"),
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
            Core::Triangle(_) | Core::Custom(_) | Core::Stretched { .. } => {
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
            let kind = if points.len() == 1 { POINT } else { SEGMENT };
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
        Record { center: middle, data, ..Record::new(HULL, aabb.half()) }
    }

    fn kind_is(&self, leaf: u32, kind: u32) -> bool {
        self.rows[RECORD_ROWS * leaf as usize][3] & KIND == kind
    }

    fn length_of(&self, leaf: u32) -> usize {
        RECORD_ROWS - usize::from(self.kind_is(leaf, TRIANGLE) && !self.has_segments)
    }

    /// Adds the records of the leaves, and then the hulls.
    fn write(&self, leaves: impl IntoIterator<Item = u32> + Clone, rows: &mut Vec<Row>) {
        let records: usize = leaves.clone().into_iter().map(|leaf| self.length_of(leaf)).sum();
        let hulls = rows.len() + records;
        for leaf in leaves {
            let start = rows.len();
            rows.extend(&self.rows[RECORD_ROWS * leaf as usize..][..self.length_of(leaf)]);
            if self.kind_is(leaf, HULL) {
                rows[start + 3][2] += (hulls - start) as u32;
            }
        }
        rows.extend(&self.hull_rows);
    }

    /// Adds the tree and the leaves to a composite's record. Returns the number of nodes.
    fn write_tree(&self, reach: f64, rows: &mut Vec<Row>) -> usize {
        let nodes = depth_first(self.boxes.iter().copied());
        rows[3][2] = (NODE_ROWS * nodes.len()) as u32;
        // The parts' own records are rounded too.
        let padding = Vec3::splat(PADDING_NODE * reach as f32);
        let mut next_record = rows.len() + NODE_ROWS * nodes.len();
        // The ancestors of the next node: each one's index, its last descendant's, and its children so far.
        let mut open = vec![(None, nodes.len(), 0)];
        for (index, node) in nodes.iter().enumerate() {
            while open.pop_if(|(_, last, _)| *last < index).is_some() {}
            let Some((parent, _, children)) = open.last_mut() else {
                unreachable!("the root stays open")
            };
            *children += 1;
            assert!(*children <= MAX_CHILDREN, "the shaders keep a byte for a node's children");
            let to_parent = parent.map_or(0, |parent| NODE_ROWS * (index - parent));
            let link = node.leaf.map_or(to_parent, |_| next_record - rows.len());
            match node.leaf {
                Some(leaf) => next_record += self.length_of(leaf),
                None => open.push((Some(index), index + node.descendants, 0)),
            }
            rows.push(row((node.aabb.min() - padding).into(), NODE_ROWS * (1 + node.descendants)));
            rows.push(row((node.aabb.max() + padding).into(), link));
        }
        self.write(nodes.iter().filter_map(|node| node.leaf), rows);
        nodes.len()
    }
}

/// The corners of a triangle, or the ends of a segment with the last twice.
fn corners_of(leaf: &Part) -> Option<[DVec3; 3]> {
    match *leaf.core()? {
        Core::Triangle(corners) => Some(corners),
        Core::Cuboid { half } if leaf.is_segment => Some([half, -half, -half]),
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

    /// With its y axis along a unit vector. One in the plane z = 0 turns it about z.
    fn along(self, axis: DVec3) -> Self {
        let side = 1f64.copysign(axis.y);
        let half_turn = if side < 0.0 { DQuat::from_xyzw(0.0, 0.0, 1.0, 0.0) } else { self.turn };
        let turn = DQuat::from_vec4((DVec3::Y * side).cross(axis).extend(1.0 + axis.y.abs()));
        Self { turn: turn.normalize() * half_turn, ..self }
    }
}
