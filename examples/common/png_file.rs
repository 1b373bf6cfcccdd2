//! Saves a picture that was made on a device.

use std::path::Path;

use jostle_scenes::host::{Host, Outcome};

/// `pixels` has red, green, blue and alpha bytes, row by row from the top.
pub async fn save(
    host: &Host,
    pixels: &jostle::wgpu::Buffer,
    [width, height]: [usize; 2],
    path: &Path,
) -> Outcome {
    let pixels = host.read::<[u8; 4]>(pixels, width * height).await?;
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(pixels.as_flattened())?;
    std::fs::write(path, file)
        .map_err(|error| format!("can't write {}: {error}", path.display()))?;
    println!("wrote {}", path.display());
    Ok(())
}
