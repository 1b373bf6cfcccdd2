//! The contacts of one body with several that make one surface.

use super::surface::{self, Merging, SurfaceContact};
use crate::math::Vector;
use crate::query::parts::Part;
use crate::query::posed::Posed;
use crate::query::results::{Contact, Manifold};

type PairResults<V> = (Option<Contact<V>>, Vec<Manifold<V>>);

impl<V: Vector> Posed<'_, V> {
    /// For each body of the `surface`, given with whether it is the first of its pair with this one:
    /// their deepest contact, and with a `merging` their manifolds.
    pub(crate) fn contacts_with_surface(
        &self,
        surface: &[(Posed<'_, V>, bool)],
        margin: f32,
        merging: Option<Merging>,
    ) -> Vec<PairResults<V>> {
        let mut found = vec![(None::<Contact<V>>, Vec::new()); surface.len()];
        if let ([(other, is_first)], [(contact, manifolds)]) = (surface, &mut found[..]) {
            let (a, b) = if *is_first { (other, self) } else { (self, other) };
            *contact = match merging {
                Some(merging) => a.contact_and_manifolds(b, margin, merging, manifolds),
                None => a.contact(b, margin),
            };
            return found;
        }
        let origin = self.position();
        let own = [Part::whole(self.geometry(), &self.frame(origin))];
        let others: Vec<_> = surface
            .iter()
            .enumerate()
            .map(|(body, (other, _))| other.joined(body, origin))
            .collect();
        // Ids depend on the order of a pair, so that is kept for as many as can be.
        let side = usize::from(!surface[0].1);
        let shapes = if side == 0 { [&others[..], &own] } else { [&own[..], &others] };
        let oriented = |contact: &SurfaceContact| {
            let body = contact.ids[side].body as usize;
            (body, if surface[body].1 == surface[0].1 { *contact } else { contact.flipped() })
        };
        let mut deepest = vec![None; surface.len()];
        let mut keep_deepest = |contact: &SurfaceContact| {
            let (body, contact) = oriented(contact);
            deepest[body].get_or_insert_with(|| Contact::of_surface(origin, &contact));
        };
        match merging {
            Some(merging) => {
                surface::manifolds(shapes, margin.into(), merging, &mut keep_deepest, &mut |it| {
                    let (body, contact) = oriented(it);
                    found[body].1.push(Manifold::of_surface(origin, &contact));
                })
            }
            None => surface::contacts(shapes, margin.into()).iter().for_each(keep_deepest),
        }
        for ((contact, manifolds), deepest) in found.iter_mut().zip(deepest) {
            // A body whose every point repeats a neighbour's has no manifold, and so no contact.
            *contact = deepest.filter(|_| merging.is_none() || !manifolds.is_empty());
            manifolds.sort_by_key(|manifold| (manifold.part_a(), manifold.part_b()));
        }
        found
    }
}
