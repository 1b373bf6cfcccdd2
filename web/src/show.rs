//! The page that shows the debris, the sparks or the cloth, with a slider for their size and the time of each stage.

use std::fmt::Write;

use anyhow::{Context, Result, anyhow, ensure};
use jostle::wgpu;
use jostle_scenes::cloth::{self, Cloth};
use jostle_scenes::debris::{self, Debris};
use jostle_scenes::host::Host;
use jostle_scenes::sparks::{self, Sparks};
use js_sys::Promise;
use wasm_bindgen::{Clamped, JsCast};
use wasm_bindgen_futures::JsFuture;
use web_sys::{CanvasRenderingContext2d, Document, Element, ImageData, Window};
use web_sys::{HtmlCanvasElement, HtmlIFrameElement, HtmlInputElement, HtmlSelectElement};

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
    let menu: HtmlSelectElement = element(&document, "scene")?;
    let wanted = || (10_f64.powf(slider.value_as_number()).round() as usize, menu.value());
    let host = Host::open().await.map_err(|error| anyhow!("WebGPU did not open: {error}"));
    let host = host.inspect_err(|error| readout.set_text_content(Some(&error.to_string())))?;
    let screen = Screen::new(&document)?;
    loop {
        let (count, scene) = wanted();
        let goes_on = || wanted() == (count, scene.clone());
        let played = match scene.as_str() {
            "sparks" => play_sparks(&host, &screen, count, goes_on).await,
            "cloth" => play_cloth(&host, &screen, count, goes_on).await,
            _ => play_debris(&host, &screen, count, goes_on).await,
        };
        if let Err(error) = played {
            readout.set_text_content(Some(&format!("{count} bodies failed: {error}")));
        }
        while goes_on() {
            next_frame().await?;
        }
    }
}

/// The canvas, and the text under it.
struct Screen {
    context: CanvasRenderingContext2d,
    size: [usize; 2],
    readout: Element,
}

impl Screen {
    fn new(document: &Document) -> Result<Self> {
        let canvas: HtmlCanvasElement = element(document, "picture")?;
        let context =
            canvas.get_context("2d").map_err(thrown)?.context("the canvas can't be drawn on")?;
        Ok(Self {
            context: context.unchecked_into(),
            size: [canvas.width(), canvas.height()].map(|side| side as usize),
            readout: element(document, "readout")?,
        })
    }

    async fn draw(&self, host: &Host, pixels: &wgpu::Buffer) -> Result<()> {
        let [width, height] = self.size;
        let pixels = host.read::<u8>(pixels, 4 * width * height).await.map_err(flatten)?;
        let image = ImageData::new_with_u8_clamped_array(Clamped(&pixels), width as u32);
        self.context.put_image_data(&image.map_err(thrown)?, 0.0, 0.0).map_err(thrown)
    }
}

async fn play_sparks(
    host: &Host,
    screen: &Screen,
    count: usize,
    goes_on: impl Fn() -> bool,
) -> Result<()> {
    let mut sparks = Sparks::new(host, count)?;
    let mut camera = sparks::Camera::new(host, screen.size);
    while goes_on() {
        host.submit(|encoder| {
            sparks.step(encoder).and_then(|()| camera.draw(encoder, &mut sparks))
        })?;
        screen.draw(host, &camera.pixels).await?;
        screen.readout.set_text_content(Some(&format!("{}\n{count} sparks", host.adapter())));
        next_frame().await?;
    }
    Ok(())
}

async fn play_cloth(
    host: &Host,
    screen: &Screen,
    count: usize,
    goes_on: impl Fn() -> bool,
) -> Result<()> {
    const STEPS_PER_FRAME: usize = 3;
    const MOST_VERTICES: usize = 250_000;
    let mut cloth = Cloth::new(host, count.min(MOST_VERTICES))?;
    let mut camera = cloth::Camera::new(host, &cloth, screen.size)?;
    while goes_on() {
        host.submit(|encoder| {
            (0..STEPS_PER_FRAME).try_for_each(|_| cloth.step(encoder))?;
            camera.draw(encoder, &cloth)
        })?;
        screen.draw(host, &camera.pixels).await?;
        let text = format!("{}\n{} vertices", host.adapter(), cloth.count());
        screen.readout.set_text_content(Some(&text));
        next_frame().await?;
    }
    Ok(())
}

async fn play_debris(
    host: &Host,
    screen: &Screen,
    count: usize,
    goes_on: impl Fn() -> bool,
) -> Result<()> {
    let mut debris = Debris::new(host, count)?;
    let mut camera = debris::Camera::new(host, &debris, screen.size)?;
    while goes_on() {
        let (step, picture) = host.submit(|encoder| -> Result<_> {
            debris.step(encoder)?;
            let step = debris.contacts.request_report(encoder)?;
            camera.draw(encoder, &mut debris)?;
            Ok((step, camera.seen.request_report(encoder)?))
        })?;
        screen.draw(host, &camera.pixels).await?;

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
        screen.readout.set_text_content(Some(&text));
        next_frame().await?;
    }
    Ok(())
}

/// Opens the page in a frame, as a person would, and moves its slider and its menu.
pub async fn check_page() -> Result<()> {
    let frame: HtmlIFrameElement =
        document()?.create_element("iframe").map_err(thrown)?.unchecked_into();
    frame.set_src("/");
    document()?.body().context("there is no body")?.prepend_with_node_1(&frame).map_err(thrown)?;
    let inside = || frame.content_document().context("the frame is empty");
    for (scene, power, size) in [
        ("debris", "2", "100 bodies"),
        ("debris", "2.5", "316 bodies"),
        ("sparks", "3", "1000 sparks"),
        ("cloth", "2.5", "289 vertices"),
    ] {
        let text = loop {
            next_frame().await?;
            let Ok(readout) = element::<Element>(&inside()?, "readout") else { continue };
            element::<HtmlInputElement>(&inside()?, "bodies")?.set_value(power);
            element::<HtmlSelectElement>(&inside()?, "scene")?.set_value(scene);
            let text = readout.text_content().unwrap_or_default();
            ensure!(!text.contains("failed") && !text.contains("did not open"), "{text}");
            if text.contains(&format!("\n{size}")) {
                break text;
            }
        };
        ensure!(scene != "debris" || text.matches("Complete").count() == 2, "{text}");
        say(format!("the page shows: {}", text.replace('\n', "; "))).await;
    }
    frame.remove();
    Ok(())
}
