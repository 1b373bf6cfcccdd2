//! A robot's bodies over batches of configurations.

use std::sync::Arc;

use jostle::Pose;
use jostle::glam::{DVec3, Vec2, Vec3};
use pyo3::prelude::*;
use pyo3::types::{PyTuple, PyType};

use crate::arrays::{Object, index_rows};
use crate::columns::{Column, Stretched, broadcast, tuple};
use crate::dimension::{Dimension, Either, either, in_dimension};
use crate::error::{Result, in_row, invalid};
use crate::model::{AnyModel, Model};
use crate::posed::{Posed, QUICK_DISTANCE, QUICK_OVERLAP};
use crate::poses::{Placement, Poses};
use crate::results::{Gap, Table, record, shaped, to_array};
use crate::runtime;
use crate::shape::{Shape, model_in, read_shapes};

/// Bodies among fixed obstacles, to be checked in any number of configurations.
///
/// `bodies` are shapes, such as a robot's links. Each of `obstacles` is a shape or `shape.at(poses)`, which
/// is one obstacle for each pose. Bodies are numbered from 0, and the obstacles after them. Every body is
/// tested against the other bodies and the obstacles, but for the (n, 2) `ignored` pairs.
///
/// A query takes poses as `Shape.at` does, in an array of shape (..., bodies), and answers for each
/// configuration. Touching counts as a collision.
#[pyclass(frozen, module = "jostle")]
pub struct CollisionChecker {
    scene: Either<Arc<Scene<Vec2>>, Arc<Scene<Vec3>>>,
    /// As they were given, for pickles.
    bodies: Vec<AnyModel>,
    obstacles: Vec<Posed>,
}

#[pymethods]
impl CollisionChecker {
    #[new]
    #[pyo3(signature = (bodies, obstacles=None, ignored=None))]
    fn new(bodies: &Object, obstacles: Option<&Object>, ignored: Option<&Object>) -> Result<Self> {
        let py = bodies.py();
        let bodies = read_shapes("bodies", bodies)?.values;
        let obstacles = obstacles.map_or(Ok(Vec::new()), read_obstacles)?;
        let ignored = index_rows("ignored", ignored)?;
        let first =
            bodies.first().ok_or_else(|| invalid("bodies is empty; give at least one shape"))?;
        let scene = in_dimension!(first.dim(), V => {
            let bodies = bodies.iter().map(model_in::<V>).collect::<Result<_>>()?;
            let mut placed = Vec::new();
            for Posed { model, poses } in &obstacles {
                let model = model_in::<V>(model)?;
                placed.extend(poses.values.iter().map(|&pose| (model.clone(), pose)));
            }
            runtime::run(py, move |_| Scene::new(bodies, placed, ignored))?
        });
        Ok(Self { scene, bodies, obstacles })
    }

    /// Whether any pair touches. It stops at the first that does.
    #[pyo3(signature = (positions, rotations=None))]
    fn collides<'py>(
        &self,
        positions: &Object<'py>,
        rotations: Option<&Object<'py>>,
    ) -> Result<Object<'py>> {
        let (answers, shape) = either!(&self.scene, scene => {
            scene.ask(positions, rotations, QUICK_OVERLAP, |checker, poses, _| checker.collides(poses))?
        });
        shaped(positions.py(), answers, &shape)
    }

    /// The least distance between any pair, with that pair and its closest points.
    #[pyo3(signature = (positions, rotations=None))]
    fn clearance<'py>(
        &self,
        positions: &Object<'py>,
        rotations: Option<&Object<'py>>,
    ) -> Result<Object<'py>> {
        either!(&self.scene, scene => scene.clearance(positions, rotations))
    }

    /// Whether no pair touches at any moment of the move from `start` to `end`, the two ends included.
    ///
    /// Each body moves as in `Posed.sweep`. If `end` has no rotations, the bodies keep those of `start`.
    #[pyo3(signature = (start, end, start_rotations=None, end_rotations=None))]
    fn is_move_free<'py>(
        &self,
        start: &Object<'py>,
        end: &Object<'py>,
        start_rotations: Option<&Object<'py>>,
        end_rotations: Option<&Object<'py>>,
    ) -> Result<Object<'py>> {
        either!(&self.scene, scene => scene.is_move_free((start, start_rotations), (end, end_rotations)))
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> Result<(Bound<'py, PyType>, Bound<'py, PyTuple>)> {
        let bodies: Vec<_> = self.bodies.iter().cloned().map(Shape).collect();
        let ignored = either!(&self.scene, scene => scene.ignored.as_flattened().to_vec());
        let arguments = (bodies, self.obstacles.clone(), to_array(py, ignored, &[2])?);
        Ok((py.get_type::<Self>(), arguments.into_pyobject(py)?))
    }
}

fn read_obstacles(obstacles: &Object) -> Result<Vec<Posed>> {
    match obstacles.try_iter() {
        Ok(obstacles) => obstacles.map(|it| Posed::read("an obstacle", &it?)).collect(),
        Err(_) => Ok(vec![Posed::read("obstacles", obstacles)?]),
    }
}

struct Scene<V: Dimension> {
    checker: jostle::CollisionChecker<V>,
    bodies: Vec<Arc<Model<V>>>,
    obstacles: Vec<(Arc<Model<V>>, Placement)>,
    ignored: Vec<[u32; 2]>,
    /// The origin of the obstacles. If there are none, each configuration has an origin of its own.
    origin: Option<DVec3>,
    /// A bound of the number of pairs of parts.
    part_pairs: u64,
}

impl<V: Dimension> Scene<V> {
    fn new(
        bodies: Vec<Arc<Model<V>>>,
        obstacles: Vec<(Arc<Model<V>>, Placement)>,
        ignored: Vec<[u32; 2]>,
    ) -> Result<Arc<Self>> {
        let (origin, arranged) = Model::arrange(&obstacles)?;
        let shapes: Vec<_> = bodies.iter().map(|body| body.shape.clone()).collect();
        let checker = jostle::CollisionChecker::new(&shapes, &arranged, &ignored)?;
        let body_parts = bodies.iter().fold(0, |count, body| body.parts.saturating_add(count));
        let all_parts =
            obstacles.iter().fold(body_parts, |count, (it, _)| it.parts.saturating_add(count));
        let part_pairs = body_parts.saturating_mul(all_parts);
        let origin = (!obstacles.is_empty()).then_some(origin);
        Ok(Arc::new(Self { checker, bodies, obstacles, ignored, origin, part_pairs }))
    }

    /// The shape of the array of configurations.
    fn configurations(&self, name: &str, shape: &[usize]) -> Result<Vec<usize>> {
        let bodies = self.bodies.len();
        match shape.strip_suffix(&[bodies]) {
            Some(leading) => Ok(leading.to_vec()),
            None => Err(invalid(format_args!(
                "{name} holds poses of shape {}; expected (..., {bodies}), with one for each body",
                tuple(shape)
            ))),
        }
    }

    fn origin(&self, first_body: &Placement) -> DVec3 {
        self.origin.unwrap_or_else(|| self.bodies[0].place(first_body).position)
    }

    /// `pose_of` takes a body's number.
    fn poses(&self, origin: DVec3, pose_of: impl Fn(usize) -> Placement) -> Result<Vec<Pose<V>>> {
        let mut poses = Vec::with_capacity(self.bodies.len());
        for (number, body) in self.bodies.iter().enumerate() {
            poses.push(body.checked_pose(&pose_of(number), origin)?);
        }
        Ok(poses)
    }

    /// Returns the answers and their shape. `ask` is also given the origin of its coordinates.
    fn ask<T: Default + Send + 'static>(
        self: &Arc<Self>,
        positions: &Object,
        rotations: Option<&Object>,
        most_quick_part_pairs: u64,
        ask: impl Fn(&jostle::CollisionChecker<V>, &[Pose<V>], DVec3) -> jostle::Result<T>
        + Send
        + Sync
        + 'static,
    ) -> Result<(Vec<T>, Vec<usize>)> {
        let Column { name, values, shape } = Poses::read::<V>(positions, rotations)?.column;
        let shape = self.configurations(name, &shape)?;
        let rows = shape.iter().product();
        let is_quick = rows == 1 && self.part_pairs <= most_quick_part_pairs;
        let scene = self.clone();
        let answers = runtime::each_row(positions.py(), rows, is_quick, move |row| {
            let configuration = &values[row * scene.bodies.len()..];
            let origin = scene.origin(&configuration[0]);
            let poses = scene.poses(origin, |body| configuration[body])?;
            ask(&scene.checker, &poses, origin).map_err(in_row(row))
        })?;
        Ok((answers, shape))
    }

    fn clearance<'py>(
        self: &Arc<Self>,
        positions: &Object<'py>,
        rotations: Option<&Object>,
    ) -> Result<Object<'py>> {
        let py = positions.py();
        let (rows, shape) =
            self.ask(positions, rotations, QUICK_DISTANCE, |checker, poses, origin| {
                Ok(checker.clearance(poses)?.map(|(pair, gap)| (pair, Gap::new(gap, origin))))
            })?;
        let table = Table { py, rows: &rows, shape: &shape };
        Ok(record!(
            py,
            "Clearances",
            table.scalars(f32::INFINITY, |(_, gap)| gap.distance)?,
            table.pairs(|(pair, _)| *pair)?,
            table.points::<V>(|(_, gap)| gap.points[0])?,
            table.points::<V>(|(_, gap)| gap.points[1])?,
        ))
    }

    /// Each end is its positions and its rotations.
    fn is_move_free<'py>(
        self: &Arc<Self>,
        start: (&Object<'py>, Option<&Object>),
        end: (&Object, Option<&Object>),
    ) -> Result<Object<'py>> {
        let py = start.0.py();
        let starts = Poses::read_named::<V>(["start", "start_rotations"], start.0, start.1)?.column;
        let Poses { column: ends, has_rotations } =
            Poses::read_named::<V>(["end", "end_rotations"], end.0, end.1)?;
        self.configurations(starts.name, &starts.shape)?;
        self.configurations(ends.name, &ends.shape)?;
        let all = broadcast(&[starts.outline(), ends.outline()])?;
        let shape = self.configurations("start", &all)?;
        let rows = shape.iter().product();
        let (starts, ends) = (Stretched::new(starts, &all), Stretched::new(ends, &all));
        let scene = self.clone();
        let answers = runtime::run(py, move |interrupt| {
            let scene = scene.about_users_origins()?;
            interrupt.each_row(rows, |row| {
                let first = row * scene.bodies.len();
                let start_of = |body: usize| *starts.get(first + body);
                let end_of = |body: usize| match *ends.get(first + body) {
                    end if has_rotations => end,
                    end => Placement { position: end.position, ..start_of(body) },
                };
                let origin = scene.origin(&start_of(0));
                let (from, to) = (scene.poses(origin, start_of)?, scene.poses(origin, end_of)?);
                scene.checker.is_move_free(&from, &to).map_err(in_row(row))
            })
        })?;
        shaped(py, answers, &shape)
    }

    /// See [`Model::about_users_origin`].
    fn about_users_origins(self: Arc<Self>) -> Result<Arc<Self>> {
        if self.bodies.iter().all(|body| body.form.origin == DVec3::ZERO) {
            return Ok(self);
        }
        let bodies = self.bodies.iter().map(Model::about_users_origin).collect::<Result<_>>()?;
        Self::new(bodies, self.obstacles.clone(), self.ignored.clone())
    }
}
