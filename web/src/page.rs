//! The page's log, which goes to the screen and to the server.

use std::fmt::Display;

use js_sys::{Object, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen]
extern "C" {
    fn fetch(address: &str, options: &Object) -> Promise;
    #[wasm_bindgen(js_namespace = ["document", "body"])]
    fn append(text: &str);
    #[wasm_bindgen(js_name = addEventListener)]
    fn listen(event: &str, listener: &JsValue);
    #[wasm_bindgen(js_name = String)]
    fn to_text(value: &JsValue) -> String;
}

pub fn thrown(exception: JsValue) -> anyhow::Error {
    anyhow::anyhow!(to_text(&exception))
}

/// In a browser wgpu's errors can't be sent between threads, which anyhow's must be.
pub fn flatten(error: impl Display) -> anyhow::Error {
    anyhow::anyhow!("{error}")
}

/// The value at a path of properties, or `undefined`.
pub fn property(object: &JsValue, path: &[&str]) -> JsValue {
    path.iter().fold(object.clone(), |object, name| {
        Reflect::get(&object, &(*name).into()).unwrap_or(JsValue::UNDEFINED)
    })
}

fn post(line: &str) -> Promise {
    append(&format!("{line}\n"));
    let options = Object::new();
    for (name, value) in [("method", "POST"), ("body", line)] {
        let _ = Reflect::set(&options, &name.into(), &value.into());
    }
    fetch("/log", &options)
}

/// Logs a line. Waiting for the server keeps the lines in order.
pub async fn say(line: impl Display) {
    let _ = JsFuture::from(post(&line.to_string())).await;
}

pub fn fail(cause: impl Display) {
    let _ = post(&format!("FAILED: {cause}"));
}

/// A listener that fails the run with the text at `path` in its event.
pub fn failing_with(path: &'static [&'static str]) -> JsValue {
    Closure::<dyn Fn(JsValue)>::new(move |event| fail(to_text(&property(&event, path))))
        .into_js_value()
}

/// Makes a panic or an uncaught exception fail the run, where it would leave it hanging.
pub fn fail_on_crashes() {
    std::panic::set_hook(Box::new(|panic| fail(panic)));
    listen("error", &failing_with(&["message"]));
    listen("unhandledrejection", &failing_with(&["reason"]));
}
