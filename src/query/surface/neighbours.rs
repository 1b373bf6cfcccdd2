//! The search for a part's neighbours. It goes by position, so no adjacency is stored.

use std::cell::OnceCell;

use glam::{DVec3, Vec3};

use crate::bvh::Bvh;
use crate::math::tolerance::PADDING_CULL;
use crate::math::{Aabb3, DAabb};
use crate::query::parts::Part;
use crate::query::walk::{STOP, any_part_along};

/// A longer list of parts or of shapes is searched through a tree.
pub(super) const MAX_LINEAR_SEARCH: usize = 32;

/// One or more shapes that act as one surface.
pub(crate) struct Surface<'a> {
    pub shapes: &'a [Part<'a>],
    /// A tree of the shapes, which is built if they are many and a search needs it.
    tree: OnceCell<Bvh>,
}

impl<'a> Surface<'a> {
    #[inline]
    pub fn new(shapes: &'a [Part<'a>]) -> Self {
        Self { shapes, tree: OnceCell::new() }
    }

    /// Whether `test` holds for any part. It is asked about all that come within `radius` of the
    /// segment between `ends`, and perhaps more.
    pub fn any_part(
        &self,
        ends: [DVec3; 2],
        radius: f64,
        test: &mut dyn FnMut(&Part<'a>) -> bool,
    ) -> bool {
        if self.shapes.len() <= MAX_LINEAR_SEARCH {
            return self.shapes.iter().any(|shape| any_part_along(shape, ends, radius, test));
        }
        let padding = radius + PADDING_CULL * (ends[0].length() + ends[1].length());
        let mut is_found = false;
        self.tree().nearest(DAabb::of(ends).grown(padding).outward(), 0.0, |index| {
            is_found = is_found || any_part_along(&self.shapes[index as usize], ends, radius, test);
            if is_found { STOP as f32 } else { 0.0 }
        });
        is_found
    }

    /// Whether some part is within `distance` of `point`.
    pub(super) fn comes_near(&self, point: DVec3, distance: f64) -> bool {
        self.any_part([point; 2], distance, &mut |part| part.touches(point, distance))
    }

    fn tree(&self) -> &Bvh {
        self.tree.get_or_init(|| {
            let everything = Aabb3::new(Vec3::splat(-1e30), Vec3::splat(1e30));
            let aabb = |shape: &Part| match shape.geometry.local_aabb() {
                Some(local) => local.placed(&shape.frame).outward(),
                None => everything,
            };
            Bvh::from_boxes(&self.shapes.iter().map(aabb).collect::<Vec<_>>())
        })
    }
}
