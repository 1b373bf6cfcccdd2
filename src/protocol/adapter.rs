//! The classes of adapter that a user can ask for.

#[derive(Clone, Copy, Debug)]
pub(crate) enum Adapter {
    Hardware,
    Software,
    Any,
}

impl Adapter {
    #[cfg(feature = "gpu")]
    pub(crate) fn admits(self, is_hardware: bool) -> bool {
        match self {
            Self::Hardware => is_hardware,
            Self::Software => !is_hardware,
            Self::Any => true,
        }
    }
}
