//! The places at which a ray passes through a shape's surface, from outside or from inside.

use glam::DVec3;

use super::{Hit, Ray};
use crate::math::{Vector, compiled_once};
use crate::query::Posed;
use crate::query::parts::Part;
use crate::query::raycast::{Crossing, Line};
use crate::shape::{Composite, PartGeometry};

impl<V: Vector> Posed<'_, V> {
    /// Where the ray first meets the shape's surface. Unlike [`cast_ray`](Self::cast_ray), a ray
    /// that starts inside goes on to where it comes out. It is the first of the
    /// [`ray_crossings`](Self::ray_crossings).
    ///
    /// ```
    /// use jostle::{Ray, Shape3, glam::Vec3};
    ///
    /// let (room, ray) = (Shape3::cuboid(Vec3::ONE)?, Ray::new(Vec3::ZERO, Vec3::X, 9.0)?);
    /// let wall = room.at(Vec3::ZERO)?.cast_ray_at_surface(&ray).unwrap();
    /// assert_eq!((wall.distance(), wall.normal()), (1.0, Vec3::X));
    /// # Ok::<(), jostle::Error>(())
    /// ```
    #[doc(alias = "hollow")]
    pub fn cast_ray_at_surface(&self, ray: &Ray<V>) -> Option<Hit<V>> {
        compiled_once!(V, fn(&Posed<V>, &Ray<V>) -> Option<Hit<V>>, |posed, ray| {
            let (line, shape) = posed.line(ray);
            if shape.composite().is_some_and(|whole| whole.is_closed()) {
                return first_triangle(line, &shape).map(|found| Hit::on_ray(ray, &found));
            }
            match posed.cast_ray(ray) {
                Some(hit) if hit.distance() == 0.0 => posed.ray_crossings(ray).first().copied(),
                hit => hit,
            }
        })(self, ray)
    }

    /// Every place where the ray passes into or out of the shape, nearest first.
    ///
    /// Convex parts that touch count as one solid. Each triangle or segment outside them counts
    /// once, and so does an edge between two. A normal points out of a solid, and otherwise against
    /// the ray. The ground of a height field has no floor to pass through.
    ///
    /// ```
    /// use jostle::{Ray, Shape2, glam::Vec2};
    ///
    /// let brick = Shape2::cuboid(Vec2::ONE)?;
    /// let wall = Shape2::compound([0.0, 2.0, 9.0].map(|x| (brick.clone(), Vec2::X * x)))?;
    /// let hits = wall.at(Vec2::ZERO)?.ray_crossings(&Ray::new(Vec2::ZERO, Vec2::X, 99.0)?);
    /// assert_eq!(hits.iter().map(|hit| hit.distance()).collect::<Vec<_>>(), [3.0, 8.0, 10.0]);
    /// # Ok::<(), jostle::Error>(())
    /// ```
    #[doc(alias = "all_hits", alias = "intersects_location")]
    pub fn ray_crossings(&self, ray: &Ray<V>) -> Vec<Hit<V>> {
        compiled_once!(V, fn(&Posed<V>, &Ray<V>) -> Vec<Hit<V>>, |posed, ray| {
            let (line, shape) = posed.line(ray);
            let mut found = Crossings::default();
            found.gather(line, &shape);
            let crossings = found.in_order(shape.weld());
            let reached = crossings.iter().filter(|crossing| crossing.distance <= line.length);
            reached.map(|crossing| Hit::on_ray(ray, crossing)).collect()
        })(self, ray)
    }
}

/// The first triangle of a solid mesh that the line passes through, from either side.
fn first_triangle(line: Line, mesh: &Part) -> Option<Crossing> {
    let mut local = line.in_frame(&mesh.frame);
    let mut best = None::<Crossing>;
    mesh.composite()?.on_ray(local.origin, local.direction, local.length, &mut |part, index, _| {
        if let PartGeometry::Triangle { corners, .. } = part
            && let Some(found) = local.through_triangle(mesh, corners, index)
            && found.is_before(best)
        {
            best = Some(found);
            local.length = found.distance;
        }
        local.length
    });
    best
}

/// The stretch of a ray that is in a convex part, or in several that touch.
struct Stretch {
    /// `None` if the ray starts inside.
    entry: Option<Crossing>,
    /// It is infinitely far if the ray stays in.
    exit: Crossing,
}

impl Stretch {
    fn start(&self) -> f64 {
        self.entry.map_or(f64::NEG_INFINITY, |entry| entry.distance)
    }
}

/// A crossing of a triangle or a segment.
struct ThinCrossing {
    crossing: Crossing,
    /// Whether the ray meets its front.
    is_frontal: bool,
}

/// All that a ray passes through, in no order.
#[derive(Default)]
struct Crossings {
    stretches: Vec<Stretch>,
    thin: Vec<ThinCrossing>,
}

impl Crossings {
    fn gather(&mut self, line: Line, shape: &Part) {
        let Some(whole) = shape.composite() else { return self.add_part(line, shape) };
        let local = line.in_frame(&shape.frame);
        whole.on_ray(local.origin, local.direction, line.length, &mut |part, index, _| {
            match part {
                PartGeometry::Triangle { corners, .. } | PartGeometry::Wall { corners, .. } => {
                    if let Some(crossing) = local.through_triangle(shape, corners, index) {
                        self.add_triangle(line, whole, crossing);
                    }
                }
                _ => self.gather(line, &shape.part(part, index)),
            }
            line.length
        });
    }

    /// `crossing` has the normal of the triangle's front.
    fn add_triangle(&mut self, line: Line, whole: &Composite, mut crossing: Crossing) {
        let is_frontal = crossing.outward.dot(line.direction) <= 0.0;
        if !is_frontal && !whole.is_solid() {
            if whole.is_one_sided() {
                return;
            }
            crossing.outward = -crossing.outward + 0.0;
        }
        self.thin.push(ThinCrossing { crossing, is_frontal });
    }

    fn add_part(&mut self, line: Line, part: &Part) {
        let Some(entry) = line.enter(part) else { return };
        if part.is_thin() {
            let is_frontal = part.frame.vector(DVec3::Y).dot(line.direction) <= 0.0;
            self.thin.push(ThinCrossing { crossing: entry, is_frontal });
            return;
        }
        let exit = line.leave(part).filter(|exit| exit.distance > entry.distance).unwrap_or(entry);
        let backward = Line { direction: -line.direction, ..line };
        let starts_inside = entry.distance == 0.0
            && backward.leave(part).is_some_and(|behind| behind.distance > part.weld());
        self.stretches.push(Stretch { entry: (!starts_inside).then_some(entry), exit });
    }

    /// The crossings, nearest first. Those that are within `weld` of each other count as one.
    fn in_order(mut self, weld: f64) -> Vec<Crossing> {
        self.join_stretches(weld);
        let mut crossings = Vec::new();
        for stretch in &self.stretches {
            if let Some(entry) = stretch.entry {
                crossings.push(entry);
            }
            if stretch.exit.distance > stretch.start() + weld && stretch.exit.distance.is_finite() {
                crossings.push(stretch.exit);
            }
        }

        self.thin.sort_by(|ThinCrossing { crossing: p, .. }, ThinCrossing { crossing: q, .. }| {
            p.distance.total_cmp(&q.distance).then(p.id.cmp(&q.id))
        });
        let mut last_by_side = [f64::NEG_INFINITY; 2];
        for &ThinCrossing { crossing, is_frontal } in &self.thin {
            let last = &mut last_by_side[usize::from(is_frontal)];
            if crossing.distance > *last + weld && !self.is_in_stretch(crossing.distance, weld) {
                crossings.push(crossing);
            }
            *last = crossing.distance;
        }
        crossings.sort_by(|p, q| p.distance.total_cmp(&q.distance));
        crossings
    }

    /// Sorts the stretches, and makes one of those that touch.
    fn join_stretches(&mut self, weld: f64) {
        self.stretches
            .sort_by(|p, q| p.start().total_cmp(&q.start()).then(p.exit.id.cmp(&q.exit.id)));
        self.stretches.dedup_by(|next, last| {
            let is_joined = next.start() <= last.exit.distance + weld;
            if is_joined && next.exit.distance > last.exit.distance {
                last.exit = next.exit;
            }
            is_joined
        });
    }

    /// Whether the ray is in a convex part at this distance. The stretches must have been joined.
    fn is_in_stretch(&self, distance: f64, weld: f64) -> bool {
        let begun = self.stretches.partition_point(|stretch| stretch.start() - weld <= distance);
        self.stretches[..begun]
            .last()
            .is_some_and(|stretch| distance <= stretch.exit.distance + weld)
    }
}
