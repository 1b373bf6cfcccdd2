//! A glTF file's JSON. Each field is checked when it is read, so a fault in an unused one does no harm.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::files::groups::{Name, name};
use crate::files::text;

/// The types of a GLB file's chunks.
const JSON_CHUNK: &[u8] = b"JSON";
const BINARY_CHUNK: &[u8] = b"BIN\0";

/// Required extensions are taken to leave the geometry alone if their names have one of these.
const COSMETIC: [&str; 9] = [
    "material",
    "texture",
    "light",
    "animation",
    "technique",
    "audio",
    "image",
    "metadata",
    "interactivity",
];

const SUPPORTED: [&str; 4] = [
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
];

pub const DRACO: &str = "KHR_draco_mesh_compression";

/// The root, and the binary chunk of a GLB file.
pub fn open(bytes: &[u8]) -> Result<(Value, Option<&[u8]>)> {
    let (json, binary) = if bytes.starts_with(b"glTF") { chunks(bytes)? } else { (bytes, None) };
    let json = text::decode(json);
    let root: Value =
        serde_json::from_str(json.trim_end_matches('\0')).context("not a glTF file")?;
    ensure!(root.is_object(), "not a glTF file: it is not a JSON object");
    check_version(&root)?;
    let required = list(&root, "extensionsRequired")?.iter().filter_map(Value::as_str);
    for extension in required {
        let is_cosmetic = COSMETIC.iter().any(|word| extension.contains(word));
        // Draco is refused at the first primitive that needs it.
        let is_known = is_cosmetic || SUPPORTED.contains(&extension) || extension == DRACO;
        ensure!(is_known, "the file needs {extension}: export it without that extension");
    }
    Ok((root, binary))
}

fn chunks(mut bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let word = |header: &[u8], k: usize| u32::from_le_bytes(header.as_chunks().0[k]);
    let header = bytes.split_off(..12).context("the file is too short for a GLB header")?;
    let version = word(header, 1);
    ensure!(version == 2, "it is glTF version {version}: convert it to version 2");
    let mut chunk = |kind: &[u8]| {
        let header = bytes.split_off(..8).filter(|header| header.ends_with(kind))?;
        // A binary chunk that is cut short is a fault only if geometry was in the rest.
        bytes.split_off(..bytes.len().min(word(header, 0) as usize))
    };
    let json = chunk(JSON_CHUNK).context("the GLB file is too short, or has no JSON chunk")?;
    Ok((json, chunk(BINARY_CHUNK)))
}

fn check_version(root: &Value) -> Result<()> {
    let version = match &root["asset"]["version"] {
        Value::String(version) => version.clone(),
        Value::Number(version) => version.to_string(),
        // Version 1 may leave it out, and has dictionaries where version 2 has lists.
        _ if root["meshes"].is_object() => "1".into(),
        _ => return Ok(()),
    };
    let is_second = version.split('.').next() == Some("2");
    ensure!(is_second, "it is glTF version {version}: convert it to version 2");
    Ok(())
}

/// It is empty if the field is missing.
pub fn list<'a>(owner: &'a Value, field: &str) -> Result<&'a [Value]> {
    match &owner[field] {
        Value::Null => Ok(&[]),
        Value::Array(items) => Ok(items),
        _ => bail!("`{field}` is not a list"),
    }
}

/// An item of one of the root's lists.
pub fn item<'a>(root: &'a Value, field: &str, index: usize) -> Result<&'a Value> {
    list(root, field)?
        .get(index)
        .with_context(|| format!("item {index} of `{field}` does not exist"))
}

/// The format allows a whole number to be written as 1.0.
pub fn as_whole(value: &Value) -> Result<usize> {
    let whole = value.as_f64().filter(|number| *number >= 0.0 && number.fract() == 0.0);
    let fault = || format!("{} is not a count or an index", text::quoted(&value.to_string()));
    Ok(whole.with_context(fault)? as usize)
}

pub fn optional_whole(owner: &Value, field: &str) -> Result<Option<usize>> {
    let value = Some(&owner[field]).filter(|value| !value.is_null());
    value.map(as_whole).transpose().with_context(|| format!("`{field}`"))
}

pub fn whole(owner: &Value, field: &str) -> Result<usize> {
    optional_whole(owner, field)?.with_context(|| format!("`{field}` is missing"))
}

pub fn numbers<const N: usize>(owner: &Value, field: &str) -> Result<Option<[f64; N]>> {
    if owner[field].is_null() {
        return Ok(None);
    }
    let numbers: Option<Vec<f64>> = list(owner, field)?.iter().map(Value::as_f64).collect();
    let array = numbers.and_then(|numbers| numbers.try_into().ok());
    array.map(Some).with_context(|| format!("`{field}` is not {N} numbers"))
}

pub fn name_of(owner: &Value) -> Name {
    owner["name"].as_str().and_then(name)
}
