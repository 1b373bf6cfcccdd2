//! The places at which a ray passes through a shape's surface, from outside or from inside.

use glam::DVec3;

use super::{Hit, Ray};
use crate::math::{Vector, compiled_once};
use crate::query::Posed;
use crate::query::parts::Part;
use crate::query::raycast::{Crossing, Line};
use crate::shape::PartGeometry;

impl<V: Vector> Posed<'_, V> {
    /// Where the ray first meets the shape's surface. Unlike [`cast_ray`](Self::cast_ray), a ray that
    /// starts inside goes on to where it comes out. It is the first of the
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
    /// Convex parts that touch count as one solid. Each triangle or segment outside them counts once,
    /// and so does an edge between two. A normal points out of a solid, and otherwise against the ray.
    /// The ground of a height field has no floor to pass through.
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
            let mut found = Found::default();
            found.gather(line, &shape);
            let crossings = found.in_order(shape.weld());
            let reached = crossings.iter().filter(|crossing| crossing.distance <= line.length);
            reached.map(|crossing| Hit::on_ray(ray, crossing)).collect()
        })(self, ray)
    }
}

fn in_frame_of(line: Line, shape: &Part) -> Line {
    let origin = shape.frame.local_point(line.origin);
    Line { origin, direction: shape.frame.local_vector(line.direction), ..line }
}

/// Of a solid mesh, from either side.
fn first_triangle(line: Line, mesh: &Part) -> Option<Crossing> {
    let mut local = in_frame_of(line, mesh);
    let mut best = None::<Crossing>;
    mesh.composite()?.on_ray(local.origin, local.direction, local.length, &mut |part, index, _| {
        if let PartGeometry::Triangle { corners, .. } = part
            && let Some(found) = local.through_triangle(mesh, corners, index)
            && best.is_none_or(|best| (found.distance, found.id) < (best.distance, best.id))
        {
            best = Some(found);
            local.length = found.distance;
        }
        local.length
    });
    best
}

/// The part of a ray that is in a convex leaf, or in several that touch.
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

#[derive(Default)]
struct Found {
    stretches: Vec<Stretch>,
    /// Of triangles and segments, each with whether the ray meets its front.
    thin: Vec<(Crossing, bool)>,
}

impl Found {
    fn gather(&mut self, line: Line, shape: &Part) {
        let Some(whole) = shape.composite() else { return self.add_leaf(line, shape) };
        let local = in_frame_of(line, shape);
        whole.on_ray(local.origin, local.direction, line.length, &mut |part, index, _| {
            match part {
                PartGeometry::Triangle { corners, .. } | PartGeometry::Wall { corners, .. } => {
                    if let Some(found) = local.through_triangle(shape, corners, index) {
                        let is_frontal = found.outward.dot(line.direction) <= 0.0;
                        let sign = if is_frontal || whole.is_solid() { 1.0 } else { -1.0 };
                        if is_frontal || whole.is_solid() || !whole.is_one_sided() {
                            let outward = found.outward * sign + 0.0;
                            self.thin.push((Crossing { outward, ..found }, is_frontal));
                        }
                    }
                }
                _ => self.gather(line, &shape.part(part, index)),
            }
            line.length
        });
    }

    fn add_leaf(&mut self, line: Line, leaf: &Part) {
        let Some(entry) = line.enter(leaf) else { return };
        if leaf.is_thin() {
            let is_frontal = leaf.frame.vector(DVec3::Y).dot(line.direction) <= 0.0;
            return self.thin.push((entry, is_frontal));
        }
        let exit = line.leave(leaf).filter(|exit| exit.distance > entry.distance).unwrap_or(entry);
        let backward = Line { direction: -line.direction, ..line };
        let starts_inside = entry.distance == 0.0
            && backward.leave(leaf).is_some_and(|behind| behind.distance > leaf.weld());
        self.stretches.push(Stretch { entry: (!starts_inside).then_some(entry), exit });
    }

    /// Crossings that are within `weld` of each other are in one place.
    fn in_order(mut self, weld: f64) -> Vec<Crossing> {
        self.stretches
            .sort_by(|p, q| p.start().total_cmp(&q.start()).then(p.exit.id.cmp(&q.exit.id)));
        self.stretches.dedup_by(|next, last| {
            let is_joined = next.start() <= last.exit.distance + weld;
            if is_joined && next.exit.distance > last.exit.distance {
                last.exit = next.exit;
            }
            is_joined
        });
        let mut crossings = Vec::new();
        for stretch in &self.stretches {
            crossings.extend(stretch.entry);
            if stretch.exit.distance > stretch.start() + weld && stretch.exit.distance.is_finite() {
                crossings.push(stretch.exit);
            }
        }

        self.thin.sort_by(|(p, _), (q, _)| p.distance.total_cmp(&q.distance).then(p.id.cmp(&q.id)));
        let mut last_by_side = [f64::NEG_INFINITY; 2];
        for (crossing, is_frontal) in self.thin {
            let last =
                std::mem::replace(&mut last_by_side[usize::from(is_frontal)], crossing.distance);
            let begun = self.stretches.partition_point(|it| it.start() - weld <= crossing.distance);
            let is_buried = self.stretches[..begun]
                .last()
                .is_some_and(|stretch| crossing.distance <= stretch.exit.distance + weld);
            if crossing.distance > last + weld && !is_buried {
                crossings.push(crossing);
            }
        }
        crossings.sort_by(|p, q| p.distance.total_cmp(&q.distance));
        crossings
    }
}
