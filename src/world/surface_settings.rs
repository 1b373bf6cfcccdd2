//! The switches that undo a world's treatment of parts and static bodies as one surface.

use super::World;
use crate::math::Vector;
use crate::query::{CastOptions, Merging};

#[derive(Clone, Copy, PartialEq)]
pub(super) struct SurfaceSettings {
    pub is_seamless: bool,
    pub merging: Merging,
    pub sweeps: CastOptions,
}

impl Default for SurfaceSettings {
    fn default() -> Self {
        Self {
            is_seamless: true,
            merging: Merging::ByNormal,
            sweeps: CastOptions::default().with_sliding(true),
        }
    }
}

impl<V: Vector> World<V> {
    /// See [`Self::set_seamless_statics`].
    pub fn seamless_statics(&self) -> bool {
        self.surfaces.is_seamless
    }

    /// Sets whether static bodies that touch act as one surface, as the parts of a compound do. It
    /// starts on, so that nothing trips on the seams of a tile map or of terrain in chunks. Turn it
    /// off to measure how deep a body is in each static one, whatever lies beside that.
    ///
    /// It covers contacts, impacts, rays and shape casts. Overlaps are the same either way, so one
    /// with a body that is touched only where others bury it has no contact. Sensors bury nothing,
    /// and nor do bodies that layers, the filter or a query leave out.
    #[doc(alias = "ghost_collisions", alias = "internal_edges")]
    pub fn set_seamless_statics(&mut self, is_seamless: bool) {
        self.set_surfaces(SurfaceSettings { is_seamless, ..self.surfaces });
    }

    /// See [`Self::set_merged_manifolds`].
    pub fn merges_manifolds(&self) -> bool {
        self.surfaces.merging == Merging::ByNormal
    }

    /// Sets whether a pair has one manifold for each normal, as from
    /// [`Posed::merged_manifolds`](crate::Posed::merged_manifolds). It starts on. Turn it off for a
    /// manifold on every part that is touched, such as each triangle that a tyre should mark.
    #[doc(alias = "manifold_reduction")]
    pub fn set_merged_manifolds(&mut self, is_merged: bool) {
        let merging = if is_merged { Merging::ByNormal } else { Merging::ByPart };
        self.set_surfaces(SurfaceSettings { merging, ..self.surfaces });
    }

    /// See [`Self::set_sliding_sweeps`].
    pub fn sliding_sweeps(&self) -> bool {
        self.surfaces.sweeps.is_sliding
    }

    /// Sets whether fast bodies are swept [`with_sliding`](CastOptions::with_sliding). It starts on,
    /// so that one that rolls along a floor has its impact with the wall. Turn it off to check that
    /// a move touches nothing at all: what a body touches as it starts then has an impact at time 0.
    pub fn set_sliding_sweeps(&mut self, is_sliding: bool) {
        self.surfaces.sweeps = self.surfaces.sweeps.with_sliding(is_sliding);
    }

    fn set_surfaces(&mut self, settings: SurfaceSettings) {
        if std::mem::replace(&mut self.surfaces, settings) != settings {
            self.invalidate_results();
        }
    }
}
