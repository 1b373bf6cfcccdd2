//! A world's pickle.

use std::collections::HashMap;
use std::sync::Arc;

use jostle::BodyId;
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use super::World;
use super::bodies::{Bodies, Frame, Row};
use crate::dimension::{Dimension, in_dimension};
use crate::error::{Error, Result, invalid};
use crate::model::{Form, Model};
use crate::poses::Placement;
use crate::runtime::{self, BackendChoice};
use crate::shared::Shared;

/// The format stores a variant's index, so new ones go last. `W` is the library's world.
#[derive(Serialize, Deserialize)]
pub enum Stored<W> {
    Version1 {
        world: W,
        backend: BackendChoice,
        has_contacts: bool,
        frame: Frame,
        next_id: isize,
        /// One for each model.
        forms: Vec<Form>,
        /// In order of id.
        rows: Vec<StoredRow>,
        last_pairs: Vec<[isize; 2]>,
    },
}

#[derive(Serialize, Deserialize)]
pub struct StoredRow {
    handle: BodyId,
    model: usize,
    pose: Placement,
}

impl<V: Dimension> Bodies<V> {
    pub fn stored(&self) -> Stored<&jostle::World<V>> {
        let mut forms = Vec::new();
        let mut numbers = HashMap::new();
        let store = |row: &Row<V>| {
            let model = *numbers.entry(Arc::as_ptr(&row.model)).or_insert_with(|| {
                forms.push(row.model.form);
                forms.len() - 1
            });
            StoredRow { handle: row.handle, model, pose: row.pose }
        };
        let rows = self.in_order().map(store).collect();
        Stored::Version1 {
            world: &self.world,
            backend: self.backend,
            has_contacts: self.has_contacts,
            frame: self.frame,
            next_id: self.next_id,
            forms,
            rows,
            last_pairs: self.last_pairs.to_vec(),
        }
    }

    fn restore(stored: Stored<jostle::World<V>>) -> Result<Self> {
        let Stored::Version1 {
            mut world,
            backend,
            has_contacts,
            frame,
            next_id,
            forms,
            rows,
            last_pairs,
        } = stored;
        if rows.len() != world.len() || !last_pairs.is_sorted() {
            return Err(damaged("its lists disagree"));
        }
        world.set_backend(backend.backend())?;
        let mut bodies = Self::new(world, backend, has_contacts);
        let mut models = vec![None; forms.len()];
        for StoredRow { handle, model, pose } in rows {
            let body = bodies.world.body(handle).map_err(damaged)?;
            let id = body.user_value() as isize;
            if !(bodies.next_id..next_id).contains(&id) || model >= forms.len() {
                return Err(damaged("its ids are out of order"));
            }
            let model =
                models[model].get_or_insert_with(|| Model::new(body.shape().clone(), forms[model]));
            bodies.list(Row { id, handle, model: model.clone(), pose });
            bodies.next_id = id + 1;
        }
        bodies.next_id = next_id.max(0);
        bodies.frame = frame;
        bodies.last_pairs = last_pairs.into();
        Ok(bodies)
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    invalid(format_args!("the pickled world is damaged: {cause}"))
}

/// Pickles name this function.
#[pyfunction(name = "_restore_world")]
pub fn restore_world(py: Python, dim: i64, bytes: &[u8]) -> Result<World> {
    let bytes = bytes.to_vec();
    Ok(World(in_dimension!(dim, V => {
        let restore = move |_: &_| Bodies::<V>::restore(postcard::from_bytes(&bytes).map_err(damaged)?);
        Shared::new(py, runtime::run(py, restore)?)
    })))
}
