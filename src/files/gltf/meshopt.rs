//! Kapoulkine's meshopt codecs, as glTF's `EXT_meshopt_compression` and `KHR_meshopt_compression`
//! specify them. The filters for normals and colours are left out, as geometry never has them.

use std::f64::consts::FRAC_1_SQRT_2;

use anyhow::{Context, Result, bail, ensure};

/// Attributes come in blocks of at most this many bytes and items, and those in groups.
const BLOCK_BYTES: usize = 8192;
const BLOCK_ITEMS: usize = 256;
const GROUP: usize = 16;

/// How many edges and vertices the triangle codec remembers.
const HISTORY: usize = 16;

/// Gives `count` items of `size` bytes.
pub fn decode(
    packed: &[u8],
    count: usize,
    size: usize,
    mode: &str,
    filter: &str,
) -> Result<Vec<u8>> {
    let is_index = size == 2 || size == 4;
    let index_bytes = |indices: Vec<u32>| {
        indices.into_iter().flat_map(|index| index.to_le_bytes().into_iter().take(size)).collect()
    };
    let bytes = match (mode, packed) {
        ("ATTRIBUTES", [header @ (0xa0 | 0xa1), rest @ ..])
            if size.is_multiple_of(4) && (4..=256).contains(&size) =>
        {
            attributes(rest, count, size, *header == 0xa1)
        }
        ("TRIANGLES", [0xe1, rest @ ..]) if is_index => triangles(rest, count / 3).map(index_bytes),
        ("INDICES", [0xd1, rest @ ..]) if is_index => sequence(rest, count).map(index_bytes),
        _ => bail!("its meshopt data has an unknown mode, version or stride"),
    };
    let mut bytes = bytes.context("its meshopt data is damaged")?;
    match filter {
        "EXPONENTIAL" => bytes.as_chunks_mut().0.iter_mut().for_each(unpack_exponential),
        "QUATERNION" => bytes.as_chunks_mut().0.iter_mut().for_each(unpack_quaternion),
        _ => ensure!(filter == "NONE", "the meshopt filter {filter} is not for geometry"),
    }
    Ok(bytes)
}

/// The signed number that a zigzag code stands for, in two's complement.
fn unzigzag(code: u32) -> u32 {
    (code >> 1) ^ (code & 1).wrapping_neg()
}

/// A number in groups of seven bits, the lowest first.
fn varint(data: &mut &[u8]) -> Option<u32> {
    let mut number = 0;
    for shift in (0..32).step_by(7) {
        let byte = *data.split_off_first()?;
        number |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

/// The two bits at a place in a list that has the lowest first.
fn bit_pair(bytes: &[u8], place: usize) -> usize {
    usize::from(bytes[place / 4] >> (place % 4 * 2) & 3)
}

/// Each block holds, for each byte of an item, how it differs from that of the item before. The tail
/// holds the item before the first, and in the second version how each word's differences are taken.
fn attributes(data: &[u8], count: usize, size: usize, is_second: bool) -> Option<Vec<u8>> {
    let words = size / 4;
    let (tail_size, least_tail) = if is_second { (size + words, 24) } else { (size, 32) };
    let (mut body, tail) = data.split_at(data.len().checked_sub(tail_size.max(least_tail))?);
    let (first, channels) = tail[tail.len() - tail_size..].split_at(size);
    let mut latest: Vec<[u8; 4]> = first.as_chunks().0.to_vec();
    let block_items = (BLOCK_BYTES / size / GROUP * GROUP).min(BLOCK_ITEMS);
    let mut planes = vec![[0; BLOCK_ITEMS]; size];
    let mut bytes = Vec::new();
    for start in (0..count).step_by(block_items) {
        let items = block_items.min(count - start);
        let controls = if is_second { Some(body.split_off(..words)?) } else { None };
        for (byte, plane) in planes.iter_mut().enumerate() {
            match controls.map(|controls| bit_pair(controls, byte)) {
                None => read_groups(&mut body, plane, items, [0, 2, 4, 8])?,
                Some(0) => read_groups(&mut body, plane, items, [0, 1, 2, 4])?,
                Some(1) => read_groups(&mut body, plane, items, [1, 2, 4, 8])?,
                Some(2) => plane.fill(0),
                Some(_) => plane[..items].copy_from_slice(body.split_off(..items)?),
            }
        }
        for item in 0..items {
            for (word, (latest, planes)) in latest.iter_mut().zip(planes.chunks(4)).enumerate() {
                let change = std::array::from_fn(|byte| planes[byte][item]);
                *latest = changed(*latest, change, channels.get(word).copied().unwrap_or(0))?;
                bytes.extend(*latest);
            }
        }
    }
    body.is_empty().then_some(bytes)
}

/// Each group takes one of four widths in bits. A code of all ones stands for a whole byte that follows.
fn read_groups(data: &mut &[u8], plane: &mut [u8], items: usize, widths: [usize; 4]) -> Option<()> {
    let groups = items.div_ceil(GROUP);
    let choices = data.split_off(..groups.div_ceil(4))?;
    for (group, values) in plane.chunks_mut(GROUP).take(groups).enumerate() {
        let width = widths[bit_pair(choices, group)];
        let codes = data.split_off(..width * GROUP / 8)?;
        match width {
            0 => values.fill(0),
            8 => values.copy_from_slice(codes),
            _ => {
                let ones = (1 << width) - 1;
                for (k, value) in values.iter_mut().enumerate() {
                    // Only single bits come lowest first.
                    let shift = if width == 1 { k % 8 } else { 8 - width - k * width % 8 };
                    let code = codes[k * width / 8] >> shift & ones;
                    *value = if code == ones { *data.split_off_first()? } else { code };
                }
            }
        }
    }
    Some(())
}

/// A word changes by differences of its bytes or of its halves, or by a rotated exclusive or.
fn changed(word: [u8; 4], change: [u8; 4], channel: u8) -> Option<[u8; 4]> {
    let (word, change) = (u32::from_le_bytes(word), u32::from_le_bytes(change));
    let by_lanes = |bits: usize| {
        let mask: u32 = (1 << bits) - 1;
        let lane =
            |shift: usize| (word >> shift).wrapping_add(unzigzag(change >> shift & mask)) & mask;
        (0..32).step_by(bits).map(|shift| lane(shift) << shift).sum::<u32>()
    };
    let new = match channel & 3 {
        0 => by_lanes(8),
        1 => by_lanes(16),
        2 => word ^ change.rotate_right(u32::from(channel >> 4)),
        _ => return None,
    };
    Some(new.to_le_bytes())
}

/// The latest items, the newest first.
#[derive(Default)]
struct History<T>([T; HISTORY]);

impl<T: Copy> History<T> {
    fn push(&mut self, item: T) {
        self.0.copy_within(..HISTORY - 1, 1);
        self.0[0] = item;
    }

    fn get(&self, age: u8) -> T {
        self.0[usize::from(age)]
    }
}

#[derive(Default)]
struct TriangleDecoder<'a> {
    data: &'a [u8],
    edges: History<[u32; 2]>,
    vertices: History<u32>,
    /// The first vertex that has not been used yet.
    next: u32,
    /// The latest vertex that was given by a difference.
    last: u32,
}

/// A byte for each triangle, then the extra data of them all, then a table of common codes.
fn triangles(data: &[u8], count: usize) -> Option<Vec<u32>> {
    let (codes, rest) = data.split_at_checked(count)?;
    let (data, table) = rest.split_last_chunk::<16>()?;
    let mut decoder = TriangleDecoder { data, ..TriangleDecoder::default() };
    let mut indices = Vec::with_capacity(3 * count);
    for &code in codes {
        indices.extend(match (code >> 4, code & 15) {
            (15, kind) => decoder.apart(kind, table)?,
            (edge, third) => decoder.on_edge(edge, third)?,
        });
    }
    decoder.data.is_empty().then_some(indices)
}

impl TriangleDecoder<'_> {
    /// A triangle that shares a recent edge.
    fn on_edge(&mut self, edge: u8, third: u8) -> Option<[u32; 3]> {
        let [a, b] = self.edges.get(edge);
        let c = match third {
            0 => self.unused(),
            1..=12 => self.vertices.get(third),
            13 => self.step(u32::MAX),
            14 => self.step(1),
            _ => self.coded()?,
        };
        if !(1..=12).contains(&third) {
            self.vertices.push(c);
        }
        self.edges.push([c, b]);
        self.edges.push([a, c]);
        Some([a, b, c])
    }

    /// A triangle that shares none. Each corner is unused (0), coded (15) or recent.
    fn apart(&mut self, kind: u8, table: &[u8; 16]) -> Option<[u32; 3]> {
        let is_common = kind < 14;
        let pair =
            if is_common { table[usize::from(kind)] } else { *self.data.split_off_first()? };
        if !is_common && pair == 0 {
            self.next = 0;
        }
        let codes = [if kind == 15 { 15 } else { 0 }, pair >> 4, pair & 15];
        let mut corners = [0; 3];
        for (corner, code) in corners.iter_mut().zip(codes) {
            *corner = match code {
                0 => self.unused(),
                15 => self.coded()?,
                _ => self.vertices.get(code - 1),
            };
        }
        for (corner, code) in corners.into_iter().zip(codes) {
            if code == 0 || code == 15 {
                self.vertices.push(corner);
            }
        }
        let [a, b, c] = corners;
        [[b, a], [c, b], [a, c]].into_iter().for_each(|edge| self.edges.push(edge));
        Some(corners)
    }

    fn unused(&mut self) -> u32 {
        self.next += 1;
        self.next - 1
    }

    fn step(&mut self, by: u32) -> u32 {
        self.last = self.last.wrapping_add(by);
        self.last
    }

    fn coded(&mut self) -> Option<u32> {
        let by = unzigzag(varint(&mut self.data)?);
        Some(self.step(by))
    }
}

/// Each index is a difference from one of two earlier ones.
fn sequence(mut data: &[u8], count: usize) -> Option<Vec<u32>> {
    let mut bases = [0u32; 2];
    let mut next = || {
        let code = varint(&mut data)?;
        let base = &mut bases[code as usize & 1];
        *base = base.wrapping_add(unzigzag(code >> 1));
        Some(*base)
    };
    (0..count).map(|_| next()).collect()
}

/// From a signed exponent of 8 bits over a signed mantissa of 24.
fn unpack_exponential(word: &mut [u8; 4]) {
    let bits = i32::from_le_bytes(*word);
    *word = libm::ldexpf((bits << 8 >> 8) as f32, bits >> 24).to_le_bytes();
}

/// From the three smaller components. The fourth number holds their unit, and the largest one's place.
fn unpack_quaternion(item: &mut [u8; 8]) {
    let numbers: &mut [[u8; 2]] = item.as_chunks_mut().0;
    let last = i16::from_le_bytes(numbers[3]);
    let scale = FRAC_1_SQRT_2 / f64::from(last | 3);
    let [x, y, z] = [0, 1, 2].map(|k| f64::from(i16::from_le_bytes(numbers[k])) * scale);
    let largest = (1.0 - x * x - y * y - z * z).max(0.0).sqrt();
    for (k, component) in [largest, x, y, z].into_iter().enumerate() {
        let rounded = (component * f64::from(i16::MAX)).round() as i16;
        numbers[((last & 3) as usize + k) % 4] = rounded.to_le_bytes();
    }
}
