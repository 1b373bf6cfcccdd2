//! Spaces, periods and pairs to ignore in the searches, against brute force on a lattice.

use fastrand::Rng;
use jostle::glam::{Vec2, Vec3, vec3};
use jostle::{
    Aabb, Agent, Bounds, BroadPhase, BroadPhase3, Neighbours, Period, Sphere, Target, Vector,
};

use crate::backends;
use crate::layouts::{eighths, point};

#[derive(Clone, Copy, Debug)]
pub struct Item {
    pub center: Vec3,
    pub radius: f32,
    pub space: Option<u32>,
    pub is_static: bool,
}

pub struct Layout<V> {
    pub items: Vec<Item>,
    pub period: Period<V>,
}

/// Open and periodic axes, tiny boxes, heaps on a corner, and few or many bodies in every space.
pub fn layouts<V: Vector>() -> Vec<Layout<V>> {
    let rng = &mut Rng::with_seed(16);
    let mut all = Vec::new();
    for (lengths, extent, largest, count) in [
        (Vec3::ZERO, 6.0, 1.0, 900),
        (vec3(12.0, 10.5, 9.0), 20.0, 0.75, 900),
        (vec3(24.0, 0.0, 7.0), 8.0, 1.5, 600),
        (vec3(0.0, 1.0, 1.25), 3.0, 0.125, 300),
        (Vec3::splat(1.125), 2.0, 0.25, 60),
        (Vec3::splat(40.0), 1.0, 0.25, 500),
    ] {
        for (spaces, shared) in [(0, 100), (3, 1), (70, 3), (5, 40)] {
            let corner = lengths / 2.0;
            let item = |_| Item {
                center: V::from_vec3(corner + point(rng, -extent..=extent)).to_vec3(),
                radius: eighths(rng, 0.0..=largest),
                space: (rng.u32(..100) >= shared)
                    .then(|| rng.u32(..spaces).wrapping_mul(0x3333_3332)),
                is_static: rng.u8(..4) == 0,
            };
            let period = Period::new(V::from_vec3(lengths)).unwrap();
            all.push(Layout { items: (0..count).map(item).collect(), period });
        }
    }
    all
}

/// Bodies of like size and a few larger ones, in boxes from two to many bodies wide. Most lie on the seams
/// in every third.
fn like_sized<V: Vector>() -> Vec<Layout<V>> {
    let rng = &mut Rng::with_seed(17);
    let layout = |number: u32| {
        let longest = [3.0, 7.0, 20.0, 40.0][number as usize % 4];
        let mut lengths = point(rng, 2.125..=longest);
        let largest = ((lengths.min_element() * 2.0).ceil() - 1.0) / 8.0;
        if number.is_multiple_of(5) {
            lengths[rng.usize(..2)] = 0.0;
        }
        let extent = if number.is_multiple_of(3) { 2.5 } else { longest };
        let item = |at: u32| Item {
            center: V::from_vec3(lengths / 2.0 + point(rng, -extent..=extent)).to_vec3(),
            radius: eighths(rng, 0.375..=if at.is_multiple_of(30) { largest } else { 0.5 }),
            space: (number % 7 < 2 && at != 1).then_some(at % 3),
            is_static: number % 7 == 3 && at.is_multiple_of(2),
        };
        let items = (0..(longest * 20.0) as u32).map(item).collect();
        Layout { items, period: Period::new(V::from_vec3(lengths)).unwrap() }
    };
    (0..48).map(layout).collect()
}

impl<V: Vector> Layout<V> {
    /// To the nearest image, unless they are in different spaces.
    fn offset(&self, from: &Item, to: &Item) -> Option<Vec3> {
        let (direct, lengths) = (to.center - from.center, self.period.lengths().to_vec3());
        let nearest = direct - (direct / lengths.max(Vec3::splat(1e-9))).round() * lengths;
        from.space.zip(to.space).is_none_or(|(a, b)| a == b).then_some(nearest)
    }

    pub fn pairs(&self, are_boxes: bool) -> Vec<[u32; 2]> {
        let count = self.items.len() as u32;
        let meet = |pair: &[u32; 2]| {
            let [a, b] = pair.map(|index| &self.items[index as usize]);
            let reach = a.radius + b.radius;
            self.offset(a, b).filter(|_| !(a.is_static && b.is_static)).is_some_and(|offset| {
                match are_boxes {
                    true => offset.abs().max_element() <= reach,
                    false => offset.length_squared() <= reach * reach,
                }
            })
        };
        (0..count).flat_map(|a| (a + 1..count).map(move |b| [a, b])).filter(meet).collect()
    }

    /// What each item sees of all, with a view along x of a little under a half turn if it `faces`.
    pub fn lists(
        &self,
        radius: impl Fn(&Item) -> f32,
        k: Option<usize>,
        faces: bool,
    ) -> Vec<Vec<u32>> {
        let list = |me: &Item| {
            let offsets =
                (0..).zip(&self.items).filter_map(|(at, it)| Some((self.offset(me, it)?, at)));
            let in_view = |offset: Vec3| !faces || offset.x > 0.0 || offset == Vec3::ZERO;
            let mut seen: Vec<_> = offsets
                .filter(|&(offset, _)| {
                    offset.length_squared() <= radius(me).powi(2) && in_view(offset)
                })
                .map(|(offset, at)| (k.map(|_| offset.length_squared().to_bits()), at))
                .collect();
            seen.sort_unstable();
            seen.into_iter().map(|(_, at)| at).take(k.unwrap_or(usize::MAX)).collect()
        };
        self.items.iter().map(list).collect()
    }
}

pub const HALF_TURN: f32 = 3.13;

fn pairs_match_brute_force<V: Vector>() {
    for backend in backends() {
        let mut broad = BroadPhase::<V>::new(backend).unwrap();
        for (number, layout) in layouts::<V>().into_iter().chain(like_sized()).enumerate() {
            broad.set_period(layout.period);
            for are_boxes in [false, true] {
                let bounds = |item: &Item| {
                    let ball =
                        Bounds::from_sphere(Sphere::new(V::from_vec3(item.center), item.radius));
                    let bounds = if are_boxes { Bounds::from_aabb(ball.aabb()) } else { ball };
                    bounds.with_space(item.space).with_static(item.is_static)
                };
                let mut expected = layout.pairs(are_boxes);
                let ignored: Vec<_> =
                    expected.extract_if(.., |[a, b]| (*a + *b) % 5 == 0).collect();
                broad.set_ignored(&Vec::from_iter(ignored.iter().map(|&[a, b]| [b, a]))).unwrap();
                let mut found = broad
                    .find_pairs(&Vec::from_iter(layout.items.iter().map(bounds)))
                    .unwrap()
                    .to_vec();
                found.sort_unstable();
                assert!(
                    found == expected,
                    "{number}, {are_boxes}: {} for {}",
                    found.len(),
                    expected.len()
                );
            }
        }
    }
}

#[test]
fn pairs_in_2d() {
    pairs_match_brute_force::<Vec2>();
}

#[test]
fn pairs_in_3d() {
    pairs_match_brute_force::<Vec3>();
}

fn neighbours_match_brute_force<V: Vector>() {
    let mut searches =
        Vec::from_iter(backends().into_iter().map(|it| Neighbours::<V>::new(it).unwrap()));
    for (number, layout) in layouts::<V>().into_iter().enumerate() {
        let target = |item: &Item| Target::new(V::from_vec3(item.center)).with_space(item.space);
        for (k, scale, faces) in [
            (None, 2.0, false),
            (None, 1.0, true),
            (Some(11), 2.0, true),
            (Some(3), f32::INFINITY, false),
        ] {
            let radius = |item: &Item| if scale > 9.0 { scale } else { item.radius * scale };
            let agent = |item: &Item| {
                let agent =
                    Agent::new(V::from_vec3(item.center), radius(item)).with_space(item.space);
                if faces { agent.facing(V::from_vec3(Vec3::X), HALF_TURN) } else { agent }
            };
            let (agents, expected) =
                (Vec::from_iter(layout.items.iter().map(agent)), layout.lists(radius, k, faces));
            for search in &mut searches {
                search.build(&Vec::from_iter(layout.items.iter().map(target))).unwrap();
                search.set_period(layout.period);
                let lists = match k {
                    Some(k) => search.nearest(&agents, k),
                    None => search.within(&agents),
                };
                for (found, expected) in lists.unwrap().iter().zip(&expected) {
                    assert_eq!(found, expected, "{number}, {k:?}, {scale}");
                }
            }
        }
    }
}

#[test]
fn neighbours_in_2d() {
    neighbours_match_brute_force::<Vec2>();
}

#[test]
fn neighbours_in_3d() {
    neighbours_match_brute_force::<Vec3>();
}

#[test]
fn spaces_that_are_shuffled_between_searches_stay_apart() {
    for backend in backends() {
        let mut broad = BroadPhase3::new(backend.with_pair_limit(30_000)).unwrap();
        let ball = Bounds::from_sphere(Sphere::new(Vec3::ZERO, 1.0));
        for stride in [1, 7919, 3] {
            let bodies = Vec::from_iter(
                (0..30_000).map(|at: u32| ball.with_space(at * stride % 30_000 / 3)),
            );
            assert_eq!(broad.find_pairs(&bodies).unwrap().len(), 30_000);
        }
    }
}

#[test]
fn what_could_meet_two_images_is_refused() {
    let period = Period::new(vec3(8.0, 0.0, 100.0)).unwrap();
    let bounds = |half: Vec3| Bounds::from_aabb(Aabb::new(-half, half));
    for backend in backends() {
        let mut broad = BroadPhase3::new(backend.clone()).unwrap();
        broad.set_period(period);
        let tall = bounds(vec3(1.99, 1e6, 20.0));
        assert_eq!(broad.find_pairs(&[tall, tall]).unwrap(), [[0, 1]]);
        let error = broad.find_pairs(&[tall, bounds(Vec3::splat(2.0))]).unwrap_err();
        assert!(error.index() == Some(1) && error.to_string().contains("two images"), "{error}");
        assert_eq!(broad.set_ignored(&[[0, 1], [4, 4]]).unwrap_err().index(), Some(1));

        let mut search = Neighbours::new(backend).unwrap();
        search.set_period(period);
        let error =
            search.within(&[3.9, 4.0].map(|radius| Agent::new(Vec3::ZERO, radius))).unwrap_err();
        assert!(error.index() == Some(1) && error.to_string().contains("two images"), "{error}");
    }
    for length in [-1.0, f32::NAN, f32::INFINITY, 1e-30] {
        assert_eq!(Period::new(Vec2::new(1.0, length)).unwrap_err().field(), Some("period"));
    }
}

#[test]
fn a_point_wraps_into_the_box_from_any_distance() {
    let period = Period::new(Vec2::new(3.0, 0.0)).unwrap();
    for (x, wrapped) in [(-1e-20, 0.0), (3.0, 0.0), (-4.0, 2.0), (1.5, 1.5), (2_f32.powi(50), 1.0)]
    {
        assert_eq!(period.wrap(Vec2::new(x, -7.0)), Vec2::new(wrapped, -7.0));
    }
}
