//! A world beside a plain copy of its bodies, which is stepped by testing every pair.

use std::collections::BTreeMap;

use jostle::{
    Backend, Body, BodyId, CastOptions, Contact, Detail, Impact, Manifold, Pair, Pose, Posed,
    Result, Shape, Step, World,
};

use crate::Space;
use crate::chance::Chance;

/// What a step finds, apart from its events.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome<V: Space> {
    pub overlaps: Vec<Pair>,
    pub contacts: Vec<(Pair, Contact<V>)>,
    pub manifolds: Vec<(Pair, Manifold<V>)>,
    pub impacts: Vec<(Pair, Impact<V>)>,
}

impl<V: Space> Outcome<V> {
    pub fn of(step: &Step<V>) -> Self {
        Self {
            overlaps: step.overlaps().to_vec(),
            contacts: step.contacts().map(|(pair, contact)| (pair, *contact)).collect(),
            manifolds: step.manifolds().map(|(pair, manifold)| (pair, *manifold)).collect(),
            impacts: step.impacts().map(|(pair, impact)| (pair, *impact)).collect(),
        }
    }

    /// Checks a step's lists, its events since the overlaps `before`, and its look-ups.
    #[track_caller]
    pub fn assert_found_by(&self, step: &Step<V>, before: &[Pair]) {
        let found = Self::of(step);
        assert_same("overlaps", &found.overlaps, &self.overlaps);
        assert_same("contacts", &found.contacts, &self.contacts);
        assert_same("manifolds", &found.manifolds, &self.manifolds);
        assert_same("impacts", &found.impacts, &self.impacts);
        assert_same("began", step.began(), &without(&self.overlaps, before));
        assert_same("ended", step.ended(), &without(before, &self.overlaps));

        let pairs = self.overlaps.iter().chain(step.ended());
        for &pair in pairs.step_by(1 + self.overlaps.len() / 200) {
            assert_eq!(step.contact_between(pair), entries_of(&self.contacts, pair).next());
            assert!(step.manifolds_between(pair).iter().eq(entries_of(&self.manifolds, pair)));
            for body in [pair.a(), pair.b()] {
                let own = self.overlaps.iter().copied().filter(|pair| pair.other(body).is_some());
                assert!(step.overlaps_of(body).eq(own), "overlaps of {body:?}");
                let own = self.contacts.iter().filter(|entry| entry.0.other(body).is_some());
                assert!(step.contacts_of(body).eq(own.map(|(pair, contact)| (*pair, contact))));
                let own = self.manifolds.iter().filter(|entry| entry.0.other(body).is_some());
                assert!(step.manifolds_of(body).eq(own.map(|(pair, found)| (*pair, found))));
            }
        }
    }
}

fn entries_of<T>(list: &[(Pair, T)], pair: Pair) -> impl Iterator<Item = &T> {
    list.iter().filter(move |entry| entry.0 == pair).map(|entry| &entry.1)
}

fn without(pairs: &[Pair], others: &[Pair]) -> Vec<Pair> {
    pairs.iter().copied().filter(|pair| others.binary_search(pair).is_err()).collect()
}

/// Shows only the first difference, as the lists may be long.
#[track_caller]
fn assert_same<T: PartialEq + std::fmt::Debug>(what: &str, found: &[T], expected: &[T]) {
    for place in 0..found.len().max(expected.len()) {
        assert_eq!(found.get(place), expected.get(place), "{what}, at {place}");
    }
}

pub struct Model<V: Space> {
    pub world: World<V>,
    pub bodies: BTreeMap<BodyId, Body<V>>,
    pub chance: Chance,
    pub shapes: Vec<Shape<V>>,
    /// No coordinate of a random position is larger.
    pub reach: f32,
    origins: BTreeMap<BodyId, Pose<V>>,
    is_filtered: bool,
}

fn keep([a, b]: [u64; 2]) -> bool {
    !(a + 2 * b).is_multiple_of(5)
}

pub fn posed<V: Space>(body: &Body<V>) -> Posed<'_, V> {
    body.shape().at(body.pose()).unwrap()
}

impl<V: Space> Model<V> {
    /// `count` random bodies, each of which overlaps a few others.
    pub fn new(backend: Backend, seed: u64, count: usize) -> Result<Self> {
        let mut model = Self {
            world: World::new(backend)?,
            bodies: BTreeMap::new(),
            chance: Chance::new(seed),
            shapes: V::zoo()?,
            reach: 0.6 * (count as f32).powf(1.0 / V::DIM as f32),
            origins: BTreeMap::new(),
            is_filtered: false,
        };
        // The copy tests each pair alone, so it knows nothing of what other bodies bury.
        model.world.set_seamless_statics(false);
        (0..count).try_for_each(|_| model.insert_any().map(drop))?;
        Ok(model)
    }

    fn any_shape(&mut self) -> Shape<V> {
        self.chance.0.choice(&self.shapes).unwrap().clone()
    }

    fn any_body(&mut self) -> Body<V> {
        let body = Body::new(&self.any_shape()).at(self.chance.pose(self.reach));
        let rng = &mut self.chance.0;
        body.with_layers(rng.u32(1..8))
            .with_mask(rng.u32(..8) | rng.u32(..8))
            .with_owner(Some(rng.u32(..8)).filter(|&owner| owner < 2))
            .with_static(rng.u8(..5) == 0)
            .with_sensor(rng.u8(..8) == 0)
            .with_fast(rng.u8(..8) == 0)
            .with_enabled(rng.u8(..12) != 0)
            .with_user_value(rng.u64(..1000))
    }

    pub fn any_id(&mut self) -> BodyId {
        *self.chance.0.choice(self.bodies.keys()).unwrap()
    }

    pub fn insert(&mut self, body: Body<V>) -> Result<BodyId> {
        let id = self.world.insert(body.clone())?;
        assert!(self.bodies.insert(id, body).is_none());
        Ok(id)
    }

    pub fn insert_any(&mut self) -> Result<BodyId> {
        let body = self.any_body();
        self.insert(body)
    }

    pub fn remove(&mut self, id: BodyId) -> Result<()> {
        self.origins.remove(&id);
        assert_eq!(self.world.remove(id)?.pose(), self.bodies.remove(&id).unwrap().pose());
        Ok(())
    }

    /// Changes the copy alone.
    fn edit(&mut self, id: BodyId, change: impl FnOnce(Body<V>) -> Body<V>) {
        let (old, new) = (self.bodies[&id].pose(), change(self.bodies[&id].clone()));
        if !(new.is_fast() && new.is_enabled()) {
            self.origins.remove(&id);
        } else if new.pose() != old {
            self.origins.entry(id).or_insert(old);
        }
        self.bodies.insert(id, new);
    }

    pub fn set_poses(&mut self, poses: &[(BodyId, Pose<V>)]) -> Result<()> {
        poses.iter().for_each(|&(id, pose)| self.edit(id, |body| body.at(pose)));
        self.world.set_poses(poses.iter().copied())
    }

    /// Moves every body to a random pose within `reach` of the origin.
    pub fn scatter(&mut self, reach: f32) -> Result<()> {
        let poses: Vec<_> = self.bodies.keys().map(|&id| (id, self.chance.pose(reach))).collect();
        self.set_poses(&poses)
    }

    /// Makes one random change, which keeps the number of bodies about the same.
    pub fn change(&mut self, count: usize) -> Result<()> {
        let (id, pose, bits) =
            (self.any_id(), self.chance.pose(self.reach), self.chance.0.u32(..8));
        match self.chance.0.u8(..13) {
            0..3 if self.chance.0.usize(..2 * count) >= self.bodies.len() - 2 => {
                self.insert_any().map(drop)
            }
            0..3 => self.remove(id),
            3 => {
                self.edit(id, |body| body.with_layers(bits));
                self.world.set_layers(id, bits)
            }
            4 => {
                self.edit(id, |body| body.with_mask(bits));
                self.world.set_mask(id, bits)
            }
            5 => {
                self.edit(id, |body| body.with_enabled(bits > 1));
                self.world.set_enabled(id, bits > 1)
            }
            6 => {
                let shape = self.any_shape();
                self.edit(id, |body| reshaped(&body, &shape));
                self.world.set_shape(id, &shape)
            }
            7 => {
                let old = self.bodies[&id].pose();
                let new = self.any_body().at(if bits < 4 { old } else { pose });
                self.edit(id, |_| new.clone());
                self.origins.retain(|&other, _| other != id || bits < 4);
                self.world.replace(id, new)
            }
            8 => {
                self.edit(id, |body| body.at(pose));
                self.origins.remove(&id);
                self.world.teleport(id, pose)
            }
            9 => {
                self.edit(id, |body| body.with_static(bits < 2));
                self.world.set_static(id, bits < 2)
            }
            _ => self.set_poses(&[(id, pose)]),
        }
    }

    pub fn has_sweeps(&self) -> bool {
        !self.origins.is_empty()
    }

    pub fn set_filtered(&mut self, is_filtered: bool) {
        self.is_filtered = is_filtered;
        match is_filtered {
            true => self.world.set_filter(|_, values| keep(values)),
            false => self.world.clear_filter(),
        }
    }

    fn may_pair(&self, a: &Body<V>, b: &Body<V>) -> bool {
        (a.is_enabled() && b.is_enabled())
            && (a.layers() & b.mask() != 0 && b.layers() & a.mask() != 0)
            && !(a.is_static() && b.is_static())
            && (a.owner().is_none() || a.owner() != b.owner())
            && (!self.is_filtered || keep([a.user_value(), b.user_value()]))
    }

    /// What the step that begins next must find.
    pub fn expect(&mut self) -> Result<Outcome<V>> {
        let (mut outcome, origins) = (Outcome::default(), std::mem::take(&mut self.origins));
        let (margin, detail) = (self.world.margin(), self.world.detail());
        for (id_a, a) in &self.bodies {
            for (id_b, b) in self.bodies.range(id_a..).skip(1).filter(|b| self.may_pair(a, b.1)) {
                let (pair, from) =
                    (Pair::new(*id_a, *id_b), [id_a, id_b].map(|id| origins.get(id)));
                let is_solid = !a.is_sensor() && !b.is_sensor();
                let mut has_entered_sensor = false;
                if from != [None; 2] {
                    let first = a.shape().at(*from[0].unwrap_or(&a.pose()))?;
                    let second = b.shape().at(*from[1].unwrap_or(&b.pose()))?;
                    let options = CastOptions::default().with_sliding(is_solid);
                    let impact = first.sweep_with(a.pose(), &second, b.pose(), options)?;
                    let impact = impact.filter(|impact| is_solid || impact.time() > 0.0);
                    has_entered_sensor = !is_solid && impact.is_some();
                    outcome.impacts.extend(impact.map(|impact| (pair, impact)));
                }
                if !is_solid {
                    if has_entered_sensor || posed(a).overlaps(&posed(b)) {
                        outcome.overlaps.push(pair);
                    }
                    continue;
                }
                let Some(contact) = posed(a).contact(&posed(b), margin) else { continue };
                outcome.overlaps.push(pair);
                if detail != Detail::Overlaps {
                    outcome.contacts.push((pair, contact));
                }
                if detail == Detail::Manifolds {
                    let mut manifolds = Vec::new();
                    posed(a).merged_manifolds(&posed(b), margin, &mut manifolds);
                    outcome.manifolds.extend(manifolds.into_iter().map(|found| (pair, found)));
                }
            }
        }
        Ok(outcome)
    }

    /// Steps the world and checks all that it finds.
    #[track_caller]
    pub fn step(&mut self) -> Result<Outcome<V>> {
        let (expected, before) = (self.expect()?, self.world.last_step().overlaps().to_vec());
        expected.assert_found_by(self.world.step()?, &before);
        Ok(expected)
    }
}

fn reshaped<V: Space>(body: &Body<V>, shape: &Shape<V>) -> Body<V> {
    Body::new(shape)
        .at(body.pose())
        .with_layers(body.layers())
        .with_mask(body.mask())
        .with_owner(body.owner())
        .with_static(body.is_static())
        .with_sensor(body.is_sensor())
        .with_fast(body.is_fast())
        .with_enabled(body.is_enabled())
        .with_user_value(body.user_value())
}
