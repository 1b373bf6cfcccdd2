//! The line of JSON that answers a scene.

use std::fmt::{self, Display};
use std::io::{self, Write};

use serde::{Serialize, Serializer};

use crate::scene::Dimension;

/// Marks a failure that is not the scene's fault.
#[derive(Debug)]
pub struct MachineFault(pub &'static str);

impl Display for MachineFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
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
#[serde(bound = "")]
pub struct Contact<V: Dimension> {
    distance: f32,
    normal: V::Coordinates,
    point_a: V::Coordinates,
    point_b: V::Coordinates,
    part_a: u32,
    part_b: u32,
}

impl<V: Dimension> Contact<V> {
    fn new(distance: f32, vectors: [V; 3], [part_a, part_b]: [u32; 2]) -> Self {
        let [normal, point_a, point_b] = vectors.map(Into::into);
        Self { distance, normal, point_a, point_b, part_a, part_b }
    }
}

impl<V: Dimension> From<&jostle::Contact<V>> for Contact<V> {
    fn from(found: &jostle::Contact<V>) -> Self {
        let vectors = [found.normal(), found.point_a(), found.point_b()];
        Self::new(found.distance(), vectors, [found.part_a(), found.part_b()])
    }
}

#[cfg(feature = "gpu")]
impl<V: Dimension> From<&jostle_scenes::resident::Contact> for Contact<V> {
    fn from(found: &jostle_scenes::resident::Contact) -> Self {
        let vectors = [found.normal, found.point_a, found.point_b()].map(V::from_vec3);
        Self::new(found.distance, vectors, found.parts)
    }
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
    [backend, adapter]: [&str; 2],
    pairs: impl Iterator<Item = [usize; 2]> + Clone,
    contacts: Option<impl Iterator<Item = Contact<V>> + Clone>,
) -> io::Result<()> {
    let line = Line { backend, adapter, pairs: Streamed(pairs), contacts: contacts.map(Streamed) };
    serde_json::to_writer(&mut *out, &line)?;
    writeln!(out)?;
    out.flush()
}
