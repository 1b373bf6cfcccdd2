//! What both back ends take and give. It lies below `gpu` and `backend`, and knows neither.

pub(crate) mod adapter;
pub(crate) mod proxy;
pub(crate) mod sink;
