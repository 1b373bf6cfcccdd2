//! Cases that ask one query of two shapes at many poses, on one thread.

pub mod mesh;
pub mod pairs;
mod shapes;

use std::hint::black_box;
use std::ops::Range;

use anyhow::{Result, ensure};
use jostle::{Pose, Ray};

use crate::geometry::{Dimension, Geometry};
use crate::harness::{Run, time};

/// Too many for a branch predictor to learn.
const SAMPLES: usize = 10_000;
/// A frame is one batch, short enough that most are timed without an interruption.
const BATCH: usize = 500;
const WARM_UP: usize = SAMPLES / BATCH;
const FRAMES: usize = 7 * WARM_UP;
/// In single precision a peer misjudges a few grazing or deep pairs.
const MOST_DISAGREEMENTS: usize = SAMPLES / 200;
/// The peers' iterations stop at about this error, on shapes of unit size.
const TOLERANCE: f32 = 5e-3;

/// The answer when nothing is within the margin, or nothing is hit.
pub const MISS: f32 = f32::INFINITY;

/// What is asked. Every answer is one number, or [`MISS`].
#[derive(Clone, Copy, PartialEq)]
pub enum Query {
    /// 0 if the shapes touch.
    Overlap,
    /// The gap, or 0.
    Distance,
    /// The signed distance, if they touch.
    Contact,
    /// The least signed distance of the manifolds within [`crate::MARGIN`].
    Manifolds,
    /// The share of b's motion before it touches a, which is at the origin.
    Cast,
    /// The same for a ray from b's position.
    Ray,
}

#[derive(Clone, Copy)]
pub struct Sample<V: Dimension> {
    pub a: Pose<V>,
    pub b: Pose<V>,
    /// Zero but for casts and rays.
    pub motion: V,
}

pub struct Task<V: Dimension> {
    pub query: Query,
    pub a: Geometry<V>,
    pub b: Geometry<V>,
    pub samples: Vec<Sample<V>>,
}

/// Answers the samples in a range.
type Answer = dyn FnMut(Range<usize>, &mut [f32]);

/// One way in which a library can do a task.
pub struct Route {
    name: &'static str,
    answer: Box<Answer>,
    /// How far its shapes' surfaces may lie from ours.
    pub rounding: f32,
}

/// A library's routes for a task: none if it has no such query.
pub type Peer<V> = fn(&Task<V>) -> Result<Vec<Route>>;

impl Route {
    /// `inputs` are the samples in the library's own types.
    pub fn batched<T: 'static>(
        name: &'static str,
        inputs: Vec<T>,
        mut answer: impl FnMut(&[T], &mut [f32]) + 'static,
    ) -> Self {
        let answer = Box::new(move |range, answers: &mut [f32]| answer(&inputs[range], answers));
        Self { name, answer, rounding: 0.0 }
    }

    pub fn each<T: 'static>(
        name: &'static str,
        inputs: Vec<T>,
        mut answer: impl FnMut(&T) -> f32 + 'static,
    ) -> Self {
        Self::batched(name, inputs, move |inputs, answers| {
            // Hiding each input keeps the compiler from merging several queries into one.
            inputs.iter().zip(answers).for_each(|(input, out)| *out = answer(black_box(input)));
        })
    }

    /// Gives the seconds for one sample.
    fn time(&mut self, batch: Range<usize>, answers: &mut [f32]) -> f64 {
        time(|| (self.answer)(batch.clone(), &mut answers[batch])).1 / BATCH as f64
    }
}

/// Our route. Its time includes the check of each pose, and a refused pose answers NaN.
fn ours<V: Dimension>(task: &Task<V>) -> Result<Route> {
    let (a, b) = (task.a.shape()?, task.b.shape()?);
    // A macro, so that each query is compiled into a loop of its own.
    macro_rules! route {
        (|$a:ident, $b:ident, $motion:pat_param| $answer:expr) => {
            Route::each("jostle", task.samples.clone(), move |sample| {
                let (Ok($a), Ok($b)) = (a.at(sample.a), b.at(sample.b)) else { return f32::NAN };
                let $motion = sample.motion;
                $answer
            })
        };
    }
    let mut manifolds = Vec::new();
    Ok(match task.query {
        Query::Overlap => route!(|a, b, _| if a.overlaps(&b) { 0.0 } else { MISS }),
        Query::Distance => route!(|a, b, _| black_box(a.distance(&b)).distance()),
        Query::Contact => {
            route!(|a, b, _| black_box(a.contact(&b, 0.0)).map_or(MISS, |found| found.distance()))
        }
        Query::Manifolds => route!(|a, b, _| {
            manifolds.clear();
            a.manifolds(&b, crate::MARGIN, &mut manifolds);
            black_box(&manifolds).iter().map(|found| found.distance()).fold(MISS, f32::min)
        }),
        Query::Cast => route!(|a, b, motion| {
            let share = |hit: jostle::Hit<V>| hit.distance() / motion.to_vec3().length();
            black_box(b.cast_shape(motion, &a)).map_or(f32::NAN, |hit| hit.map_or(MISS, share))
        }),
        Query::Ray => {
            let ray = |s: &Sample<V>| Ray::between(s.b.position(), s.b.position() + s.motion);
            let rays = task.samples.iter().map(ray).collect::<jostle::Result<_>>()?;
            Route::batched("jostle", rays, move |rays, answers| {
                let Ok(a) = a.at(V::default()) else { return answers.fill(f32::NAN) };
                for (ray, answer) in rays.iter().zip(answers) {
                    let hit = black_box(a.cast_ray(ray));
                    *answer = hit.map_or(MISS, |hit| hit.distance() / ray.max_distance());
                }
            })
        }
    })
}

fn compare<V: Dimension>(run: &mut Run, task: &Task<V>, peers: &[Peer<V>]) -> Result<()> {
    let (mut ours, mut answers) = (ours(task)?, vec![f32::NAN; SAMPLES]);
    let mut routes = Vec::new();
    for peer in peers {
        routes.extend(peer(task)?.into_iter().map(|route| (route, answers.clone())));
    }
    let mut start = 0;
    while run.next_frame(WARM_UP, FRAMES) {
        run.ours_took(ours.time(start..start + BATCH, &mut answers));
        for (route, answers) in &mut routes {
            run.peer_took(route.name, route.time(start..start + BATCH, answers));
        }
        start = (start + BATCH) % SAMPLES;
    }

    let found = answers.iter().filter(|&&answer| match task.query {
        Query::Distance => answer == 0.0,
        _ => answer < MISS,
    });
    run.note = format!("{} of {SAMPLES} touch", found.count());
    for (route, theirs) in &routes {
        let agrees = |&i: &usize| task.agrees(i, [answers[i], theirs[i]], route.rounding);
        let differ = SAMPLES - (0..SAMPLES).filter(agrees).count();
        if differ > 0 {
            run.note += &format!(", {differ} differ with {}", route.name);
        }
        ensure!(differ <= MOST_DISAGREEMENTS, "{}", run.note);
    }
    Ok(())
}

impl<V: Dimension> Task<V> {
    fn agrees(&self, sample: usize, answers: [f32; 2], rounding: f32) -> bool {
        let [ours, theirs] = answers.map(|answer| match self.query {
            Query::Cast | Query::Ray => answer * self.samples[sample].motion.to_vec3().length(),
            // A pair at the edge of the margin may fall on either side of it.
            Query::Manifolds if answer > crate::MARGIN => crate::MARGIN,
            _ => answer,
        });
        ours == theirs || (ours - theirs).abs() <= TOLERANCE + rounding
    }
}
