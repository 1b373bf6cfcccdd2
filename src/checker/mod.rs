//! Checks of a few bodies, such as a robot's links, in many configurations.
//!
//! Each pair passes three tests, each slower than the last: oriented boxes (`candidates`), convex hulls in place
//! of meshes (`member`), and the shapes themselves. Nothing is kept from one configuration to the next.

mod candidates;
mod clearance;
mod member;
mod moves;

use std::collections::HashMap;

use glam::{Vec2, Vec3};

use self::candidates::Obstacles;
use self::member::{Member, PosedMember};
use crate::error::{Error, Result};
use crate::math::{Pose, Vector, compiled_once};
use crate::query::Separation;
use crate::shape::{Probe, Shape};
use crate::util::pair_set::PairSet;
use crate::util::threads;

/// Bodies among fixed obstacles, to be checked in any number of configurations. A *configuration* is a
/// pose for each body, as a robot's forward kinematics gives.
///
/// Bodies are numbered from 0, and the obstacles after them. Every body is tested against the other
/// bodies and the obstacles, but for the pairs that are ignored. Touching counts as a collision.
///
/// ```
/// use jostle::{CollisionChecker3, Pose3, Shape3, glam::Vec3};
///
/// let (ball, floor) = (Shape3::sphere(0.5)?, Shape3::half_space(Vec3::Y)?);
/// let checker = CollisionChecker3::new(&[ball.clone(), ball], &[(floor, Pose3::default())], &[])?;
/// let poses = [Vec3::Y, Vec3::Y * 2.25].map(Pose3::from);
/// assert!(!checker.collides(&poses)?);
/// let (pair, gap) = checker.clearance(&poses)?.unwrap();
/// assert_eq!((pair, gap.distance()), ([0, 1], 0.25));
/// # Ok::<(), jostle::Error>(())
/// ```
///
/// # Errors
/// A query refuses a configuration that has a bad pose, or not one pose for each body.
#[derive(Clone)]
#[doc(alias = "robot", alias = "StateValidityChecker")]
pub struct CollisionChecker<V: Vector>(std::sync::Arc<Scene<V>>);

/// A [`CollisionChecker`] in 2D.
pub type CollisionChecker2 = CollisionChecker<Vec2>;
/// A [`CollisionChecker`] in 3D.
pub type CollisionChecker3 = CollisionChecker<Vec3>;

struct Scene<V: Vector> {
    /// The bodies, and then the obstacles.
    members: Vec<Member<V>>,
    body_count: usize,
    obstacles: Obstacles<V>,
    ignored: PairSet,
}

impl<V: Vector> CollisionChecker<V> {
    /// `ignored` lists the pairs that may touch, such as the links of a joint, or a base and the floor.
    ///
    /// # Errors
    /// If a body is a half-space, an obstacle has a bad pose, or an ignored pair is not of two numbers
    /// that are in use.
    pub fn new(
        bodies: &[Shape<V>],
        obstacles: &[(Shape<V>, Pose<V>)],
        ignored: &[[u32; 2]],
    ) -> Result<Self> {
        let make = compiled_once!(
            V,
            fn(&[Shape<V>], &[(Shape<V>, Pose<V>)], &[[u32; 2]]) -> Result<Scene<V>>,
            Scene::new
        );
        Ok(Self(make(bodies, obstacles, ignored)?.into()))
    }

    /// Whether any pair touches. It stops at the first that does.
    pub fn collides(&self, poses: &[Pose<V>]) -> Result<bool> {
        compiled_once!(V, fn(&Scene<V>, &[Pose<V>]) -> Result<bool>, Scene::collides)(
            &self.0, poses,
        )
    }

    /// The pair that is nearest, the lower number first, and its gap. That is 0 in a collision. It is
    /// `None` if there is no pair to test.
    #[doc(alias = "distance")]
    pub fn clearance(&self, poses: &[Pose<V>]) -> Result<Option<([u32; 2], Separation<V>)>> {
        let find = compiled_once!(
            V,
            fn(&Scene<V>, &[Pose<V>]) -> Result<Option<([u32; 2], Separation<V>)>>,
            Scene::clearance
        );
        find(&self.0, poses)
    }

    /// Whether no pair touches at any moment of the move from one configuration to another, the two
    /// ends included. Each body moves as in [`Posed::sweep`](crate::Posed::sweep).
    #[doc(alias = "check_motion", alias = "continuous")]
    pub fn is_move_free(&self, from: &[Pose<V>], to: &[Pose<V>]) -> Result<bool> {
        let check = compiled_once!(
            V,
            fn(&Scene<V>, &[Pose<V>], &[Pose<V>]) -> Result<bool>,
            Scene::is_move_free
        );
        check(&self.0, from, to)
    }

    /// Asks one question for each of `items`, on all threads. The answers are in the same order.
    pub fn batch<T: Sync, R: Send>(
        &self,
        items: &[T],
        ask: impl Fn(&Self, &T) -> R + Sync,
    ) -> Vec<R> {
        threads::map(items, |item| ask(self, item))
    }
}

impl<V: Vector> Scene<V> {
    fn new(
        bodies: &[Shape<V>],
        obstacles: &[(Shape<V>, Pose<V>)],
        ignored: &[[u32; 2]],
    ) -> Result<Self> {
        if let Some(index) = bodies.iter().position(|body| body.reach().is_infinite()) {
            return Err(
                Error::invalid("shape", "a half-space", "make it an obstacle").of("body", index)
            );
        }
        for (index, (_, pose)) in obstacles.iter().enumerate() {
            pose.check().map_err(|error| error.of("obstacle", index))?;
        }
        let count = bodies.len() + obstacles.len();
        if let Some(pair) = ignored.iter().find(|pair| pair.iter().any(|&it| it as usize >= count))
        {
            let remedy =
                format!("use numbers below {count}, which counts the bodies and obstacles");
            return Err(Error::invalid("an ignored pair", format!("{pair:?}"), &remedy));
        }
        let mut known = HashMap::new();
        let members: Vec<_> = (bodies.iter().chain(obstacles.iter().map(|(shape, _)| shape)))
            .map(|shape| known.entry(shape.address()).or_insert_with(|| Member::new(shape)).clone())
            .collect();
        let poses = obstacles.iter().map(|(_, pose)| *pose).collect();
        Ok(Self {
            obstacles: Obstacles::new(&members[bodies.len()..], poses),
            members,
            body_count: bodies.len(),
            ignored: PairSet::new(ignored)?,
        })
    }

    fn check(&self, poses: &[Pose<V>]) -> Result<()> {
        if poses.len() != self.body_count {
            let remedy = format!("give one for each of the {} bodies", self.body_count);
            return Err(Error::invalid("the number of poses", poses.len(), &remedy));
        }
        for (index, pose) in poses.iter().enumerate() {
            pose.check().map_err(|error| error.of("body", index))?;
        }
        Ok(())
    }

    /// A volume around each body.
    fn volumes(&self, poses: &[Pose<V>]) -> Result<Vec<Probe>> {
        self.check(poses)?;
        Ok(self.members.iter().zip(poses).map(|(body, &pose)| body.at(pose).volume()).collect())
    }

    /// A body or an obstacle.
    fn posed(&self, number: u32, poses: &[Pose<V>]) -> PosedMember<'_, V> {
        let number = number as usize;
        let pose = match number.checked_sub(self.body_count) {
            Some(obstacle) => self.obstacles.poses[obstacle],
            None => poses[number],
        };
        self.members[number].at(pose)
    }

    fn collides(&self, poses: &[Pose<V>]) -> Result<bool> {
        Ok(self.any_pair(&self.volumes(poses)?, |[a, b]| {
            self.posed(a, poses).touches(&self.posed(b, poses))
        }))
    }
}

impl<V: Vector> std::fmt::Debug for CollisionChecker<V> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("CollisionChecker")
            .field("bodies", &self.0.body_count)
            .field("obstacles", &self.0.obstacles.poses.len())
            .finish_non_exhaustive()
    }
}
