//! An XML document as a flat list of elements, so that no depth of nesting can overflow the stack.

use std::borrow::Cow;
use std::collections::HashMap;
use std::str::FromStr;

use anyhow::{Context, Result, bail};
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::files::text;

#[derive(Default)]
struct Stored {
    tag: String,
    attributes: Vec<(String, String)>,
    text: String,
    children: Vec<usize>,
    /// In bytes from the start of the text.
    position: usize,
}

pub struct Document<'a> {
    text: &'a str,
    /// The first stands for the document itself.
    elements: Vec<Stored>,
    /// Exporters give one id to elements of several kinds, so the key is the tag and the id.
    by_id: HashMap<(String, String), usize>,
}

#[derive(Clone, Copy)]
pub struct Element<'a> {
    document: &'a Document<'a>,
    pub index: usize,
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let mut document = Self { text, elements: vec![Stored::default()], by_id: HashMap::new() };
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        reader.config_mut().allow_dangling_amp = true;
        let mut open = Vec::new();
        loop {
            let position = reader.buffer_position() as usize;
            let parent = open.last().copied().unwrap_or(0);
            let place = || format!("not a COLLADA file: line {}", line_at(text, position));
            match reader.read_event().with_context(place)? {
                Event::Start(start) => open.push(document.add(&start, parent, position)),
                Event::End(_) => _ = open.pop(),
                Event::Text(run) => {
                    document.elements[parent].text += &String::from_utf8_lossy(&run)
                }
                Event::CData(run) => {
                    document.elements[parent].text += &String::from_utf8_lossy(&run);
                }
                // In a list of numbers, it can only stand for white space.
                Event::GeneralRef(_) => document.elements[parent].text.push(' '),
                Event::Eof if open.is_empty() => return Ok(document),
                Event::Eof => bail!("the file ends inside <{}>", document.elements[parent].tag),
                _ => {}
            }
        }
    }

    fn add(&mut self, start: &BytesStart, parent: usize, position: usize) -> usize {
        let string = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let index = self.elements.len();
        let tag = string(start.local_name().as_ref());
        let mut attributes = Vec::new();
        for attribute in start.attributes().with_checks(false).flatten() {
            let key = string(attribute.key.as_ref());
            let raw = string(&attribute.value);
            let value = quick_xml::escape::unescape(&raw).map(Cow::into_owned).unwrap_or(raw);
            if key == "id" {
                self.by_id.entry((tag.clone(), value.clone())).or_insert(index);
            }
            attributes.push((key, value));
        }
        self.elements[parent].children.push(index);
        self.elements.push(Stored { tag, attributes, position, ..Stored::default() });
        index
    }

    pub fn top(&self) -> Element<'_> {
        Element { document: self, index: 0 }
    }
}

fn line_at(text: &str, position: usize) -> usize {
    1 + text.bytes().take(position).filter(|&byte| byte == b'\n').count()
}

impl<'a> Element<'a> {
    fn stored(self) -> &'a Stored {
        &self.document.elements[self.index]
    }

    pub fn tag(self) -> &'a str {
        &self.stored().tag
    }

    /// For a message.
    pub fn place(self) -> String {
        format!("line {}, <{}>", line_at(self.document.text, self.stored().position), self.tag())
    }

    pub fn attribute(self, name: &str) -> Option<&'a str> {
        let found = self.stored().attributes.iter().find(|(key, _)| key == name);
        found.map(|(_, value)| value.as_str())
    }

    pub fn whole(self, attribute: &str) -> Result<Option<usize>> {
        let whole = self.attribute(attribute).map(|value| text::whole(Some(value.trim())));
        whole.transpose().with_context(|| self.place())
    }

    pub fn children(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator {
        self.stored().children.iter().map(move |&index| Self { index, ..self })
    }

    pub fn all(self, tag: &str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.tag() == tag)
    }

    pub fn child(self, tag: &str) -> Option<Self> {
        self.all(tag).next()
    }

    pub fn required(self, tag: &str) -> Result<Self> {
        self.child(tag).with_context(|| format!("{}: it has no <{tag}>", self.place()))
    }

    /// The element of this tag that an attribute refers to.
    pub fn target(self, attribute: &str, tag: &str) -> Option<Self> {
        let url = self.attribute(attribute)?;
        let id = url.strip_prefix('#').unwrap_or(url);
        let find = |id: &str| self.document.by_id.get(&(tag.into(), id.into()));
        let decoded = || find(&percent_encoding::percent_decode_str(id).decode_utf8_lossy());
        find(id).or_else(decoded).map(|&index| Self { index, ..self })
    }

    pub fn required_target(self, attribute: &str, tag: &str) -> Result<Self> {
        self.target(attribute, tag).with_context(|| {
            let url = text::quoted(self.attribute(attribute).unwrap_or_default());
            format!("{}: {url} is no <{tag}> of this file", self.place())
        })
    }

    pub fn numbers<T: FromStr>(self) -> Result<Vec<T>> {
        self.list(text::number)
    }

    pub fn indices(self) -> Result<Vec<i64>> {
        self.list(text::whole)
    }

    fn list<T>(self, parse: fn(Option<&str>) -> Result<T>) -> Result<Vec<T>> {
        let items = self.stored().text.split_whitespace().map(|word| parse(Some(word)));
        items.collect::<Result<_>>().with_context(|| self.place())
    }

    pub fn array<const N: usize>(self) -> Result<[f64; N]> {
        let array = self.numbers()?.try_into().ok();
        array.with_context(|| format!("{}: it must have {N} numbers", self.place()))
    }
}
