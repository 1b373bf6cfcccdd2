//! The bodies of a level as the shaders hold them.

use glam::{Mat3A, Quat, Vec3A, Vec4};

use super::body::{CENTERED, FILTERED, OWNED, PRESENT, PackedBody, STATIC};
use super::geometry::{HALF_SPACE, KIND, UPRIGHT};
use super::numbers::wgsl_constants;
use super::rows::Row;
use super::{Buffer, Filter, PoseRow, Recorder, Store};
use crate::error::Result;
use crate::math::{Period, Pose, Space, Vector};
use crate::protocol::proxy::NO_RADIUS;
use crate::shape::Shape;

wgsl_constants!("shape/tolerance", f32: PADDING TOUCH);

/// What the shaders need of a body of a level.
pub(crate) struct LevelBody<'a, V: Vector> {
    pub shape: &'a Shape<V>,
    pub pose: Pose<V>,
    pub layers: u32,
    pub mask: u32,
    pub owner: Option<u32>,
    pub space: Space,
    pub is_enabled: bool,
}

/// Checks the bodies, and uploads their poses, bounds and filters, and those of their shapes that are new.
pub(crate) fn upload_level<V: Vector>(
    recorder: &mut Recorder,
    store: &mut Store<V>,
    bodies: &[LevelBody<'_, V>],
    period: Period<V>,
) -> Result<()> {
    let mut poses = Vec::new();
    let mut bounds = Vec::new();
    store.set_level(recorder, bodies.iter().map(|body| body.shape), |index, shape, record| {
        debug_assert_eq!(index, poses.len(), "the shaders find a body's rows by its index");
        let (pose, mut packed) =
            bodies[index].place(shape, record, period).map_err(|error| error.of("body", index))?;
        packed.index_and_flags |= index as u32;
        poses.push(pose);
        bounds.push(packed);
        Ok(())
    })?;
    let filters: Vec<_> = bodies.iter().map(LevelBody::filter).collect();
    recorder.upload(Buffer::LevelPoses, &poses)?;
    recorder.upload(Buffer::LevelBodies, &bounds)?;
    recorder.upload(Buffer::KeptFilters, &filters)
}

impl<V: Vector> LevelBody<'_, V> {
    /// Its pose, and its bounds with no index yet. `shape` and `record` are its shape's index and first rows.
    fn place(
        &self,
        shape: u32,
        record: &[Row],
        period: Period<V>,
    ) -> Result<(PoseRow, PackedBody)> {
        let normal = self.shape.at(self.pose)?.plane_normal();
        period.check_plane(normal.unwrap_or_default())?;
        let is_upright = record[0][3] & UPRIGHT != 0;
        let rotation = if is_upright { Quat::IDENTITY } else { self.pose.quat().as_quat() };
        let position = self.pose.position().to_vec3();
        let pose = PoseRow { position, shape, rotation: rotation.into() };
        if !self.is_enabled || self.layers == 0 {
            return Ok((pose, PackedBody::default()));
        }
        let mut packed = bounds_of(&pose, record, period)?;
        if self.owner.is_some() {
            packed.index_and_flags |= FILTERED | OWNED;
        } else if self.layers != 1 || self.mask != u32::MAX || self.space != Space::EVERY {
            packed.index_and_flags |= FILTERED;
        }
        Ok((pose, packed))
    }

    fn filter(&self) -> Filter {
        let Self { layers, mask, owner, space, .. } = *self;
        Filter { layers, mask, owner: owner.unwrap_or_default(), space }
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
    let image_padding = period.padding(shift.abs() + reach);
    let mut extents =
        (axes.abs() * half + radius).min(Vec3A::splat(size)) + padding + image_padding;
    let mut sphere = size + padding + image_padding.element_sum();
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
