//! A body's yes-or-no settings. They travel as one word, so storing, copying and comparing bodies
//! needs no code for any one of them.
//!
//! A new flag takes a variant here, a builder and a getter on [`Body`](super::Body), and a row in
//! `serial/settings.rs`, which the compiler asks for.

#[derive(Clone, Copy, Debug)]
pub(super) enum Flag {
    Static,
    Sensor,
    Fast,
    Enabled,
}

impl Flag {
    const ALL: &[Self] = &[Self::Static, Self::Sensor, Self::Fast, Self::Enabled];

    #[inline]
    const fn bit(self) -> u32 {
        1 << self as u32
    }
}

/// A set of [`Flag`]s. The default is the empty set.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Flags(u32);

impl Flags {
    pub(super) const OF_NEW_BODY: Self = Self(Flag::Enabled.bit());

    #[inline]
    pub(super) fn has(self, flag: Flag) -> bool {
        self.0 & flag.bit() != 0
    }

    #[inline]
    pub(super) fn set(&mut self, flag: Flag, is_set: bool) {
        if is_set {
            self.0 |= flag.bit();
        } else {
            self.0 &= !flag.bit();
        }
    }
}

impl std::fmt::Debug for Flags {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(Flag::ALL.iter().filter(|&&flag| self.has(flag))).finish()
    }
}
