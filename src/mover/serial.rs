//! A character's ground as serde stores it.

use glam::DVec3;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::Ground;
use crate::error::{Error, Result};
use crate::math::{Vector, check_point};
use crate::world::BodyId;

/// A change to the form is a new variant, which goes last, as binary formats store its index.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Ground", deny_unknown_fields)]
enum Versioned<V, P> {
    #[serde(rename = "version_1")]
    Version1 {
        body: BodyId,
        pose: P,
        teleports: u32,
        origin: DVec3,
        point: V,
        normal: V,
        part: u32,
        was_clear: bool,
    },
}

impl<V: Vector<Rotation: Serialize> + Serialize> Serialize for Ground<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { body, pose, teleports, origin, part, was_clear, .. } = *self;
        let (point, normal) = (self.point(), self.normal());
        Versioned::Version1 { body, pose, teleports, origin, point, normal, part, was_clear }
            .serialize(serializer)
    }
}

impl<'de, V: Vector<Rotation: Deserialize<'de>> + Deserialize<'de>> Deserialize<'de> for Ground<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Versioned::Version1 { body, pose, teleports, origin, point, normal, part, was_clear } =
            Versioned::deserialize(deserializer)?;
        let ground = Self { body, pose, teleports, origin, point, normal, part, was_clear };
        ground.check().map(|()| ground).map_err(de::Error::custom)
    }
}

impl<V: Vector> Ground<V> {
    fn check(&self) -> Result<()> {
        check_point("point", self.point)?;
        if !self.normal.to_vec3().is_normalized() {
            return Err(Error::invalid("normal", self.normal, "use a unit vector"));
        }
        if !self.origin.is_finite() {
            return Err(Error::invalid("origin", self.origin, "use finite coordinates"));
        }
        Ok(())
    }
}
