//! Whole steps of every scene.

use anyhow::Result;
use jostle::{Backend, Body, Contact, Detail, Pair, World};
use jostle_scenes::{AnyScene, Kind, Scene, Space};

use crate::searches::agree;

const BODIES: usize = 2000;
const FRAMES: usize = 2;

pub async fn steps(backend: &Backend) -> Result<()> {
    for kind in Kind::ALL {
        match kind.build(BODIES) {
            AnyScene::Dim2(scene) => compare(kind, scene, backend).await?,
            AnyScene::Dim3(scene) => compare(kind, scene, backend).await?,
        }
    }
    Ok(())
}

async fn compare<V: Space>(kind: Kind, scene: Scene<V>, backend: &Backend) -> Result<()> {
    let found = contacts(scene.clone(), backend.clone()).await?;
    let expected = contacts(scene, Backend::cpu()).await?;
    agree(&format!("contacts in {FRAMES} steps of {kind}"), &found, &expected).await
}

async fn contacts<V: Space>(
    mut scene: Scene<V>,
    backend: Backend,
) -> Result<Vec<(Pair, Contact<V>)>> {
    let (mut world, shapes) = (World::new(backend)?, scene.shapes()?);
    world.set_detail(Detail::Contacts);
    let ids = (scene.bodies.iter())
        .map(|body| Body::new(&shapes[body.form]).at(body.pose).with_static(body.is_static))
        .map(|body| world.insert(body))
        .collect::<Result<Vec<_>, _>>()?;
    let mut contacts = Vec::new();
    for _ in 0..FRAMES {
        let pending = world.begin_step()?;
        let step = world.finish_step_async(pending).await?;
        contacts.extend(step.contacts().map(|(pair, contact)| (pair, *contact)));
        scene.advance();
        world.set_poses(ids.iter().zip(&scene.bodies).map(|(&id, body)| (id, body.pose)))?;
    }
    Ok(contacts)
}
