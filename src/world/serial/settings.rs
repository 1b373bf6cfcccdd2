//! A body's settings as a list of those that are not the default, so that a later release can add
//! one and still read every format, also those that store no field names.

use glam::Vec3;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::world::body::Settings;
use crate::world::flags::Flag;

/// Each row names a stored variant, its type, and the field of [`Settings`] or the [`Flag`] that it
/// holds.
macro_rules! stored_settings {
    ($($variant:ident($type:ty) = $(field $field:ident)? $(flag $flag:ident)?,)*) => {
        #[derive(PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        enum Setting { $($variant($type)),* }

        impl Settings {
            fn list(self) -> impl Iterator<Item = Setting> {
                // Neither of these two patterns compiles while a field or a flag has no row.
                let Self { flags, $($($field,)?)* } = self;
                let _ = |flag: Flag| match flag { $($(Flag::$flag => {})?)* };
                [$(Setting::$variant($($field)? $(flags.has(Flag::$flag))?)),*].into_iter()
            }

            fn apply(&mut self, setting: Setting) {
                match setting {
                    $(Setting::$variant(value) => {
                        $(self.$field = value;)?
                        $(self.flags.set(Flag::$flag, value);)?
                    })*
                }
            }
        }
    };
}

// Binary formats store a variant's index, so new rows go last.
stored_settings! {
    Layers(u32) = field layers,
    Mask(u32) = field mask,
    Owner(Option<u32>) = field owner,
    Static(bool) = flag Static,
    Sensor(bool) = flag Sensor,
    Fast(bool) = flag Fast,
    Enabled(bool) = flag Enabled,
    UserValue(u64) = field user_value,
    Space(u32) = field space,
    Margin(f32) = field margin,
    ExpectedMotion(Vec3) = field expected_motion,
}

impl Serialize for Settings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let with_defaults = self.list().zip(Self::default().list());
        let changed = with_defaults.filter(|(setting, default)| setting != default);
        changed.map(|(setting, _)| setting).collect::<Vec<_>>().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Settings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut settings = Self::default();
        for setting in Vec::deserialize(deserializer)? {
            settings.apply(setting);
        }
        Ok(settings)
    }
}
