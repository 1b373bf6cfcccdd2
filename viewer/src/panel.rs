//! The side panel: choices above, counts and stage times below.

use std::collections::HashMap;

use eframe::egui::{self, Align, Color32, Layout, RichText, Ui};
use jostle::Stage;

use crate::demo::Readout;
use crate::settings::{BackendName, MOST_BODIES, Overlays, SceneName, Setup};

const ACCENT: Color32 = Color32::from_rgb(255, 150, 70);

#[derive(Default)]
pub struct Panel {
    pub is_paused: bool,
    error: Option<String>,
    /// Running means in milliseconds, as raw times flicker too fast to read.
    times: HashMap<Stage, f32>,
}

impl Panel {
    pub fn new(ctx: &egui::Context) -> Self {
        ctx.set_theme(egui::Theme::Dark);
        ctx.all_styles_mut(|style| {
            style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(200);
            style.visuals.selection.bg_fill = Color32::from_rgb(44, 92, 150);
            style.visuals.selection.stroke.color = Color32::WHITE;
            style.spacing.item_spacing.y = 4.0;
            style.spacing.slider_width = 140.0;
        });
        Self::default()
    }

    pub fn reset(&mut self) {
        *self = Self::default();
    }

    /// Pauses, and shows why.
    pub fn fail(&mut self, error: String) {
        (self.is_paused, self.error) = (true, Some(error));
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        setup: &mut Setup,
        overlays: &mut Overlays,
        readout: &Readout,
    ) {
        let frame = egui::Frame::NONE.fill(Color32::from_rgb(19, 23, 31)).inner_margin(16);
        egui::Panel::left("panel").exact_size(256.0).resizable(false).frame(frame).show(ui, |ui| {
            egui::ScrollArea::vertical().show(ui, |ui| {
                ui.label(RichText::new("jostle").size(28.0).color(ACCENT));
                choose(ui, setup);
                self.switch(ui, setup.scene, overlays);
                if let Some(error) = &self.error {
                    ui.colored_label(Color32::LIGHT_RED, error);
                }
                self.report(ui, readout);
                ui.add_space(6.0);
                ui.small("Drag to orbit, right-drag to pan, scroll to zoom");
            });
        });
    }

    fn switch(&mut self, ui: &mut Ui, scene: SceneName, overlays: &mut Overlays) {
        heading(ui, "Show");
        let is_plain = matches!(
            scene,
            SceneName::Debris | SceneName::Sparks | SceneName::Cloth | SceneName::Shoal
        );
        ui.add_enabled_ui(!is_plain, |ui| {
            ui.checkbox(&mut overlays.bounds, "Bounds");
            ui.checkbox(&mut overlays.normals, "Contact normals");
        });
        if matches!(scene, SceneName::Particles | SceneName::Debris) {
            ui.checkbox(&mut overlays.report, "Read the header back");
        }
        if ui.checkbox(&mut self.is_paused, "Pause").changed() {
            self.error = None;
        }
    }

    fn report(&mut self, ui: &mut Ui, readout: &Readout) {
        heading(ui, "Last step");
        ui.label(RichText::new(&readout.backend).size(11.0).weak());
        readout.facts.iter().for_each(|(name, value)| row(ui, name, value));
        if readout.times.is_empty() {
            return;
        }
        heading(ui, "Stage times, ms");
        for &(stage, time) in &readout.times {
            let time = time.as_secs_f32() * 1e3;
            let mean = self.times.entry(stage).or_insert(time);
            *mean += 0.2 * (time - *mean);
            let name = format!("{}{stage:?}", if stage.parent().is_some() { "     " } else { "" });
            row(ui, &name, &format!("{mean:.2}"));
        }
    }
}

fn choose(ui: &mut Ui, setup: &mut Setup) {
    heading(ui, "Scene");
    egui::Grid::new("scenes").min_col_width(66.0).show(ui, |ui| {
        for (place, scene) in SceneName::all().enumerate() {
            ui.selectable_value(&mut setup.scene, scene, scene.to_string());
            if place % 3 == 2 {
                ui.end_row();
            }
        }
    });
    heading(ui, "Bodies");
    let slider = egui::Slider::new(&mut setup.bodies, 1..=MOST_BODIES);
    ui.add(slider.logarithmic(true).update_while_editing(false));
    heading(ui, "Back end");
    ui.add_enabled_ui(matches!(setup.scene, SceneName::Bodies(_) | SceneName::Shoal), |ui| {
        ui.horizontal(|ui| {
            ui.selectable_value(&mut setup.backend, BackendName::Auto, "auto");
            ui.selectable_value(&mut setup.backend, BackendName::Gpu, "gpu");
            ui.selectable_value(&mut setup.backend, BackendName::Cpu, "cpu");
        });
    });
}

fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(10.0);
    ui.label(RichText::new(text.to_uppercase()).size(11.0).color(Color32::from_rgb(128, 160, 200)));
}

fn row(ui: &mut Ui, name: &str, value: &str) {
    ui.horizontal(|ui| {
        ui.label(name);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.monospace(value));
    });
}
