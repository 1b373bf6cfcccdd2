//! Threads, sorting and memory. Nothing here knows any geometry.

pub(crate) mod bit_set;
pub(crate) mod collector;
pub(crate) mod cow_vec;
pub(crate) mod disjoint_sets;
pub(crate) mod lazy;
pub(crate) mod pair_lists;
pub(crate) mod pair_set;
pub(crate) mod prefetch;
pub(crate) mod radix_sort;
pub(crate) mod scratch;
pub(crate) mod simd;
pub(crate) mod threads;
