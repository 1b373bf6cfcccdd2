use std::ops::ControlFlow;

use glam::Vec3;

use super::*;
use crate::math::Space;

const SIZES: [usize; 8] = [0, 1, 2, 8, 9, 64, 65, 3000];

/// On a lattice, so that many boxes touch exactly and brute force needs no tolerance.
fn boxes(rng: &mut fastrand::Rng, count: usize) -> Vec<Aabb3> {
    let side = (count as f32).cbrt() as i32 * 2 + 1;
    let mut point = |range: std::ops::Range<i32>| {
        Vec3::from_array([0; 3].map(|_| rng.i32(range.clone()) as f32))
    };
    (0..count)
        .map(|_| (point(-side..side), point(0..4)))
        .map(|(min, size)| Aabb3::new(min, min + size))
        .collect()
}

fn sorted<T: Ord>(mut primitives: Vec<T>) -> Vec<T> {
    primitives.sort();
    primitives
}

fn those(boxes: &[Aabb3], wanted: impl Fn(&Aabb3) -> bool) -> Vec<u32> {
    (0..boxes.len() as u32).filter(|&index| wanted(&boxes[index as usize])).collect()
}

fn search_volume(aabb: Aabb3, cone: Option<&Cone>) -> SearchVolume<'_> {
    SearchVolume { probe: FilteredAabb::new(aabb), spaces: SpaceRange::ALL, cone, spans: None }
}

fn pairs_between(first: &Bvh, second: &Bvh) -> Vec<[u32; 2]> {
    let mut pairs = Vec::new();
    let _ =
        PairTraversal::new(first, second, Default::default()).run(0..first.order.len(), |a, b| {
            pairs.extend(
                a.iter().zip(b).map(|(&a, &b)| [first.order[a as usize], second.order[b as usize]]),
            );
            ControlFlow::Continue(())
        });
    pairs
}

#[test]
fn pair_traversals_match_brute_force() {
    let rng = &mut fastrand::Rng::with_seed(1);
    let all = |a: &[Aabb3], b: &[Aabb3]| -> Vec<[u32; 2]> {
        (0..)
            .zip(a)
            .flat_map(|(i, a)| those(b, |b| a.overlaps(b)).into_iter().map(move |j| [i, j]))
            .collect()
    };
    for count in SIZES {
        let a = boxes(rng, count);
        let tree = Bvh::from_boxes(&a);
        let within =
            pairs_between(&tree, &tree).iter().map(|&[i, j]| [i.min(j), i.max(j)]).collect();
        assert_eq!(
            sorted(within),
            all(&a, &a).into_iter().filter(|[i, j]| i < j).collect::<Vec<_>>()
        );
        for b in SIZES.map(|count| boxes(rng, count)) {
            assert_eq!(sorted(pairs_between(&tree, &Bvh::from_boxes(&b))), all(&a, &b));
        }
    }
}

#[test]
fn walks_match_brute_force_after_updates() {
    let rng = &mut fastrand::Rng::with_seed(2);
    for count in SIZES {
        let mut all = boxes(rng, count);
        let mut tree = Bvh::from_boxes(&all);
        for (slot, moved) in boxes(rng, count).into_iter().enumerate().step_by(5) {
            all[tree.order[slot] as usize] = moved;
            tree.update(slot, FilteredAabb::new(moved));
        }
        for probe in boxes(rng, 40) {
            let [mut touched, mut near, mut passed] = [vec![], vec![], vec![]];
            tree.slots_touching(probe, TreeFilter { mask: 1, ..TreeFilter::ALL }, |slot| {
                touched.push(tree.order[slot])
            });
            assert_eq!(sorted(touched), those(&all, |other| probe.overlaps(other)));

            tree.nearest(probe, 3.0, |index| {
                near.push(index);
                3.0
            });
            let gap = |other: &Aabb3| {
                (other.min() - probe.max()).max(probe.min() - other.max()).max(Vec3::ZERO)
            };
            assert_eq!(sorted(near), those(&all, |other| gap(other).length_squared() <= 9.0));

            let motion = Vec3::from_array([0; 3].map(|_| rng.i32(-1..=1) as f32));
            tree.slots_along(probe, motion, TreeFilter::ALL, 9.0, |slot| {
                passed.push(tree.order()[slot]);
                9.0
            });
            let at = |t: i32| {
                Aabb3::new(probe.min() + motion * t as f32, probe.max() + motion * t as f32)
            };
            assert_eq!(sorted(passed), those(&all, |other| (0..=9).any(|t| at(t).overlaps(other))));
        }
    }
}

#[test]
fn outliers_and_tight_clusters_keep_neighbours_close_in_the_order() {
    let rng = &mut fastrand::Rng::with_seed(3);
    let mut unit = || Vec3::new(rng.f32(), rng.f32(), rng.f32());
    let points: Vec<_> =
        (0..40_000).map(|index| unit() * [1e-6, 1.0, 1e9, 1e30][index % 4]).collect();
    let mut order = Vec::new();
    order::along_curve(
        &mut Sorter::default(),
        points.len(),
        |index| Some((points[index], Space::EVERY)),
        &mut order,
    );
    assert_eq!(sorted(order.clone()), (0..40_000).collect::<Vec<_>>());
    let tiny: Vec<_> = order
        .iter()
        .filter(|&index| index % 4 == 0)
        .map(|&index| points[index as usize] * 1e6)
        .collect();
    let mean_step =
        tiny.windows(2).map(|step| step[0].distance(step[1])).sum::<f32>() / tiny.len() as f32;
    assert!(mean_step < 0.06, "{mean_step}");
}

#[test]
fn a_heap_of_points_is_entered_at_its_lowest_indices_and_no_further() {
    let tree = Bvh::from_boxes(&vec![Aabb3::new(Vec3::ONE, Vec3::ONE); 50_000]);
    let lowest = std::cell::Cell::new(u32::MAX);
    let mut visits = 0;
    fearless_simd::dispatch!(fearless_simd::Level::new(), simd => tree.nearest_nodes(
        simd,
        0,
        &search_volume(Aabb3::new(Vec3::ZERO, Vec3::ZERO), None),
        2.0,
        Some(|squared, index| squared == 3.0 && index > lowest.get()),
        |slot| {
            lowest.set(lowest.get().min(tree.order()[slot]));
            visits += 1;
            2.0
        },
    ));
    assert_eq!((lowest.get(), visits), (0, WIDTH));
}

#[test]
fn an_order_is_kept_through_small_moves_and_dropped_after_jumps() {
    let rng = &mut fastrand::Rng::with_seed(4);
    let mut unit = || Vec3::new(rng.f32(), rng.f32(), rng.f32());
    let points: Vec<_> = (0..20_000).map(|_| unit() * 30.0).collect();
    let jitter: Vec<_> = (0..20_000).map(|_| unit() - 0.5).collect();
    let boxed = |point: Vec3| Aabb3::new(point, point + 0.5);
    let verdict = |place: &(dyn Fn(usize) -> Vec3 + Sync)| {
        let mut tree = Bvh::from_boxes(&points.iter().copied().map(boxed).collect::<Vec<_>>());
        let mut heuristic = RebuildHeuristic::default();
        heuristic.renew(&tree);
        tree.fill(&mut Vec::new(), |index| (FilteredAabb::new(boxed(place(index))), ()));
        (heuristic.allows(&tree), heuristic.is_sort_due())
    };
    assert_eq!(verdict(&|index| points[index] + 100.0 + jitter[index] * 0.1), (true, false));
    assert_eq!(verdict(&|index| points[index] + jitter[index] * 1.6), (true, true));
    assert_eq!(verdict(&|index| points[index + usize::from(index % 500 == 0)]), (false, true));
    for scale in [1.0, 0.07, 0.0, 1e37] {
        assert_eq!(verdict(&|index| points[index ^ 1] * scale), (false, true), "{scale}");
    }
}

#[test]
fn a_cone_keeps_every_leaf_with_a_point_in_it_and_few_others() {
    let rng = &mut fastrand::Rng::with_seed(5);
    for (scale, flatness) in [(1.0, 1.0), (1e-9, 1.0), (1e16, 1.0), (1.0, 0.0)] {
        let mut unit = || Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
        let points: Vec<_> =
            (0..8000).map(|_| unit() * Vec3::new(1.0, flatness, 1.0) * scale).collect();
        let tree =
            Bvh::from_boxes(&points.iter().map(|&at| Aabb3::new(at, at)).collect::<Vec<_>>());
        let everything = Aabb3::new(Vec3::MIN, Vec3::MAX);
        let mut leaves = Vec::new();
        let mut kept = 0;
        let mut needed = 0;
        for trial in 0..210 {
            let apex = unit() * scale;
            let heading =
                (points[trial] - apex).normalize() * if trial % 2 == 0 { 1.0 } else { -1.0 };
            let cosine = [1.0, 0.999, 0.7, 0.0, -1e-3, -0.6, -0.99][trial % 7];
            let cone = Cone::new(apex, heading, cosine);
            let probe = &search_volume(everything, cone.as_ref());
            fearless_simd::dispatch!(fearless_simd::Level::new(), simd => {
                tree.leaves_meeting(simd, probe, usize::MAX, &mut leaves)
            });
            let is_seen = |&index: &u32| {
                let offset = (points[index as usize].as_dvec3() - apex.as_dvec3()).normalize();
                offset.dot(heading.as_dvec3().normalize()) >= f64::from(cosine) - 1e-6
            };
            for (leaf, indices) in (0..).zip(tree.order.chunks(WIDTH)) {
                let is_needed = indices.iter().any(is_seen);
                assert!(!is_needed || leaves.binary_search(&leaf).is_ok(), "{scale}, {trial}");
                needed += usize::from(is_needed);
            }
            kept += leaves.len();
        }
        assert!(kept < needed + 210 * 40, "{kept} leaves for {needed}");
    }
}

#[test]
fn a_heap_of_one_owner_is_not_searched() {
    let mut tree = Bvh::from_boxes(&vec![Aabb3::new(Vec3::ZERO, Vec3::ONE); 20_000]);
    tree.set_owners((0..20_000).map(|slot| (slot != 777).then_some(5)));
    let pairs = pairs_between(&tree, &tree);
    assert_eq!(pairs.iter().filter(|pair| pair.contains(&777)).count(), 19_999);
    assert!(pairs.len() < 20_000 * WIDTH, "{}", pairs.len());
}
