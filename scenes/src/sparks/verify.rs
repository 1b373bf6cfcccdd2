//! Checks a step of the sparks against the CPU.

use jostle::glam::{Vec3, vec3};
use jostle::{Backend, Body3, Query, Shape3, World3};

use super::{LIFE, SHEET_PLACE, Spark, Sparks, level, sheet};
use crate::host::{Host, Outcome};

/// As in `sparks.wgsl`.
const RADIUS: f32 = 0.03;
const SKIN: f32 = 0.002;
const GRAVITY: Vec3 = vec3(0.0, -9.81 / 3600.0, 0.0);

/// A hundredth of a spark's radius.
const TOLERANCE: f32 = 3e-4;
/// A spark that only grazes something may hit it on one side and miss on the other. At most one in so many does.
const GRAZES: usize = 1000;

impl Sparks {
    /// Runs one more step, and the same on the CPU, and says how they compare. It is an error if more sparks differ
    /// than grazes explain.
    pub async fn verify(&mut self, host: &Host) -> Outcome<String> {
        let before = host.read::<Spark>(&self.sparks, self.count).await?;
        host.submit(|encoder| self.step(encoder))?;
        let after = host.read::<Spark>(&self.sparks, self.count).await?;
        let vertices = host.read::<[Vec3; 2]>(&self.vertices, self.vertex_count).await?;

        let mut world = World3::new(Backend::cpu())?;
        let waved = Shape3::mesh(&Vec::from_iter(vertices.iter().map(|it| it[0])), &sheet().1)?;
        for body in level()?.into_iter().chain([Body3::new(&waved).at(SHEET_PLACE)]) {
            world.insert(body)?;
        }
        let (query, ball) = (world.query(), Shape3::sphere(RADIUS)?);
        let mut flying = 0_usize;
        let mut bounces = 0;
        let mut differing = Vec::new();
        for (index, (before, after)) in before.iter().zip(&after).enumerate() {
            if before.age > 0.0 && before.age < LIFE as f32 {
                let (position, has_bounced) = next_position(&query, &ball, before)?;
                flying += 1;
                bounces += usize::from(has_bounced);
                if !position.abs_diff_eq(after.position, TOLERANCE) {
                    differing
                        .push(format!("spark {index} is at {}, not {position}", after.position));
                }
            }
        }
        if differing.len() > flying.div_ceil(GRAZES) {
            return Err(
                format!("{} of {flying} sparks differ: {}", differing.len(), differing[0]).into()
            );
        }
        let (same, millimetres) = (flying - differing.len(), TOLERANCE * 1e3);
        Ok(format!(
            "{same} of {flying} sparks are within {millimetres:.1} mm of the CPU's, with {bounces} bounces"
        ))
    }
}

/// As `bounced` in `sparks.wgsl`, and whether the spark hit something.
fn next_position(
    query: &Query<'_, Vec3>,
    ball: &Shape3,
    spark: &Spark,
) -> jostle::Result<(Vec3, bool)> {
    let mut position = spark.position;
    let velocity = spark.velocity + GRAVITY;
    if let Some((_, nearest)) = query.nearest(position, RADIUS)? {
        position = nearest.point_b() - nearest.normal() * (RADIUS + SKIN);
    }
    Ok(match query.cast_shape(&ball.at(position)?, velocity)? {
        Some((_, hit)) => {
            (position + velocity.normalize() * hit.distance() + hit.normal() * SKIN, true)
        }
        None => (position + velocity, false),
    })
}
