//! Answers a scene with the shaders' own narrow phase.

use std::cell::OnceCell;

use anyhow::{Context, Result, anyhow, bail};
use jostle::embed::{GpuContacts, GpuWorld, Status};
use jostle::{Backend, Detail, Pair, Period, World};
use jostle_scenes::host::Host;
use jostle_scenes::resident::{Contact, Rows, keep_deepest, read_contacts};

use crate::report::MachineFault;
use crate::scene::{Dimension, Listed};

/// A device, which is opened for the first scene that is sound.
#[derive(Default)]
pub struct Resident(OnceCell<Host>);

impl Resident {
    pub fn host(&self) -> Result<&Host> {
        if let Some(host) = self.0.get() {
            return Ok(host);
        }
        let host = pollster::block_on(Host::open()).map_err(anyhow::Error::from_boxed);
        let host = host.context(MachineFault("no adapter was found"))?;
        Ok(self.0.get_or_init(|| host))
    }

    /// Each pair's deepest contact, in order.
    pub fn contacts<V: Dimension>(
        &self,
        bodies: &[Listed<V>],
        margin: f32,
        period: Period<V>,
    ) -> Result<Vec<Contact>> {
        let checked = check(bodies, margin, period)?;
        let ids: Vec<_> = checked.ids().collect();
        let (level, moving): (Vec<_>, Vec<_>) =
            (0..bodies.len()).partition(|&index| bodies[index].is_level);
        let chosen =
            |indices: &[usize]| Vec::from_iter(indices.iter().map(|&it| bodies[it].body.clone()));
        let host = self.host()?;
        let (rows, shapes) = Rows::new(host, &chosen(&moving), |index| bodies[moving[index]].shape);
        let mut world = GpuWorld::new(&host.gpu, &shapes)?;
        world.set_margin(margin)?;
        world.set_period(period);
        host.submit(|encoder| world.record_level(encoder, &chosen(&level)))
            .context("in the level")?;

        let (source, mut contacts) = (rows.source(), GpuContacts::new(&host.gpu)?);
        let found = pollster::block_on(read_contacts(host, &mut world, &source, &mut contacts));
        let mut found = match found
            .map_err(anyhow::Error::from_boxed)
            .context(MachineFault("the device failed"))?
        {
            Ok(found) => found,
            Err(Status::Unfinished) => {
                return Err(anyhow!(MachineFault("the driver cut the step short")));
            }
            Err(_) => bail!("there are more pairs than the limit: spread the bodies out"),
        };
        let in_file = [&moving[..], &level].concat();
        for contact in &mut found {
            let [a, b] =
                contact.with_level_after(moving.len()).bodies.map(|body| in_file[body as usize]);
            *contact = contact.renumbered([a as u32, b as u32]);
            // It was found at `a`, and belongs at whichever is now first.
            let [first, second] = [a.min(b), a.max(b)].map(|body| ids[body]);
            if a > b {
                contact.point_a += checked.image_offset(Pair::new(first, second))?.to_vec3();
            }
        }
        keep_deepest(&mut found);
        Ok(found)
    }
}

/// The device would only count a bad body, and would pass over two of the level's that touch.
fn check<V: Dimension>(bodies: &[Listed<V>], margin: f32, period: Period<V>) -> Result<World<V>> {
    let mut world = World::new(Backend::cpu())?;
    world.set_detail(Detail::Overlaps);
    world.set_margin(margin)?;
    world.set_period(period);
    for Listed { body, is_level, .. } in bodies {
        // With no mask a body is checked, but not collided.
        world.insert(if *is_level { body.clone() } else { body.clone().with_mask(0) })?;
    }
    if let Some(pair) = world.step()?.overlaps().first() {
        let [a, b] = [pair.a(), pair.b()].map(|body| body.index());
        bail!(
            "bodies {a} and {b} touch, and the resident back end can't collide two meshes: use another"
        );
    }
    Ok(world)
}
