//! Stands in for the GPU back end when the `gpu` feature is off: no adapter is ever found, so no
//! value of these types exists.

use std::sync::Arc;

use crate::adapter::Adapter;
use crate::records::{AgentRecord, Record};
use crate::{Error, ErrorKind, Result, Stats};

#[derive(Clone, Debug)]
pub(crate) enum Gpu {}
#[derive(Debug)]
pub(crate) enum Remote {}
#[derive(Debug)]
pub(crate) enum Flight {}

pub(crate) fn open_blocking(_: Adapter) -> Result<Gpu> {
    Err(Error::new(
        ErrorKind::NoAdapter,
        "jostle was built without shaders: turn on its `gpu` feature",
    ))
}

pub(crate) async fn open(wanted: Adapter) -> Result<Gpu> {
    open_blocking(wanted)
}

impl Gpu {
    pub(crate) fn name(&self) -> String {
        match *self {}
    }

    pub(crate) fn is_hardware(&self) -> bool {
        match *self {}
    }
}

impl Remote {
    pub(crate) fn new(gpu: &Gpu, _: usize, _: usize) -> Result<Self> {
        match *gpu {}
    }

    pub(crate) fn begin_pairs(&mut self, _: &[Record], _: &mut Stats) -> Result<Flight> {
        match *self {}
    }

    pub(crate) fn begin_neighbours(
        &mut self,
        _: Option<&[Record]>,
        _: &[AgentRecord],
        _: usize,
        _: &mut Stats,
    ) -> Result<Flight> {
        match *self {}
    }

    pub(crate) fn collect(
        &mut self,
        _: &mut Flight,
        _: &mut Vec<[u32; 2]>,
        _: &mut Stats,
    ) -> Result<bool> {
        match *self {}
    }
}

impl Flight {
    pub(crate) fn records(&self) -> Arc<Vec<Record>> {
        match *self {}
    }

    pub(crate) fn has_landed(&self) -> bool {
        match *self {}
    }

    pub(crate) fn wait(&self) -> Result<()> {
        match *self {}
    }

    pub(crate) async fn landed(&self) {
        match *self {}
    }
}
