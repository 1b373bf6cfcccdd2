//! Lines that show colliders and contacts.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use jostle::glam::{Vec2, Vec3};
use jostle::{Body, Shape, ShapeKind, Vector};

use crate::CollisionWorld;

/// The sides of a circle.
const SEGMENTS: u32 = 24;
/// The width of the cross at a contact, as a share of the normal's length.
const CROSS: f32 = 0.25;

/// What a line of [`DebugLines`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LineKind {
    /// A collider that is neither static nor a sensor.
    Moving,
    /// A static collider that is no sensor.
    Static,
    /// A sensor.
    Sensor,
    /// An arm of the cross at a point of contact.
    Contact,
    /// The normal there.
    Normal,
}

/// Gives the lines that show the colliders of the last [`Sync`](crate::JostleSystems::Sync) and the
/// contacts of the last step, for any renderer. `JostleDebugPlugin` draws them as gizmos.
#[derive(SystemParam)]
pub struct DebugLines<'w, 's, V: Vector> {
    world: Res<'w, CollisionWorld<V>>,
    wireframes: Local<'s, EntityHashMap<Wireframe<V>>>,
}

/// [`DebugLines`] in 2D.
pub type DebugLines2<'w, 's> = DebugLines<'w, 's, Vec2>;
/// [`DebugLines`] in 3D.
pub type DebugLines3<'w, 's> = DebugLines<'w, 's, Vec3>;

struct Wireframe<V> {
    /// The time of the collider's last change, and its scale.
    made_from: (Tick, V),
    lines: Vec<[V; 2]>,
}

impl<V: Vector> DebugLines<'_, '_, V> {
    /// Gives `draw` the ends of each line of each enabled collider.
    pub fn shapes(&mut self, mut draw: impl FnMut(V, V, LineKind)) {
        let world: &CollisionWorld<V> = &self.world;
        self.wireframes.retain(|&entity, wireframe| {
            let link = world.links.get(entity);
            link.is_some_and(|link| wireframe.made_from == (link.collider_changed, link.scale))
        });
        for link in world.links.iter() {
            let Some(body) = world.body(link.body).ok().filter(Body::is_enabled) else { continue };
            let wireframe = self.wireframes.entry(link.entity).or_insert_with(|| {
                let lines = body.shape().wireframe(SEGMENTS);
                let lines =
                    lines.inspect_err(|it| log::warn!("{} is not drawn: {it}", link.entity));
                let made_from = (link.collider_changed, link.scale);
                Wireframe { made_from, lines: lines.unwrap_or_default() }
            });
            let kind = match (body.is_sensor(), body.is_static()) {
                (true, _) => LineKind::Sensor,
                (false, true) => LineKind::Static,
                (false, false) => LineKind::Moving,
            };
            let pose =
                if is_upright(body.shape()) { body.pose().position().into() } else { body.pose() };
            for &[from, to] in &wireframe.lines {
                draw(pose.transform_point(from), pose.transform_point(to), kind);
            }
        }
    }

    /// Gives `draw` a cross at each point of contact, and its normal, which is `length` long.
    pub fn contacts(&self, length: f32, mut draw: impl FnMut(V, V, LineKind)) {
        let mut mark = |point: V, normal: V| {
            for &axis in &Vec3::AXES[..V::DIM] {
                let arm = V::from_vec3(axis) * (0.5 * CROSS * length);
                draw(point - arm, point + arm, LineKind::Contact);
            }
            draw(point, point + normal * length, LineKind::Normal);
        };
        let step = self.world.last_step();
        for (pair, contact) in step.contacts() {
            let manifolds = step.manifolds_between(pair);
            if manifolds.is_empty() {
                mark(contact.point_a(), contact.normal());
            }
            for manifold in manifolds {
                manifold.points().iter().for_each(|it| mark(it.point_a(), manifold.normal()));
            }
        }
    }
}

/// Whether the shape ignores the rotation of its pose.
fn is_upright<V: Vector>(shape: &Shape<V>) -> bool {
    match shape.kind() {
        ShapeKind::Scaled { shape, .. } | ShapeKind::Rounded { shape, .. } => is_upright(shape),
        kind => matches!(kind, ShapeKind::Aabb { .. }),
    }
}
