//! The page that shows the debris, with a slider for its size and the time of each stage.

use std::fmt::Write;

use anyhow::{Context, Result, anyhow, ensure};
use jostle_scenes::debris::{Camera, Debris};
use jostle_scenes::host::Host;
use js_sys::Promise;
use wasm_bindgen::{Clamped, JsCast};
use wasm_bindgen_futures::JsFuture;
use web_sys::{CanvasRenderingContext2d, Document, Element, ImageData, Window};
use web_sys::{HtmlCanvasElement, HtmlIFrameElement, HtmlInputElement};

use crate::page::{flatten, say, thrown};

fn window() -> Result<Window> {
    web_sys::window().context("there is no window")
}

fn document() -> Result<Document> {
    window()?.document().context("there is no document")
}

fn element<T: JsCast>(document: &Document, id: &str) -> Result<T> {
    let found = document.get_element_by_id(id).map(JsCast::unchecked_into);
    found.with_context(|| format!("the page has no `{id}`"))
}

async fn next_frame() -> Result<()> {
    let window = window()?;
    let frame = Promise::new(&mut |resolve, _| drop(window.request_animation_frame(&resolve)));
    JsFuture::from(frame).await.map(drop).map_err(thrown)
}

/// Runs until the page closes. What goes wrong is shown in place of the times.
pub async fn show() -> Result<()> {
    let document = document()?;
    let readout: Element = element(&document, "readout")?;
    let slider: HtmlInputElement = element(&document, "bodies")?;
    let wanted = || 10_f64.powf(slider.value_as_number()).round() as usize;
    let host = Host::open().await.map_err(|error| anyhow!("WebGPU did not open: {error}"));
    let host = host.inspect_err(|error| readout.set_text_content(Some(&error.to_string())))?;
    loop {
        let count = wanted();
        if let Err(error) = play(&host, &document, count, || wanted() == count).await {
            readout.set_text_content(Some(&format!("{count} bodies failed: {error}")));
        }
        while wanted() == count {
            next_frame().await?;
        }
    }
}

async fn play(
    host: &Host,
    document: &Document,
    count: usize,
    goes_on: impl Fn() -> bool,
) -> Result<()> {
    let canvas: HtmlCanvasElement = element(document, "picture")?;
    let context =
        canvas.get_context("2d").map_err(thrown)?.context("the canvas can't be drawn on")?;
    let context: CanvasRenderingContext2d = context.unchecked_into();
    let size = [canvas.width(), canvas.height()].map(|side| side as usize);
    let mut debris = Debris::new(host, count)?;
    let mut camera = Camera::new(host, &debris, size)?;
    while goes_on() {
        let (step, picture) = host.submit(|encoder| -> Result<_> {
            debris.step(encoder)?;
            let step = debris.contacts.request_report(encoder)?;
            camera.draw(encoder, &mut debris)?;
            Ok((step, camera.seen.request_report(encoder)?))
        })?;
        let pixels =
            host.read::<u8>(&camera.pixels, 4 * size[0] * size[1]).await.map_err(flatten)?;
        let image = ImageData::new_with_u8_clamped_array(Clamped(&pixels), canvas.width());
        context.put_image_data(&image.map_err(thrown)?, 0.0, 0.0).map_err(thrown)?;

        let mut text =
            format!("{}\n{count} bodies on {} triangles", host.adapter(), debris.triangles);
        for (name, pending) in [("contacts", step), ("rays", picture)] {
            let report = host.report(pending).await.map_err(flatten)?;
            write!(text, "\n{} {name}, {:?}:", report.count(), report.status())?;
            for (stage, time) in report.stats().times() {
                write!(text, "  {stage:?} {:.2} ms", time.as_secs_f64() * 1e3)?;
            }
            if report.stats().times().next().is_none() {
                text += "  this browser gives no timestamps";
            }
        }
        element::<Element>(document, "readout")?.set_text_content(Some(&text));
        next_frame().await?;
    }
    Ok(())
}

/// Opens the page in a frame, as a person would, and moves its slider.
pub async fn check_page() -> Result<()> {
    let frame: HtmlIFrameElement =
        document()?.create_element("iframe").map_err(thrown)?.unchecked_into();
    frame.set_src("/");
    document()?.body().context("there is no body")?.prepend_with_node_1(&frame).map_err(thrown)?;
    let inside = || frame.content_document().context("the frame is empty");
    for (power, count) in [("2", 100), ("2.5", 316)] {
        let text = loop {
            next_frame().await?;
            let Ok(readout) = element::<Element>(&inside()?, "readout") else { continue };
            element::<HtmlInputElement>(&inside()?, "bodies")?.set_value(power);
            let text = readout.text_content().unwrap_or_default();
            ensure!(!text.contains("failed") && !text.contains("did not open"), "{text}");
            if text.contains(&format!("\n{count} bodies")) {
                break text;
            }
        };
        ensure!(text.matches("Complete").count() == 2, "{text}");
        say(format!("the debris page shows: {}", text.replace('\n', "; "))).await;
    }
    frame.remove();
    Ok(())
}
