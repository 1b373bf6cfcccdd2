//! Giving a mesh or a polyline new vertices on the device; `shaders/input/refit.wgsl` explains its tasks.

use super::device::recorder::Groups;
use super::geometry::{FLIPPED, NODE_ROWS, RECORD_ROWS};
use super::rows::Row;
use super::{Binding, Columns, Kernel, Params, Recorder, Role};
use crate::error::{Error, Result};
use crate::math::Vector;
use crate::shape::{Shape, ShapeKind};
use crate::stats::Stage;

/// The tasks that refit one shape's tree, a round for each height from the leaves up.
#[derive(Debug)]
pub(crate) struct Refit {
    pub vertices: usize,
    tasks: Binding,
    /// How many tasks each round has.
    rounds: Vec<usize>,
}

impl Refit {
    /// `rows` are those of the shape.
    pub(super) fn new<V: Vector>(
        recorder: &mut Recorder,
        shape: &Shape<V>,
        rows: &[Row],
    ) -> Result<Self> {
        let (vertices, parts) = parts_of(shape)?;
        let mut rounds = Vec::new();
        let end = RECORD_ROWS + rows[3][2] as usize;
        let height = list_tasks(rows, RECORD_ROWS..end, &parts, &mut rounds);
        if rounds.first().map(Vec::len) != Some(parts.len()) {
            let value = "a one-sided polyline with a repeated point";
            return Err(Error::invalid("shape", value, "make it with points that differ"));
        }
        debug_assert_eq!(height, rounds.len());
        // The last round has one task, for the shape's own record.
        rounds.push(vec![Row::default()]);

        let mut tasks = vec![Row::default(); rounds.len()];
        for (round, own) in rounds.iter().enumerate() {
            tasks[round] = [tasks.len() as u32, own.len() as u32, 0, 0];
            tasks.extend(own);
        }
        let bytes: &[u8] = bytemuck::cast_slice(&tasks);
        let tasks = recorder.gpu.create_storage(Role::RefitTasks, bytes.len())?;
        recorder.gpu.write(&tasks.buffer, bytes)?;
        recorder.stats.objects_created += 1;
        recorder.stats.uploaded_bytes += bytes.len() as u64;
        Ok(Self { vertices, tasks, rounds: rounds.iter().map(Vec::len).collect() })
    }

    /// `params` say which shape it is, and where its vertices are in `columns`.
    pub(crate) fn record(
        &self,
        recorder: &mut Recorder,
        encoder: &mut wgpu::CommandEncoder,
        params: &Params,
        columns: &Columns,
    ) -> Result<()> {
        recorder.start_in_encoder(encoder, params)?;
        recorder.pass(encoder, Stage::Upload, None, |pass| {
            columns.bind(pass, Groups::for_threads(self.vertices))?;
            pass.lend(Role::RefitTasks, self.tasks.clone());
            for (round, &tasks) in (0..).zip(&self.rounds) {
                pass.round(round).run(Kernel::Refit, Groups::for_threads(tasks))?;
            }
            Ok(())
        })
    }
}

/// The number of vertices, and those that each part's task names.
fn parts_of<V: Vector>(shape: &Shape<V>) -> Result<(usize, Vec<[u32; 3]>)> {
    match shape.kind() {
        ShapeKind::Mesh { vertices, triangles }
        | ShapeKind::OneSidedMesh { vertices, triangles }
        | ShapeKind::SolidMesh { vertices, triangles } => Ok((vertices.len(), triangles.to_vec())),
        ShapeKind::Polyline { points, closed } | ShapeKind::OneSidedPolyline { points, closed } => {
            let count = points.len() as u32;
            // An open line's ends are their own neighbours.
            let segment = |first: u32| {
                if closed {
                    [first, (first + count - 1) % count, (first + 2) % count]
                } else {
                    [first, first.saturating_sub(1), (first + 2).min(count - 1)]
                }
            };
            Ok((points.len(), (0..count - u32::from(!closed)).map(segment).collect()))
        }
        _ => {
            let remedy = "use one that is not scaled, and give its bodies a scale";
            Err(Error::invalid("shape", "not a plain mesh or polyline", remedy))
        }
    }
}

/// Adds a task for each node in a range of siblings and for their descendants, in the round of its height. Returns the
/// height of their parent.
fn list_tasks(
    rows: &[Row],
    siblings: std::ops::Range<usize>,
    parts: &[[u32; 3]],
    rounds: &mut Vec<Vec<Row>>,
) -> usize {
    let mut node = siblings.start;
    let mut parent_height = 0;
    while node < siblings.end {
        let after = node + rows[node][3] as usize;
        let height = list_tasks(rows, node + NODE_ROWS..after, parts, rounds);
        let mut task = [node as u32, 0, 0, 0];
        if height == 0 {
            let record = &rows[node + rows[node + 1][3] as usize..];
            task[1..].copy_from_slice(&parts[record[1][3] as usize]);
            if record[0][3] & FLIPPED != 0 {
                task.swap(2, 3);
            }
        }
        rounds.resize_with(rounds.len().max(height + 1), Vec::new);
        rounds[height].push(task);
        parent_height = parent_height.max(height + 1);
        node = after;
    }
    parent_height
}
