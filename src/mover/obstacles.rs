//! The convex parts around a moving shape, which are gathered once for all the queries of a move.
//!
//! Each part keeps a plane that separates it from the shape. The shape never turns, so that plane
//! holds for the whole move, and rules the part out of most casts with two dot products.

use glam::{DMat3, DVec3};

use super::params::Stance;
use super::skin::Skin;
use crate::math::{DAabb, Isometry, by_value};
use crate::query::{ClosestPoints, Crossing, Line, Part, PartId, PartPair, point, within};
use crate::shape::Probe;
use crate::world::BodyId;

/// In skins. Parts are gathered this much farther than the move should need.
const GATHER_PADDING: f64 = 16.0;

#[derive(Clone)]
pub(super) struct NearBody<'a> {
    pub id: BodyId,
    pub is_static: bool,
    pub whole: Part<'a>,
}

/// Appends the bodies whose bounds meet a box, in order.
type FindBodies<'a> = &'a dyn Fn(DAabb, &mut Vec<NearBody<'a>>);

/// Where the shape hits a part.
#[derive(Clone, Copy)]
pub(super) struct PartHit {
    /// How far the shape gets.
    pub distance: f64,
    /// It points out of the part.
    pub normal: DVec3,
    pub point: DVec3,
    /// How high the part reaches.
    pub top: f64,
    pub body: BodyId,
    pub id: PartId,
}

/// A part that is near the shape.
#[derive(Clone, Copy)]
pub(super) struct NearPart {
    /// Its index in [`Obstacles::list`].
    pub index: usize,
    /// The shape is a, and the part is b.
    pub nearest: ClosestPoints,
}

pub(super) struct Obstacle<'a> {
    pub part: Part<'a>,
    /// The index of its body in [`Obstacles::bodies`].
    pub body: usize,
    /// Whether it has one side and is not the surface of a solid.
    pub is_one_way: bool,
    pub aabb: DAabb,
    /// It is found when a query first needs it.
    pub plane: Option<SeparatingPlane>,
}

/// A plane that the shape's origin must cross before the shape can touch a part.
#[derive(Clone, Copy)]
pub(super) struct SeparatingPlane {
    /// It points from the part to the shape.
    normal: DVec3,
    offset: f64,
}

impl SeparatingPlane {
    pub fn between(shape: &Part, part: &Part, normal: DVec3) -> Self {
        let shape_reach = shape.top(-normal) + shape.frame.position.dot(normal);
        Self { normal, offset: part.top(normal) + shape_reach }
    }

    /// The shape at `position` is at least this far from the part.
    pub fn gap(&self, position: DVec3) -> f64 {
        self.normal.dot(position) - self.offset
    }
}

impl Obstacle<'_> {
    /// The direction in which the shape was last found to be clear of this part.
    pub fn separating_normal(&self) -> Option<DVec3> {
        self.plane.map(|plane| plane.normal)
    }

    /// Finds the closest points of the shape and this part, and renews the plane from them.
    pub fn measure(&mut self, shape: &Part) -> Option<ClosestPoints> {
        let nearest = PartPair::new([shape, &self.part])?.rough_contact(f64::INFINITY)?;
        self.plane = Some(SeparatingPlane::between(shape, &self.part, -nearest.normal));
        Some(nearest)
    }
}

/// A part that a cast may hit.
#[derive(Clone, Copy)]
pub(super) struct CastCandidate {
    /// The share of the motion before which it can't be hit.
    pub earliest_time: f64,
    /// Its index in [`Obstacles::list`].
    pub index: usize,
}

pub(super) struct Obstacles<'a> {
    /// The moving shape, where [`Self::place`] last put it.
    pub shape: Part<'a>,
    pub skin: Skin,
    pub stance: Stance,
    pub bodies: Vec<NearBody<'a>>,
    /// A query that leaves the gathered region fills this afresh, which makes its indices stale.
    pub list: Vec<Obstacle<'a>>,
    /// Whether casts pass the parts that they only graze.
    pub may_graze: bool,
    /// Whether a cast has grazed a part, so that the shape may be nearer to it than it should rest.
    pub has_grazed: bool,
    /// The candidates of the current cast, the earliest first.
    pub candidates: Vec<CastCandidate>,
    /// The shape's box, about its own origin.
    bounds: DAabb,
    /// `list` holds all the parts that meet this box.
    region: DAabb,
    /// How much more is gathered than is asked for.
    margin: DVec3,
    find_bodies: FindBodies<'a>,
}

impl<'a> Obstacles<'a> {
    /// `shape` is at the origin.
    pub fn new(
        shape: Part<'a>,
        skin: Skin,
        margin: DVec3,
        stance: Stance,
        find_bodies: FindBodies<'a>,
    ) -> Self {
        debug_assert!(shape.placed().is_some(), "a character is convex");
        let margin = margin.min(DVec3::splat(shape.size()));
        Self {
            bounds: bounds_of(&shape),
            margin: margin + GATHER_PADDING * skin.width + skin.rounding,
            may_graze: true,
            has_grazed: false,
            region: DAabb::EMPTY,
            bodies: Vec::with_capacity(16),
            list: Vec::with_capacity(32),
            candidates: Vec::with_capacity(16),
            shape,
            skin,
            stance,
            find_bodies,
        }
    }

    /// The middle of the shape, where it was last placed.
    pub fn middle(&self) -> DVec3 {
        self.shape.placed().map_or(self.shape.frame.position, |shape| shape.center())
    }

    /// The axes of a part's frame: three, or two in 2D.
    pub fn axes(&self, part: &Part) -> impl Iterator<Item = DVec3> + use<> {
        let DMat3 { x_axis, y_axis, z_axis } = part.frame.rotation;
        [x_axis, y_axis, z_axis].into_iter().take(if self.shape.is_planar() { 2 } else { 3 })
    }

    pub fn body_of(&self, obstacle: &Obstacle) -> &NearBody<'a> {
        &self.bodies[obstacle.body]
    }

    /// The parts that are within the skin's [range](Skin::range) of the shape at `position`.
    pub fn near(&mut self, position: DVec3) -> Vec<NearPart> {
        let range = self.skin.range();
        let bounds = self.place(position, DVec3::ZERO).grown(range);
        let mut near = Vec::new();
        for (index, obstacle) in self.list.iter_mut().enumerate() {
            if obstacle.aabb.meets(bounds)
                && let Some(nearest) = obstacle.measure(&self.shape)
                && nearest.distance < range
            {
                near.push(NearPart { index, nearest });
            }
        }
        near
    }

    /// A hit on a near part, before the shape has gone any distance.
    pub fn hit_on(&self, near: NearPart) -> PartHit {
        let obstacle = &self.list[near.index];
        PartHit {
            distance: 0.0,
            // Unlike a negation, this gives no negative zero.
            normal: DVec3::ZERO - near.nearest.normal,
            point: near.nearest.on_b(),
            top: obstacle.part.top(self.stance.up),
            body: self.body_of(obstacle).id,
            id: obstacle.part.id,
        }
    }

    /// The first hit of a short ray.
    pub fn cast_ray(&mut self, line: Line) -> Option<Crossing> {
        let crossings = self.crossings(line).map(|(_, crossing)| crossing);
        crossings.min_by(|a, b| by_value(a.distance, b.distance))
    }

    /// The indices of the parts that the middle of the shape enters in a short `motion` from `position`.
    pub fn entered_by_middle(&mut self, position: DVec3, motion: DVec3) -> Vec<usize> {
        let Some(direction) = motion.try_normalize() else { return Vec::new() };
        self.place(position, DVec3::ZERO);
        let line = Line { origin: self.middle(), direction, length: motion.length() };
        let entries = self.crossings(line).filter(|(_, crossing)| crossing.distance > 0.0);
        entries.map(|(index, _)| index).collect()
    }

    /// The bodies that contain the middle of the shape at `position`.
    pub fn bodies_around_middle(&mut self, position: DVec3) -> Vec<NearBody<'a>> {
        self.place(position, DVec3::ZERO);
        let geometry = point(self.shape.is_planar());
        let middle = Part::whole(&geometry, &Isometry::at(self.middle()));
        let contains_middle = |body: &&NearBody| within(middle.clone(), body.whole.clone(), 0.0);
        self.bodies.iter().filter(contains_middle).cloned().collect()
    }

    /// Puts the shape at `position`, and returns the box that it sweeps along `motion`. Parts are
    /// gathered so widely that [`Self::near`] keeps their indices anywhere on that path.
    pub fn place(&mut self, position: DVec3, motion: DVec3) -> DAabb {
        let path = DAabb::of([position, position + motion]);
        let swept = DAabb { min: path.min + self.bounds.min, max: path.max + self.bounds.max };
        self.shape.frame.position = position;
        self.gather(swept.grown(self.skin.range()));
        swept
    }

    /// Every part that a short ray hits, with its index.
    fn crossings(&mut self, line: Line) -> impl Iterator<Item = (usize, Crossing)> {
        let ends = [line.origin, line.origin + line.direction * line.length];
        let bounds = DAabb::of(ends).grown(self.skin.width);
        self.gather(bounds);
        self.list
            .iter()
            .enumerate()
            .filter(move |(_, obstacle)| obstacle.aabb.meets(bounds))
            .filter_map(move |(index, obstacle)| Some((index, line.enter(&obstacle.part)?)))
    }

    fn gather(&mut self, needed: DAabb) {
        if self.region.holds(needed) {
            return;
        }
        self.region = DAabb { min: needed.min - self.margin, max: needed.max + self.margin };
        self.bodies.clear();
        self.list.clear();
        (self.find_bodies)(self.region, &mut self.bodies);
        for (body, near) in self.bodies.iter().enumerate() {
            visit_parts_in(near.whole.clone(), self.region, false, &mut |part, is_of_solid| {
                let aabb = bounds_of(&part);
                let is_one_way = part.is_one_sided && !is_of_solid;
                self.list.push(Obstacle { part, body, is_one_way, aabb, plane: None });
            });
        }
    }
}

/// Gives `visit` each convex part of `shape` that may meet `region`, and whether it belongs to a solid.
fn visit_parts_in<'a>(
    shape: Part<'a>,
    region: DAabb,
    is_of_solid: bool,
    visit: &mut dyn FnMut(Part<'a>, bool),
) {
    let Some(whole) = shape.composite() else { return visit(shape, is_of_solid) };
    let probe = Probe::oriented(region, &shape.frame.local(&Isometry::IDENTITY));
    whole.near(&probe, 0.0, &mut |part, index, _| {
        visit_parts_in(shape.part(part, index), region, whole.is_solid(), visit);
        0.0
    });
}

fn bounds_of(part: &Part) -> DAabb {
    part.geometry.aabb(&part.frame).unwrap_or(DAabb::around(DVec3::ZERO, DVec3::INFINITY))
}
