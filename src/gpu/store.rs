//! The shapes of a world on the device, and their one buffer.
//!
//! Rows are only ever added, so an edit uploads what is new, and leaves alone what has been recorded and not yet
//! submitted. When the buffer is full, the shapes that are still in use are written to a new one.

use std::collections::HashMap;
use std::sync::Arc;

use super::field::Fields;
use super::geometry::{Row, ShapeRows, Traits, check_rows};
use super::refit::Refit;
use super::{Binding, Buffer, Needs, Params, Recorder};
use crate::error::{Error, Result};
use crate::math::Vector;
use crate::shape::{Geometry, Shape};

/// The rows that a new buffer has to spare, besides a quarter of those in use.
const SPARE_ROWS: usize = 4096;

/// Rows that are to follow those in the buffer.
pub(super) struct Batch {
    first: usize,
    rows: Vec<Row>,
    /// The most that the buffer may then hold.
    most: usize,
}

impl Batch {
    fn end(&self) -> usize {
        self.first + self.rows.len()
    }

    /// Returns the row at which they start.
    pub(super) fn push(&mut self, rows: &[Row]) -> Result<usize> {
        check_rows(self.end() + rows.len(), self.most)?;
        self.rows.extend(rows);
        Ok(self.end() - rows.len())
    }

    /// Makes the next rows start at a multiple of `rows`.
    pub(super) fn align(&mut self, rows: usize) {
        self.rows.resize(self.end().next_multiple_of(rows) - self.first, Row::default());
    }
}

/// A shape of one of the two lists.
#[derive(Clone, Debug)]
struct Entry<V: Vector> {
    /// Holding it keeps its address from being used again.
    shape: Shape<V>,
    rows: Arc<ShapeRows>,
    /// If its vertices have come from the host's buffer. It then shares its rows with no other entry.
    refit: Option<Arc<Refit>>,
}

/// A shape's address, and that of its refit or 0.
type Key = [usize; 2];

impl<V: Vector> Entry<V> {
    fn key(&self) -> Key {
        [self.shape.address(), self.refit.as_ref().map_or(0, |refit| Arc::as_ptr(refit).addr())]
    }
}

/// What one buffer holds.
#[derive(Debug, Default)]
struct Contents<V: Vector> {
    /// Each entry with the row of its record.
    placed: HashMap<Key, (Entry<V>, usize)>,
    fields: Fields,
    used: usize,
    capacity: usize,
}

impl<V: Vector> Contents<V> {
    /// Adds the entries that are missing and a table of them all, whose row it returns.
    fn add(&mut self, list: &[Entry<V>], batch: &mut Batch) -> Result<u32> {
        let mut table = vec![Row::default(); list.len().div_ceil(4)];
        for (entry, record) in list.iter().zip(table.as_flattened_mut()) {
            if !self.placed.contains_key(&entry.key()) {
                let field = match entry.shape.geometry() {
                    Geometry::Composite(whole) => whole.field_tiles(),
                    _ => None,
                };
                let start = match field {
                    Some(field) => self.fields.add(field, &entry.rows.rows, batch)?,
                    None => batch.push(&entry.rows.rows)?,
                };
                self.placed.insert(entry.key(), (entry.clone(), start));
            }
            *record = self.placed[&entry.key()].1 as u32;
        }
        Ok(batch.push(&table)? as u32)
    }
}

/// Which of the two lists.
const MOVING: usize = 0;
const LEVEL: usize = 1;

#[derive(Debug, Default)]
pub(crate) struct Store<V: Vector> {
    lists: [Vec<Entry<V>>; 2],
    tables: [u32; 2],
    traits: [Traits; 2],
    contents: Contents<V>,
}

impl<V: Vector> Store<V> {
    pub(crate) fn needs(&self) -> Needs {
        Needs { moving: self.traits[MOVING], level: self.traits[LEVEL] }
    }

    /// `params` with where the shapes are.
    pub(crate) fn describe(&self, params: Params) -> Params {
        let [moving_table, level_table] = self.tables;
        Params { shapes: self.lists[MOVING].len() as u32, moving_table, level_table, ..params }
            .with_variant(Params::HAS_FIELDS, self.traits[LEVEL].has_fields)
    }

    /// A shape that stays at its index keeps the vertices that it was given on the device.
    pub(crate) fn set_moving(
        &mut self,
        recorder: &mut Recorder,
        shapes: &[Shape<V>],
    ) -> Result<()> {
        let mut list = self.entries(recorder, shapes.iter().enumerate(), "shape")?;
        if let Some(index) = list.iter().position(|entry| entry.rows.traits.is_only_for_level()) {
            let value = "a half-space or a height field";
            return Err(Error::invalid("shape", value, "put it in the level").of("shape", index));
        }
        for (new, old) in list.iter_mut().zip(&self.lists[MOVING]) {
            if new.shape.address() == old.shape.address() {
                new.refit.clone_from(&old.refit);
            }
        }
        self.set(recorder, MOVING, list)
    }

    /// Takes the shapes of a level's bodies. Each is given to `check` with its body's index, its own index among the
    /// level's shapes, and its record. Nothing is changed unless they all pass.
    pub(super) fn set_level<'a>(
        &mut self,
        recorder: &mut Recorder,
        shapes: impl Iterator<Item = &'a Shape<V>> + Clone,
        mut check: impl FnMut(usize, u32, &[Row]) -> Result<()>,
    ) -> Result<()> {
        let mut indices = HashMap::new();
        let is_first = |(_, shape): &(usize, &Shape<V>)| {
            let next = indices.len() as u32;
            *indices.entry(shape.address()).or_insert(next) == next
        };
        let list = self.entries(recorder, shapes.clone().enumerate().filter(is_first), "body")?;
        for (body, shape) in shapes.enumerate() {
            let index = indices[&shape.address()];
            check(body, index, &list[index as usize].rows.rows)?;
        }
        self.set(recorder, LEVEL, list)
    }

    /// What it takes to move the vertices of a moving shape. The first time, the shape gets rows of its own.
    pub(crate) fn refit_of(&mut self, recorder: &mut Recorder, index: usize) -> Result<Arc<Refit>> {
        let Some(entry) = self.lists[MOVING].get(index) else {
            let remedy =
                format!("give the index of one of the {} shapes", self.lists[MOVING].len());
            return Err(Error::invalid("shape", index, &remedy));
        };
        if let Some(refit) = &entry.refit {
            return Ok(Arc::clone(refit));
        }
        let refit = Refit::new(recorder, &entry.shape, &entry.rows.rows);
        let refit = Arc::new(refit.map_err(|error| error.of("shape", index))?);
        let mut list = self.lists[MOVING].clone();
        list[index].refit = Some(Arc::clone(&refit));
        self.set(recorder, MOVING, list).map(|()| refit)
    }

    /// Shapes that the buffer holds are not laid out again. Each comes with the index that an error gives its `noun`.
    fn entries<'a>(
        &self,
        recorder: &Recorder,
        shapes: impl Iterator<Item = (usize, &'a Shape<V>)>,
        noun: &'static str,
    ) -> Result<Vec<Entry<V>>> {
        let most = recorder.gpu.room_for::<Row>();
        let in_use = self.lists.iter().flatten();
        let mut known: HashMap<_, _> =
            in_use.map(|it| (it.shape.address(), Arc::clone(&it.rows))).collect();
        let mut new_rows = 0;
        let entry = |(index, shape): (usize, &Shape<V>)| {
            let placed = || self.contents.placed.get(&[shape.address(), 0]).map(|(it, _)| &it.rows);
            let rows = match known.get(&shape.address()).or_else(placed) {
                Some(rows) => Arc::clone(rows),
                None => {
                    let rows =
                        ShapeRows::new(shape.geometry(), most).map_err(|it| it.of(noun, index))?;
                    new_rows += rows.rows.len();
                    check_rows(new_rows, most)?;
                    Arc::clone(known.entry(shape.address()).or_insert(Arc::new(rows)))
                }
            };
            Ok(Entry { shape: shape.clone(), rows, refit: None })
        };
        shapes.map(entry).collect()
    }

    fn set(&mut self, recorder: &mut Recorder, which: usize, list: Vec<Entry<V>>) -> Result<()> {
        let has_buffer = recorder.buffers.get(Buffer::Geometry).is_some();
        if has_buffer && list.iter().map(Entry::key).eq(self.lists[which].iter().map(Entry::key)) {
            return Ok(());
        }
        match has_buffer.then(|| self.append(recorder, &list)).flatten() {
            Some(table) => self.tables[which] = table,
            None => self.rewrite(recorder, which, &list)?,
        }
        self.traits[which] =
            list.iter().fold(Traits::default(), |all, it| all.with(it.rows.traits));
        self.lists[which] = list;
        Ok(())
    }

    /// Adds a list to the buffer and returns the row of its table, if there is room.
    fn append(&mut self, recorder: &mut Recorder, list: &[Entry<V>]) -> Option<u32> {
        let contents = &mut self.contents;
        let mut batch = Batch { first: contents.used, rows: Vec::new(), most: contents.capacity };
        let added = contents.add(list, &mut batch);
        let written = added.and_then(|table| {
            recorder.write(Buffer::Geometry, batch.first, &batch.rows).map(|()| table)
        });
        if written.is_ok() {
            contents.used = batch.end();
        } else {
            contents.placed.retain(|_, (_, start)| *start < batch.first);
            contents.fields = Fields::default();
        }
        written.ok()
    }

    /// Writes both lists to a new buffer, with `list` in place of one.
    fn rewrite(&mut self, recorder: &mut Recorder, which: usize, list: &[Entry<V>]) -> Result<()> {
        let most = recorder.gpu.room_for::<Row>();
        let mut lists = self.lists.each_ref().map(Vec::as_slice);
        lists[which] = list;
        let mut contents = Contents::default();
        // No record starts at row 0, which the shaders take for none.
        let mut batch = Batch { first: 0, rows: vec![Row::default()], most };
        let tables =
            [contents.add(lists[MOVING], &mut batch)?, contents.add(lists[LEVEL], &mut batch)?];
        contents.used = batch.end();
        contents.capacity = (contents.used + contents.used / 4 + SPARE_ROWS).min(most);

        let old = recorder.buffers.get(Buffer::Geometry).cloned();
        recorder.renew(Buffer::Geometry, contents.capacity * size_of::<Row>())?;
        recorder.write(Buffer::Geometry, 0, &batch.rows)?;
        let new = recorder.buffers[Buffer::Geometry].clone();
        // Only the device has the vertices that a refit gave.
        for entry in lists[MOVING].iter().filter(|entry| entry.refit.is_some()) {
            let range = |buffer: &Binding, start: usize| Binding {
                buffer: buffer.buffer.clone(),
                offset: (start * size_of::<Row>()) as u64,
                size: size_of_val(&entry.rows.rows[..]) as u64,
            };
            if let Some((old, (_, start))) =
                old.as_ref().zip(self.contents.placed.get(&entry.key()))
            {
                recorder.carry(range(old, *start), range(&new, contents.placed[&entry.key()].1));
            }
        }
        self.contents = contents;
        self.tables = tables;
        Ok(())
    }
}
