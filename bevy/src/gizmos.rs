//! Drawing colliders and contacts with Bevy's gizmos.

use bevy_app::{App, Plugin, PostUpdate};
use bevy_color::palettes::css;
use bevy_ecs::prelude::*;
use bevy_gizmos::AppGizmoBuilder;
use bevy_gizmos::config::GizmoConfigGroup;
use bevy_gizmos::gizmos::Gizmos;
use bevy_reflect::Reflect;
use bevy_reflect::std_traits::ReflectDefault;
use jostle::Vector;
use jostle::glam::{Vec2, Vec3};

use crate::{DebugLines, JostleSystems, LineKind};

/// Draws every collider, contact and normal. [`JostleGizmos`] has its settings.
#[derive(Clone, Copy, Debug, Default)]
#[doc(alias = "PhysicsDebugPlugin", alias = "RapierDebugRenderPlugin")]
pub struct JostleDebugPlugin;

/// The group of gizmos that [`JostleDebugPlugin`] draws. Change it through Bevy's `GizmoConfigStore`.
#[derive(GizmoConfigGroup, Reflect, Clone, Debug)]
#[reflect(Default, Clone, Debug)]
#[non_exhaustive]
pub struct JostleGizmos {
    /// Whether colliders are drawn.
    pub shows_shapes: bool,
    /// Whether contacts and their normals are drawn.
    pub shows_contacts: bool,
    /// It starts at 0.5. A game that measures in pixels needs more.
    pub normal_length: f32,
}

impl Default for JostleGizmos {
    fn default() -> Self {
        Self { shows_shapes: true, shows_contacts: true, normal_length: 0.5 }
    }
}

impl Plugin for JostleDebugPlugin {
    fn build(&self, app: &mut App) {
        app.init_gizmo_group::<JostleGizmos>()
            .add_systems(PostUpdate, (draw::<Vec2>, draw::<Vec3>).after(JostleSystems::Step));
    }
}

fn draw<V: Vector>(mut lines: DebugLines<V>, mut gizmos: Gizmos<JostleGizmos>) {
    if !gizmos.config.enabled {
        return;
    }
    let JostleGizmos { shows_shapes, shows_contacts, normal_length } = *gizmos.config_ext;
    let mut line = |from: V, to: V, kind: LineKind| {
        let color = match kind {
            LineKind::Moving => css::ORANGE,
            LineKind::Static => css::STEEL_BLUE,
            LineKind::Sensor => css::LIME,
            LineKind::Contact => css::RED,
            LineKind::Normal => css::YELLOW,
        };
        gizmos.line(from.to_vec3(), to.to_vec3(), color);
    };
    if shows_shapes {
        lines.shapes(&mut line);
    }
    if shows_contacts {
        lines.contacts(normal_length, &mut line);
    }
}
