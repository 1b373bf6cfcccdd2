//! The convex parts around a moving shape, and casts at them.
//!
//! A cast stops the shape a *skin* from what it hits, but hits only what it would bring within half
//! a skin. So a shape that slides along a surface passes every seam, and no edge needs correcting
//! while it has that skin.
//!
//! Each part keeps a plane that separates it from the shape. The shape never turns, so that plane
//! holds for the whole move, and rules the part out of most casts with two dot products.

use glam::{DMat3, DVec3};

use super::gait::Stance;
use super::seams::Seam;
use super::skin::Skin;
use crate::math::tolerance::{MOVER_CULL, MOVER_HIT, TOUCH};
use crate::math::{DAabb, Isometry, by_value};
use crate::query::{
    ClosestPoints, Crossing, Line, Motion, MovingPart, Part, PartId, PartPair, first_touch,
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
    pub whole: Part<'a>,
}

/// Appends the bodies whose bounds meet a box, in order.
type Find<'a> = &'a dyn Fn(DAabb, &mut Vec<NearBody<'a>>);

/// What a cast passes through.
#[derive(Clone, Copy, Default)]
pub(super) struct Skip {
    pub body: Option<BodyId>,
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

/// A part that is near the shape.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    /// Its place in [`Obstacles::parts`].
    pub part: usize,
    /// From the shape to the part.
    pub nearest: ClosestPoints,
}

pub(super) struct Obstacle<'a> {
    pub leaf: Part<'a>,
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
    fn between(shape: &Part, leaf: &Part, normal: DVec3) -> Self {
        let own = shape.top(-normal) + shape.frame.position.dot(normal);
        Self { normal, offset: leaf.top(normal) + own }
    }

    fn gap(&self, position: DVec3) -> f64 {
        self.normal.dot(position) - self.offset
    }
}

impl Obstacle<'_> {
    /// The direction in which the shape was last found to be clear of this part.
    pub fn normal(&self) -> Option<DVec3> {
        self.plane.map(|plane| plane.normal)
    }

    /// From the shape to this part.
    fn measure(&mut self, shape: &Part) -> Option<ClosestPoints> {
        let nearest = PartPair::new([shape, &self.leaf])?.rough_contact(f64::INFINITY)?;
        self.plane = Some(Plane::between(shape, &self.leaf, -nearest.normal));
        Some(nearest)
    }
}

pub(super) struct Obstacles<'a> {
    /// At the position of the last question.
    pub shape: Part<'a>,
    pub skin: Skin,
    pub stance: Stance,
    pub bodies: Vec<NearBody<'a>>,
    pub parts: Vec<Obstacle<'a>>,
    /// Whether casts pass the parts that they only [graze](Self::grazes).
    pub may_graze: bool,
    /// Whether one has, so that the shape may be nearer to a part than it should rest.
    pub has_grazed: bool,
    /// The shape's box, about its own origin.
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
    pub fn new(shape: Part<'a>, skin: Skin, margin: DVec3, stance: Stance, find: Find<'a>) -> Self {
        Self {
            bounds: bounds_of(&shape),
            margin: margin.min(DVec3::splat(shape.size())) + SPARE * skin.width + skin.rounding,
            may_graze: true,
            has_grazed: false,
            region: DAabb::EMPTY,
            bodies: Vec::with_capacity(16),
            parts: Vec::with_capacity(32),
            queue: Vec::with_capacity(16),
            shape,
            skin,
            stance,
            find,
        }
    }

    /// Of the shape, at the position of the last question.
    pub fn middle(&self) -> DVec3 {
        self.shape.placed().map_or(self.shape.frame.position, |shape| shape.center())
    }

    /// The axes of a frame, of which the plane has two.
    pub fn axes(&self, of: &Part) -> impl Iterator<Item = DVec3> + use<> {
        let DMat3 { x_axis, y_axis, z_axis } = of.frame.rotation;
        [x_axis, y_axis, z_axis].into_iter().take(if self.is_planar() { 2 } else { 3 })
    }

    pub fn is_planar(&self) -> bool {
        self.shape.placed().is_some_and(|shape| shape.convex.planar)
    }

    /// The parts that are within the skin's [range](Skin::range) of the shape at `position`.
    pub fn near(&mut self, position: DVec3) -> Vec<Gap> {
        let range = self.skin.range();
        let bounds = self.place(position, DVec3::ZERO).grown(range);
        let mut near = Vec::new();
        for (at, part) in self.parts.iter_mut().enumerate() {
            if part.aabb.meets(bounds)
                && let Some(nearest) = part.measure(&self.shape)
                && nearest.distance < range
            {
                near.push(Gap { part: at, nearest });
            }
        }
        near
    }

    /// A hit on one of [`Self::parts`], at the start of a cast.
    pub fn touch(&self, Gap { part, nearest }: Gap) -> Touch {
        let part = &self.parts[part];
        Touch {
            distance: 0.0,
            normal: DVec3::ZERO - nearest.normal,
            point: nearest.on_b(),
            top: part.leaf.top(self.stance.up),
            body: self.bodies[part.body].id,
            id: part.leaf.id,
        }
    }

    /// Whether the shape at `position` is clear of every one-way part.
    pub fn is_clear_of_one_way(&mut self, position: DVec3) -> bool {
        let bounds = self.place(position, DVec3::ZERO);
        self.parts.iter_mut().filter(|it| it.is_one_way && it.aabb.meets(bounds)).all(|part| {
            part.plane.is_some_and(|plane| plane.gap(position) > 0.0)
                || part.measure(&self.shape).is_none_or(|it| !self.skin.is_overlap(&it))
        })
    }

    /// What first stops the shape as it moves from `position`.
    pub fn cast(&mut self, position: DVec3, motion: DVec3, skip: Skip) -> Option<Touch> {
        let length = motion.length();
        let longest = LONGEST_PIECE * self.shape.size();
        if length <= longest {
            return self.cast_piece(position, motion, skip);
        }
        let pieces = (length / longest).ceil();
        (0..pieces as u32).map(f64::from).find_map(|done| {
            let piece = motion / pieces;
            let touch = self.cast_piece(position + piece * done, piece, skip)?;
            Some(Touch { distance: touch.distance + length * done / pieces, ..touch })
        })
    }

    /// The first hit of a short ray.
    pub fn cast_ray(&mut self, line: Line) -> Option<Crossing> {
        let crossings = self.crossings(line).map(|(_, crossing)| crossing);
        crossings.min_by(|a, b| by_value(a.distance, b.distance))
    }

    /// Every part that a short ray hits, by its place in [`Self::parts`].
    pub fn crossings(&mut self, line: Line) -> impl Iterator<Item = (usize, Crossing)> {
        let ends = [line.origin, line.origin + line.direction * line.length];
        let bounds = DAabb::of(ends).grown(self.skin.width);
        self.gather(bounds);
        let parts = self.parts.iter().enumerate().filter(move |(_, part)| part.aabb.meets(bounds));
        parts.filter_map(move |(at, part)| Some((at, line.enter(&part.leaf)?)))
    }

    fn cast_piece(&mut self, position: DVec3, motion: DVec3, skip: Skip) -> Option<Touch> {
        self.fill_queue(position, motion, skip);
        if self.queue.is_empty() {
            return None;
        }
        let (mut time, mut gap) = self.first_hit(position, motion, skip, None)?;
        if self.may_be_seam(&gap.nearest) {
            let seam = self.seam_at(position + motion * time);
            if self.surface_normal(&seam, gap, position + motion * time) != gap.nearest.normal {
                self.fill_queue(position, motion, skip);
                (time, gap) = self.first_hit(position, motion, skip, Some(&seam))?;
            }
        }
        let touch = self.touch(gap);
        let part = &mut self.parts[gap.part];
        if part.normal() != Some(touch.normal) {
            part.plane = Some(Plane::between(&self.shape, &part.leaf, touch.normal));
        }

        // A shape that rests stays just where it is, so that rounding does not add up to a drift.
        let closing = motion.dot(gap.nearest.normal);
        let gap_at_start = gap.nearest.distance + closing * time;
        if gap_at_start <= self.skin.widest_rest(touch.normal) {
            return Some(touch);
        }
        let time = (gap_at_start - self.skin.width) / closing;
        Some(Touch { distance: time * motion.length(), ..touch })
    }

    /// The first part in the queue that stops the shape, and the share of `motion` at which it is hit.
    fn first_hit(
        &mut self,
        position: DVec3,
        motion: DVec3,
        skip: Skip,
        seam: Option<&Seam>,
    ) -> Option<(f64, Gap)> {
        let moving = Motion::straight(self.shape.frame, motion);
        let mut first = None::<(f64, Gap)>;
        for &(soonest, at) in &self.queue {
            let limit = first.map_or(1.0, |first| first.0);
            if soonest >= limit {
                break;
            }
            let part = &self.parts[at];
            let still = Motion::straight(part.leaf.frame, DVec3::ZERO);
            let own = MovingPart::whole(&self.shape.geometry, &moving);
            let other = MovingPart::whole(&part.leaf.geometry, &still);
            let hit_gap = MOVER_HIT * self.skin.width;
            let Some(touch) = first_touch(own, other, hit_gap, [0.0, limit]) else { continue };
            let (time, mut nearest) = (touch.time, touch.nearest);
            if let Some(seam) = seam {
                nearest.normal =
                    self.surface_normal(seam, Gap { part: at, nearest }, position + motion * time);
            }
            let is_passed = || match part.is_one_way {
                true => self.lets_through(part, position + motion * time, &nearest),
                false => skip.overlaps && (time == 0.0 || !part.faces(-nearest.normal)),
            };
            let closes = motion.dot(nearest.normal) > TOUCH * self.shape.size();
            if !closes || is_passed() {
                continue;
            } else if self.may_graze && self.grazes(part, motion, time, &nearest) {
                self.has_grazed = true;
            } else {
                first = Some((time, Gap { part: at, nearest }));
            }
        }
        first
    }

    fn fill_queue(&mut self, position: DVec3, motion: DVec3, skip: Skip) {
        let swept = self.place(position, motion).grown(self.skin.width);
        self.queue.clear();
        for (at, part) in self.parts.iter_mut().enumerate() {
            if !part.aabb.meets(swept) || skip.body == Some(self.bodies[part.body].id) {
                continue;
            } else if part.plane.is_none() {
                part.measure(&self.shape);
            }
            let Some(plane) = part.plane else { continue };
            let [before, after] = [position, position + motion].map(|end| plane.gap(end));
            if before.min(after) <= MOVER_CULL * self.skin.width {
                let spare = before - MOVER_HIT * self.skin.width;
                self.queue.push((if spare > 0.0 { spare / (before - after) } else { 0.0 }, at));
            }
        }
        self.queue.sort_by(|a, b| by_value(a.0, b.0));
    }

    /// Puts the shape at `position`, and returns the box that it sweeps along `motion`. Parts are
    /// gathered so widely that [`Self::near`] keeps their places anywhere on that path.
    pub fn place(&mut self, position: DVec3, motion: DVec3) -> DAabb {
        let path = DAabb::of([position, position + motion]);
        let swept = DAabb { min: path.min + self.bounds.min, max: path.max + self.bounds.max };
        self.shape.frame.position = position;
        self.gather(swept.grown(self.skin.range()));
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
    shape: Part<'a>,
    region: DAabb,
    is_of_solid: bool,
    visit: &mut dyn FnMut(Part<'a>, bool),
) {
    let Some(whole) = shape.composite() else { return visit(shape, is_of_solid) };
    let probe = Probe::oriented(region, &shape.frame.local(&Isometry::IDENTITY));
    whole.near(&probe, 0.0, &mut |part, index, _| {
        leaves_in(shape.part(part, index), region, whole.is_solid(), visit);
        0.0
    });
}

fn bounds_of(leaf: &Part) -> DAabb {
    leaf.geometry.aabb(&leaf.frame).unwrap_or(DAabb::around(DVec3::ZERO, DVec3::INFINITY))
}
