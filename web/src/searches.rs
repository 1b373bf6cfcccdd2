//! Pairs and neighbours that are read back.

use anyhow::{Result, ensure};
use jostle::{Aabb3, Backend, Bounds, BroadPhase3, Neighbours3};
use jostle_scenes::{clusters, gas, mixed, pile};

use crate::layouts::{Flock, boxes, plate_across_rods};
use crate::page::say;

pub const NEAREST: usize = 7;

/// Checks that two answers are the same and not empty, and logs their size.
pub async fn agree<T: PartialEq>(name: &str, found: &[T], expected: &[T]) -> Result<()> {
    ensure!(!expected.is_empty(), "{name}: there is nothing to compare");
    let (count, wanted) = (found.len(), expected.len());
    ensure!(found == expected, "{name}: WebGPU's {count} differ from the CPU's {wanted}");
    say(format!("{name}: {count}, as on the CPU")).await;
    Ok(())
}

pub fn sorted<T: Ord + Clone>(values: &[T]) -> Vec<T> {
    let mut values = values.to_vec();
    values.sort_unstable();
    values
}

pub async fn sorted_pairs(broad: &mut BroadPhase3, boxes: &[Aabb3]) -> Result<Vec<[u32; 2]>> {
    let bounds: Vec<_> = boxes.iter().copied().map(Bounds::from_aabb).collect();
    let pending = broad.begin(&bounds)?;
    Ok(sorted(broad.finish_async(pending).await?))
}

/// Lists as the pairs of an owner and each entry, in order.
pub fn entries<'a>(lists: impl Iterator<Item = &'a [u32]>) -> Vec<[u32; 2]> {
    (0..).zip(lists).flat_map(|(a, list)| list.iter().map(move |&b| [a, b])).collect()
}

/// What each agent sees, and the nearest of that.
pub async fn sightings(backend: Backend, flock: &Flock) -> Result<[Vec<[u32; 2]>; 2]> {
    let (mut search, agents) = (Neighbours3::new(backend)?, flock.agents());
    search.build(&flock.targets())?;
    let within = entries(search.within_async(&agents).await?.iter());
    Ok([within, entries(search.nearest_async(&agents, NEAREST).await?.iter())])
}

pub async fn pairs(backend: &Backend) -> Result<()> {
    let (mut gpu, mut cpu) =
        (BroadPhase3::new(backend.clone())?, BroadPhase3::new(Backend::cpu())?);
    say(format!("adapter: {}", gpu.backend().name())).await;
    let crowd = boxes(&gas(20_000));
    let mut changed = crowd.clone();
    changed.copy_within(..100, 7000);
    for (name, boxes) in [
        ("a small gas", boxes(&gas(200))),
        ("a gas", crowd),
        ("the gas with 100 bodies moved", changed),
        ("a pile on the ground", boxes(&pile(5000))),
        ("mixed sizes", boxes(&mixed(10_000))),
        ("clusters", boxes(&clusters(5000))),
        ("a plate across rods", plate_across_rods()),
    ] {
        let found = sorted_pairs(&mut gpu, &boxes).await?;
        agree(&format!("pairs of {name}"), &found, &sorted_pairs(&mut cpu, &boxes).await?).await?;
    }
    Ok(())
}

pub async fn neighbours(backend: &Backend) -> Result<()> {
    for (name, flock) in [("spread", Flock::spread()), ("coincident", Flock::coincident())] {
        let found = sightings(backend.clone(), &flock).await?;
        let expected = sightings(Backend::cpu(), &flock).await?;
        agree(&format!("{name} neighbours within a radius"), &found[0], &expected[0]).await?;
        agree(&format!("{name} nearest neighbours"), &found[1], &expected[1]).await?;
    }
    Ok(())
}
