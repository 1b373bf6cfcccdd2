use std::f32::consts::PI;

use fastrand::Rng;
use jostle::glam::{Vec2, Vec3};
use jostle::{Agent, ErrorKind, Neighbours, Neighbours3, Target, Vector};

use crate::backends;
use crate::layouts::{eighths, point};

/// How close to a radius, relatively, or to a cone, as a cosine, a target may go either way.
const BAND: f64 = 1e-6;

#[derive(Clone, Copy)]
pub struct Looker {
    pub position: Vec3,
    pub radius: f32,
    pub mask: u32,
    pub facing: Option<(Vec3, f32)>,
    pub excluded: Option<u32>,
}

impl Looker {
    pub fn new(position: Vec3, radius: f32) -> Self {
        Self { position, radius, mask: u32::MAX, facing: None, excluded: None }
    }

    fn agent<V: Vector>(&self) -> Agent<V> {
        let agent = Agent::new(V::from_vec3(self.position), self.radius).with_mask(self.mask);
        let agent = self
            .facing
            .map_or(agent, |(heading, angle)| agent.facing(V::from_vec3(heading), angle));
        self.excluded.map_or(agent, |index| agent.excluding(index))
    }

    /// The targets seen, nearest first, with the radius and the cone widened by `band`.
    pub fn sees<V: Vector>(&self, targets: &[(Vec3, u32)], band: f64) -> Vec<(f64, u32)> {
        let exact = |v: Vec3| V::from_vec3(v).to_vec3().as_dvec3();
        let mut seen = Vec::new();
        for (index, &(position, layers)) in (0..).zip(targets) {
            let offset = exact(position) - exact(self.position);
            let in_view = || {
                self.facing.is_none_or(|(heading, angle)| {
                    let least = (f64::from(angle) / 2.0).cos() - band;
                    offset.dot(exact(heading)) >= least * offset.length() * exact(heading).length()
                })
            };
            let near = offset.length_squared() <= (f64::from(self.radius) * (1.0 + band)).powi(2);
            if near && layers & self.mask != 0 && self.excluded != Some(index) && in_view() {
                seen.push((offset.length_squared(), index));
            }
        }
        seen.sort_by(|a, b| a.partial_cmp(b).unwrap());
        seen
    }
}

pub fn indices(seen: &[(f64, u32)]) -> Vec<u32> {
    seen.iter().map(|&(_, index)| index).collect()
}

fn searches<V: Vector>(targets: &[(Vec3, u32)]) -> impl Iterator<Item = Neighbours<V>> {
    let targets: Vec<_> = targets
        .iter()
        .map(|&(at, layers)| Target::new(V::from_vec3(at)).with_layers(layers))
        .collect();
    backends().into_iter().map(move |backend| {
        let mut search = Neighbours::new(backend).unwrap();
        search.build(&targets).unwrap();
        search
    })
}

fn check_exactly<V: Vector>(targets: &[(Vec3, u32)], lookers: &[Looker]) {
    let agents: Vec<_> = lookers.iter().map(Looker::agent).collect();
    let expected: Vec<_> =
        lookers.iter().map(|looker| indices(&looker.sees::<V>(targets, 0.0))).collect();
    for mut search in searches::<V>(targets) {
        let name = search.backend().to_string();
        for k in [1, 7, 32, 33, 200] {
            let lists = search.nearest(&agents, k).unwrap();
            assert_eq!((lists.len(), lists.get(agents.len())), (agents.len(), None));
            for (agent, (list, expected)) in lists.iter().zip(&expected).enumerate() {
                assert_eq!(
                    list,
                    &expected[..k.min(expected.len())],
                    "agent {agent}, k = {k}, {name}"
                );
            }
        }
        let lists = pollster::block_on(search.within_async(&agents)).unwrap();
        for (agent, mut expected) in expected.iter().cloned().enumerate() {
            expected.sort();
            assert!(
                lists[agent] == expected,
                "agent {agent} sees {} of {}, {name}",
                lists[agent].len(),
                expected.len()
            );
        }
    }
}

/// Fields of view are ones whose edge no lattice point lies on.
pub fn lattice(rng: &mut Rng, targets: usize, agents: usize) -> (Vec<(Vec3, u32)>, Vec<Looker>) {
    let targets: Vec<_> = (0..targets).map(|_| (point(rng, -6.0..=6.0), rng.u32(..4))).collect();
    let looker = |index: usize| Looker {
        position: targets.get(index).map_or(point(rng, -9.0..=9.0), |target| target.0),
        radius: if rng.u8(..50) == 0 { f32::INFINITY } else { eighths(rng, 0.0..=2.0) },
        mask: rng.u32(..4),
        facing: rng
            .bool()
            .then(|| (point(rng, -0.25..=0.25) * 1024.0, rng.choice([1.0, 4.0]).unwrap())),
        excluded: rng.bool().then_some(index as u32),
    };
    let lookers = (0..agents).map(looker).collect();
    (targets, lookers)
}

#[test]
fn lattices_match_brute_force_exactly() {
    let rng = &mut Rng::with_seed(1);
    for (targets, agents) in [(0, 0), (0, 5), (5, 0), (1, 1), (40, 300), (2000, 2000), (5000, 100)]
    {
        let (targets, lookers) = lattice(rng, targets, agents);
        check_exactly::<Vec2>(&targets, &lookers);
        check_exactly::<Vec3>(&targets, &lookers);
    }
}

#[test]
fn seventy_thousand_targets_inside_one_radius() {
    let rng = &mut Rng::with_seed(2);
    let scattered: Vec<_> = (0..70_000).map(|_| (point(rng, -30.0..=-10.0), 1)).collect();
    let middle = Looker::new(Vec3::splat(-20.0), 20.0);
    let turned_away = Looker {
        facing: Some((Vec3::X, 1.0)),
        ..Looker::new(Vec3::new(-10.5, -20.0, -20.0), 50.0)
    };
    let lookers = [Looker::new(Vec3::ZERO, 1.0), middle, turned_away];
    assert_eq!(middle.sees::<Vec3>(&scattered, 0.0).len(), 70_000);
    check_exactly::<Vec3>(&scattered, &lookers);
    check_exactly::<Vec2>(&scattered, &lookers);
    check_exactly::<Vec3>(&vec![(Vec3::splat(-21.0), 1); 70_000], &lookers);
}

#[test]
fn heaps_of_coincident_targets_tie_by_index() {
    let rng = &mut Rng::with_seed(5);
    let places = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::ZERO, -Vec3::ZERO];
    let targets: Vec<_> = (0..3000).map(|_| (places[rng.usize(..5)], rng.u32(..4))).collect();
    let looker = |index: u32| Looker {
        mask: 1 + index % 3,
        excluded: Some(index),
        ..Looker::new(point(rng, -0.25..=0.25) * 4.0, 2.0)
    };
    let lookers: Vec<_> = (0..60).map(looker).collect();
    check_exactly::<Vec2>(&targets, &lookers);
    check_exactly::<Vec3>(&targets, &lookers);
}

#[test]
fn any_points_match_brute_force_within_the_band() {
    let mut rng = Rng::with_seed(3);
    let mut unit = || Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5;
    let targets: Vec<_> = (0..3000).map(|_| (unit() * 17.0 - 1000.0, 1)).collect();
    let looker = |&(at, _): &(Vec3, u32)| Looker {
        facing: Some((unit(), PI * (1.0 + unit().x))),
        ..Looker::new(at, 2.5 + unit().x)
    };
    let lookers: Vec<_> = targets.iter().map(looker).collect();
    let agents: Vec<_> = lookers.iter().map(Looker::agent).collect();
    for mut search in searches::<Vec3>(&targets) {
        let (within, nearest) =
            (search.within(&agents).unwrap().clone(), search.nearest(&agents, 5).unwrap());
        for (agent, looker) in lookers.iter().enumerate() {
            let [sure, possible] = [-BAND, BAND].map(|band| looker.sees::<Vec3>(&targets, band));
            assert!(sure.iter().all(|(_, index)| within[agent].contains(index)));
            let distance = |index: &u32| possible.iter().find(|seen| seen.1 == *index).unwrap().0;
            assert!(within[agent].iter().all(|index| distance(index) >= 0.0));
            assert!(nearest[agent].len() >= sure.len().min(5));
            assert!(
                nearest[agent]
                    .iter()
                    .zip(&sure)
                    .all(|(index, sure)| distance(index) <= sure.0 * (1.0 + BAND))
            );
        }
    }
}

#[test]
fn bad_agents_and_limits_are_errors() {
    let good = Agent::new(Vec3::ZERO, 1.0);
    for backend in backends() {
        let mut search = Neighbours3::new(backend.with_pair_limit(1000)).unwrap();
        search.build(&[Target::new(Vec3::ZERO); 100]).unwrap();
        let error = search.build(&[Target::new(Vec3::ZERO), Target::new(Vec3::NAN)]).unwrap_err();
        assert_eq!((error.index(), error.field()), (Some(1), Some("position")));
        for (field, bad) in [
            ("position", Agent::new(Vec3::INFINITY, 1.0)),
            ("radius", Agent::new(Vec3::ZERO, f32::NAN)),
            ("heading", good.facing(Vec3::NAN, 1.0)),
            ("field_of_view", good.facing(Vec3::X, -1.0)),
        ] {
            let error = search.within(&[good, bad]).unwrap_err();
            assert_eq!((error.index(), error.field()), (Some(1), Some(field)));
        }
        assert_eq!(search.nearest(&[good], 0).unwrap_err().kind(), ErrorKind::InvalidInput);
        assert_eq!(search.within(&[good; 11]).unwrap_err().kind(), ErrorKind::PairLimit);
        assert_eq!(search.within(&[good; 10]).unwrap().total(), 1000);
    }
}

#[test]
fn agents_and_targets_give_back_what_they_were_given() {
    let target = Target::new(Vec2::X).with_layers(6);
    assert_eq!((target.position(), target.layers()), (Vec2::X, 6));

    let plain = Agent::new(Vec3::Z, f32::INFINITY);
    assert_eq!((plain.position(), plain.radius(), plain.mask()), (Vec3::Z, f32::INFINITY, !0));
    assert_eq!((plain.heading(), plain.excluded()), (Vec3::ZERO, None));
    assert_eq!(plain.field_of_view(), 2.0 * PI);
    let keen = Agent::new(Vec2::Y, 3.0).facing(Vec2::X * 1e30, 1.5).with_mask(2).excluding(7);
    assert_eq!((keen.radius(), keen.mask(), keen.excluded()), (3.0, 2, Some(7)));
    assert!(keen.heading().abs_diff_eq(Vec2::X, 1e-7) && keen.field_of_view() == 1.5);
}
