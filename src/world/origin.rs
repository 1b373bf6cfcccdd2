//! Moving the origin of a large world.

use super::World;
use crate::error::Result;
use crate::math::{Vector, check_point, compiled_once, widen};

impl<V: Vector> World<V> {
    /// Makes the point `offset` the new origin, by subtracting it from every position. A large world
    /// does so to keep single precision fine near the player.
    ///
    /// Nothing counts as having moved: handles, events, sweeps and the ground of characters carry on,
    /// and the last step's points are shifted too. Positions are rounded, so a pair within rounding of
    /// the margin may begin or end. A step in flight gives its points about the old origin.
    ///
    /// ```
    /// use jostle::{Backend, Body, Shape2, World2, glam::Vec2};
    ///
    /// let mut world = World2::new(Backend::cpu())?;
    /// let player = world.insert(Body::new(&Shape2::sphere(0.5)?).at(Vec2::X * 4097.0))?;
    /// world.shift_origin(Vec2::X * 4096.0)?;
    /// assert_eq!(world.pose(player)?.position(), Vec2::X);
    /// # Ok::<(), jostle::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `offset` is not finite, or it or a new position is beyond 1e17.
    #[doc(alias = "floating_origin", alias = "rebase")]
    pub fn shift_origin(&mut self, offset: V) -> Result<()> {
        compiled_once!(V, fn(&mut World<V>, V) -> Result<()>, World::shift)(self, offset)
    }

    fn shift(&mut self, offset: V) -> Result<()> {
        check_point("offset", offset)?;
        let bodies = self.bodies.view();
        let poses = self.ids().map(|body| (body.index, bodies.poses[body.index()]));
        for (body, pose) in poses.chain(self.sweep_starts.iter()) {
            pose.shifted(-offset).check().map_err(|error| error.of("body", body as usize))?;
        }

        self.bodies.poses_mut().iter_mut().for_each(|pose| *pose = pose.shifted(-offset));
        self.sweep_starts.shift(-offset);
        self.last_poses.shift(-offset);
        self.step.table.shift(-offset);
        self.step.impacts.iter_mut().for_each(|(_, impact)| *impact = impact.shifted(-offset));
        self.origin += widen(offset);
        self.proxies.edit().outdate_all(self.bodies.view());
        Ok(())
    }
}
