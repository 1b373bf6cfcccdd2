//! The orbit camera.

use eframe::egui;
use jostle::glam::camera::rh::{proj, view};
use jostle::glam::{EulerRot, Mat4, Quat, Vec3};

const FIELD_OF_VIEW: f32 = 0.6;

#[derive(Clone, Copy)]
pub struct Camera {
    pub target: Vec3,
    pub distance: f32,
    yaw: f32,
    /// The angle above the horizon.
    pitch: f32,
}

impl Camera {
    pub fn new(target: Vec3, distance: f32, pitch: f32) -> Self {
        Self { target, distance, yaw: 0.55, pitch }
    }

    pub fn eye(&self) -> Vec3 {
        self.target + self.rotation() * Vec3::Z * self.distance
    }

    /// From the world to clip space, with depth falling from 1 to 0 at infinity.
    pub fn matrix(&self, aspect: f32) -> Mat4 {
        proj::directx::perspective_infinite_reverse(FIELD_OF_VIEW, aspect, self.distance / 100.0)
            * view::look_at_mat4(self.eye(), self.target, Vec3::Y)
    }

    pub fn steer(&mut self, view: &egui::Response) {
        let drag = view.drag_delta() / view.rect.height().max(1.0);
        if view.dragged_by(egui::PointerButton::Primary) {
            self.yaw -= 4.0 * drag.x;
            self.pitch = (self.pitch + 3.0 * drag.y).clamp(0.02, 1.55);
        } else {
            let across = Vec3::new(-drag.x, drag.y, 0.0) * FIELD_OF_VIEW * self.distance;
            self.target += self.rotation() * across;
        }
        if view.hovered() {
            let zoom =
                view.ctx.input(|it| it.zoom_delta() * (it.smooth_scroll_delta.y / 300.0).exp());
            self.distance = (self.distance / zoom).clamp(1.0, 30_000.0);
        }
    }

    /// The level direction that is `right` and `ahead` of the view, of unit length or none.
    pub fn heading(&self, right: f32, ahead: f32) -> Vec3 {
        Quat::from_rotation_y(self.yaw) * Vec3::new(right, 0.0, -ahead).normalize_or_zero()
    }

    fn rotation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.yaw, -self.pitch, 0.0)
    }
}
