//! Compiles the C interfaces to Jolt and Embree, and links those libraries.

fn main() {
    println!("cargo::rerun-if-changed=native");
    #[cfg(feature = "jolt")]
    if let Some((prefix, mut build)) = installed("JOLT_DIR") {
        // Jolt's headers lay out its types by these flags, so both sides must have the same.
        let flags = std::fs::read_to_string(format!("{prefix}/flags")).expect("Jolt's flags");
        build.flags(flags.split_whitespace());
        build.files(["shape", "query", "world"].map(|name| format!("native/jolt/{name}.cpp")));
        build.compile("peers_jolt");
        println!("cargo::rustc-link-search=native={prefix}/lib");
        println!("cargo::rustc-link-lib=static=Jolt");
    }
    #[cfg(feature = "embree")]
    if let Some((prefix, mut build)) = installed("EMBREE_DIR") {
        build.file("native/embree.cpp").compile("peers_embree");
        println!("cargo::rustc-link-arg={prefix}/lib/libembree4.so");
        // On another machine the libraries go beside the binary.
        println!("cargo::rustc-link-arg=-Wl,-rpath,$ORIGIN:{prefix}/lib");
    }
}

/// The prefix that `variable` names, and a build against its headers. Checks and docs link nothing,
/// so they go on without it.
#[cfg(any(feature = "jolt", feature = "embree"))]
fn installed(variable: &str) -> Option<(String, cc::Build)> {
    println!("cargo::rerun-if-env-changed={variable}");
    let Ok(prefix) = std::env::var(variable) else {
        println!("cargo::warning={variable} is not set, so this will not link: use scripts/peers");
        return None;
    };
    let mut build = cc::Build::new();
    build.cpp(true).flag("-isystem").flag(format!("{prefix}/include"));
    Some((prefix, build))
}
