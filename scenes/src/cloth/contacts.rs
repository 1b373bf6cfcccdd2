//! Reading a soft mesh's contacts back from the device.

use bytemuck::{Pod, Zeroable};
use jostle::embed::{GpuSoftContacts, Report, Status};
use jostle::glam::Vec3;
use jostle::{Element, wgpu};

use crate::host::{Host, Outcome};

/// A `JostleSoftContact`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
#[expect(missing_docs, reason = "`jostle::embed::WGSL` documents the fields")]
pub struct SoftContact {
    pub vertices: [u32; 4],
    pub weights: [f32; 4],
    pub normal: Vec3,
    pub distance: f32,
    pub time: f32,
    pub triangle: u32,
    padding: [u32; 2],
}

impl SoftContact {
    /// As the CPU names them.
    pub fn elements(&self) -> [Element; 2] {
        let edge = |a, b| if a == b { Element::Vertex(a) } else { Element::Edge([a, b]) };
        match self.vertices {
            [a, b, c, d] if self.triangle == u32::MAX => [edge(a, b), edge(c, d)],
            [a, b, c, d] if [a, b] == [c, d] => [edge(a, b), Element::Triangle(self.triangle)],
            [vertex, ..] => [Element::Vertex(vertex), Element::Triangle(self.triangle)],
        }
    }
}

/// Runs a query, and again with more room if it ran out. Returns all its contacts, in order of their elements.
pub async fn read_soft_contacts(
    host: &Host,
    out: &mut GpuSoftContacts,
    mut record: impl FnMut(&mut wgpu::CommandEncoder, &mut GpuSoftContacts) -> jostle::Result<()>,
) -> Outcome<(Vec<SoftContact>, Report)> {
    let mut run = async |out: &mut GpuSoftContacts| {
        let pending =
            host.submit(|encoder| record(encoder, out).and_then(|()| out.request_report(encoder)))?;
        host.report(pending).await
    };
    let mut report = run(out).await?;
    if report.status() == Status::OutOfRoom {
        report = run(out).await?;
    }
    if report.status() != Status::Complete {
        return Err(format!("the query on the device ended as {:?}", report.status()).into());
    }
    let mut contacts = host.read::<SoftContact>(out.contacts(), report.count()).await?;
    contacts.sort_unstable_by_key(SoftContact::elements);
    Ok((contacts, report))
}
