//! Checks the last step of the debris against the CPU.

use jostle::embed::Status;
use jostle::glam::Vec3;
use jostle::{Body3, Pose3, Ray3};

use super::{Debris, MARGIN, Piece, shape_of, shapes};
use crate::host::{Host, Outcome};
use crate::resident::{Contact, compare_with_cpu};

/// The documented share of the smallest curved piece's size.
const TOLERANCE: f32 = 1e-2 * 0.35;

impl Debris {
    /// Reads the last step back, and says how it compares with a `World`'s. It is an error if a pair or a
    /// distance differs, or if a piece is under the ground.
    pub async fn verify(&self, host: &Host) -> Outcome<String> {
        let report =
            host.report(host.submit(|encoder| self.contacts.request_report(encoder))?).await?;
        if report.status() != Status::Complete {
            return Err(format!("the step is {:?}", report.status()).into());
        }
        let pieces = host.read::<Piece>(&self.pieces, self.count).await?;
        let ground = self.ground.at(Vec3::ZERO)?;
        for (index, &Piece { position, .. }) in pieces.iter().enumerate() {
            if ground.cast_ray(&Ray3::new(position, Vec3::NEG_Y, f32::INFINITY)?).is_none() {
                return Err(format!("piece {index} is under the ground, at {position}").into());
            }
        }
        let shapes = shapes()?;
        let body = |(index, piece): (usize, &Piece)| {
            let pose = Pose3::new(piece.position, piece.rotation);
            Body3::new(&shapes[shape_of(index, self.count)]).at(pose)
        };
        let level = Body3::new(&self.ground).with_static(true);
        let bodies = pieces.iter().enumerate().map(body).chain([level]);
        let contacts = host.read::<Contact>(self.contacts.contacts(), report.count()).await?;
        Ok(compare_with_cpu(contacts, bodies, MARGIN, TOLERANCE)? + ", and none under the ground")
    }
}
