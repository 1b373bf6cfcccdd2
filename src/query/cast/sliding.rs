//! Casts that slide: a touch counts only if the motion takes the shape deeper than it was at the
//! start.

use std::ops::Deref;

use glam::DVec3;

use super::shape_cast::Cast;
use crate::math::higher;
use crate::math::tolerance::{COPLANAR, SLIDING_SLOPE, WELD, WITNESS};
use crate::query::part_pair::PartPair;
use crate::query::parts::Part;
use crate::query::surface::{self, SurfaceContact};
use crate::query::time_of_impact::{MovingPart, TimeOfImpact, time_to_sink};
use crate::query::walk::Span;

/// How many of the contacts at the start a sliding shape may slide along.
const MAX_RESTS: usize = 8;

/// What a sliding shape rests on at the start.
#[derive(Default)]
pub(super) struct Rests {
    /// In b's own frame. Only the first `count` are in use.
    normals: [DVec3; MAX_RESTS],
    count: usize,
    /// The shape's greatest depth at the start. It may be this deep in any other part too.
    depth: f64,
}

impl Rests {
    fn normals(&self) -> &[DVec3] {
        &self.normals[..self.count]
    }

    /// Keeps the normal, unless it has much the same one already or is full.
    fn add(&mut self, normal: DVec3, depth: f64) {
        self.depth = self.depth.max(depth);
        let is_new = self.normals().iter().all(|known| known.dot(normal) < COPLANAR);
        if is_new && self.count < MAX_RESTS {
            self.normals[self.count] = normal;
            self.count += 1;
        }
    }
}

/// The search for an axis along which two touching parts stay no deeper than they may be.
struct Slide<'s, 'a> {
    moving: [MovingPart<'s>; 2],
    /// The parts as they stand at the touch.
    placed: [&'s Part<'a>; 2],
    /// The time of the touch.
    time: f64,
    skin: f64,
    /// An axis is shallow if the parts overlap by no more than this along it.
    max_depth: f64,
    /// How much deeper they may go along it, which allows for rounding.
    slack: f64,
    /// The parts are known to go no deeper until this time.
    clear_until: f64,
}

impl Slide<'_, '_> {
    /// Returns whether the axis is shallow. It is from a to b, and turns with the part on `side`.
    fn try_axis(&mut self, axis: DVec3, side: usize) -> bool {
        let [a, b] = self.placed;
        let gap = -b.top(-axis) - a.top(axis) - self.skin;
        let is_shallow = self.clear_until < f64::INFINITY && gap >= -self.max_depth;
        if is_shallow {
            let min_gap = self.skin + gap.min(0.0) - self.slack;
            let normal = if side == 1 { axis } else { -axis };
            let times = [self.time, 1.0];
            let sinks =
                time_to_sink(self.moving[1 - side], self.moving[side], normal, min_gap, times);
            self.clear_until = self.clear_until.max(sinks);
        }
        is_shallow
    }
}

impl<'a> Cast<'_, 'a> {
    pub fn rests(&self) -> Rests {
        let skin = self.paths.skin;
        let mut rests = Rests::default();
        let mut add = |contact: &SurfaceContact| {
            let normal = self.paths.motions[1].start.local_vector(contact.nearest.normal);
            rests.add(normal, skin - contact.nearest.distance);
        };
        let [a, b] =
            [0, 1].map(|side| Part::whole(self.shapes[side], &self.paths.motions[side].start));
        if a.is_joined || b.is_joined || self.surroundings.is_some() {
            let (a, surface) = self.sides(0.0, skin);
            let weld = surface.iter().map(Part::weld).fold(a.weld(), f64::max);
            surface::contacts([&[a], &surface], skin + weld).iter().for_each(add);
        } else {
            // Two convex shapes have one contact at most, which needs no list.
            let weld = a.weld().max(b.weld());
            if let Some(contact) = surface::deepest([&[a], &[b]], skin + weld) {
                add(&contact);
            }
        }
        rests
    }

    /// The first touch of two parts, unless there is an axis along which they overlap no more than
    /// the shapes did at the start, and along which the motion takes them no deeper. The `rests`
    /// are read only if the parts touch.
    pub fn deepening_touch(
        &self,
        pair: [&Part<'a>; 2],
        [start, end]: Span,
        rests: &impl Deref<Target = Rests>,
    ) -> Option<TimeOfImpact> {
        let mut touch = self.touch(pair, [start, end])?;
        let [a, b] = self.placed(pair, touch.time);
        let mut slide = self.slide(pair, [&a, &b], &touch, rests.depth);

        // The axes to try are the faces of both parts, the normals at the start, and that of the
        // touch.
        let closing = self.closing_velocity(touch.nearest.on_a, touch.time);
        let mut met_face = (f64::MIN, None);
        b.faces(|face| {
            if slide.try_axis(-face.normal, 1) {
                met_face = higher(met_face, (closing.dot(face.normal), Some(-face.normal)));
            }
        });
        a.faces(|face| _ = slide.try_axis(face.normal, 0));
        let [first, second] = &self.paths.motions;
        let steadier = usize::from(second.spin.length() <= first.spin.length());
        let frame = second.at(touch.time);
        for &normal in rests.normals() {
            slide.try_axis(frame.vector(normal), steadier);
        }
        slide.try_axis(touch.nearest.normal, steadier);

        if slide.clear_until > end {
            return None;
        }
        if !self.paths.is_straight() {
            return self.touch(pair, [slide.clear_until, end]);
        }
        // A shape that has sunk into a floor meets a ramp's buried edge before its face.
        let has_neighbours = b.is_joined || self.surroundings.is_some();
        if has_neighbours
            && rests.depth > 0.0
            && let (_, Some(normal)) = met_face
        {
            touch.nearest.normal = normal;
        }
        Some(touch)
    }

    /// Starts the search at a `touch` of `pair`, which is `placed` as it stands then.
    fn slide<'s>(
        &'s self,
        pair: [&'s Part<'a>; 2],
        placed @ [a, b]: [&'s Part<'a>; 2],
        touch: &TimeOfImpact,
        rest_depth: f64,
    ) -> Slide<'s, 'a> {
        let [first, second] = &self.paths.motions;
        let skin = self.paths.skin;
        let weld = a.weld().max(b.weld()).max(WELD * self.offset);
        let turn = first.spin.length() + second.spin.length();
        let travel = first.velocity.distance(second.velocity) + turn * a.size().min(b.size());
        // The depth at the start is known only to within the tolerance of an iteration.
        let tolerance = PartPair::new(placed).and_then(|parts| Some(parts.convex()?.tolerance()));
        let depth = rest_depth.max(skin - touch.nearest.distance);
        Slide {
            moving: self.paths.moving(pair),
            placed,
            time: touch.time,
            skin,
            max_depth: depth + 2.0 * weld + WITNESS * tolerance.unwrap_or(0.0),
            slack: (weld + WELD * travel).min(SLIDING_SLOPE * travel).max(WELD * weld),
            clear_until: touch.time,
        }
    }
}
