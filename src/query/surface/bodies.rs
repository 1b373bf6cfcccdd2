//! The contacts of one body with several that make one surface.

use super::{Merging, Real};
use crate::math::Vector;
use crate::query::posed::Posed;
use crate::query::results::{Contact, Manifold};
use crate::query::sub_shapes::SubShape;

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
        let own = [SubShape::whole(self.geometry(), &self.frame(origin))];
        let others: Vec<_> = surface
            .iter()
            .enumerate()
            .map(|(body, (other, _))| other.joined(body, origin))
            .collect();
        // Ids depend on the order of a pair, so that is kept for as many as can be.
        let side = usize::from(!surface[0].1);
        let shapes = if side == 0 { [&others[..], &own] } else { [&own[..], &others] };
        let oriented = |real: &Real| {
            let body = real.ids[side].body as usize;
            (body, if surface[body].1 == surface[0].1 { *real } else { real.flipped() })
        };
        super::manifolds(shapes, margin.into(), Merging::ByPart, &mut |real| {
            let (body, real) = oriented(real);
            let ((deepest, manifolds), contact) =
                (&mut found[body], Contact::of_surface(origin, &real));
            if deepest.is_none_or(|deepest| contact.distance() < deepest.distance()) {
                *deepest = Some(contact);
            }
            manifolds.extend(
                (merging == Some(Merging::ByPart)).then(|| Manifold::of_surface(origin, &real)),
            );
        });
        if merging == Some(Merging::ByNormal) {
            super::manifolds(shapes, margin.into(), Merging::ByNormal, &mut |real| {
                let (body, real) = oriented(real);
                found[body].1.push(Manifold::of_surface(origin, &real));
            });
        }
        for (_, manifolds) in &mut found {
            manifolds.sort_by_key(|manifold| (manifold.part_a(), manifold.part_b()));
        }
        found
    }
}

impl Real {
    fn flipped(mut self) -> Self {
        let normal = self.nearest.normal;
        self.points.iter_mut().for_each(|point| point.on_a += normal * point.distance);
        Self { nearest: self.nearest.flipped(), ids: [self.ids[1], self.ids[0]], ..self }
    }
}
