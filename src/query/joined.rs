//! The contacts of one body with several that make one surface.

use super::surface::{self, Merging, SurfaceContact};
use crate::math::Vector;
use crate::query::parts::Part;
use crate::query::posed::Posed;
use crate::query::results::{Contact, Manifold};

/// The deepest contact of one pair of bodies, and its manifolds.
type PairResults<V> = (Option<Contact<V>>, Vec<Manifold<V>>);

impl<V: Vector> Posed<'_, V> {
    /// The results of this body with each body of the `surface`, which comes with whether it is the
    /// first of their pair. There are manifolds only with a `merging`.
    pub(crate) fn contacts_with_surface(
        &self,
        surface: &[(Posed<'_, V>, bool)],
        margin: f32,
        merging: Option<Merging>,
    ) -> Vec<PairResults<V>> {
        if let [(other, is_first)] = surface {
            let (a, b) = if *is_first { (other, self) } else { (self, other) };
            let mut manifolds = Vec::new();
            let contact = match merging {
                Some(merging) => a.contact_and_manifolds(b, margin, merging, &mut manifolds),
                None => a.contact(b, margin),
            };
            return vec![(contact, manifolds)];
        }
        let origin = self.position();
        let own = [Part::whole(self.geometry(), &self.frame(origin))];
        let others: Vec<_> = surface
            .iter()
            .enumerate()
            .map(|(body, (other, _))| other.joined(body, origin))
            .collect();

        // Ids depend on the order of a pair. The search takes the order of the first pair, and the
        // contacts of the pairs that have the other order are flipped.
        let is_first = |body: usize| surface[body].1;
        let surface_side = usize::from(!is_first(0));
        let shapes = if is_first(0) { [&others[..], &own] } else { [&own[..], &others] };
        let oriented = |contact: &SurfaceContact| {
            let body = contact.ids[surface_side].body as usize;
            (body, if is_first(body) == is_first(0) { *contact } else { contact.flipped() })
        };

        let mut found: Vec<PairResults<V>> = vec![(None, Vec::new()); surface.len()];
        let mut deepest = vec![None; surface.len()];
        let mut keep_deepest = |contact: &SurfaceContact| {
            let (body, contact) = oriented(contact);
            deepest[body].get_or_insert_with(|| Contact::of_surface(origin, &contact));
        };
        let mut add_manifold = |contact: &SurfaceContact| {
            let (body, contact) = oriented(contact);
            let (_, manifolds) = &mut found[body];
            manifolds.push(Manifold::of_surface(origin, &contact));
        };
        let margin = f64::from(margin);
        match merging {
            Some(merging) => {
                surface::manifolds(shapes, margin, merging, &mut keep_deepest, &mut add_manifold)
            }
            None => surface::contacts(shapes, margin).iter().for_each(keep_deepest),
        }
        for ((contact, manifolds), deepest) in found.iter_mut().zip(deepest) {
            // A body whose every point repeats a neighbour's has no manifold, and so no contact.
            *contact = deepest.filter(|_| merging.is_none() || !manifolds.is_empty());
            manifolds.sort_by_key(|manifold| (manifold.part_a(), manifold.part_b()));
        }
        found
    }
}
