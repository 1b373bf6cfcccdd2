//! The convex parts around a moving shape, and casts at them.
//!
//! A cast stops the shape a *skin* from what it hits, but hits only what it would bring within half
//! a skin. So a shape that slides along a surface passes every seam, and no edge needs correcting.
//!
//! Each part keeps a plane that separates it from the shape. The shape never turns, so that plane
//! holds for the whole move, and rules the part out of most casts with two dot products.

use glam::DVec3;

use super::Stance;
use crate::math::tolerance::{MOVER_CULL, MOVER_HIT, MOVER_REST, TOUCH};
use crate::math::{DAabb, Isometry};
use crate::query::{
    ClosestPoints, Crossing, Leaves, Line, Motion, MovingSubShape, PartId, SubShape, first_touch,
};
use crate::shape::Probe;
use crate::world::BodyId;

/// In sizes of the shape. A longer cast is made in pieces, so that few parts are gathered at once.
const LONGEST_PIECE: f64 = 2.0;

/// In skins. Parts are gathered this much farther than the move should need.
const SPARE: f64 = 16.0;

#[derive(Clone)]
pub(super) struct NearBody<'a> {
    pub id: BodyId,
    pub is_static: bool,
    pub whole: SubShape<'a>,
}

/// Appends the bodies whose bounds meet a box, in order.
type Find<'a> = &'a dyn Fn(DAabb, &mut Vec<NearBody<'a>>);

/// What a cast passes through.
#[derive(Clone, Copy, Default)]
pub(super) struct Skip<'s> {
    pub bodies: &'s [BodyId],
    pub statics: bool,
    /// The parts that the shape starts in or would hit at once, and the surface of a solid from within.
    pub overlaps: bool,
}

/// Where a cast hits.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    /// How far the shape gets.
    pub distance: f64,
    /// Out of the part.
    pub normal: DVec3,
    pub point: DVec3,
    /// How high the part reaches.
    pub top: f64,
    pub body: BodyId,
    pub id: PartId,
}

pub(super) struct Obstacle<'a> {
    pub leaf: SubShape<'a>,
    /// Its place in [`Obstacles::bodies`].
    pub body: usize,
    /// Whether it has one side and is not the surface of a solid.
    pub is_one_way: bool,
    pub aabb: DAabb,
    plane: Option<Plane>,
}

/// The shape at `position` is at least `normal.dot(position) - offset` from a part.
#[derive(Clone, Copy)]
struct Plane {
    normal: DVec3,
    offset: f64,
}

impl Plane {
    fn between(shape: &SubShape, leaf: &SubShape, normal: DVec3) -> Self {
        let own = shape.top(-normal) + shape.frame.position.dot(normal);
        Self { normal, offset: leaf.top(normal) + own }
    }

    fn gap(&self, position: DVec3) -> f64 {
        self.normal.dot(position) - self.offset
    }
}

impl Obstacle<'_> {
    /// From the shape to this part.
    fn measure(&mut self, shape: &SubShape) -> Option<ClosestPoints> {
        let nearest = Leaves::new([shape, &self.leaf])?.rough_contact(f64::INFINITY)?;
        self.plane = Some(Plane::between(shape, &self.leaf, -nearest.normal));
        Some(nearest)
    }
}

pub(super) struct Obstacles<'a> {
    /// At the position of the last question.
    pub shape: SubShape<'a>,
    pub skin: f64,
    pub stance: Stance,
    pub bodies: Vec<NearBody<'a>>,
    pub parts: Vec<Obstacle<'a>>,
    /// The shape's box, about its own origin, with its skin.
    bounds: DAabb,
    /// `parts` holds all that meet this box.
    region: DAabb,
    /// How much more is gathered than is asked for.
    margin: DVec3,
    find: Find<'a>,
    /// The parts that a cast may hit, each after the soonest that it can.
    queue: Vec<(f64, usize)>,
}

impl<'a> Obstacles<'a> {
    /// `shape` is convex, and at the origin.
    pub fn new(
        shape: SubShape<'a>,
        skin: f64,
        margin: DVec3,
        stance: Stance,
        find: Find<'a>,
    ) -> Self {
        Self {
            bounds: bounds_of(&shape).grown(skin),
            margin: margin.min(DVec3::splat(shape.size())) + SPARE * skin,
            region: DAabb::EMPTY,
            bodies: Vec::new(),
            parts: Vec::with_capacity(32),
            queue: Vec::with_capacity(16),
            shape,
            skin,
            stance,
            find,
        }
    }

    /// Each part within a skin of the shape at `position`, and the closest points from the shape.
    pub fn near(&mut self, position: DVec3) -> Vec<(usize, ClosestPoints)> {
        let bounds = self.place(position, DVec3::ZERO);
        let parts = self.parts.iter_mut().enumerate().filter(|(_, part)| part.aabb.meets(bounds));
        let parts = parts.filter_map(|(at, part)| Some((at, part.measure(&self.shape)?)));
        parts.filter(|(_, nearest)| nearest.distance < self.skin).collect()
    }

    /// What first stops the shape as it moves from `position`.
    pub fn cast(&mut self, position: DVec3, motion: DVec3, skip: Skip) -> Option<Touch> {
        let length = motion.length();
        let pieces = (length / (LONGEST_PIECE * self.shape.size())).ceil();
        (0..pieces as u32).map(f64::from).find_map(|done| {
            let piece = motion / pieces;
            let touch = self.cast_piece(position + piece * done, piece, skip)?;
            Some(Touch { distance: touch.distance + length * done / pieces, ..touch })
        })
    }

    /// The first hit of a short ray.
    pub fn cast_ray(&mut self, line: Line) -> Option<Crossing> {
        let bounds = DAabb::of([line.origin, line.origin + line.direction * line.length]);
        self.gather(bounds);
        let parts = self.parts.iter().filter(|part| part.aabb.grown(self.skin).meets(bounds));
        let crossings = parts.filter_map(|part| line.enter(&part.leaf));
        crossings.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    fn cast_piece(&mut self, position: DVec3, motion: DVec3, skip: Skip) -> Option<Touch> {
        self.fill_queue(position, motion, skip);
        let moving = Motion::straight(self.shape.frame, motion);
        let mut first = None::<(f64, usize, ClosestPoints)>;
        for &(soonest, at) in &self.queue {
            let (part, limit) = (&self.parts[at], first.map_or(1.0, |first| first.0));
            if soonest >= limit {
                break;
            }
            let still = Motion::straight(part.leaf.frame, DVec3::ZERO);
            let own = MovingSubShape::whole(&self.shape.geometry, &moving);
            let other = MovingSubShape::whole(&part.leaf.geometry, &still);
            let Some(touch) = first_touch(own, other, MOVER_HIT * self.skin, [0.0, limit]) else {
                continue;
            };
            let (time, nearest) = (touch.time, touch.nearest);
            let is_passed = || match part.is_one_way {
                true => self.lets_through(part, position + motion * time, &nearest),
                false => skip.overlaps && (time == 0.0 || !part.faces(-nearest.normal)),
            };
            let closes = motion.dot(nearest.normal) > TOUCH * self.shape.size();
            if closes && !is_passed() {
                first = Some((time, at, nearest));
            }
        }
        let (time, at, nearest) = first?;
        let (part, normal) = (&mut self.parts[at], DVec3::ZERO - nearest.normal);
        part.plane = Some(Plane::between(&self.shape, &part.leaf, normal));
        let closing = motion.dot(nearest.normal);
        let gap = nearest.distance + closing * time;
        // A shape that rests stays just where it is, so that rounding does not add up to a drift.
        let time = if gap > MOVER_REST[1] * self.skin { (gap - self.skin) / closing } else { 0.0 };
        Some(Touch {
            distance: time * motion.length(),
            normal,
            point: nearest.on_b(),
            top: part.leaf.top(self.stance.up),
            body: self.bodies[part.body].id,
            id: part.leaf.id,
        })
    }

    fn fill_queue(&mut self, position: DVec3, motion: DVec3, skip: Skip) {
        let swept = self.place(position, motion);
        self.queue.clear();
        for (at, part) in self.parts.iter_mut().enumerate() {
            let body = &self.bodies[part.body];
            let is_skipped = (skip.statics && body.is_static) || skip.bodies.contains(&body.id);
            if is_skipped || !part.aabb.meets(swept) {
                continue;
            } else if part.plane.is_none() {
                part.measure(&self.shape);
            }
            let Some(plane) = part.plane else { continue };
            let [before, after] = [position, position + motion].map(|end| plane.gap(end));
            if before.min(after) <= MOVER_CULL * self.skin {
                let spare = before - MOVER_HIT * self.skin;
                self.queue.push((if spare > 0.0 { spare / (before - after) } else { 0.0 }, at));
            }
        }
        self.queue.sort_by(|a, b| a.0.total_cmp(&b.0));
    }

    /// Puts the shape at `position`, and gathers what it may meet along `motion`. Returns the box
    /// that it sweeps.
    fn place(&mut self, position: DVec3, motion: DVec3) -> DAabb {
        let path = DAabb::of([position, position + motion]);
        let swept = DAabb { min: path.min + self.bounds.min, max: path.max + self.bounds.max };
        self.shape.frame.position = position;
        self.gather(swept);
        swept
    }

    fn gather(&mut self, needed: DAabb) {
        if self.region.holds(needed) {
            return;
        }
        self.region = DAabb { min: needed.min - self.margin, max: needed.max + self.margin };
        self.bodies.clear();
        self.parts.clear();
        (self.find)(self.region, &mut self.bodies);
        for (body, near) in self.bodies.iter().enumerate() {
            leaves_in(near.whole.clone(), self.region, false, &mut |leaf, is_of_solid| {
                let (aabb, is_one_way) = (bounds_of(&leaf), leaf.is_one_sided && !is_of_solid);
                self.parts.push(Obstacle { leaf, body, is_one_way, aabb, plane: None });
            });
        }
    }
}

fn leaves_in<'a>(
    shape: SubShape<'a>,
    region: DAabb,
    is_of_solid: bool,
    visit: &mut dyn FnMut(SubShape<'a>, bool),
) {
    let Some(whole) = shape.composite() else { return visit(shape, is_of_solid) };
    let probe = Probe::oriented(region, &shape.frame.local(&Isometry::IDENTITY));
    whole.near(&probe, 0.0, &mut |part, index, _| {
        leaves_in(shape.part(part, index), region, whole.is_solid(), visit);
        0.0
    });
}

fn bounds_of(leaf: &SubShape) -> DAabb {
    leaf.geometry.aabb(&leaf.frame).unwrap_or(DAabb::around(DVec3::ZERO, DVec3::INFINITY))
}
