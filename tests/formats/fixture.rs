//! A fixture is a pair of files. JSON stores the names of fields and variants, and postcard stores their order.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

fn path(release: &str, name: &str, format: &str) -> PathBuf {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/fixtures");
    fixtures.join(release).join(name).with_extension(format)
}

pub fn read_json<T: DeserializeOwned>(release: &str, name: &str) -> T {
    serde_json::from_slice(&std::fs::read(path(release, name, "json")).unwrap()).unwrap()
}

/// The value as each format gives it.
pub fn read<T: DeserializeOwned>(release: &str, name: &str) -> [T; 2] {
    let bytes = std::fs::read(path(release, name, "postcard")).unwrap();
    let (from_postcard, rest) = postcard::take_from_bytes(&bytes).unwrap();
    assert!(rest.is_empty(), "{} bytes were not read", rest.len());
    [read_json(release, name), from_postcard]
}

/// Panics if the fixture exists.
pub fn write<T: Serialize>(release: &str, name: &str, value: &T) {
    let json = serde_json::to_vec(value).unwrap();
    let postcard = postcard::to_stdvec(value).unwrap();
    for (format, bytes) in [("json", json), ("postcard", postcard)] {
        let path = path(release, name, format);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::File::create_new(path).unwrap().write_all(&bytes).unwrap();
    }
}
