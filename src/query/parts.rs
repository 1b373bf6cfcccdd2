//! A shape, or a part of one, with its frame and what it must know of the shape around it.

use std::borrow::Cow;

use glam::{DMat3, DVec3, Vec2};

use crate::math::Isometry;
use crate::math::tolerance::WELD;
use crate::shape::{Composite, Convex, Core, Geometry, PartGeometry, Placed};

/// Names a part. Parts are listed in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PartId {
    /// Its shape, among several that make one surface.
    pub body: u32,
    /// Its index in the outermost composite.
    pub part: u32,
    /// Its index in the innermost one.
    pub subpart: u32,
    /// A hash of its indices below the outermost, or 0 if it has none. It also tells apart the
    /// walls that share the number of a height field's triangle.
    pub path: u32,
}

/// Names one convex part of a shape, in the result of
/// [`Posed::touching_parts`](crate::Posed::touching_parts). Indices sort by part, then by subpart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PartIndex {
    part: u32,
    subpart: u32,
}

impl PartIndex {
    pub(super) fn of(id: PartId) -> Self {
        Self { part: id.part, subpart: id.subpart }
    }

    /// The part of a compound or polygon, or the triangle of a mesh. It is 0 for a convex shape.
    #[inline]
    pub fn part(&self) -> u32 {
        self.part
    }

    /// If the part has parts of its own, the index in the innermost of them, such as the triangle
    /// of a mesh inside a compound. Otherwise it equals [`part`](Self::part).
    #[inline]
    pub fn subpart(&self) -> u32 {
        self.subpart
    }
}

/// Mixes the bits of a path. It is a prime near 2³² divided by the golden ratio.
const PATH_MULTIPLIER: u32 = 0x9e37_79b1;

/// Where a wall's number goes in its path. The shaders keep only the higher bits of that.
const WALL_SHIFT: u32 = 8;

/// A shape, or a part of one.
#[derive(Clone)]
pub(crate) struct Part<'a> {
    pub geometry: Cow<'a, Geometry>,
    pub frame: Isometry,
    pub id: PartId,
    /// The shape whose part it is, or else itself.
    pub root: &'a Geometry,
    /// The outline of the polygon that it is a part of, in the same frame.
    pub outline: Option<&'a Composite>,
    /// The middle of the root's bounding sphere, in this frame.
    root_center: DVec3,
    /// The sum of the single-precision offsets that place it beside its neighbours.
    offset: f64,
    /// Whether it may have neighbours.
    pub is_joined: bool,
    /// Whether it is a part of a composite, rather than a whole shape.
    pub is_part: bool,
    /// Whether it is a part of a part.
    pub is_nested: bool,
    /// Whether it is a triangle or a segment that collides only from its front.
    pub is_one_sided: bool,
    /// Whether it is a triangle of a solid mesh.
    pub is_closed: bool,
    /// Whether it is a polyline's: a rectangle with no height, whose front is along its own Y axis.
    pub is_segment: bool,
    /// For a one-sided segment, the fronts of its neighbours at +X and at -X, in its own frame.
    /// Where it has none, or the corner is concave, this is its own front.
    pub corner_fronts: [Vec2; 2],
}

impl<'a> Part<'a> {
    #[inline]
    pub fn whole(geometry: &'a Geometry, frame: &Isometry) -> Self {
        Self {
            geometry: Cow::Borrowed(geometry),
            frame: *frame,
            id: PartId::default(),
            root: geometry,
            outline: None,
            root_center: geometry.extent().center,
            offset: 0.0,
            is_joined: matches!(geometry, Geometry::Composite(_)),
            is_part: false,
            is_nested: false,
            is_one_sided: false,
            is_closed: false,
            is_segment: false,
            corner_fronts: [Vec2::Y; 2],
        }
    }

    /// One of several shapes that make one surface, at this `position` in the world.
    pub fn joined(self, body: usize, position: DVec3) -> Self {
        let id = PartId { body: body as u32, ..self.id };
        Self { id, offset: position.length(), is_joined: true, ..self }
    }

    /// A whole shape, with another geometry in its place.
    pub fn with_geometry(&self, geometry: &'a Geometry) -> Self {
        debug_assert!(!self.is_part);
        let whole = Self::whole(geometry, &self.frame);
        let is_joined = whole.is_joined || self.offset > 0.0 || self.id.body > 0;
        Self { id: self.id, offset: self.offset, is_joined, ..whole }
    }

    /// The id of this composite's part with that `index`.
    #[inline(always)]
    pub fn part_id(&self, index: u32) -> PartId {
        if self.is_part {
            let path = self.id.path.rotate_left(15).wrapping_add(index).wrapping_add(1);
            PartId { subpart: index, path: path.wrapping_mul(PATH_MULTIPLIER), ..self.id }
        } else {
            PartId { part: index, subpart: index, ..self.id }
        }
    }

    /// A part that a search of this composite has lent out.
    #[inline(always)]
    pub fn part(&self, part: PartGeometry<'a>, index: u32) -> Self {
        let mut id = self.part_id(index);
        let mut frame = self.frame;
        let mut root_center = self.root_center;
        let mut offset = self.offset;
        let mut corner_fronts = [Vec2::Y; 2];
        let mut place_at = |inner: &Isometry| {
            frame = frame.outer(inner);
            root_center = inner.local_point(root_center);
            offset += inner.position.length();
        };
        let triangle = |corners| Cow::Owned(Geometry::Convex(Convex::triangle(corners)));
        let (geometry, is_one_sided) = match part {
            PartGeometry::Triangle { corners, one_sided } => (triangle(corners), one_sided),
            PartGeometry::Wall { corners, number } => {
                id.path ^= (number + 1) << WALL_SHIFT;
                (triangle(corners), true)
            }
            PartGeometry::Placed(geometry, inner) => {
                place_at(inner);
                (Cow::Borrowed(geometry), false)
            }
            PartGeometry::Segment { ends, one_sided, beyond } => {
                let (segment, inner) = as_rectangle(ends);
                if one_sided {
                    corner_fronts = convex_fronts(beyond, &inner);
                }
                place_at(&inner);
                (Cow::Owned(segment), one_sided)
            }
            PartGeometry::Voxel(geometry, center) => {
                frame.position = frame.point(center);
                root_center -= center;
                offset += center.length();
                (Cow::Borrowed(geometry), false)
            }
        };
        Self {
            geometry,
            frame,
            id,
            root: self.root,
            outline: self.composite().and_then(Composite::outline),
            root_center,
            offset,
            is_joined: true,
            is_part: true,
            is_nested: self.is_part,
            is_one_sided,
            is_closed: is_one_sided && self.composite().is_some_and(Composite::is_closed),
            is_segment: matches!(part, PartGeometry::Segment { .. }),
            corner_fronts,
        }
    }

    /// The half-space that stands for this solid, or for the polygon that this is a part of, at a
    /// point of its surface.
    pub fn tangent(&self, id: PartId, point: DVec3, outward: DVec3) -> Self {
        Self {
            geometry: Cow::Owned(Geometry::HalfSpace(outward)),
            frame: Isometry { position: self.frame.point(point), ..self.frame },
            id,
            root_center: self.root_center - point,
            offset: self.offset + point.length(),
            is_part: true,
            is_nested: if self.composite().is_some() { self.is_part } else { self.is_nested },
            ..self.clone()
        }
    }

    /// Whether it is a half-space within a shape, as [`Self::tangent`] makes.
    #[inline(always)]
    pub fn is_tangent(&self) -> bool {
        self.is_part && matches!(*self.geometry, Geometry::HalfSpace(_))
    }

    /// Whether it is a 2D part, other than a half-space.
    #[inline]
    pub fn is_planar(&self) -> bool {
        self.placed().is_some_and(|shape| shape.convex.planar)
    }

    /// Whether it is a triangle or a segment, and so has no inside.
    #[inline(always)]
    pub fn is_thin(&self) -> bool {
        self.is_segment || self.triangle().is_some()
    }

    #[inline(always)]
    pub fn composite(&self) -> Option<&'a Composite> {
        match self.geometry {
            Cow::Borrowed(Geometry::Composite(whole)) => Some(whole),
            _ => None,
        }
    }

    /// The convex shape and its frame. `None` for a composite or a half-space.
    #[inline(always)]
    pub fn placed(&self) -> Option<Placed<'_>> {
        let Geometry::Convex(convex) = &*self.geometry else { return None };
        Some(Placed { convex, frame: &self.frame })
    }

    #[inline(always)]
    pub fn core(&self) -> Option<&Core> {
        Some(&self.placed()?.convex.core)
    }

    #[inline(always)]
    pub fn triangle(&self) -> Option<&[DVec3; 3]> {
        let Core::Triangle(corners) = self.core()? else { return None };
        Some(corners)
    }

    /// A point well inside a convex part.
    #[inline]
    pub fn middle(&self) -> Option<DVec3> {
        Some(self.frame.point(self.placed()?.convex.middle()))
    }

    /// The middle of the whole shape that this is or is a part of. A half-space has none.
    #[inline]
    pub fn body_middle(&self) -> Option<DVec3> {
        match self.root {
            Geometry::Composite(_) => Some(self.frame.point(self.root_center)),
            _ => self.middle(),
        }
    }

    #[inline(always)]
    pub fn size(&self) -> f64 {
        self.geometry.extent().size
    }

    /// How far rounding may have moved it from a neighbour that it was meant to be flush with.
    #[inline(always)]
    pub fn weld(&self) -> f64 {
        let reach = self.geometry.extent().reach;
        WELD * (self.offset + if reach.is_finite() { reach } else { 0.0 })
    }
}

/// A segment as a rectangle with no height, and the frame that has the segment's front along Y.
fn as_rectangle([from, to]: [DVec3; 2]) -> (Geometry, Isometry) {
    let (back, length) = (from - to).normalize_and_length();
    let rotation = DMat3::from_cols(back, DVec3::new(0.0 - back.y, back.x, 0.0), DVec3::Z);
    let rectangle = Convex::new(Core::Cuboid { half: DVec3::X * (length / 2.0) }, 0.0, true);
    (Geometry::Convex(rectangle), Isometry { rotation, position: from.midpoint(to) })
}

/// See [`Part::corner_fronts`]. The neighbours go on from a segment at `frame` along `beyond`.
fn convex_fronts(beyond: [Vec2; 2], frame: &Isometry) -> [Vec2; 2] {
    let front = |onward: Vec2, sign: f32| {
        let onward = frame.local_vector(onward.as_dvec2().extend(0.0)).truncate();
        if onward.y < 0.0 { onward.normalize().perp().as_vec2() * sign } else { Vec2::Y }
    };
    [front(beyond[0], 1.0), front(beyond[1], -1.0)]
}
