//! Closed meshes that act as solids.
//!
//! Two triangles that cross say little of how deep their meshes are in each other. So a closed mesh
//! that is not much larger than what it meets, and so is a body and not a level, has a *stand-in*:
//! its hull if it is convex, and otherwise the same mesh with an inside. Whether the shapes touch is
//! still for the triangles to say.

use std::borrow::Cow;

use super::contact::SurfaceContact;
use crate::math::Isometry;
use crate::math::tolerance::{BODY_SIZE, STAND_IN_SLACK};
use crate::query::parts::Part;
use crate::query::proximity::within;
use crate::query::raycast::point;
use crate::query::way_out::WayOut;

pub(super) struct StandIns<'s, 'a> {
    originals: [&'s [Part<'a>]; 2],
    /// The originals, with the meshes that have stand-ins replaced.
    shapes: [Cow<'s, [Part<'a>]>; 2],
    /// The size of the largest mesh that is replaced, or 0 if none is.
    largest: f64,
}

impl<'s, 'a> StandIns<'s, 'a> {
    #[inline]
    pub fn new(originals: [&'s [Part<'a>]; 2]) -> Self {
        let mut all = Self { originals, shapes: originals.map(Cow::Borrowed), largest: 0.0 };
        for side in 0..2 {
            for (index, shape) in originals[side].iter().enumerate() {
                if let Some(stand_in) = stand_in(shape, originals[1 - side]) {
                    all.shapes[side].to_mut()[index] = stand_in;
                    all.largest = all.largest.max(shape.size());
                }
            }
        }
        all
    }

    #[inline]
    pub fn shapes(&self) -> [&[Part<'a>]; 2] {
        [&self.shapes[0], &self.shapes[1]]
    }

    /// The margin at which the stand-ins are sure to touch if the originals do, or `None` if those
    /// are not within `margin`.
    #[inline]
    pub fn margin_to_gather(&self, margin: f64) -> Option<f64> {
        if self.largest == 0.0 {
            return Some(margin);
        }
        let [firsts, seconds] = self.originals;
        let is_near = |a: &Part| seconds.iter().any(|b| within(a.clone(), b.clone(), margin));
        firsts.iter().any(is_near).then_some(margin + STAND_IN_SLACK * self.largest)
    }

    /// Gives a contact with a hull the number of the mesh's nearest triangle.
    #[inline]
    pub fn name_triangles(&self, contact: &mut SurfaceContact) {
        if self.largest == 0.0 {
            return;
        }
        for side in 0..2 {
            let body = contact.ids[side].body as usize;
            let original = &self.originals[side][body];
            if let Some(mesh) = original.composite()
                && self.shapes[side][body].composite().is_none()
            {
                let point = original.frame.local_point(contact.nearest.seen_from(side).on_a);
                contact.ids[side] = original.part_id(WayOut::nearest_triangle(mesh, point));
            }
        }
    }
}

/// The solid that takes the place of `shape` where it meets the `others`, if it has one.
#[inline]
pub(super) fn stand_in<'a>(shape: &Part<'a>, others: &[Part<'a>]) -> Option<Part<'a>> {
    let mesh = shape.composite().filter(|whole| whole.is_mesh())?;
    // A mesh that is much larger than all that it meets is a level.
    if others.iter().all(|other| BODY_SIZE * other.size() < shape.size()) {
        return None;
    }
    let stand_in = shape.with_geometry(mesh.stand_in()?);
    // A mesh with no inside is a room to what is smaller and within it.
    let is_occupant = |other: &Part| other.size() < shape.size() && has_middle_in(other, &stand_in);
    let is_room = !mesh.is_solid() && others.iter().any(is_occupant);
    if is_room { None } else { Some(stand_in) }
}

fn has_middle_in(shape: &Part, solid: &Part) -> bool {
    let Some(middle) = shape.body_middle() else { return false };
    let geometry = point(false);
    within(Part::whole(&geometry, &Isometry::at(middle)), solid.clone(), 0.0)
}
