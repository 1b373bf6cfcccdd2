//! The shoal's behaviour, on the CPU.

use jostle::glam::Vec3;
use jostle::{Backend, Neighbours3};
use jostle_scenes::shoal::{Shoal, Species, Thing, Verifier};

fn swum(fish: usize, frames: usize, mut verifier: Option<&mut Verifier>) -> Shoal {
    let (mut shoal, mut search) = (Shoal::new(fish), Neighbours3::new(Backend::cpu()).unwrap());
    for _ in 0..frames {
        shoal.advance(&mut search, verifier.as_deref_mut()).unwrap();
    }
    shoal
}

fn fish(shoal: &Shoal) -> Vec<&Thing> {
    shoal.things().iter().filter(|thing| thing.species.is_fish()).collect()
}

/// Over all pairs of fish within 1 m: the number for each fish, the mean cosine between their
/// headings, and the share that are of one species.
fn company(shoal: &Shoal) -> Vec3 {
    let fish = fish(shoal);
    let mut sum = Vec3::ZERO;
    for (place, a) in fish.iter().enumerate() {
        for b in fish[..place].iter().filter(|b| a.position.distance(b.position) < 1.0) {
            let cosine = a.velocity.normalize().dot(b.velocity.normalize());
            sum += Vec3::new(1.0, cosine, f32::from(a.species == b.species));
        }
    }
    Vec3::new(2.0 * sum.x / fish.len() as f32, sum.y / sum.x, sum.z / sum.x)
}

#[test]
fn schools_form_by_species_and_keep_a_bounded_density() {
    let shoal = swum(900, 300, None);
    let (before, after) = (company(&Shoal::new(900)), company(&shoal));
    assert!(before.y.abs() < 0.15 && before.z < 0.65, "{before}");
    assert!(after.x > 2.0 * before.x && after.x < 25.0, "{before} to {after}");
    assert!(after.y > 0.75 && after.z > 0.8, "{after}");
    assert!(shoal.meals() > 0);
    assert_eq!(fish(&shoal).len(), 900);
    for rock in shoal.things().iter().filter(|thing| thing.species == Species::Rock) {
        let is_inside = |fish: &&Thing| fish.position.distance(rock.position) < rock.radius;
        assert_eq!(fish(&shoal).into_iter().filter(is_inside).count(), 0);
    }
}

#[test]
fn every_list_matches_brute_force() {
    let mut verifier = Verifier::new(usize::MAX);
    let shoal = swum(300, 30, Some(&mut verifier));
    assert_eq!(verifier.first_difference(), None);
    assert_eq!(verifier.checked(), 30 * 4 * shoal.things().len());
}

#[test]
fn any_number_of_fish_swim_the_same_way_twice() {
    for count in [0, 1, 200] {
        assert_eq!(swum(count, 20, None).things(), swum(count, 20, None).things());
    }
}

#[test]
fn a_sea_that_wraps_keeps_its_fish_and_sees_across_its_seams() {
    let mut shoal = Shoal::new(300).wrapping().unwrap();
    let (mut search, mut verifier) =
        (Neighbours3::new(Backend::cpu()).unwrap(), Verifier::new(100));
    let (half, mut crossings) = (shoal.half_extents(), 0);
    for _ in 0..100 {
        let before = shoal.things().to_vec();
        shoal.advance(&mut search, Some(&mut verifier)).unwrap();
        for (then, now) in before.iter().zip(shoal.things()) {
            assert!(now.position.x.abs() <= half.x + 1e-4 && now.position.z.abs() <= half.y + 1e-4);
            crossings += usize::from((then.position.x - now.position.x).abs() > 1.9 * half.x);
        }
    }
    assert_eq!(verifier.first_difference(), None);
    assert!(crossings > 20, "{crossings}");
}
