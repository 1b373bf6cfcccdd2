//! One move of one shape, from a world's bodies to its results.

use glam::{DQuat, DVec3};

use super::cast::Skip;
use super::clearance::Fit;
use super::obstacles::{NearBody, Obstacles};
use super::one_way::Intent;
use super::params::MoveParams;
use super::results::{Ground, Move};
use super::ride::Ride;
use super::skin::Skin;
use super::slide::{Path, Slider};
use super::walk::{Support, Walker};
use crate::math::{DAabb, Isometry, Pose, Vector, round, widen};
use crate::query::{Part, Posed};
use crate::world::{BodyId, Query};

/// The last stage of a trip.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    /// The shape rides its ground and leaves overlaps, but makes no motion of its own.
    Recover,
    Walk,
}

/// The input of one move.
pub(super) struct Trip<'t, 'a, V: Vector> {
    pub query: &'t Query<'a, V>,
    pub shape: &'t Posed<'t, V>,
    pub params: MoveParams,
    pub ride: Option<Ride<V>>,
}

impl<V: Vector> Trip<'_, '_, V> {
    pub fn run(&self, last: Stage) -> Move<V> {
        let Self { shape, params, ride, .. } = *self;
        let origin = shape.position();
        let own = Part::whole(shape.geometry(), &shape.frame(origin));
        let skin = Skin::new(own.size(), origin);
        let vertical_reach = params.step_height.max(params.snap_distance);
        let margin = params.motion.length() + params.stance.up.abs() * vertical_reach;
        let find_bodies = |region: DAabb, found: &mut Vec<_>| found.extend(self.bodies_in(region));
        let obstacles = Obstacles::new(own, skin, margin, params.stance, &find_bodies);
        let mut slider = Slider { origin, obstacles, path: Path::default() };

        if let Some(ride) = &ride {
            slider.slide(ride.motion, Skip { body: Some(ride.ground.body), overlaps: true });
        }
        let carried = slider.path.position;
        let fit = slider.recover(Intent {
            motion: params.motion,
            was_clear: ride.map(|ride| ride.ground.was_clear),
            last_motion_of: &|body, point| self.last_motion_of(body, point).unwrap_or_default(),
        });
        let ground = match last {
            Stage::Recover => ride.map(|ride| ride.ground),
            Stage::Walk => {
                let footing = ride.map(|ride| ride.footing);
                let support = Walker { slider: &mut slider, params, footing }.walk(fit);
                support.and_then(|support| self.ground(&support, &mut slider))
            }
        };
        Move {
            position: V::from_vec3(slider.rounded_position()),
            length: slider.path.length as f32,
            carried: round(carried),
            turn: ride.map_or(DQuat::IDENTITY, |ride| ride.turn),
            ground,
            hits: slider.path.hits.iter().map(|hit| (hit.body, hit.in_world(origin))).collect(),
            is_overlapping: fit == Fit::Overlapping,
        }
    }

    fn bodies_in(&self, region: DAabb) -> impl Iterator<Item = NearBody<'_>> {
        let origin = self.shape.position();
        let region = DAabb { min: region.min + origin, max: region.max + origin };
        self.query.solids(region.outward()).map(move |(id, posed, is_static)| {
            let mut frame = posed.frame(origin);
            // Tolerances grow with the distance to a body's origin, which a half-space has anywhere.
            if let Some(normal) = posed.plane_normal() {
                frame.position = frame.position.project_onto_normalized(normal);
            }
            NearBody { id, is_static, whole: Part::whole(posed.geometry(), &frame) }
        })
    }

    /// See [`Intent::last_motion_of`].
    fn last_motion_of(&self, body: BodyId, point: DVec3) -> Option<DVec3> {
        let origin = self.shape.position();
        let now = self.query.posed_near(body, round(origin + point))?.pose();
        let then = self.query.last_pose(body)?;
        let then = then.shifted(self.query.period().image_offset(now.position(), then.position()));
        let frame = |pose: &Pose<V>| Isometry::turned(pose, widen(pose.position()) - origin);
        Some(point - frame(&then).point(frame(&now).local_point(point)))
    }

    fn ground(&self, support: &Support, slider: &mut Slider) -> Option<Ground<V>> {
        let body = support.hit.body;
        let point: DVec3 = self.shape.position() + support.hit.point;
        Some(Ground {
            body,
            pose: self.query.posed_near(body, round(point))?.pose(),
            teleports: self.query.teleports(body),
            origin: self.query.origin(),
            point: round(point),
            normal: round(support.normal),
            part: support.hit.id.part,
            was_clear: slider.obstacles.is_clear_of_one_way(slider.path.position),
        })
    }
}
