//! The period and the pairs to ignore, as a searcher on the device holds them.

use crate::error::{Error, ErrorKind, Result};
use crate::gpu::{Buffer, Filter, Params, Recorder};
use crate::math::Period3;
use crate::util::pair_set::PairSet;

#[derive(Debug, Default)]
pub(super) struct Topology {
    pub period: Period3,
    /// The number of slots of the table in the buffer `Ignored`.
    ignored: usize,
}

impl Topology {
    pub(super) fn set_ignored(
        &mut self,
        recorder: &mut Recorder,
        pairs: &[[u32; 2]],
    ) -> Result<()> {
        check_fits(recorder, 0, 2 * pairs.len())?;
        let set = PairSet::new(pairs)?;
        check_fits(recorder, 0, set.slots().len())?;
        recorder.upload(Buffer::Ignored, set.slots())?;
        self.ignored = set.slots().len();
        Ok(())
    }

    /// Adds the pairs to ignore to `params`.
    pub(super) fn ignoring(&self, recorder: &Recorder, params: Params) -> Result<Params> {
        check_fits(recorder, params.bodies as usize, self.ignored)?;
        Ok(params.with_ignored(self.ignored))
    }

    /// Refuses what `call` recorded for another period.
    pub(super) fn check_kept(&self, kept: Period3, call: &str) -> Result<()> {
        if kept == self.period {
            return Ok(());
        }
        Err(Error::invalid("period", "new", &format!("call `{call}` again after `set_period`")))
    }
}

/// The table shares a binding with the bodies' filters.
fn check_fits(recorder: &Recorder, bodies: usize, slots: usize) -> Result<()> {
    if bodies + slots / 2 <= recorder.gpu.max_per_binding::<Filter>() {
        return Ok(());
    }
    let fault = "the pairs to ignore do not fit one binding with the bodies: use layers for some, or a larger `max_storage_buffer_binding_size`";
    Err(Error::new(ErrorKind::BodyLimit, fault))
}
