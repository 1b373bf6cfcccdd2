//! A body's settings as a list of those that are not the default, so that a later release can add
//! one and still read every format, also those that store no field names.

use glam::Vec3;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::world::body::Settings;

macro_rules! stored_settings {
    ($($variant:ident($field:ident: $type:ty),)*) => {
        #[derive(Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        enum Setting { $($variant($type)),* }

        impl Serialize for Settings {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let (Self { $($field),* }, default) = (*self, Self::default());
                let changed = [$(($field != default.$field).then_some(Setting::$variant($field))),*];
                changed.into_iter().flatten().collect::<Vec<_>>().serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for Settings {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let mut settings = Self::default();
                for setting in Vec::deserialize(deserializer)? {
                    match setting { $(Setting::$variant(value) => settings.$field = value),* }
                }
                Ok(settings)
            }
        }
    };
}

// Binary formats store a variant's index, so new ones go last.
stored_settings! {
    Layers(layers: u32),
    Mask(mask: u32),
    Owner(owner: Option<u32>),
    Static(is_static: bool),
    Sensor(is_sensor: bool),
    Fast(is_fast: bool),
    Enabled(is_enabled: bool),
    UserValue(user_value: u64),
    Space(space: u32),
    Margin(margin: f32),
    ExpectedMotion(expected_motion: Vec3),
}
