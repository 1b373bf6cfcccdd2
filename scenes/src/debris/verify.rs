//! Checks the last step of the debris against the CPU.

use std::collections::HashMap;

use jostle::embed::Status;
use jostle::glam::Vec3;
use jostle::{Backend, Body3, Detail, Pose3, Ray3, World3};

use super::{Debris, MARGIN, Piece, shape_of, shapes};
use crate::host::{Host, Outcome};
use crate::resident::{Contact, keep_deepest};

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
        let mut contacts = host.read::<Contact>(self.contacts.contacts(), report.count()).await?;
        keep_deepest(&mut contacts);
        let mut found: HashMap<_, _> = contacts.iter().map(|it| (it.bodies, it.distance)).collect();

        let (mut world, shapes) = (World3::new(Backend::cpu())?, shapes()?);
        world.set_detail(Detail::Contacts);
        world.set_margin(MARGIN)?;
        let ground = self.ground.at(Vec3::ZERO)?;
        for (index, piece) in pieces.iter().enumerate() {
            let pose = Pose3::new(piece.position, piece.rotation);
            world.insert(Body3::new(&shapes[shape_of(index, self.count)]).at(pose))?;
            if ground.cast_ray(&Ray3::new(piece.position, Vec3::NEG_Y, f32::INFINITY)?).is_none() {
                return Err(
                    format!("piece {index} is under the ground, at {}", piece.position).into()
                );
            }
        }
        world.insert(Body3::new(&self.ground).with_static(true))?;

        // A pair that one side lacks is taken to be at the margin there.
        let mut differences = Vec::new();
        for (pair, contact) in world.step()?.contacts() {
            let bodies = [pair.a(), pair.b()].map(|body| body.index() as u32);
            differences
                .push((bodies, found.remove(&bodies).unwrap_or(MARGIN) - contact.distance()));
        }
        differences.extend(found.into_iter().map(|(bodies, distance)| (bodies, distance - MARGIN)));
        let worst = differences.iter().max_by(|p, q| p.1.abs().total_cmp(&q.1.abs()));
        let (bodies, by) = worst.map_or(([0; 2], 0.0), |&(bodies, by)| (bodies, by.abs()));
        if by > TOLERANCE {
            return Err(format!("the distance of bodies {bodies:?} is {by} from the CPU's").into());
        }
        let (pairs, by) = (differences.len(), by * 1e3);
        Ok(format!(
            "{pairs} pairs are within {by:.3} mm of the CPU's distances, and no piece is under the ground"
        ))
    }
}
