//! The shapes of a world on the device, and their one buffer.
//!
//! Rows are only ever added, so an edit uploads what is new, and leaves alone what has been recorded and not yet
//! submitted. When the buffer is full, the shapes that are still in use are written to a new one.

use std::collections::HashMap;
use std::sync::Arc;

use super::field::Fields;
use super::geometry::{ShapeRows, Traits};
use super::refit::Refit;
use super::rows::{Batch, Row, check_rows};
use super::{Binding, Buffer, Needs, Params, Recorder};
use crate::error::{Error, Result};
use crate::math::Vector;
use crate::shape::{Geometry, Shape};

/// The rows that a new buffer has to spare, besides a quarter of those in use.
const SPARE_ROWS: usize = 4096;

/// A shape of the moving bodies or of the level.
#[derive(Clone, Debug)]
struct Entry<V: Vector> {
    /// The shape is held so that no other can get its address, which is its key.
    shape: Shape<V>,
    rows: Arc<ShapeRows>,
    /// Present if its vertices have come from the host's buffer. It then shares its place with no other entry.
    refit: Option<Arc<Refit>>,
}

/// Entries with the same key share their rows in the buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Key {
    shape_address: usize,
    refit_address: Option<usize>,
}

impl<V: Vector> Entry<V> {
    fn key(&self) -> Key {
        Key {
            shape_address: self.shape.address(),
            refit_address: self.refit.as_ref().map(|refit| Arc::as_ptr(refit).addr()),
        }
    }
}

/// An entry that is in the buffer.
#[derive(Debug)]
struct Placed<V: Vector> {
    entry: Entry<V>,
    /// The row of its record.
    start: usize,
}

/// What one buffer holds.
#[derive(Debug, Default)]
struct Contents<V: Vector> {
    placed: HashMap<Key, Placed<V>>,
    fields: Fields,
    /// The rows that are filled, and the rows that there are.
    used: usize,
    capacity: usize,
}

impl<V: Vector> Contents<V> {
    /// The rows of the shape at this address, if it has been placed with its own vertices.
    fn rows_of(&self, shape_address: usize) -> Option<&Arc<ShapeRows>> {
        let placed = self.placed.get(&Key { shape_address, refit_address: None })?;
        Some(&placed.entry.rows)
    }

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
                debug_assert!(start > 0, "the shaders take row 0 for no record");
                self.placed.insert(entry.key(), Placed { entry: entry.clone(), start });
            }
            *record = self.placed[&entry.key()].start as u32;
        }
        Ok(batch.push(&table)? as u32)
    }
}

/// Indices into the arrays of a [`Store`].
const MOVING: usize = 0;
const LEVEL: usize = 1;

#[derive(Debug, Default)]
pub(crate) struct Store<V: Vector> {
    lists: [Vec<Entry<V>>; 2],
    /// The row of each list's table of records.
    tables: [u32; 2],
    traits: [Traits; 2],
    contents: Contents<V>,
}

impl<V: Vector> Store<V> {
    pub(crate) fn needs(&self) -> Needs {
        Needs { moving: self.traits[MOVING], level: self.traits[LEVEL] }
    }

    /// Fills in where `params` finds the shapes.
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
        let mut distinct = Vec::new();
        for (body, shape) in shapes.clone().enumerate() {
            indices.entry(shape.address()).or_insert_with(|| {
                distinct.push((body, shape));
                distinct.len() as u32 - 1
            });
        }
        let list = self.entries(recorder, distinct.into_iter(), "body")?;
        for (body, shape) in shapes.enumerate() {
            let index = indices[&shape.address()];
            check(body, index, &list[index as usize].rows.rows)?;
        }
        self.set(recorder, LEVEL, list)
    }

    /// The plan for giving a moving shape new vertices. The first time, the shape gets rows of its own.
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
        self.set(recorder, MOVING, list)?;
        Ok(refit)
    }

    /// Lays out the shapes that the store does not hold already. Each comes with an index, by which an error names it as
    /// that `noun`.
    fn entries<'a>(
        &self,
        recorder: &Recorder,
        shapes: impl Iterator<Item = (usize, &'a Shape<V>)>,
        noun: &'static str,
    ) -> Result<Vec<Entry<V>>> {
        let max_rows = recorder.gpu.max_per_binding::<Row>();
        let in_use = self.lists.iter().flatten();
        let mut known: HashMap<_, _> =
            in_use.map(|entry| (entry.shape.address(), Arc::clone(&entry.rows))).collect();
        let mut new_rows = 0;
        let mut entries = Vec::new();
        for (index, shape) in shapes {
            let address = shape.address();
            let rows = match known.get(&address).or_else(|| self.contents.rows_of(address)) {
                Some(rows) => Arc::clone(rows),
                None => {
                    let rows = ShapeRows::new(shape.geometry(), max_rows);
                    let rows = Arc::new(rows.map_err(|error| error.of(noun, index))?);
                    new_rows += rows.rows.len();
                    check_rows(new_rows, max_rows)?;
                    known.insert(address, Arc::clone(&rows));
                    rows
                }
            };
            entries.push(Entry { shape: shape.clone(), rows, refit: None });
        }
        Ok(entries)
    }

    /// Replaces one of the two lists.
    fn set(&mut self, recorder: &mut Recorder, which: usize, list: Vec<Entry<V>>) -> Result<()> {
        let has_buffer = recorder.buffers.get(Buffer::Geometry).is_some();
        if has_buffer && list.iter().map(Entry::key).eq(self.lists[which].iter().map(Entry::key)) {
            return Ok(());
        }
        if has_buffer && let Some(table) = self.append(recorder, &list) {
            self.tables[which] = table;
        } else {
            self.rewrite(recorder, which, &list)?;
        }
        debug_assert!(self.contents.used <= self.contents.capacity);
        debug_assert!(list.iter().all(|entry| self.contents.placed.contains_key(&entry.key())));
        self.traits[which] =
            list.iter().fold(Traits::default(), |all, it| all.with(it.rows.traits));
        self.lists[which] = list;
        Ok(())
    }

    /// Adds a list to the buffer and returns the row of its table, if there is room.
    fn append(&mut self, recorder: &mut Recorder, list: &[Entry<V>]) -> Option<u32> {
        let contents = &mut self.contents;
        let mut batch = Batch::new(contents.used, contents.capacity);
        if let Ok(table) = contents.add(list, &mut batch)
            && recorder.write(Buffer::Geometry, batch.first, &batch.rows).is_ok()
        {
            contents.used = batch.end();
            return Some(table);
        }
        // Nothing of this batch has reached the buffer, so no later one may refer to it.
        contents.placed.retain(|_, placed| placed.start < batch.first);
        contents.fields = Fields::default();
        None
    }

    /// Writes both lists to a new buffer, with `list` in place of one.
    fn rewrite(&mut self, recorder: &mut Recorder, which: usize, list: &[Entry<V>]) -> Result<()> {
        let max_rows = recorder.gpu.max_per_binding::<Row>();
        let mut lists = self.lists.each_ref().map(Vec::as_slice);
        lists[which] = list;
        let mut contents = Contents::default();
        // No record starts at row 0, which the shaders take for none.
        let mut batch = Batch::new(0, max_rows);
        batch.rows.push(Row::default());
        let tables =
            [contents.add(lists[MOVING], &mut batch)?, contents.add(lists[LEVEL], &mut batch)?];
        contents.used = batch.end();
        contents.capacity = (contents.used + contents.used / 4 + SPARE_ROWS).min(max_rows);

        let old = recorder.buffers.get(Buffer::Geometry).cloned();
        recorder.renew(Buffer::Geometry, contents.capacity * size_of::<Row>())?;
        recorder.write(Buffer::Geometry, 0, &batch.rows)?;
        if let Some(old) = old {
            self.carry_refitted(recorder, lists[MOVING], &old, &contents);
        }
        self.contents = contents;
        self.tables = tables;
        Ok(())
    }

    /// Only the device has the vertices that a refit gave, so those shapes' rows are copied from the old buffer.
    fn carry_refitted(
        &self,
        recorder: &mut Recorder,
        moving: &[Entry<V>],
        old_buffer: &Binding,
        new_contents: &Contents<V>,
    ) {
        let new_buffer = recorder.buffers[Buffer::Geometry].clone();
        for entry in moving.iter().filter(|entry| entry.refit.is_some()) {
            let Some(old) = self.contents.placed.get(&entry.key()) else { continue };
            let new = &new_contents.placed[&entry.key()];
            let range = |buffer: &Binding, start: usize| Binding {
                buffer: buffer.buffer.clone(),
                offset: (start * size_of::<Row>()) as u64,
                size: size_of_val(&entry.rows.rows[..]) as u64,
            };
            recorder.carry(range(old_buffer, old.start), range(&new_buffer, new.start));
        }
    }
}
