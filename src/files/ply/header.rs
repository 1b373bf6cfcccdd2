//! The header of a PLY file: how it is encoded, and what its elements hold.

use anyhow::{Context, Result, bail, ensure};

use crate::files::scalar::Scalar;
use crate::files::text;

pub const END: &str = "end_header";

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Text,
    Binary { is_big_endian: bool },
}

pub struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
}

pub struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

pub struct Property {
    pub role: Role,
    /// The type of its length, if it is a list.
    pub length: Option<Scalar>,
    pub scalar: Scalar,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Coordinate(usize),
    Corners,
    Material,
    Unused,
}

impl Header {
    /// Takes the lines up to and with the last of the header.
    pub fn read<'a>(lines: &mut impl Iterator<Item = (&'a str, usize)>) -> Result<Self> {
        let is_ply = lines.next().is_some_and(|(line, _)| line.eq_ignore_ascii_case("ply"));
        ensure!(is_ply, "not a PLY file: it does not begin with `ply`");
        let mut encoding = None;
        let mut elements = Vec::new();
        for (line, number) in lines {
            let words: Vec<_> = line.split_whitespace().collect();
            let read = match words[..] {
                [END] => {
                    let encoding = encoding.context("the header has no `format` line")?;
                    return Ok(Self { encoding, elements });
                }
                ["format", name, ..] => read_encoding(name).map(|it| encoding = Some(it)),
                ["element", ..] => read_element(&words).map(|it| elements.push(it)),
                ["property", ..] => add_property(&words, elements.last_mut()),
                _ => check_comment(line),
            };
            read.with_context(|| format!("line {number}, {}", text::quoted(line)))?;
        }
        bail!("the header has no `{END}`")
    }
}

fn check_comment(line: &str) -> Result<()> {
    let is_comment = ["comment", "obj_info", "#"].iter().any(|start| line.starts_with(start));
    ensure!(is_comment, "expected `format`, `element`, `property`, `comment` or `{END}`");
    Ok(())
}

fn read_encoding(name: &str) -> Result<Encoding> {
    Ok(match name {
        "ascii" => Encoding::Text,
        "binary_little_endian" => Encoding::Binary { is_big_endian: false },
        "binary_big_endian" => Encoding::Binary { is_big_endian: true },
        _ => bail!("the format must be ascii, binary_little_endian or binary_big_endian"),
    })
}

fn read_element(words: &[&str]) -> Result<Element> {
    let &[_, name, count] = words else { bail!("expected `element NAME COUNT`") };
    Ok(Element { name: name.into(), count: text::whole(Some(count))?, properties: Vec::new() })
}

fn add_property(words: &[&str], element: Option<&mut Element>) -> Result<()> {
    let element = element.context("a property comes before any element")?;
    let (length, scalar, name) = match *words {
        [_, "list", length, scalar, name, ..] => (Some(read_scalar(length)?), scalar, name),
        [_, scalar, name, ..] if scalar != "list" => (None, scalar, name),
        _ => bail!("expected `property TYPE NAME` or `property list TYPE TYPE NAME`"),
    };
    let role = match (&*element.name, name, length) {
        ("vertex", "x", None) => Role::Coordinate(0),
        ("vertex", "y", None) => Role::Coordinate(1),
        ("vertex", "z", None) => Role::Coordinate(2),
        ("face" | "tristrips", "vertex_indices" | "vertex_index", Some(_)) => Role::Corners,
        ("face", "material_index", None) => Role::Material,
        _ => Role::Unused,
    };
    element.properties.push(Property { role, length, scalar: read_scalar(scalar)? });
    Ok(())
}

fn read_scalar(name: &str) -> Result<Scalar> {
    Ok(match name {
        "char" | "int8" => Scalar::I8,
        "uchar" | "uint8" => Scalar::U8,
        "short" | "int16" => Scalar::I16,
        "ushort" | "uint16" => Scalar::U16,
        "int" | "int32" => Scalar::I32,
        "uint" | "uint32" => Scalar::U32,
        "int64" => Scalar::I64,
        "uint64" => Scalar::U64,
        "float" | "float32" => Scalar::F32,
        "double" | "float64" => Scalar::F64,
        _ => bail!("{} is no type of PLY", text::quoted(name)),
    })
}

impl Element {
    pub fn has(&self, role: Role) -> bool {
        self.properties.iter().any(|property| property.role == role)
    }
}
