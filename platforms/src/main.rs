//! `jostle-dxc DXCOMPILER.dll FILE.hlsl...` compiles compute shaders with Microsoft's DXC, and fails if it
//! refuses any. It is a Windows program, which `scripts/platforms` runs under Wine.

mod dxc;

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [library, paths @ ..] = &arguments[..] else {
        return Err("usage: jostle-dxc DXCOMPILER.dll FILE.hlsl...".into());
    };
    if paths.is_empty() {
        return Err("no shader was named".into());
    }
    let compiler = dxc::Compiler::load(library)?;
    let mut refused = 0;
    for path in paths {
        if let Err(error) = compiler.compile(&std::fs::read_to_string(path)?) {
            eprintln!("{path}: {error}");
            refused += 1;
        }
    }
    if refused > 0 {
        return Err(format!("DXC refused {refused} of {} shaders", paths.len()).into());
    }
    println!("DXC compiled all {} shaders", paths.len());
    Ok(())
}
