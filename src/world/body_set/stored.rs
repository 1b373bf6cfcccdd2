//! A set of bodies as serde stores it, with the handles that it will give next.

use serde::{Deserialize, Serialize};

use super::{BodySet, BodySlot, FilterData};
use crate::error::{Error, Result};
use crate::math::{Period, Pose, Vector};
use crate::shape::{ShapeTable, ShapeTableWriter};
use crate::world::body::Settings;
use crate::world::damage::damaged;
use crate::world::{Body, BodyId};

/// `P` is the type of a pose.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::world) struct StoredBodies<V, P> {
    shapes: ShapeTable<V, P>,
    slots: Vec<StoredSlot<P>>,
    /// The last is used first.
    free: Vec<u32>,
    ignored: Vec<[u32; 2]>,
    period: V,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredSlot<P> {
    generation: u32,
    teleports: u32,
    body: Option<StoredBody<P>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredBody<P> {
    /// A place in the table of shapes.
    shape: u32,
    pose: P,
    settings: Settings,
}

impl<V: Vector> BodySet<V> {
    pub(in crate::world) fn store(&self) -> Result<StoredBodies<V, Pose<V>>> {
        let mut shapes = ShapeTableWriter::default();
        let mut slots = Vec::with_capacity(self.slots.len());
        for (index, slot) in self.slots.iter().enumerate() {
            let mut body = None;
            if slot.shape.is_some() {
                let Body { shape, pose, settings } = self.body(self.view().id(index as u32))?;
                let shape = shapes.add(&shape).map_err(|error| error.of("body", index))?;
                body = Some(StoredBody { shape, pose, settings });
            }
            let teleports = self.filter_data[index].teleports;
            slots.push(StoredSlot { generation: slot.generation, teleports, body });
        }
        let mut ignored = Vec::new();
        for (body, partners) in (0..).zip(self.ignored.iter()) {
            ignored.extend(partners.range(body..).map(|&partner| [body, partner]));
        }
        Ok(StoredBodies {
            shapes: shapes.finish(),
            slots,
            free: self.free.clone(),
            ignored,
            period: self.period.lengths(),
        })
    }

    pub(in crate::world) fn load(stored: StoredBodies<V, Pose<V>>) -> Result<Self> {
        let shapes = stored.shapes.build()?;
        let mut set = Self { period: Period::new(stored.period)?, ..Self::default() };
        for (index, StoredSlot { generation, teleports, body }) in (0..).zip(stored.slots) {
            let of_body = |error: Error| error.of("body", index as usize);
            if generation == 0 {
                return Err(of_body(damaged("its generation is 0")));
            }
            set.slots.push(BodySlot { generation, ..BodySlot::default() });
            set.poses.push(body.as_ref().map_or(Pose::default(), |body| body.pose));
            set.filter_data.push(FilterData { teleports, ..FilterData::default() });
            set.revise(index);
            let Some(StoredBody { shape, pose, settings }) = body else { continue };
            let shape = shapes.get(shape as usize).cloned();
            let shape = shape.ok_or_else(|| of_body(damaged("its shape is missing")))?;
            let body = Body { shape, pose, settings };
            body.check().map_err(of_body)?;
            set.set(BodyId { index, generation }, body);
            set.len += 1;
        }
        set.load_free(stored.free)?;
        for [a, b] in stored.ignored {
            if a >= b || !set.has_body_at(a) || !set.has_body_at(b) {
                return Err(damaged("an ignored pair does not name two bodies"));
            }
            set.set_pair_ignored([a, b], true);
        }
        Ok(set)
    }

    fn load_free(&mut self, free: Vec<u32>) -> Result<()> {
        let mut sorted = free.clone();
        sorted.sort_unstable();
        let is_free = |slot: &BodySlot<V>| slot.shape.is_none() && slot.generation < u32::MAX;
        let expected = (0..).zip(self.slots.iter()).filter(|(_, slot)| is_free(slot));
        if !expected.map(|(index, _)| index).eq(sorted) {
            return Err(damaged("the list of free slots is not that of the empty ones"));
        }
        self.free = free;
        Ok(())
    }

    fn has_body_at(&self, index: u32) -> bool {
        self.slots.get(index as usize).is_some_and(|slot| slot.shape.is_some())
    }
}
