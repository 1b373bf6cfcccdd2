//! A step, whose contacts are found only if they are read.
//!
//! A step that finds no contacts keeps a copy of the bodies that touch, and a world of those finds the same
//! contacts later. That costs more than finding them at once, which a step therefore does if any were read
//! since the step before.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use jostle::glam::{DVec3, Vec2, Vec3};
use jostle::{Backend, Body, Contact, Detail, Period, World};
use pyo3::prelude::*;

use super::bodies::Bodies;
use crate::arrays::Object;
use crate::dimension::{Dimension, Either, either};
use crate::error::Result;
use crate::results::{Located, Table, record, to_array};
use crate::runtime;
use crate::shared::Shared;

type Pairs = Arc<Vec<[isize; 2]>>;

/// A row for each pair.
type Contacts<V> = Vec<Option<Located<Contact<V>>>>;

/// Calling it gives the `Contacts` of a step.
#[pyclass(frozen, module = "jostle")]
pub struct ContactSource {
    source: AnySource,
    are_read: Arc<AtomicBool>,
}

type AnySource = Either<Source<Vec2>, Source<Vec3>>;

pub enum Source<V: Dimension> {
    Found(Contacts<V>),
    Deferred(Arc<Snapshot<V>>),
}

/// All that a step's contacts depend on.
pub struct Snapshot<V: Dimension> {
    /// Those that are in a pair, in the library's order.
    bodies: Vec<Body<V>>,
    pairs: Pairs,
    backend: Backend,
    margin: f32,
    period: Period<V>,
    is_seamless: bool,
    origin: DVec3,
}

#[pymethods]
impl ContactSource {
    fn __call__<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        self.are_read.store(true, Ordering::Relaxed);
        either!(&self.source, source => source.read(py))
    }
}

impl<V: Dimension> Source<V> {
    fn read<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let rows = match self {
            Self::Found(rows) => rows,
            Self::Deferred(snapshot) => {
                let snapshot = snapshot.clone();
                &runtime::run(py, move |_| snapshot.contacts())?
            }
        };
        Table { py, rows, shape: &[rows.len()] }.contacts(f32::NAN)
    }
}

impl<V: Dimension> Snapshot<V> {
    fn contacts(&self) -> Result<Contacts<V>> {
        let mut world = World::new(self.backend.clone())?;
        world.set_margin(self.margin)?;
        world.set_period(self.period);
        world.set_seamless_statics(self.is_seamless);
        world.set_detail(Detail::Contacts);
        let pairs = self.pairs.clone();
        // This leaves out the pairs that were ignored.
        world.set_filter(move |_, [a, b]| {
            pairs.binary_search(&[a.min(b) as isize, a.max(b) as isize]).is_ok()
        });
        for body in &self.bodies {
            world.insert(body.clone())?;
        }
        world.step()?;
        let id_of = |body: jostle::BodyId| self.bodies[body.index()].user_value() as isize;
        Ok(contacts_of(&world, &self.pairs, self.origin, id_of))
    }
}

/// The contacts of the last step, each leading from the lower id to the higher.
fn contacts_of<V: Dimension>(
    world: &World<V>,
    pairs: &[[isize; 2]],
    origin: DVec3,
    id_of: impl Fn(jostle::BodyId) -> isize,
) -> Contacts<V> {
    let mut rows = vec![None; pairs.len()];
    let mut next = 0;
    for (pair, contact) in world.last_step().contacts() {
        let (a, b) = (id_of(pair.a()), id_of(pair.b()));
        let ids = [a.min(b), a.max(b)];
        // The two orders are the same until bodies are removed.
        let place =
            if pairs.get(next) == Some(&ids) { Ok(next) } else { pairs.binary_search(&ids) };
        let Ok(place) = place else { continue };
        next = place + 1;
        rows[place] = Some(if a < b {
            (*contact, origin)
        } else {
            (contact.flipped(), origin - image_offset(world, pair))
        });
    }
    rows
}

/// In space that repeats, what takes a pair's second body to the image that touches its first. A contact
/// lies beside the first.
fn image_offset<V: Dimension>(world: &World<V>, pair: jostle::Pair) -> DVec3 {
    let middle = |body| Some(world.posed(body).ok()?.bounding_sphere()?.center());
    match (middle(pair.a()), middle(pair.b())) {
        (Some(a), Some(b)) => world.period().image_offset(a, b).widen(),
        _ => DVec3::ZERO,
    }
}

struct Outcome<V: Dimension> {
    pairs: Pairs,
    began: Vec<[isize; 2]>,
    ended: Vec<[isize; 2]>,
    source: Source<V>,
}

impl<V: Dimension> Bodies<V> {
    /// Events are measured from `last_pairs` and not by the library, so a step that nobody waits for loses
    /// none.
    fn step(&mut self) -> Result<Outcome<V>> {
        let finds_contacts =
            self.has_contacts && self.are_contacts_read.swap(false, Ordering::Relaxed);
        self.world.set_detail(if finds_contacts { Detail::Contacts } else { Detail::Overlaps });
        if let Err(error) = self.world.step() {
            return Err(self.with_id(error));
        }
        let ids = |pair: &jostle::Pair| {
            let (a, b) = (self.id_of(pair.a()), self.id_of(pair.b()));
            [a.min(b), a.max(b)]
        };
        let mut pairs: Vec<_> = self.world.last_step().overlaps().iter().map(ids).collect();
        pairs.sort_unstable();
        let pairs = Arc::new(pairs);
        let source = if finds_contacts {
            Source::Found(contacts_of(&self.world, &pairs, self.frame.origin, |body| {
                self.id_of(body)
            }))
        } else if self.has_contacts && !pairs.is_empty() {
            Source::Deferred(self.snapshot(&pairs)?.into())
        } else {
            Source::Found(Vec::new())
        };
        let began = difference(&pairs, &self.last_pairs);
        let ended = difference(&self.last_pairs, &pairs);
        Ok(Outcome { pairs, began, ended, source })
    }

    fn snapshot(&self, pairs: &Pairs) -> Result<Snapshot<V>> {
        let overlaps = self.world.last_step().overlaps();
        let last = overlaps.iter().map(|pair| pair.b().index()).max().unwrap_or(0);
        let mut is_paired = vec![false; last + 1];
        for pair in overlaps {
            is_paired[pair.a().index()] = true;
            is_paired[pair.b().index()] = true;
        }
        let rows =
            (0..=last).filter(|&index| is_paired[index]).filter_map(|index| self.at_index(index));
        Ok(Snapshot {
            bodies: rows.map(|row| self.world.body(row.handle)).collect::<jostle::Result<_>>()?,
            pairs: pairs.clone(),
            backend: self.backend.cpu(),
            margin: self.world.margin(),
            period: self.world.period(),
            is_seamless: self.world.seamless_statics(),
            origin: self.frame.origin,
        })
    }
}

/// The pairs of one sorted list that another lacks.
fn difference(pairs: &[[isize; 2]], others: &[[isize; 2]]) -> Vec<[isize; 2]> {
    let mut others = others.iter().peekable();
    let is_missing = |pair: &&[isize; 2]| {
        while others.next_if(|other| other < pair).is_some() {}
        others.peek() != Some(pair)
    };
    pairs.iter().filter(is_missing).copied().collect()
}

/// `wrap` names the dimension.
pub fn step<'py, V: Dimension>(
    py: Python<'py>,
    bodies: &Shared<Bodies<V>>,
    wrap: fn(Source<V>) -> AnySource,
) -> Result<Object<'py>> {
    let mut lease = bodies.lease(py)?;
    let (outcome, mut lease) = runtime::run(py, move |_| Ok((lease.step()?, lease)))?;
    let step = record!(
        py,
        "Step",
        to_array(py, outcome.pairs.as_flattened().to_vec(), &[2])?,
        to_array(py, outcome.began.into_flattened(), &[2])?,
        to_array(py, outcome.ended.into_flattened(), &[2])?,
        ContactSource { source: wrap(outcome.source), are_read: lease.are_contacts_read.clone() },
    );
    lease.last_pairs = outcome.pairs;
    Ok(step)
}
