//! Bodies in a `GpuWorld`, and their contacts read back to be checked or printed.

use std::collections::HashMap;
use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use jostle::embed::{BodySource, Column, GpuContacts, GpuWorld, LEVEL, Report, Status};
use jostle::glam::{Vec3, Vec4};
use jostle::{Backend, Body, Detail, Shape, World, wgpu};

use crate::Space;
use crate::host::{Host, Outcome};

/// `JostleContact`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "`jostle::embed::WGSL` describes the fields")]
pub struct Contact {
    pub bodies: [u32; 2],
    pub parts: [u32; 2],
    pub normal: Vec3,
    pub distance: f32,
    pub point_a: Vec3,
    pub id: u32,
}

impl Contact {
    /// The point on the second body.
    pub fn point_b(&self) -> Vec3 {
        self.point_a + self.normal * self.distance
    }

    /// With the level's bodies numbered after so many `moving` ones, as a `World` of them all has them.
    pub fn with_level_after(self, moving: usize) -> Self {
        Self { bodies: self.bodies.map(|body| level_after(body, moving)), ..self }
    }

    /// The same contact when its bodies have these numbers, with the lower first.
    pub fn renumbered(self, bodies @ [a, b]: [u32; 2]) -> Self {
        if a < b {
            return Self { bodies, ..self };
        }
        let (parts, point_a) = ([self.parts[1], self.parts[0]], self.point_b());
        Self { bodies: [b, a], parts, normal: -self.normal, point_a, ..self }
    }
}

/// A body's number when the level's come straight after so many `moving` ones.
pub fn level_after(body: u32, moving: usize) -> u32 {
    body.checked_sub(LEVEL).map_or(body, |in_level| moving as u32 + in_level)
}

/// `JostleHit`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "`jostle::embed::WGSL` describes the fields")]
pub struct Hit {
    pub normal: Vec3,
    pub distance: f32,
    pub body: u32,
    pub part: u32,
    pub subpart: u32,
    pub status: u32,
}

/// `JostleNearest`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "`jostle::embed::WGSL` describes the fields")]
pub struct Nearest {
    pub point: Vec3,
    pub distance: f32,
    pub normal: Vec3,
    pub body: u32,
    pub barycentrics: Vec3,
    pub part: u32,
    pub subpart: u32,
    pub status: u32,
    pub padding: [u32; 2],
}

/// Leaves each pair of bodies its deepest contact, in order of the pairs.
pub fn keep_deepest(contacts: &mut Vec<Contact>) {
    contacts.sort_unstable_by(|p, q| {
        p.bodies.cmp(&q.bodies).then(p.distance.total_cmp(&q.distance)).then(p.parts.cmp(&q.parts))
    });
    contacts.dedup_by_key(|contact| contact.bodies);
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Row {
    rotation: Vec4,
    position: Vec3,
    shape: u32,
    layers: u32,
    mask: u32,
    space: u32,
    padding: u32,
}

/// Moving bodies in a buffer.
pub struct Rows {
    buffer: wgpu::Buffer,
    count: usize,
    has_spaces: bool,
}

impl Rows {
    /// Uploads the bodies, and lists their shapes. `key` tells shapes apart.
    pub fn new<V: Space>(
        host: &Host,
        bodies: &[Body<V>],
        key: impl Fn(usize) -> usize,
    ) -> (Self, Vec<Shape<V>>) {
        let (mut shapes, mut indices) = (Vec::new(), HashMap::new());
        let row = |(index, body): (usize, &Body<V>)| Row {
            rotation: V::floats(body.pose().rotation()),
            position: body.pose().position().to_vec3(),
            shape: *indices.entry(key(index)).or_insert_with(|| {
                shapes.push(body.shape().clone());
                shapes.len() as u32 - 1
            }),
            layers: body.layers(),
            mask: body.mask(),
            space: body.space().unwrap_or(u32::MAX),
            padding: 0,
        };
        let buffer = host.storage(&bodies.iter().enumerate().map(row).collect::<Vec<_>>());
        let has_spaces = bodies.iter().any(|body| body.space().is_some());
        (Self { buffer, count: bodies.len(), has_spaces }, shapes)
    }

    /// The bodies as jostle reads them.
    pub fn source<V: Space>(&self) -> BodySource<'_, V> {
        BodySource::new(
            self.count,
            self.column(offset_of!(Row, position)),
            self.column(offset_of!(Row, shape)),
        )
        .with_rotations(self.column(offset_of!(Row, rotation)))
        .with_layers(self.column(offset_of!(Row, layers)))
        .with_masks(self.column(offset_of!(Row, mask)))
        .with_spaces(if self.has_spaces {
            self.column(offset_of!(Row, space))
        } else {
            u32::MAX.into()
        })
    }

    fn column<T>(&self, offset: usize) -> Column<'_, T> {
        Column::new(&self.buffer, offset as u64, size_of::<Row>() as u64)
    }
}

/// Runs a step until it has room, or has all that the device can give.
pub async fn step<V: Space>(
    host: &Host,
    world: &mut GpuWorld<V>,
    bodies: &BodySource<'_, V>,
    contacts: &mut GpuContacts,
) -> Outcome<Report> {
    let mut last = None;
    loop {
        let pending = host.submit(|encoder| {
            world.record(encoder, bodies, contacts)?;
            contacts.request_report(encoder)
        })?;
        let report = host.report(pending).await?;
        let room = Some(report.stats().device_bytes());
        if report.status() != Status::OutOfRoom || std::mem::replace(&mut last, room) == room {
            return Ok(report);
        }
    }
}

/// All the contacts of a step, in as many shares as it takes.
pub async fn read_contacts<V: Space>(
    host: &Host,
    world: &mut GpuWorld<V>,
    bodies: &BodySource<'_, V>,
    contacts: &mut GpuContacts,
) -> Outcome<Result<Vec<Contact>, Status>> {
    const MOST_SHARES: u32 = 256;
    let (mut all, mut waiting) = (Vec::new(), vec![(0, 1)]);
    while let Some((share, shares)) = waiting.pop() {
        contacts.set_share(share, shares)?;
        let report = step(host, world, bodies, contacts).await?;
        match report.status() {
            Status::Complete => {
                all.extend(host.read::<Contact>(contacts.contacts(), report.count()).await?)
            }
            Status::OutOfRoom if shares < MOST_SHARES => {
                waiting.extend([share, share + shares].map(|half| (half, 2 * shares)));
            }
            status => return Ok(Err(status)),
        }
    }
    Ok(Ok(all))
}

/// Compares contacts with those of a `World` of the same bodies, the level's static and last, and says how they agree.
/// It is an error if a pair's deepest distance differs by more than `tolerance`. A pair that one side lacks
/// is taken to be at the margin there.
pub fn compare_with_cpu<V: Space>(
    contacts: Vec<Contact>,
    bodies: impl IntoIterator<Item = Body<V>>,
    margin: f32,
    tolerance: f32,
) -> Outcome<String> {
    let bodies = Vec::from_iter(bodies);
    let moving = bodies.iter().filter(|body| !body.is_static()).count();
    let mut contacts = Vec::from_iter(contacts.iter().map(|it| it.with_level_after(moving)));
    keep_deepest(&mut contacts);
    let mut found: HashMap<_, _> = contacts.iter().map(|it| (it.bodies, it.distance)).collect();
    let mut world = World::new(Backend::cpu())?;
    world.set_detail(Detail::Contacts);
    world.set_margin(margin)?;
    bodies.into_iter().try_for_each(|body| world.insert(body).map(|_| ()))?;

    let mut differences = Vec::new();
    for (pair, contact) in world.step()?.contacts() {
        let bodies = [pair.a(), pair.b()].map(|body| body.index() as u32);
        differences.push((bodies, found.remove(&bodies).unwrap_or(margin) - contact.distance()));
    }
    differences.extend(found.into_iter().map(|(bodies, distance)| (bodies, distance - margin)));
    let worst = differences.iter().max_by(|p, q| p.1.abs().total_cmp(&q.1.abs()));
    let (bodies, by) = worst.map_or(([0; 2], 0.0), |&(bodies, by)| (bodies, by.abs()));
    if by > tolerance || by.is_nan() {
        return Err(format!("the distance of bodies {bodies:?} is {by} from the CPU's").into());
    }
    Ok(format!("{} pairs within {:.3} mm of the CPU's distances", differences.len(), by * 1e3))
}
