//! The list that the rule works on. A *touch* is a pair of parts within the margin, with their *bare*
//! contact: the one that they would have if they stood alone.

use glam::DVec3;

use super::contact::SurfaceContact;
use super::neighbours::Surface;
use crate::query::convex::pair::ClosestPoints;
use crate::query::manifold::Points;
use crate::query::parts::{Part, PartId};

/// Stands for the index of a part that is one of the shapes themselves.
pub(super) const WHOLE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Touch {
    /// The bare contact.
    pub nearest: ClosestPoints,
    pub ids: [PartId; 2],
    /// How far from the truth its distance and witness points may be.
    pub tolerance: f64,
    /// Whether one part is behind the other, which is one-sided. Such a touch gives no contact, but its
    /// parts may bury others.
    pub is_behind: bool,
    /// Indices into [`Touches::parts`], or [`WHOLE`].
    pub parts: [u32; 2],
}

/// A touch, as seen from one of its two parts. That is called the *own* part, and its partner the *other*.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub touch: usize,
    /// 0 for a and 1 for b.
    pub side: usize,
}

impl Site {
    /// The same touch, as seen from the other part.
    #[inline]
    pub fn opposite(self) -> Self {
        debug_assert!(self.side < 2);
        Self { side: 1 - self.side, ..self }
    }

    /// Turns the own part's outward normal into one from a to b, or back again.
    #[inline]
    pub fn orient(self, normal: DVec3) -> DVec3 {
        if self.side == 0 { normal } else { -normal }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    /// Touches that can have no effect on the deepest contact may be left out.
    Deepest,
    All,
}

/// A part of a body that a thin surface pushes toward the body's middle.
#[derive(Clone)]
pub(super) struct Push<'a> {
    pub part: Part<'a>,
    pub outward: DVec3,
    pub distance: f64,
}

pub(super) struct Touches<'a> {
    /// The deepest comes first. At least one is within the margin and not behind.
    pub list: Vec<Touch>,
    /// The parts that composite shapes have lent out for the touches.
    pub parts: Vec<Part<'a>>,
    pub surfaces: [Surface<'a>; 2],
    pub margin: f64,
    pub wanted: Wanted,
    /// Whatever the margin, the list has all touches up to this distance, or for a mesh body the nearest of
    /// each triangle.
    pub search_depth: f64,
    /// The most that rounding may have moved a part from its neighbours.
    pub weld: f64,
    /// The pushes that this search and the narrower one before it have found.
    pub pushes: Vec<Push<'a>>,
}

impl<'a> Touches<'a> {
    /// The parts of a touch, a and then b.
    #[inline]
    pub fn pair(&self, touch: usize) -> [&Part<'a>; 2] {
        [self.own(Site { touch, side: 0 }), self.own(Site { touch, side: 1 })]
    }

    #[inline]
    pub fn own(&self, site: Site) -> &Part<'a> {
        let touch = &self.list[site.touch];
        let index = touch.parts[site.side];
        match self.parts.get(index as usize) {
            Some(part) => part,
            None => {
                debug_assert_eq!(index, WHOLE);
                &self.surfaces[site.side].shapes[touch.ids[site.side].body as usize]
            }
        }
    }

    #[inline]
    pub fn other(&self, site: Site) -> &Part<'a> {
        self.own(site.opposite())
    }

    /// The bare contact, with its normal and witness point those of the own part.
    #[inline]
    pub fn bare(&self, site: Site) -> ClosestPoints {
        self.list[site.touch].nearest.seen_from(site.side)
    }

    /// The distance of the bare contact.
    #[inline]
    pub fn distance(&self, touch: usize) -> f64 {
        self.list[touch].nearest.distance
    }

    /// The separation of the two parts along a unit vector that points out of the own one.
    #[inline]
    pub fn gap_along(&self, site: Site, outward: DVec3) -> f64 {
        -self.other(site).top(-outward) - self.own(site).top(outward)
    }

    /// The sites of a touch whose parts may have neighbours, that of the larger shape first.
    #[inline]
    pub fn joined_sites(&self, touch: usize) -> impl Iterator<Item = Site> {
        let [a, b] = self.pair(touch);
        let larger = usize::from(b.root.extent().size > a.root.extent().size);
        let sites = [larger, 1 - larger].map(|side| Site { touch, side });
        sites.into_iter().filter(|&site| self.own(site).is_joined)
    }

    /// A touch is judged only by the touches within this distance, so the result does not depend on
    /// the margin.
    #[inline]
    pub fn neighbour_range(&self, touch: usize) -> f64 {
        self.distance(touch).max(0.0) + self.slack(touch)
    }

    /// The own parts of the touches within a site's [`Self::neighbour_range`], its own included.
    #[inline]
    pub fn touched_neighbours(&self, site: Site) -> impl Iterator<Item = &Part<'a>> {
        let range = self.neighbour_range(site.touch);
        let count = self.list.iter().take_while(|touch| touch.nearest.distance <= range).count();
        (0..count).map(move |touch| self.own(Site { touch, ..site }))
    }

    /// What rounding and iteration can add to the distances of a touch.
    #[inline]
    pub fn slack(&self, touch: usize) -> f64 {
        2.0 * self.weld + self.list[touch].tolerance
    }

    /// The contact that `nearest` makes for the parts of a touch.
    #[inline]
    pub fn contact(&self, touch: usize, nearest: ClosestPoints, points: Points) -> SurfaceContact {
        SurfaceContact { nearest, ids: self.list[touch].ids, points, point_parts: None, touch }
    }

    /// The bare contact as a contact of the surface. It has no manifold yet.
    #[inline]
    pub fn unchanged_contact(&self, touch: usize) -> SurfaceContact {
        self.contact(touch, self.list[touch].nearest, Points::NONE)
    }
}
