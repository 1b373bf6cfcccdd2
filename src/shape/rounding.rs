//! Convex shapes with rounded edges.

use super::kind::Recipe;
use super::{Convex, Core, Geometry, Shape};
use crate::error::{Error, Result};
use crate::math::{Vector, check_length};

impl<V: Vector> Shape<V> {
    /// Everything within `radius` of a box, cylinder, cone, hull, capsule or sphere. The shape grows by
    /// that much, so take the radius off its sizes first.
    ///
    /// ```
    /// use jostle::{Shape3, glam::Vec3};
    ///
    /// let die = Shape3::cuboid(Vec3::splat(0.75))?.rounded(0.25)?;
    /// let die = die.at(Vec3::ZERO)?;
    /// assert!(die.contains(Vec3::X) && !die.contains(Vec3::splat(0.95)));
    /// # Ok::<(), jostle::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the shape is of another kind, or is round and has been scaled unevenly.
    #[doc(alias = "border_radius", alias = "convex_radius", alias = "round_cuboid")]
    pub fn rounded(&self, radius: f32) -> Result<Self> {
        check_length("radius", radius)?;
        let (shape, radius) = match &self.0.recipe {
            Recipe::Rounded { shape, radius: earlier } => (shape, earlier + radius),
            _ => (self, radius),
        };
        check_length("radius", radius)?;
        let sharp = match shape.geometry() {
            Geometry::Convex(convex)
                if !matches!(convex.core, Core::Custom(_) | Core::Stretched { .. }) =>
            {
                convex
            }
            _ => {
                let remedy = "round a box, cylinder, cone or hull, and then scale or combine it";
                return Err(Error::invalid("shape", "of a kind that can't be rounded", remedy));
            }
        };
        let round = Convex::new(sharp.core.clone(), sharp.radius + f64::from(radius), sharp.planar);
        let geometry = Geometry::Convex(Convex { upright: sharp.upright, ..round });
        Ok(Self::new(geometry, Recipe::Rounded { shape: shape.clone(), radius }))
    }
}
