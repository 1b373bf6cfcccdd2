//! Draws jostle's scenes in an eframe window. egui-wgpu owns the device, and jostle is its guest.

mod app;
mod camera;
mod demo;
mod host;
mod panel;
mod render;
mod settings;

use std::cell::OnceCell;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;
use eframe::egui_wgpu::WgpuSetup;
use eframe::{egui, wgpu};

use settings::Arguments;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn main() -> ExitCode {
    let Err(error) = run(Arguments::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

fn run(arguments: Arguments) -> Outcome {
    let mut options = eframe::NativeOptions {
        viewport: egui::ViewportBuilder::default().with_inner_size([1440.0, 810.0]),
        dithering: false,
        ..Default::default()
    };
    if let WgpuSetup::CreateNew(setup) = &mut options.wgpu_options.wgpu_setup {
        // egui would ask OpenGL for WebGL's limits, which have no compute shaders.
        setup.device_descriptor = Arc::new(|adapter| wgpu::DeviceDescriptor {
            label: Some("viewer"),
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            ..Default::default()
        });
    }
    let failure = OnceCell::new();
    eframe::run_native(
        "jostle",
        options,
        Box::new(|context| Ok(Box::new(app::App::new(context, arguments, &failure)?))),
    )
    .map_err(|error| format!("the viewer can't start: {error}"))?;
    failure.into_inner().map_or(Ok(()), |failure| Err(failure.into()))
}
