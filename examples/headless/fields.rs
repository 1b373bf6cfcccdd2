//! JSON objects read a field at a time, so that an error can name its field.

use std::fmt;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// An object whose values are still text.
pub struct Fields<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Fields<'a> {
    /// Refuses a field that is given twice, or is not one of `known`.
    pub fn allow(&self, known: &[&str]) -> Result<()> {
        for (index, (name, _)) in self.0.iter().enumerate() {
            ensure!(known.contains(&&**name), "unknown field `{name}`: use {}", known.join(", "));
            ensure!(
                self.0[..index].iter().all(|field| field.0 != *name),
                "`{name}` is given twice"
            );
        }
        Ok(())
    }

    /// A field that may be absent. Null is refused, as JavaScript writes it for NaN.
    pub fn optional<T: Deserialize<'a>>(&self, name: &'static str) -> Result<Option<T>> {
        match self.0.iter().find(|field| field.0 == name) {
            Some((_, value)) => parse(value).map(Some).context(name),
            None => Ok(None),
        }
    }

    pub fn required<T: Deserialize<'a>>(&self, name: &'static str) -> Result<T> {
        self.optional(name)?.with_context(|| format!("`{name}` is missing"))
    }
}

/// An unsigned 32-bit number, which may be written as `1` or as `1.0`.
#[derive(Deserialize)]
#[serde(try_from = "f64")]
pub struct Whole(pub u32);

/// The same with a sign.
#[derive(Deserialize)]
#[serde(try_from = "f64")]
pub struct Integer(pub i32);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        exactly(number, number as u32, [0, u32::MAX]).map(Self)
    }
}

impl TryFrom<f64> for Integer {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        exactly(number, number as i32, [i32::MIN, i32::MAX]).map(Self)
    }
}

fn exactly<T: Copy + Into<f64> + fmt::Display>(
    number: f64,
    whole: T,
    [least, most]: [T; 2],
) -> Result<T, String> {
    let whole = (whole.into() == number).then_some(whole);
    whole.ok_or_else(|| format!("{number} is not a whole number from {least} to {most}"))
}

pub fn parse<'a, T: Deserialize<'a>>(value: &'a RawValue) -> Result<T> {
    serde_json::from_str(value.get()).map_err(|fault| {
        // The position counts from the start of the value, not of the file, so it is left out.
        let message = fault.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        // The value is well-formed JSON, so anything left over is a list that is too long.
        anyhow!(cause.replace("trailing characters", "a list has too many numbers"))
    })
}

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Fields(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Fields<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}
