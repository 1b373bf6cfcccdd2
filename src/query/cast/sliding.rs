//! Casts that slide: a touch counts only if the motion takes the shape deeper than it was at the start.

use std::ops::Deref;

use glam::DVec3;

use super::shape_cast::Cast;
use crate::math::higher;
use crate::math::tolerance::{COPLANAR, SLIDING_SLOPE, WELD, WITNESS};
use crate::query::part_pair::PartPair;
use crate::query::parts::Part;
use crate::query::surface::{self, SurfaceContact};
use crate::query::time_of_impact::{TimeOfImpact, time_to_sink};
use crate::query::walk::Span;

/// How many of the contacts at the start a sliding shape may slide along.
const MOST_RESTS: usize = 8;

/// What a sliding shape rests on at the start.
#[derive(Default)]
pub(super) struct Rests {
    /// In b's own frame. Only the first `count` are in use.
    normals: [DVec3; MOST_RESTS],
    count: usize,
    /// The deepest that it is, which it may be in any other part too.
    depth: f64,
}

impl<'a> Cast<'_, 'a> {
    pub fn rests(&self) -> Rests {
        let skin = self.paths.skin;
        let mut rests = Rests::default();
        let mut add = |contact: &SurfaceContact| {
            rests.depth = rests.depth.max(skin - contact.nearest.distance);
            let normal = self.paths.motions[1].start.local_vector(contact.nearest.normal);
            let is_new =
                rests.normals[..rests.count].iter().all(|known| known.dot(normal) < COPLANAR);
            if is_new && rests.count < MOST_RESTS {
                rests.normals[rests.count] = normal;
                rests.count += 1;
            }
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
            surface::deepest([&[a], &[b]], skin + weld).inspect(&mut add);
        }
        rests
    }

    /// The first touch of two leaves, unless there is an axis along which they overlap no more than
    /// the shapes did at the start, and along which the motion takes them no deeper. The `rests` are
    /// read only if the leaves touch.
    pub fn deepening_touch(
        &self,
        pair: [&Part<'a>; 2],
        [start, end]: Span,
        rests: &impl Deref<Target = Rests>,
    ) -> Option<TimeOfImpact> {
        let mut touch = self.touch(pair, [start, end])?;
        let [a, b] = self.placed(pair, touch.time);
        let [first, second] = &self.paths.motions;
        let skin = self.paths.skin;
        let weld = a.weld().max(b.weld()).max(WELD * self.offset);
        let turn = first.spin.length() + second.spin.length();
        let travel = first.velocity.distance(second.velocity) + turn * a.size().min(b.size());
        let slack = (weld + WELD * travel).min(SLIDING_SLOPE * travel).max(WELD * weld);
        // The depth at the start is known only to within the tolerance of an iteration.
        let tolerance = PartPair::new([&a, &b]).and_then(|it| Some(it.convex()?.tolerance()));
        let rest_depth = rests.depth.max(skin - touch.nearest.distance)
            + 2.0 * weld
            + WITNESS * tolerance.unwrap_or(0.0);

        // The leaves are no deeper than that until this time.
        let mut latest = touch.time;
        // The axis is from a to b, and turns with the leaf on `side`. Returns whether it was shallow.
        let mut try_axis = |axis: DVec3, side: usize| {
            let gap = -b.top(-axis) - a.top(axis) - skin;
            let is_shallow = latest < f64::INFINITY && gap >= -rest_depth;
            if is_shallow {
                let moving = self.paths.moving(pair);
                let least = skin + gap.min(0.0) - slack;
                let normal = if side == 1 { axis } else { -axis };
                let times = [touch.time, 1.0];
                latest =
                    latest.max(time_to_sink(moving[1 - side], moving[side], normal, least, times));
            }
            is_shallow
        };
        let closing = self.closing_velocity(touch.nearest.on_a, touch.time);
        let mut met_face = (f64::MIN, None);
        b.faces(|face| {
            if try_axis(-face.normal, 1) {
                met_face = higher(met_face, (closing.dot(face.normal), Some(-face.normal)));
            }
        });
        a.faces(|face| _ = try_axis(face.normal, 0));
        let steadier = usize::from(second.spin.length() <= first.spin.length());
        let frame = second.at(touch.time);
        for &normal in &rests.normals[..rests.count] {
            try_axis(frame.vector(normal), steadier);
        }
        try_axis(touch.nearest.normal, steadier);

        if latest > end {
            return None;
        } else if !self.paths.is_straight() {
            return self.touch(pair, [latest, end]);
        }
        // A shape that has sunk into a floor meets a ramp's buried edge before its face.
        let has_neighbours = b.is_joined || self.surroundings.is_some();
        if let Some(normal) = met_face.1.filter(|_| has_neighbours && rests.depth > 0.0) {
            touch.nearest.normal = normal;
        }
        Some(touch)
    }
}
