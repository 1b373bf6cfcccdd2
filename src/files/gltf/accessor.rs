//! The typed lists of a glTF file, in any of the types that quantisation allows.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::buffers::{Buffers, View};
use super::json::{item, optional_whole, whole};
use crate::files::limits::Counts;
use crate::files::scalar::Scalar;

/// A list of items of `N` numbers, whose bytes are loaded and known to be there.
pub struct Accessor<const N: usize> {
    pub count: usize,
    /// Items are zero if there are none.
    dense: Option<Items<N>>,
    /// A sparse accessor's indices, and the items that replace the ones at those indices.
    sparse: Option<(Items<1>, Items<N>)>,
    /// If the numbers are normalised integers, the integer that stands for 1.
    unit: Option<f64>,
}

impl<const N: usize> Accessor<N> {
    pub fn open(buffers: &mut Buffers, index: usize) -> Result<Self> {
        let accessor = item(buffers.root(), "accessors", index)?;
        Self::of(buffers, accessor).with_context(|| format!("accessor {index}"))
    }

    fn of(buffers: &mut Buffers, accessor: &Value) -> Result<Self> {
        let kind = if N == 1 { "SCALAR".into() } else { format!("VEC{N}") };
        ensure!(accessor["type"] == *kind, "its type must be {kind}");
        let count = whole(accessor, "count")?;
        let scalar = scalar_of(accessor)?;
        ensure!(count > 0, "it is empty");
        let has_view = !accessor["bufferView"].is_null();
        let dense = has_view.then(|| Items::of(buffers, accessor, scalar, count)).transpose()?;
        let sparse = &accessor["sparse"];
        let sparse = sparse.is_object().then(|| replacements(buffers, sparse, scalar));
        let sparse = sparse.transpose().context("`sparse`")?;
        if !has_view {
            Counts { vertices: count, triangles: 0 }.check()?;
            let bytes = buffers.bytes_read;
            ensure!(count <= bytes, "it has {count} items and no data, in a file of {bytes} bytes");
        }
        let unit = match scalar {
            _ if accessor["normalized"] != true || N == 1 => None,
            Scalar::I8 => Some(i8::MAX.into()),
            Scalar::U8 => Some(u8::MAX.into()),
            Scalar::I16 => Some(i16::MAX.into()),
            Scalar::U16 => Some(u16::MAX.into()),
            _ => None,
        };
        Ok(Self { count, dense, sparse, unit })
    }

    pub fn read<T>(&self, convert: impl Fn([f64; N]) -> T) -> Result<Vec<T>> {
        let convert = |numbers: [f64; N]| match self.unit {
            Some(unit) => convert(numbers.map(|number| (number / unit).max(-1.0))),
            None => convert(numbers),
        };
        let dense = |index| self.dense.as_ref().map_or([0.0; N], |items| items.get(index));
        let mut all: Vec<T> = (0..self.count).map(dense).map(convert).collect();
        if let Some((places, items)) = &self.sparse {
            ensure!(places.count <= self.count, "an accessor replaces more items than it has");
            for index in 0..places.count {
                let [place] = places.get(index);
                let fault = || format!("an accessor of {} replaces item {place}", self.count);
                *all.get_mut(place as usize).with_context(fault)? = convert(items.get(index));
            }
        }
        Ok(all)
    }
}

fn replacements<const N: usize>(
    buffers: &mut Buffers,
    sparse: &Value,
    scalar: Scalar,
) -> Result<(Items<1>, Items<N>)> {
    let count = whole(sparse, "count")?;
    let places = &sparse["indices"];
    let places = Items::of(buffers, places, scalar_of(places)?, count)?;
    Ok((places, Items::of(buffers, &sparse["values"], scalar, count)?))
}

fn scalar_of(owner: &Value) -> Result<Scalar> {
    Ok(match whole(owner, "componentType")? {
        5120 => Scalar::I8,
        5121 => Scalar::U8,
        5122 => Scalar::I16,
        5123 => Scalar::U16,
        5125 => Scalar::U32,
        5126 => Scalar::F32,
        other => bail!("`componentType` is {other}, which is no type of glTF"),
    })
}

/// Evenly spaced items that lie within a view.
struct Items<const N: usize> {
    view: View,
    offset: usize,
    stride: usize,
    scalar: Scalar,
    count: usize,
}

impl<const N: usize> Items<N> {
    /// Reads the fields `bufferView` and `byteOffset`.
    fn of(buffers: &mut Buffers, owner: &Value, scalar: Scalar, count: usize) -> Result<Self> {
        let view = buffers.view(whole(owner, "bufferView")?)?;
        let offset = optional_whole(owner, "byteOffset")?.unwrap_or(0);
        let size = N * scalar.size();
        let stride = view.stride.unwrap_or(size);
        ensure!(stride >= size, "its items of {size} bytes are only {stride} apart");
        let last = offset.saturating_add(count.saturating_sub(1).saturating_mul(stride));
        let fits = last.saturating_add(size) <= view.bytes().len();
        ensure!(fits, "its {count} items run past their buffer view");
        Ok(Self { view, offset, stride, scalar, count })
    }

    fn get(&self, index: usize) -> [f64; N] {
        let bytes = &self.view.bytes()[self.offset + index * self.stride..];
        std::array::from_fn(|k| self.scalar.read(&bytes[k * self.scalar.size()..], false))
    }
}
