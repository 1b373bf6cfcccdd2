//! Shapes from lists in double precision, each about an origin of its own.

use std::sync::Arc;

use jostle::glam::{DVec3, Vec2, Vec3};
use jostle::{Shape, Shape2, Shape3};

use crate::arrays::Array;
use crate::dimension::Dimension;
use crate::error::Result;
use crate::model::Model;
use crate::origin::{Recentred, is_spoiled, origin_of, too_spread};

pub fn hull<V: Dimension>(points: &[DVec3], max_corners: Option<usize>) -> Result<Arc<Model<V>>> {
    let Recentred { origin, points, .. } = Recentred::new(points);
    let shape = match max_corners {
        Some(most) => Shape::enclosing_hull(&points, most)?,
        None => Shape::convex_hull(&points)?,
    };
    Ok(Model::about(shape, origin))
}

pub fn polygon(outline: &[DVec3], holes: &[Vec<DVec3>]) -> Result<Arc<Model<Vec2>>> {
    let Recentred { origin, points, .. } = line(Recentred::new(outline), outline)?;
    let holes = holes.iter().map(|hole| Ok(line(Recentred::about(origin, hole), hole)?.points));
    Ok(Model::about(Shape2::polygon(&points, &holes.collect::<Result<Vec<_>>>()?)?, origin))
}

pub fn polyline(points: &[DVec3], is_closed: bool) -> Result<Arc<Model<Vec2>>> {
    let Recentred { origin, points, .. } = line(Recentred::new(points), points)?;
    Ok(Model::about(Shape2::polyline(&points, is_closed)?, origin))
}

fn line(recentred: Recentred<Vec2>, points: &[DVec3]) -> Result<Recentred<Vec2>> {
    recentred.check_edges(points, (1..points.len()).map(|end| [end - 1, end]))?;
    Ok(recentred)
}

pub fn height_field(heights: &[f64], columns: usize, spacing: DVec3) -> Result<Arc<Model<Vec3>>> {
    let present = heights.iter().filter(|height| !height.is_nan());
    let width = spacing.x * columns as f64;
    let level = origin_of(present.clone().map(|height| (DVec3::Y * height, width))).y;
    let errors =
        present.map(|height| (f64::from((height - level) as f32) - (height - level)).abs());
    let rounding = errors.fold(0.0, f64::max);
    let cell = spacing.truncate().min_element();
    if is_spoiled(rounding, cell) {
        return Err(too_spread("a height", rounding, cell));
    }
    let narrow = |height: &f64| (!height.is_nan()).then_some((height - level) as f32);
    let rows: Vec<Vec<_>> =
        heights.chunks(columns).map(|row| row.iter().map(narrow).collect()).collect();
    Ok(Model::about(Shape3::height_field(&rows, Vec2::narrow(spacing))?, DVec3::Y * level))
}

pub fn read_cells<V: Dimension>(cells: &Array) -> Result<Vec<DVec3>> {
    let read =
        |cell: &[i64]| Ok(V::wide_from(&[cell[0], cell[1], cell[V::DIM - 1]].map(|it| it as f64)));
    cells.column(&[V::DIM], read)?.list()
}

/// A cell that is too far from the rest for an `i32` is still far enough for the library to refuse.
pub fn voxels<V: Dimension>(cells: &[DVec3], size: f64) -> Result<Arc<Model<V>>> {
    let first = origin_of(cells.iter().map(|&cell| (cell, 1.0)));
    let cells: Vec<_> = cells.iter().map(|cell| V::cell((cell - first).as_ivec3())).collect();
    Ok(Model::about(Shape::voxels(&cells, size as f32)?, first * size))
}
