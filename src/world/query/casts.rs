//! Rays and shape casts.
//!
//! Each body on the way is cast at alone. Only a hit that is returned is then found again with the
//! static bodies beside it, which may give it the normal of their surface, or let a sliding shape pass.

use super::search::Path;
use super::{Best, Query, box_of};
use crate::error::Result;
use crate::math::tolerance::{CAST_BACK_OFF, WELD};
use crate::math::{Aabb, Aabb3, DAabb, Vector, check_point, compiled_once, widen};
use crate::query::{CastOptions, Hit, Joined, Posed, Ray};
use crate::world::BodyId;

/// A hit on one image of a body, as if that stood alone.
#[derive(Clone, Copy)]
struct LoneHit<'a, V: Vector> {
    body: BodyId,
    target: Posed<'a, V>,
    hit: Hit<V>,
}

/// A shape cast whose motion and options have been checked.
struct ShapeCast<'s, V: Vector> {
    shape: &'s Posed<'s, V>,
    motion: V,
    options: CastOptions,
    /// The box about the shape and its skin, before it moves.
    start: Aabb3,
}

/// Which bodies of the surface a shape's hit is found again with.
#[derive(Clone, Copy, PartialEq)]
enum Neighbourhood {
    /// All that the shape is near.
    OfShape,
    /// Those of them that are also next to the target, which are few however large the shape is.
    OfTarget,
}

impl<'a, V: Vector> Query<'a, V> {
    /// The first body that the ray hits.
    pub fn cast_ray(&self, ray: &Ray<V>) -> Option<(BodyId, Hit<V>)> {
        compiled_once!(V, fn(&Query<V>, &Ray<V>) -> Option<(BodyId, Hit<V>)>, |query, ray| {
            let query = query.in_space_of(ray);
            let mut best = Best::within(f32::INFINITY);
            query.along_ray(ray, |lone| best.offer(lone.body, lone.hit.distance(), lone));
            best.found.map(|(_, lone)| query.joined_ray_hit(ray, &lone))
        })(self, ray)
    }

    /// Any one body that the ray hits, which is quicker to find than the first.
    pub fn cast_ray_any(&self, ray: &Ray<V>) -> Option<(BodyId, Hit<V>)> {
        compiled_once!(V, fn(&Query<V>, &Ray<V>) -> Option<(BodyId, Hit<V>)>, |query, ray| {
            let query = query.in_space_of(ray);
            let mut found = None;
            query.along_ray(ray, |lone| {
                found = Some(lone);
                -1.0
            });
            found.map(|lone| query.joined_ray_hit(ray, &lone))
        })(self, ray)
    }

    /// The first hit on every body that the ray hits, nearest first.
    pub fn cast_ray_all(&self, ray: &Ray<V>) -> Vec<(BodyId, Hit<V>)> {
        compiled_once!(V, fn(&Query<V>, &Ray<V>) -> Vec<(BodyId, Hit<V>)>, |query, ray| {
            let query = query.in_space_of(ray);
            let mut hits = Vec::new();
            query.along_ray(ray, |lone| {
                hits.push(query.joined_ray_hit(ray, &lone));
                f32::INFINITY
            });
            query.nearest_first(hits)
        })(self, ray)
    }

    /// The first body that `shape` touches as it moves by `motion`; see [`Posed::cast_shape`].
    ///
    /// # Errors
    /// If `motion` is not finite, or is beyond 1e17 or 64 periods.
    pub fn cast_shape(&self, shape: &Posed<'_, V>, motion: V) -> Result<Option<(BodyId, Hit<V>)>> {
        self.cast_shape_with(shape, motion, CastOptions::default())
    }

    /// [`Self::cast_shape`] with a skin, or sliding.
    ///
    /// # Errors
    /// Also if the skin is not from 0 to 1e17.
    pub fn cast_shape_with(
        &self,
        shape: &Posed<'_, V>,
        motion: V,
        options: CastOptions,
    ) -> Result<Option<(BodyId, Hit<V>)>> {
        compiled_once!(
            V,
            fn(&Query<V>, &Posed<V>, V, CastOptions) -> Result<Option<(BodyId, Hit<V>)>>,
            |query, shape, motion, options| {
                let cast = query.checked_cast(shape, motion, options)?;
                let mut best = Best::within(f32::INFINITY);
                query.along_cast(&cast, |lone| best.offer(lone.body, lone.hit.distance(), lone));
                let Some((body, lone)) = best.found else { return Ok(None) };
                Ok(match query.joined_shape_hit(&cast, &lone, Neighbourhood::OfShape) {
                    Some(hit) if hit.distance() <= lone.hit.distance() => Some((body, hit)),
                    _ => query.first_hit_past_seams(&cast),
                })
            }
        )(self, shape, motion, options)
    }

    /// The first hit on every body that `shape` touches as it moves by `motion`, nearest first.
    ///
    /// # Errors
    /// As [`Self::cast_shape_with`].
    pub fn cast_shape_all(
        &self,
        shape: &Posed<'_, V>,
        motion: V,
        options: CastOptions,
    ) -> Result<Vec<(BodyId, Hit<V>)>> {
        compiled_once!(
            V,
            fn(&Query<V>, &Posed<V>, V, CastOptions) -> Result<Vec<(BodyId, Hit<V>)>>,
            |query, shape, motion, options| {
                let cast = query.checked_cast(shape, motion, options)?;
                let lone_hits = query.lone_hits(&cast);
                let joined = lone_hits.iter().enumerate().filter_map(|(rank, lone)| {
                    // The first hit must be that of `cast_shape`, and a sliding shape may rest on
                    // any body.
                    let needs_all = rank == 0 || options.is_sliding;
                    let around =
                        if needs_all { Neighbourhood::OfShape } else { Neighbourhood::OfTarget };
                    Some((lone.body, query.joined_shape_hit(&cast, lone, around)?))
                });
                Ok(query.nearest_first(joined.collect()))
            }
        )(self, shape, motion, options)
    }

    fn in_space_of(&self, ray: &Ray<V>) -> Self {
        self.with_space(ray.space().or(self.space.get()))
    }

    /// `visit` returns the distance that is still of interest, and a negative one to stop.
    #[inline]
    fn along_ray(&self, ray: &Ray<V>, mut visit: impl FnMut(LoneHit<'a, V>) -> f32) {
        let start = Aabb::new(ray.origin(), ray.origin()).to_3d();
        let mut limit = ray.max_distance();
        self.along(Path { start, motion: ray.direction().to_vec3() }, limit, |body, target| {
            if let Some(hit) = target.ray_hit(ray, None) {
                limit = limit.min(visit(LoneHit { body, target, hit }));
            }
            limit
        });
    }

    /// Finds a lone hit again with the static bodies beside its target, if it is near a seam.
    fn joined_ray_hit(&self, ray: &Ray<V>, lone: &LoneHit<'a, V>) -> (BodyId, Hit<V>) {
        let LoneHit { body, target, hit } = *lone;
        let point = DAabb::of([widen(hit.point())]);
        if !self.has_seam_in(lone, point) {
            return (body, hit);
        }
        let neighbours = |region: Aabb3| self.neighbours_in(body, region);
        let joined: Joined<'_, 'a, V> = Some(&neighbours);
        (body, target.ray_hit(ray, joined).unwrap_or(hit))
    }

    fn checked_cast<'s>(
        &self,
        shape: &'s Posed<'s, V>,
        motion: V,
        options: CastOptions,
    ) -> Result<ShapeCast<'s, V>> {
        check_point("motion", motion)?;
        self.period().check_motion(motion)?;
        Ok(ShapeCast { shape, motion, options, start: box_of(shape, options.checked_skin()?) })
    }

    /// `visit` returns the distance that is still of interest.
    fn along_cast(&self, cast: &ShapeCast<'_, V>, mut visit: impl FnMut(LoneHit<'a, V>) -> f32) {
        let length = widen(cast.motion).length();
        let mut max_fraction = 1.0;
        self.along(
            Path { start: cast.start, motion: cast.motion.to_vec3() },
            max_fraction,
            |body, target| {
                if let Some(hit) = target.hit_by(cast.shape, cast.motion, cast.options, None) {
                    let distance = visit(LoneHit { body, target, hit });
                    // A move of no length divides to NaN, which `min` drops.
                    max_fraction = ((f64::from(distance) / length) as f32).next_up().min(1.0);
                }
                max_fraction
            },
        );
    }

    /// Every lone hit of a cast, nearest first. Hits that tie are in order of body.
    fn lone_hits(&self, cast: &ShapeCast<'_, V>) -> Vec<LoneHit<'a, V>> {
        let mut hits = Vec::new();
        self.along_cast(cast, |lone| {
            hits.push(lone);
            f32::INFINITY
        });
        hits.sort_by(|a, b| {
            a.hit.distance().total_cmp(&b.hit.distance()).then(a.body.cmp(&b.body))
        });
        hits
    }

    /// The first hit of a sliding shape whose first lone hit was a seam. The surface can put a hit
    /// off but never bring it forward, so the search ends at the first lone hit that is beyond a
    /// real one.
    fn first_hit_past_seams(&self, cast: &ShapeCast<'_, V>) -> Option<(BodyId, Hit<V>)> {
        let mut best = Best::within(f32::INFINITY);
        for lone in self.lone_hits(cast) {
            if !best.would_take(lone.body, lone.hit.distance()) {
                break;
            }
            if let Some(hit) = self.joined_shape_hit(cast, &lone, Neighbourhood::OfShape) {
                best.offer(lone.body, hit.distance(), hit);
            }
        }
        best.found
    }

    /// Finds a lone hit again with the static bodies beside its target. A sliding shape may then pass.
    fn joined_shape_hit(
        &self,
        cast: &ShapeCast<'_, V>,
        lone: &LoneHit<'a, V>,
        around: Neighbourhood,
    ) -> Option<Hit<V>> {
        if !self.is_joined(lone.body) {
            return Some(lone.hit);
        }
        let target_box = (around == Neighbourhood::OfTarget)
            .then(|| welded(widened(box_of(&lone.target, 0.0)), &lone.target));
        let clipped = |region: Aabb3| target_box.map_or(region, |bounds| clamped(region, bounds));

        let travel = widen(cast.motion).normalize_or_zero() * f64::from(lone.hit.distance());
        let start = widened(cast.start);
        let at_hit = DAabb { min: start.min + travel, max: start.max + travel };
        let has_seam = self.has_seam_in(lone, widened(clipped(at_hit.outward())))
            || (cast.options.is_sliding && self.has_seam_in(lone, start));
        if !has_seam {
            return Some(lone.hit);
        }
        let neighbours = |region: Aabb3| self.neighbours_in(lone.body, clipped(region));
        lone.target.hit_by(cast.shape, cast.motion, cast.options, Some(&neighbours))
    }

    fn is_joined(&self, body: BodyId) -> bool {
        self.is_seamless && self.bodies.is_in_static_surface(body.index)
    }

    /// Whether the body that was hit may meet another of the surface in a box.
    fn has_seam_in(&self, lone: &LoneHit<'a, V>, region: DAabb) -> bool {
        let is_neighbour = |other: BodyId| other != lone.body && self.is_joined(other);
        self.is_joined(lone.body) && self.any_static(welded(region, &lone.target), is_neighbour)
    }

    /// The other bodies of the surface whose bounds meet a box.
    fn neighbours_in(&self, target: BodyId, region: Aabb3) -> Vec<Posed<'a, V>> {
        let others = self.near(region).filter(|&(body, _)| body != target && self.is_joined(body));
        others.map(|(_, posed)| posed).collect()
    }

    /// Leaves each body its first hit, and puts those in order.
    fn nearest_first(&self, mut hits: Vec<(BodyId, Hit<V>)>) -> Vec<(BodyId, Hit<V>)> {
        hits.sort_by(|(a, hit_a), (b, hit_b)| {
            hit_a.distance().total_cmp(&hit_b.distance()).then(a.cmp(b))
        });
        if !self.period().is_open() {
            let mut seen = std::collections::BTreeSet::new();
            hits.retain(|&(body, _)| seen.insert(body));
        }
        hits
    }
}

fn widened(aabb: Aabb3) -> DAabb {
    DAabb { min: aabb.min().as_dvec3(), max: aabb.max().as_dvec3() }
}

/// A box that is grown to take in the bodies that only rounding parts from `target`.
fn welded<V: Vector>(region: DAabb, target: &Posed<'_, V>) -> Aabb3 {
    let scale = region.center().length() + target.position().length();
    region.grown(CAST_BACK_OFF * WELD * scale).outward()
}

/// The part of a box that is within `bounds`, or else the nearest side of those.
fn clamped(region: Aabb3, bounds: Aabb3) -> Aabb3 {
    let [min, max] = [region.min(), region.max()].map(|it| it.clamp(bounds.min(), bounds.max()));
    Aabb3::new(min, max)
}
