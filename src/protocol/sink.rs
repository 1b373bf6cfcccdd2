//! How a search waits for the device, and where its results go.

#[derive(Clone, Copy)]
pub(crate) enum Wait {
    Blocking,
    Yielding,
}

/// Receives one part of a neighbour search's results. Its arguments are whether this is the first part,
/// the offsets at which the agents' lists start and end, and the entries.
pub(crate) type AppendLists<'a> = &'a mut dyn FnMut(bool, &[u32], &[u32]);

/// Results too large for one binding come in several parts.
#[cfg_attr(not(feature = "gpu"), expect(dead_code))]
pub(crate) enum Sink<'a> {
    Pairs(&'a mut Vec<[u32; 2]>),
    Lists(AppendLists<'a>),
}
