//! The rule that turns bare contacts into those of the surface. The parent module states it.

use super::axes::{Axes, Axis, add_axis};
use super::contact::SurfaceContact;
use super::re_aim::Buried;
use super::touches::{Site, Touches};
use crate::math::by_value;
use crate::query::convex::pair::ClosestPoints;

impl Touches<'_> {
    /// The contacts of the surface, the deepest first. There is at least one.
    pub fn apply_rule(&mut self) -> Vec<SurfaceContact> {
        debug_assert!(self.list.is_sorted_by_key(|touch| touch.nearest.distance));
        self.find_pushes();
        let mut contacts = Vec::with_capacity(self.list.len());
        let mut axes = Axes::new();
        let buried = self.classify(&mut contacts, &mut axes);
        let first = self.first_touch();
        if !buried.is_empty() {
            self.re_aim(&buried, self.distance(first), axes, &mut contacts);
        }
        // The sort is stable, so of equally deep contacts an exposed one comes first.
        contacts.sort_by(|p, q| by_value(p.nearest.distance, q.nearest.distance));

        // The rule may have dropped the contacts that show how near the shapes are.
        let range = self.neighbour_range(first);
        if contacts.first().is_none_or(|deepest| deepest.nearest.distance > range) {
            let fallback = self.fallback_contact(first);
            contacts.retain(|contact| contact.touch != fallback.touch);
            contacts.insert(0, fallback);
        }
        let max_distance = self.margin.max(range);
        contacts.retain(|contact| contact.nearest.distance <= max_distance);
        debug_assert!(!contacts.is_empty());
        contacts
    }

    /// Adds the exposed contacts to `contacts` and their normals to `axes`, and returns the other touches.
    #[inline]
    fn classify(&self, contacts: &mut Vec<SurfaceContact>, axes: &mut Axes) -> Vec<Buried> {
        let mut buried = Vec::new();
        let mut floor = None;
        for touch in 0..self.list.len() {
            if let Some(site) = self.backward_site(touch) {
                // The contact would push the body to the wrong side of a thin surface.
                buried.push(self.backward_touch(site));
            } else if self.list[touch].is_behind {
                // A one-sided part has no margin behind it.
            } else if let Some(floor) = &floor
                && self.is_flush(touch, floor)
            {
                // The part ends in the plane of a flat floor, and so takes the floor's normal.
                if let Some(contact) = self.contact_on_floor(touch, floor) {
                    contacts.push(contact);
                }
            } else if let Some(site) = self.buried_site(touch) {
                // The contact is on an internal edge or face.
                buried.push(self.buried_touch(site));
            } else {
                // The contact is exposed, and is kept as it is.
                let contact = self.unchanged_contact(touch);
                if contacts.is_empty() {
                    floor = self.floor(&contact);
                }
                contacts.push(contact);
                let ClosestPoints { normal, distance, .. } = contact.nearest;
                add_axis(axes, Axis { normal, distance, touch });
            }
        }
        buried
    }

    /// The deepest touch that can give a contact.
    fn first_touch(&self) -> usize {
        let first = self.list.iter().position(|touch| !touch.is_behind);
        debug_assert!(first.is_some(), "touches are gathered only if one is within the margin");
        first.unwrap_or(0)
    }

    /// Where the bare contact is buried: on the larger shape, if it is on both.
    fn buried_site(&self, touch: usize) -> Option<Site> {
        // A half-space's normal is the only one that it can push along.
        if self.pair(touch).iter().any(|part| part.placed().is_none()) {
            return None;
        }
        self.joined_sites(touch).find(|&site| !self.is_exposed(site))
    }
}
