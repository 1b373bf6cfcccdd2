//! The frame loop: panel, step, draw.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::mpsc;

use eframe::egui_wgpu::RenderState;
use eframe::{egui, wgpu};

use crate::Outcome;
use crate::camera::Camera;
use crate::demo::{self, Demo, Keys};
use crate::host::Host;
use crate::panel::Panel;
use crate::render::{Renderer, Target};
use crate::settings::{Arguments, Setup};

/// The scenes' speeds are per step, so a faster display must not step more often than this.
const STEPS_A_SECOND: f32 = 60.0;

pub struct App<'a> {
    arguments: Arguments,
    egui: RenderState,
    host: Host,
    renderer: Renderer,
    /// The scene's picture, and egui's name for it.
    target: Option<(Target, egui::TextureId)>,
    panel: Panel,
    /// The setup that `demo` was made from.
    running: Setup,
    demo: Box<dyn Demo>,
    camera: Camera,
    steps_due: f32,
    frames: u32,
    screenshot: Option<mpsc::Receiver<Outcome>>,
    /// Why a run with `--frames` failed, for the exit status.
    failure: &'a OnceCell<String>,
}

impl<'a> App<'a> {
    pub fn new(
        context: &eframe::CreationContext<'_>,
        arguments: Arguments,
        failure: &'a OnceCell<String>,
    ) -> Outcome<Self> {
        let egui = context.wgpu_render_state.clone().ok_or("eframe is not drawing with wgpu")?;
        let host = Host::new(&egui.device, &egui.queue)?;
        let mut demo = demo::start(&host, arguments.setup)?;
        demo::run(&host, demo.as_mut(), arguments.skip, arguments.overlays)?;
        Ok(Self {
            renderer: Renderer::new(&host),
            target: None,
            panel: Panel::new(&context.egui_ctx),
            running: arguments.setup,
            camera: demo.model().stage.camera,
            steps_due: 1.0,
            frames: 0,
            screenshot: None,
            arguments,
            egui,
            host,
            demo,
            failure,
        })
    }

    /// Starts the chosen scene if it has changed, and steps it if a step is due.
    fn advance(&mut self, ctx: &egui::Context, encoder: &mut wgpu::CommandEncoder) -> Outcome {
        let setup = self.arguments.setup;
        // A slider that is being dragged would build a scene for every value it passes.
        if setup != self.running && !ctx.egui_is_using_pointer() {
            let before = std::mem::replace(&mut self.running, setup);
            self.demo = demo::start(&self.host, setup)?;
            self.panel.reset();
            if (before.scene, before.bodies) != (setup.scene, setup.bodies) {
                self.camera = self.demo.model().stage.camera;
            }
        }
        if let Some(target) = self.demo.steer(ctx.input(|input| keys(input, &self.camera))) {
            self.camera.target = target;
        }
        self.steps_due = (self.steps_due + ctx.input(|it| it.stable_dt) * STEPS_A_SECOND).min(2.0);
        let is_due = self.steps_due >= 1.0 || self.arguments.frames.is_some();
        if is_due && !self.panel.is_paused {
            self.steps_due -= 1.0;
            self.demo.step(encoder, self.arguments.overlays)?;
        }
        Ok(())
    }

    fn draw(&mut self, ui: &mut egui::Ui, encoder: &mut wgpu::CommandEncoder) {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), egui::Sense::drag());
        self.camera.steer(&response);
        let most = self.host.device.limits().max_texture_dimension_2d;
        let pixels = rect.size() * ui.pixels_per_point();
        let size = [pixels.x, pixels.y].map(|side| (side.round() as u32).clamp(1, most));
        if let Some((_, id)) = self.target.take_if(|(target, _)| target.size != size) {
            self.egui.renderer.write().free_texture(&id);
        }
        let (target, id) = self.target.get_or_insert_with(|| {
            let (target, mut egui) = (Target::new(&self.host, size), self.egui.renderer.write());
            let filter = wgpu::FilterMode::Nearest;
            let id = egui.register_native_texture(&self.host.device, &target.picture, filter);
            (target, id)
        });
        self.demo.dress(encoder, self.arguments.overlays);
        self.renderer.draw(encoder, target, &self.camera, self.demo.model());
        egui::Image::new((*id, rect.size())).paint_at(ui, rect);
    }

    /// Ends a run with `--frames` when they are drawn and any screenshot is saved.
    fn finish(&mut self, ctx: &egui::Context) -> Outcome {
        self.frames = self.frames.saturating_add(1);
        if self.arguments.frames.is_none_or(|frames| self.frames < frames) {
            return Ok(());
        }
        if let Some(path) = self.arguments.screenshot.take() {
            let (sender, receiver) = mpsc::channel();
            self.screenshot = Some(receiver);
            ctx.request_screenshot(move |image| drop(sender.send(save(&image, &path))));
        }
        match self.screenshot.as_ref().map(mpsc::Receiver::try_recv) {
            Some(Err(mpsc::TryRecvError::Empty)) => return Ok(()),
            Some(Err(_)) => return Err("the window gave no screenshot".into()),
            Some(Ok(saved)) => saved?,
            None => {}
        }
        self.screenshot = None;
        ctx.send_viewport_cmd(egui::ViewportCommand::Close);
        Ok(())
    }
}

impl eframe::App for App<'_> {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        let (ctx, mut encoder) = (ui.ctx().clone(), self.host.encoder());
        let advanced = self.advance(&ctx, &mut encoder);
        let Arguments { setup, overlays, .. } = &mut self.arguments;
        self.panel.show(ui, setup, overlays, &self.demo.readout());
        egui::CentralPanel::no_frame().show(ui, |ui| self.draw(ui, &mut encoder));
        self.host.queue.submit([encoder.finish()]);
        ctx.request_repaint();
        if let Err(error) = advanced.and_then(|()| self.finish(&ctx)) {
            self.panel.fail(error.to_string());
            if self.arguments.frames.is_some() {
                self.failure.get_or_init(|| error.to_string());
                ctx.send_viewport_cmd(egui::ViewportCommand::Close);
            }
        }
    }
}

fn keys(input: &egui::InputState, camera: &Camera) -> Keys {
    use egui::Key::{A, D, S, Space, W};
    let axis = |more, less| f32::from(input.key_down(more)) - f32::from(input.key_down(less));
    Keys { heading: camera.heading(axis(D, A), axis(W, S)), jump: input.key_down(Space) }
}

fn save(image: &egui::ColorImage, path: &Path) -> Outcome {
    let channels = image.pixels().iter().flat_map(|pixel| [pixel.r(), pixel.g(), pixel.b()]);
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, image.width() as u32, image.height() as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(&channels.collect::<Vec<_>>())?;
    Ok(std::fs::write(path, file).map_err(|e| format!("can't write {}: {e}", path.display()))?)
}
