//! `jostle-web-runner MODULE.wasm [BROWSER ARGUMENTS...]` serves the pages on localhost. Given a browser,
//! it opens the checks there, prints their log, and succeeds if they passed and used every kernel.
//!
//! In place of the module it takes a folder with a `kernels.json`. The browser then only compiles those.

mod kernels;

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use tiny_http::{Header, Request, Response, Server};

/// How long the page may log nothing.
const MAX_SILENCE: Duration = Duration::from_secs(600);

/// A browser that ends with the run.
struct Browser(Child);

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn main() -> Result<()> {
    let mut arguments = std::env::args_os().skip(1);
    let usage = "usage: jostle-web-runner (MODULE.wasm | FOLDER) [BROWSER ARGUMENTS...]";
    let input = PathBuf::from(arguments.next().context(usage)?);
    let (site, page) =
        if input.is_dir() { (input, "kernels") } else { (write_bindings(&input)?, "checks") };

    let server = Server::http("127.0.0.1:0").map_err(|error| anyhow!(error))?;
    let address = format!("http://{}/", server.server_addr());
    println!("serving {address}");
    let program = arguments.next();
    let open = |program| {
        let mut command = Command::new(&program);
        command.args(arguments).arg(address + page).stdout(Stdio::null()).stderr(Stdio::null());
        command.spawn().map(Browser).with_context(|| format!("{program:?} did not start"))
    };
    if let Some(program) = program {
        return follow(&server, &site, open(program)?);
    }
    for request in server.incoming_requests() {
        answer(request, &site)?.inspect(|line| println!("{line}"));
    }
    Ok(())
}

/// Writes the module and its JavaScript into a folder beside it, and gives that folder.
#[cfg(feature = "wasm")]
fn write_bindings(module: &Path) -> Result<PathBuf> {
    let site = module.with_file_name("site");
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(module)
        .web(true)?
        .omit_default_module_path(false)
        .out_name("page")
        .generate(&site)?;
    Ok(site)
}

#[cfg(not(feature = "wasm"))]
fn write_bindings(module: &Path) -> Result<PathBuf> {
    bail!("{} is not a folder, and a module needs the `wasm` feature", module.display())
}

/// Serves the page until it gives its verdict.
fn follow(server: &Server, site: &Path, mut browser: Browser) -> Result<()> {
    let mut heard = Instant::now();
    let mut used = String::new();
    loop {
        if let Some(status) = browser.0.try_wait()? {
            bail!("the browser ended before the page did ({status})");
        }
        ensure!(heard.elapsed() < MAX_SILENCE, "the page logged nothing for {MAX_SILENCE:?}");
        let Some(request) = server.recv_timeout(Duration::from_secs(1))? else { continue };
        let Some(line) = answer(request, site)? else { continue };
        heard = Instant::now();
        if let Some(cause) = line.strip_prefix("FAILED: ") {
            bail!("the page failed: {cause}");
        } else if let Some(labels) = line.strip_prefix("kernels: ") {
            labels.clone_into(&mut used);
        } else if line == "passed" {
            println!("passed, with all {} kernels", kernels::check_all_among(&used)?);
            return Ok(());
        } else {
            println!("{line}");
        }
    }
}

/// Answers a request, and gives its line if it was for the log.
fn answer(mut request: Request, site: &Path) -> Result<Option<String>> {
    let (kind, body) = match request.url() {
        "/" => ("text/html", include_bytes!("../../index.html").to_vec()),
        "/checks" => ("text/html", include_bytes!("../../checks.html").to_vec()),
        "/kernels" => ("text/html", include_bytes!("../../kernels.html").to_vec()),
        "/kernels.json" => ("application/json", std::fs::read(site.join("kernels.json"))?),
        "/page.js" => ("text/javascript", std::fs::read(site.join("page.js"))?),
        "/page_bg.wasm" => ("application/wasm", std::fs::read(site.join("page_bg.wasm"))?),
        "/log" => {
            let line = std::io::read_to_string(request.as_reader())?;
            request.respond(Response::empty(204))?;
            return Ok(Some(line));
        }
        _ => {
            request.respond(Response::empty(404))?;
            return Ok(None);
        }
    };
    let kind = Header::from_bytes("Content-Type", kind).map_err(|()| anyhow!("a bad header"))?;
    request.respond(Response::from_data(body).with_header(kind))?;
    Ok(None)
}
