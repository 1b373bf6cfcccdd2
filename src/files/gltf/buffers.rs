//! The bytes behind a glTF file's buffer views. A buffer is loaded when geometry first needs it.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use serde_json::Value;

use super::json::{item, optional_whole, whole};
use super::meshopt;
use crate::files::{Unreadable, read_file};

/// The most bytes that may be unpacked for each that is read. It is the best that the codec can do.
const MAX_UNPACKED: usize = 1024;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

#[derive(Clone)]
pub struct View {
    buffer: Rc<Vec<u8>>,
    range: Range<usize>,
    pub stride: Option<usize>,
}

impl View {
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[self.range.clone()]
    }
}

pub struct Buffers<'a> {
    root: &'a Value,
    binary_chunk: Option<Rc<Vec<u8>>>,
    /// Where other files are looked for.
    folder: Option<&'a Path>,
    buffers: HashMap<usize, Rc<Vec<u8>>>,
    /// A file is read once, however many buffers name it.
    files: HashMap<PathBuf, Rc<Vec<u8>>>,
    views: HashMap<usize, View>,
    /// The size of the file, and of those that have been read for it.
    pub bytes_read: usize,
    bytes_unpacked: usize,
}

impl<'a> Buffers<'a> {
    pub fn new(
        root: &'a Value,
        binary_chunk: Option<&[u8]>,
        folder: Option<&'a Path>,
        file_size: usize,
    ) -> Self {
        Self {
            root,
            binary_chunk: binary_chunk.map(|bytes| Rc::new(bytes.to_vec())),
            folder,
            buffers: HashMap::new(),
            files: HashMap::new(),
            views: HashMap::new(),
            bytes_read: file_size,
            bytes_unpacked: 0,
        }
    }

    pub fn root(&self) -> &'a Value {
        self.root
    }

    pub fn view(&mut self, index: usize) -> Result<View> {
        if !self.views.contains_key(&index) {
            let view = item(self.root, "bufferViews", index)?;
            let view = self.load_view(view).with_context(|| format!("buffer view {index}"))?;
            self.views.insert(index, view);
        }
        Ok(self.views[&index].clone())
    }

    fn load_view(&mut self, view: &Value) -> Result<View> {
        let stride = optional_whole(view, "byteStride")?.filter(|&stride| stride > 0);
        let extensions = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
        let packings = extensions.map(|name| &view["extensions"][name]);
        let Some(packing) = packings.into_iter().find(|packing| packing.is_object()) else {
            return Ok(View { stride, ..self.slice(view)? });
        };
        let packed = self.slice(packing)?;
        let (count, size) = (whole(packing, "count")?, whole(packing, "byteStride")?);
        self.bytes_unpacked = self.bytes_unpacked.saturating_add(count.saturating_mul(size));
        let is_possible = self.bytes_unpacked <= self.bytes_read.saturating_mul(MAX_UNPACKED);
        ensure!(is_possible, "{count} items of {size} bytes are more than the file can hold");
        let mode = packing["mode"].as_str().unwrap_or_default();
        let filter = packing["filter"].as_str().unwrap_or("NONE");
        let bytes = meshopt::decode(packed.bytes(), count, size, mode, filter)?;
        Ok(View { range: 0..bytes.len(), buffer: Rc::new(bytes), stride })
    }

    /// What the fields `buffer`, `byteOffset` and `byteLength` name.
    fn slice(&mut self, owner: &Value) -> Result<View> {
        let buffer = self.buffer(whole(owner, "buffer")?)?;
        let start = optional_whole(owner, "byteOffset")?.unwrap_or(0);
        let end = start.saturating_add(whole(owner, "byteLength")?);
        ensure!(end <= buffer.len(), "it runs past the {} bytes of its buffer", buffer.len());
        Ok(View { buffer, range: start..end, stride: None })
    }

    fn buffer(&mut self, index: usize) -> Result<Rc<Vec<u8>>> {
        if !self.buffers.contains_key(&index) {
            let bytes = self.load_buffer(index)?;
            self.buffers.insert(index, bytes);
        }
        Ok(self.buffers[&index].clone())
    }

    fn load_buffer(&mut self, index: usize) -> Result<Rc<Vec<u8>>> {
        let Some(uri) = item(self.root, "buffers", index)?["uri"].as_str() else {
            return self.binary_chunk.clone().context("the binary chunk is missing");
        };
        let embedded = uri.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,"));
        if let Some((_, data)) = embedded {
            return BASE64.decode(data).map(Rc::new).with_context(|| format!("buffer {index}"));
        }
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        self.file(&name).with_context(|| format!("the buffer {name}"))
    }

    fn file(&mut self, name: &str) -> Result<Rc<Vec<u8>>> {
        let folder =
            self.folder.context("it is in another file: use `MeshFile::read`, or a GLB")?;
        // Exporters on Windows write backslashes.
        let find = |name: &str| folder.join(name).canonicalize();
        let path = find(name).or_else(|_| find(&name.replace('\\', "/"))).map_err(Unreadable)?;
        if !self.files.contains_key(&path) {
            let bytes = read_file(&path)?;
            self.bytes_read += bytes.len();
            self.files.insert(path.clone(), Rc::new(bytes));
        }
        Ok(self.files[&path].clone())
    }
}
