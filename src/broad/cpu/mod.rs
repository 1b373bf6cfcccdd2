//! The broad phase on the CPU: a tree of the moving bodies, traversed against itself and against
//! the static ones. A world tells [`TrackedPairs`] which proxies have changed, while
//! [`UntrackedPairs`] is given a bare slice and has to look. Both keep their proxies in the same
//! kind of trees.

mod enlarged;
mod forest;
mod pair_cache;
mod tracked;
mod tree;
mod trees;
mod untracked;

pub(crate) use forest::Forest;
pub(crate) use tracked::TrackedPairs;
pub(crate) use tree::ProxyTree;
pub(super) use untracked::UntrackedPairs;
