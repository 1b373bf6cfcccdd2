//! A world's last step as serde stores it. The next step's events are taken against its overlaps.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::math::Vector;
use crate::query::{Contact, Impact, Manifold, StoredContact, StoredImpact, StoredManifold};
use crate::world::body_set::Bodies;
use crate::world::damage::damaged;
use crate::world::page::{PAGE, State};
use crate::world::{BodyId, Pair, Step};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StoredStep<V> {
    number: u64,
    /// The pairs that overlap or have a contact, in order.
    pairs: Vec<StoredPair<V>>,
    began: Vec<Pair>,
    ended: Vec<Pair>,
    impacts: Vec<(Pair, StoredImpact<V>)>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredPair<V> {
    pair: Pair,
    overlaps: bool,
    contact: Option<StoredContact<V>>,
    manifolds: Vec<StoredManifold<V>>,
}

impl<V: Vector> StoredStep<V> {
    pub(super) fn of(step: &Step<V>) -> Self {
        let entries = step.table.entries();
        let found = entries.filter(|entry| entry.overlap().is_some() || entry.contact().is_some());
        let pairs = found.map(|entry| StoredPair {
            pair: entry.pair(),
            overlaps: entry.overlap().is_some(),
            contact: entry.contact().map(StoredContact::from),
            manifolds: entry.manifolds().iter().map(StoredManifold::from).collect(),
        });
        Self {
            number: step.number,
            pairs: pairs.collect(),
            began: step.began.clone(),
            ended: step.ended.clone(),
            impacts: step.impacts().map(|(pair, impact)| (pair, impact.into())).collect(),
        }
    }

    pub(super) fn build(self, bodies: Bodies<'_, V>) -> Result<Step<V>> {
        check_pairs(self.pairs.iter().map(|stored| stored.pair), bodies)?;
        check_pairs(self.began.iter().copied(), bodies)?;
        check_pairs(self.ended.iter().copied(), bodies)?;
        check_pairs(self.impacts.iter().map(|&(pair, _)| pair), bodies)?;

        let mut step =
            Step { number: self.number, began: self.began, ended: self.ended, ..Step::default() };
        for (pair, impact) in self.impacts {
            step.impacts.push((pair, Impact::try_from(impact).map_err(damaged)?));
        }
        let sorted: Vec<_> = self.pairs.iter().map(|stored| stored.pair.indices()).collect();
        let pages = step.table.reset(&sorted);
        for (at, stored) in self.pairs.into_iter().enumerate() {
            let page = &mut pages[at / PAGE];
            page.push(stored.pair, if stored.overlaps { State::Touching } else { State::Apart });
            let manifolds = stored.manifolds.into_iter().map(Manifold::try_from);
            let manifolds = manifolds.collect::<Result<Vec<_>, _>>().map_err(damaged)?;
            match stored.contact.map(Contact::try_from).transpose().map_err(damaged)? {
                Some(contact) => page.add_results(at % PAGE, contact, &manifolds),
                None if manifolds.is_empty() => {}
                None => return Err(damaged("a pair has manifolds but no contact")),
            }
        }
        if cfg!(debug_assertions) {
            step.table.check(0..step.table.pages().len());
        }
        Ok(step)
    }
}

/// Fails unless the pairs are in order, and name bodies that the world has had.
fn check_pairs<V: Vector>(pairs: impl Iterator<Item = Pair>, bodies: Bodies<'_, V>) -> Result<()> {
    let has_lived = |body: BodyId| {
        let slot = bodies.slots.get(body.index());
        slot.is_some_and(|slot| (1..=slot.generation).contains(&body.generation))
    };
    let mut last = None;
    for pair in pairs {
        let indices @ [a, b] = pair.indices();
        if a == b || !has_lived(pair.a()) || !has_lived(pair.b()) {
            return Err(damaged("a pair of its last step does not name two bodies"));
        }
        if last.replace(indices) >= Some(indices) {
            return Err(damaged("the pairs of its last step are out of order"));
        }
    }
    Ok(())
}
