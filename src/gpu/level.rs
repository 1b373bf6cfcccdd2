//! The bodies of a level as the shaders hold them.

use glam::{Mat3A, Quat, Vec3A, Vec4};

use super::body::{CENTERED, FILTERED, OWNED, PRESENT, PackedBody, STATIC};
use super::geometry::{HALF_SPACE, KIND, Row, UPRIGHT};
use super::numbers::wgsl_constants;
use super::{Buffer, Filter, PoseRow, Recorder, Store};
use crate::error::Result;
use crate::math::{Period, Space, Vector};
use crate::protocol::proxy::NO_RADIUS;
use crate::world::Body;

wgsl_constants!("shape/tolerance", f32: PADDING TOUCH);

#[derive(Default)]
pub(crate) struct LevelRows {
    poses: Vec<PoseRow>,
    bounds: Vec<PackedBody>,
    filters: Vec<Filter>,
}

impl LevelRows {
    /// Checks the bodies, and uploads them and their new shapes.
    pub(crate) fn upload<V: Vector>(
        recorder: &mut Recorder,
        store: &mut Store<V>,
        bodies: &[Body<V>],
        period: Period<V>,
    ) -> Result<()> {
        let mut rows = Self::default();
        store.set_level(recorder, bodies.iter().map(Body::shape), |index, shape, record| {
            rows.add(&bodies[index], (shape, record), period)
                .map_err(|error| error.of("body", index))
        })?;
        recorder.upload(Buffer::LevelPoses, &rows.poses)?;
        recorder.upload(Buffer::LevelBodies, &rows.bounds)?;
        recorder.upload(Buffer::KeptFilters, &rows.filters)
    }

    /// `shape` is its shape's index and record.
    fn add<V: Vector>(
        &mut self,
        body: &Body<V>,
        (shape, record): (u32, &[Row]),
        period: Period<V>,
    ) -> Result<()> {
        let normal = body.shape().at(body.pose())?.plane_normal();
        period.check_plane(normal.unwrap_or_default())?;
        let is_upright = record[0][3] & UPRIGHT != 0;
        let rotation = if is_upright { Quat::IDENTITY } else { body.pose().quat().as_quat() };
        let pose = PoseRow {
            position: body.pose().position().to_vec3(),
            shape,
            rotation: rotation.into(),
        };

        let mut packed = PackedBody::default();
        if body.is_enabled() && body.layers() != 0 {
            packed = bounds_of(&pose, record, period)?;
            let is_plain = body.layers() == 1 && body.mask() == u32::MAX && body.space().is_none();
            packed.index_and_flags |= match body.owner() {
                Some(_) => FILTERED | OWNED,
                None if is_plain => 0,
                None => FILTERED,
            };
        }
        packed.index_and_flags |= self.poses.len() as u32;
        let (owner, space) = (body.owner().unwrap_or_default(), Space::new(body.space()));
        self.filters.push(Filter { layers: body.layers(), mask: body.mask(), owner, space });
        self.bounds.push(packed);
        self.poses.push(pose);
        Ok(())
    }
}

/// As `bounds_of` in `shaders/input/gather_poses.wgsl`, with no margin.
fn bounds_of<V: Vector>(pose: &PoseRow, record: &[Row], period: Period<V>) -> Result<PackedBody> {
    let floats = |row: usize| Vec4::from_array(record[row].map(f32::from_bits));
    let [middle, half] = [0, 1].map(|row| Vec3A::from_array(floats(row).truncate().into()));
    let [radius, size, ..] = floats(3).to_array();
    let rotation = Quat::from_array(pose.rotation);
    let axes = Mat3A::from_quat(rotation * Quat::from_vec4(floats(2)));
    let center = Vec3A::from(pose.position) + rotation * middle;

    let reach = size + middle.abs().max_element();
    let padding = PADDING * reach + TOUCH * center.abs().max_element();
    let shift = period.whole(center);
    let spare = period.padding(shift.abs() + reach);
    let mut extents = (axes.abs() * half + radius).min(Vec3A::splat(size)) + padding + spare;
    let mut sphere = size + padding + spare.element_sum();
    if record[0][3] & KIND == HALF_SPACE {
        extents = Vec3A::splat(NO_RADIUS);
        sphere = NO_RADIUS;
    } else if !period.fits(-extents, extents) {
        return Err(period.too_wide((-extents).into(), extents.into()));
    }
    Ok(PackedBody {
        low: (center - shift).into(),
        index_and_flags: PRESENT | CENTERED | STATIC,
        high: V::from_vec3(extents.into()).to_vec3(),
        sphere: sphere.to_bits(),
    })
}
