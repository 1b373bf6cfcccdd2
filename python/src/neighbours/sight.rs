//! What each query sees, exactly and as an agent of the library that sees no less.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use jostle::Agent;
use jostle::glam::DVec3;

use crate::arrays::{Array, Object};
use crate::columns::{Column, Stretched, broadcast};
use crate::dimension::Dimension;
use crate::error::{Result, invalid};
use crate::search_frame::{SearchFrame, padded};

/// The library errs by less than this fraction of a distance or a period.
const DISTANCE_TOLERANCE: f64 = 4e-6;

/// The library takes shorter distances as 0.
const SHORTEST: f64 = 2e-18;

/// In radians. It is more than the library's tolerance in the cosine can turn the edge of a view.
const ANGLE_TOLERANCE: f64 = 3e-3;

/// A point on the edge of a view is seen, although the cosine of π / 2 is not quite 0.
const COSINE_ROUNDING: f64 = 1e-14;

pub struct Arguments<'a, 'py> {
    pub queries: Option<&'a Object<'py>>,
    pub radius: Option<&'a Object<'py>>,
    pub headings: Option<&'a Object<'py>>,
    pub field_of_view: Option<&'a Object<'py>>,
}

pub struct Question {
    /// `None` if the points ask.
    queries: Option<Column<DVec3>>,
    radii: Column<f64>,
    headings: Column<DVec3>,
    angles: Column<f64>,
}

impl Question {
    pub fn read<V: Dimension>(arguments: Arguments) -> Result<Self> {
        let Arguments { queries, radius, headings, field_of_view } = arguments;
        if headings.is_some() != field_of_view.is_some() {
            return Err(invalid("give both headings and field_of_view, or neither"));
        }
        Ok(Self {
            queries: queries.map(|it| Array::new("queries", it)?.vectors::<V>()).transpose()?,
            radii: Array::read_or("radius", radius, f64::INFINITY, Array::scalars)?,
            headings: Array::read_or("headings", headings, DVec3::ZERO, Array::vectors::<V>)?,
            angles: Array::read_or("field_of_view", field_of_view, TAU, Array::scalars)?,
        })
    }

    pub fn among(self, points: &Arc<Column<DVec3>>, frame: SearchFrame) -> Result<Sights> {
        let are_points = self.queries.is_none();
        let queries = self.queries.map_or_else(|| points.clone(), Arc::new);
        let outlines = [
            queries.outline(),
            self.radii.outline(),
            self.headings.outline(),
            self.angles.outline(),
        ];
        let mut shape = broadcast(&outlines)?;
        if are_points && shape != points.shape {
            return Err(invalid("with no queries, give one value or one for each point"));
        }
        if shape.is_empty() {
            shape.push(1);
        }
        Ok(Sights {
            queries: Stretched::new(queries, &shape),
            radii: Stretched::new(self.radii, &shape),
            headings: Stretched::new(self.headings, &shape),
            angles: Stretched::new(self.angles, &shape),
            shape,
            are_points,
            frame,
        })
    }
}

pub struct Sights {
    pub shape: Vec<usize>,
    queries: Stretched<DVec3>,
    radii: Stretched<f64>,
    headings: Stretched<DVec3>,
    angles: Stretched<f64>,
    are_points: bool,
    frame: SearchFrame,
}

impl Sights {
    pub fn rows(&self) -> usize {
        self.shape.iter().product()
    }

    #[inline]
    pub fn get(&self, row: usize) -> Sight<'_> {
        let position = *self.queries.get(row);
        let local = self.frame.local(position);
        let rounding = 2.0 * self.frame.padding(local).element_sum()
            + DISTANCE_TOLERANCE * self.frame.period.element_sum()
            + SHORTEST;
        let heading = *self.headings.get(row);
        let angle = *self.angles.get(row);
        Sight {
            frame: &self.frame,
            position,
            local,
            radius: *self.radii.get(row),
            view: (heading != DVec3::ZERO || angle.is_nan() || angle < 0.0)
                .then(|| View::new(heading, angle)),
            rounding,
            own_index: self.are_points.then_some(row as u32),
        }
    }
}

struct View {
    heading: DVec3,
    half_angle: f64,
    least_cosine: f64,
}

impl View {
    fn new(heading: DVec3, angle: f64) -> Self {
        let half_angle = (angle / 2.0).min(PI);
        Self {
            // One that is not finite is kept, for the library to refuse.
            heading: heading.try_normalize().unwrap_or(heading),
            half_angle: if angle.is_nan() { angle } else { half_angle },
            least_cosine: half_angle.cos() - COSINE_ROUNDING,
        }
    }
}

pub struct Sight<'a> {
    frame: &'a SearchFrame,
    position: DVec3,
    local: DVec3,
    radius: f64,
    view: Option<View>,
    /// How far rounding may move a point that is next to it.
    rounding: f64,
    own_index: Option<u32>,
}

impl Sight<'_> {
    #[inline]
    pub fn squared_distance(&self, point: DVec3) -> f64 {
        self.frame.offset(self.position, point).length_squared()
    }

    /// The square of the distance, if it sees the point.
    #[inline]
    pub fn sees(&self, point: DVec3) -> Option<f64> {
        let offset = self.frame.offset(self.position, point);
        let squared = offset.length_squared();
        let is_ahead = |view: &View| offset.dot(view.heading) >= view.least_cosine * squared.sqrt();
        (squared <= self.radius * self.radius && self.view.as_ref().is_none_or(is_ahead))
            .then_some(squared)
    }

    /// How far the agent stands behind it, so that its view holds every point that rounding has moved.
    #[inline]
    fn setback(&self) -> f64 {
        match &self.view {
            Some(view) if (0.0..PI - 2.0 * ANGLE_TOLERANCE).contains(&view.half_angle) => {
                self.rounding / (view.half_angle + ANGLE_TOLERANCE).sin()
            }
            _ => 0.0,
        }
    }

    /// How far the agent's measure of this distance may be from the truth.
    #[inline]
    pub fn error(&self, distance: f64) -> f64 {
        self.rounding + self.setback() + DISTANCE_TOLERANCE * distance
    }

    #[inline]
    pub fn agent<V: Dimension>(&self) -> Agent<V> {
        let radius = padded(self.radius, self.error(self.radius));
        let agent = match &self.view {
            None => Agent::new(V::narrow(self.local), radius),
            Some(View { heading, half_angle, .. }) => {
                let setback = self.setback();
                let position =
                    if heading.is_finite() { self.local - heading * setback } else { self.local };
                let half_angle = match *half_angle {
                    angle if setback > 0.0 => angle + ANGLE_TOLERANCE,
                    angle if angle >= 0.0 => TAU,
                    bad => bad,
                };
                Agent::new(V::narrow(position), radius)
                    .facing(V::narrow(*heading), 2.0 * half_angle as f32)
            }
        };
        self.own_index.map_or(agent, |index| agent.excluding(index))
    }
}
