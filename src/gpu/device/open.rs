//! Finds an adapter and opens a device of our own on it.

use super::context::{Gpu, is_hardware};
use super::errors::device_failed;
use crate::error::{Error, ErrorKind, Result};
use crate::protocol::adapter::Adapter;

pub(crate) fn open_blocking(wanted: Adapter) -> Result<Gpu> {
    if cfg!(target_family = "wasm") {
        let message = "a browser can't wait for an adapter: use `Backend::open().await`";
        return Err(Error::new(ErrorKind::NoAdapter, message));
    }
    pollster::block_on(open(wanted))
}

pub(crate) async fn open(wanted: Adapter) -> Result<Gpu> {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    let instance = wgpu::util::new_instance_with_webgpu_detection(descriptor).await;
    let name = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default().to_lowercase();
    let mut adapters = instance.enumerate_adapters(wgpu::Backends::all()).await;
    adapters.retain(|adapter| {
        let info = adapter.get_info();
        let flags = adapter.get_downlevel_capabilities().flags;
        let computes = flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS);
        computes && wanted.admits(is_hardware(&info)) && info.name.to_lowercase().contains(&name)
    });
    adapters.sort_by_key(|adapter| preference(&adapter.get_info()));
    let mut outcome = Err(missing(wanted));
    for adapter in adapters {
        outcome = open_on(&adapter).await;
        if outcome.is_ok() {
            break;
        }
    }
    outcome
}

/// A key that sorts the best adapter first: hardware, then the preferred kind of GPU, then any API but OpenGL.
fn preference(info: &wgpu::AdapterInfo) -> (bool, bool, bool) {
    let favourite = match wgpu::PowerPreference::from_env() {
        Some(wgpu::PowerPreference::LowPower) => wgpu::DeviceType::IntegratedGpu,
        _ => wgpu::DeviceType::DiscreteGpu,
    };
    (!is_hardware(info), info.device_type != favourite, info.backend == wgpu::Backend::Gl)
}

async fn open_on(adapter: &wgpu::Adapter) -> Result<Gpu> {
    let descriptor = wgpu::DeviceDescriptor {
        label: Some("jostle"),
        required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
        required_limits: adapter.limits(),
        ..Default::default()
    };
    let (device, queue) = adapter.request_device(&descriptor).await.map_err(device_failed)?;
    device.on_uncaptured_error(std::sync::Arc::new(|error| log::error!("{error}")));
    Gpu::new(&device, &queue)
}

fn missing(wanted: Adapter) -> Error {
    let software = "install the software driver (`mesa-vulkan-drivers` on Debian and Ubuntu)";
    let mut message = match wanted {
        Adapter::Hardware => "no hardware GPU was found".to_owned(),
        Adapter::Software => format!("no software adapter was found: {software}"),
        Adapter::Any => format!("no adapter was found: install your GPU's driver, or {software}"),
    };
    for variable in ["WGPU_BACKEND", "WGPU_ADAPTER_NAME"] {
        if let Ok(value) = std::env::var(variable) {
            message += &format!("; {variable}={value} narrows the search");
        }
    }
    Error::new(ErrorKind::NoAdapter, message)
}
