//! What every kernel does.

use super::output::Block;
use super::pair::Pairs;
use crate::math::{Lanes, Vector};

/// The collision of one kind of pair, written once for lanes of any width.
pub(super) trait Kernel {
    /// Decides which of the `pairs` touch, and records their contacts and manifolds in `block`.
    fn collide<L: Lanes, V: Vector>(pairs: &Pairs<L, V>, block: &mut Block<V>);
}
