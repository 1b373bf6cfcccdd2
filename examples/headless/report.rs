//! The line of JSON that answers a scene.

use std::fmt::{self, Display};
use std::io::{self, Write};

use jostle::{BackendInfo, Detail, Step};
use serde::{Serialize, Serializer};

use crate::scene::Dimension;

/// Marks a failure to write the answer, which is not the scene's fault.
#[derive(Debug)]
pub struct Unwritable;

impl Display for Unwritable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("cannot write the answer")
    }
}

#[derive(Serialize)]
struct Line<'a, P, C> {
    backend: &'a str,
    adapter: &'a str,
    pairs: P,
    #[serde(skip_serializing_if = "Option::is_none")]
    contacts: Option<C>,
}

#[derive(Serialize)]
struct Contact<C> {
    distance: f32,
    normal: C,
    point_a: C,
    point_b: C,
    part_a: u32,
    part_b: u32,
}

/// An array that is written straight from an iterator, as there may be millions of pairs.
struct Streamed<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Streamed<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

pub fn write<V: Dimension>(
    out: &mut impl Write,
    backend: &BackendInfo,
    step: &Step<V>,
    detail: Detail,
) -> io::Result<()> {
    let contacts = step.contacts().map(|(_, contact)| Contact::<V::Coordinates> {
        distance: contact.distance(),
        normal: contact.normal().into(),
        point_a: contact.point_a().into(),
        point_b: contact.point_b().into(),
        part_a: contact.part_a(),
        part_b: contact.part_b(),
    });
    let line = Line {
        backend: if backend.is_gpu() { "gpu" } else { "cpu" },
        adapter: backend.name(),
        pairs: Streamed(step.overlaps().iter().map(|pair| [pair.a().index(), pair.b().index()])),
        contacts: (detail != Detail::Overlaps).then_some(Streamed(contacts)),
    };
    serde_json::to_writer(&mut *out, &line)?;
    writeln!(out)?;
    out.flush()
}
