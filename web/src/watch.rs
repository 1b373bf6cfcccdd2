//! Watches the browser's WebGPU calls, for errors and for the kernels that are used.
//!
//! The library keeps its errors in scopes of its own, and those of its last call resolve after it has
//! returned. So they are all looked at between wgpu and the browser.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use anyhow::{Result, anyhow, ensure};
use js_sys::{Array, Function, Object, Promise, Proxy, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};

use crate::page::{self, property};

#[derive(Default)]
pub struct Watch {
    kernels: RefCell<BTreeSet<String>>,
    /// For each error scope, whether it was empty.
    scopes: RefCell<Vec<Promise>>,
}

impl Watch {
    pub fn install() -> Result<Rc<Self>> {
        let watch = Rc::new(Self::default());
        let (for_kernels, for_scopes) = (Rc::clone(&watch), Rc::clone(&watch));
        after("GPUComputePassEncoder", "setPipeline", move |_, arguments, _| {
            let label = property(&arguments.get(0), &["label"]).as_string();
            for_kernels.kernels.borrow_mut().extend(label);
        })?;
        after("GPUDevice", "popErrorScope", move |_, _, scope| {
            let scope = JsFuture::from(Promise::from(scope.clone()));
            for_scopes.scopes.borrow_mut().push(future_to_promise(async {
                let message = property(&scope.await?, &["message"]).as_string();
                Ok(message.inspect(|message| page::fail(message)).is_none().into())
            }));
        })?;
        // The same listener is added to a device only once.
        let listener = page::failing_with(&["error", "message"]);
        after("GPUDevice", "createBuffer", move |device, _, _| {
            let listen = Function::from(property(device, &["addEventListener"]));
            let _ = listen.call2(device, &"uncapturederror".into(), &listener);
        })?;
        Ok(watch)
    }

    /// Waits for every error scope, and gives the labels of the pipelines that were used.
    pub async fn finish(&self) -> Result<Vec<String>> {
        for scope in self.scopes.take() {
            ensure!(JsFuture::from(scope).await == Ok(JsValue::TRUE), "WebGPU reported an error");
        }
        Ok(self.kernels.take().into_iter().collect())
    }
}

/// Has `observe` see the receiver, the arguments and the result of every call of a method.
fn after(
    class: &str,
    method: &str,
    observe: impl Fn(&JsValue, &Array, &JsValue) + 'static,
) -> Result<()> {
    let prototype = property(&js_sys::global(), &[class, "prototype"]);
    ensure!(prototype.is_object(), "this browser has no WebGPU");
    type Trap = dyn Fn(Function, JsValue, Array) -> Result<JsValue, JsValue>;
    let apply = Closure::<Trap>::new(move |original: Function, this: JsValue, arguments: Array| {
        original.apply(&this, &arguments).inspect(|result| observe(&this, &arguments, result))
    });
    let traps = Object::new();
    Reflect::set(&traps, &"apply".into(), &apply.into_js_value())
        .map(|_| Proxy::new(&property(&prototype, &[method]), &traps))
        .and_then(|proxy| Reflect::set(&prototype, &method.into(), &proxy))
        .map(drop)
        .map_err(|error| anyhow!("{class}.{method} can't be watched: {error:?}"))
}
