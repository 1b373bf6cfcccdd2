//! The generalised winding number of any triangles: the share of all directions that they cover from a
//! point, counting backs as positive. It is 1 inside a closed mesh, and passes ½ across a hole.
//!
//! Barill, Dickson, Schmidt, Levin and Jacobson, "Fast winding numbers for soups and clouds" (2018): a
//! cluster of triangles that is far from the point counts as the first two terms of a series.

use std::f64::consts::PI;
use std::ops::Range;

use glam::{DMat3, DVec3, Vec3};

use crate::math::DAabb;

const LEAF_SIZE: usize = 4;

/// The series stands for a cluster that is more than this many of its own radii away.
const FAR: f64 = 2.0;

/// The same for a first sum, which takes half the time and errs by up to about 0.15.
const ROUGHLY_FAR: f64 = 1.5;

/// That sum stands if it is this far from ½.
const CLEAR: f64 = 0.3;

/// Below this, three terms of its series give an arctangent to 10⁻⁴, which is far closer than
/// clusters do.
const SMALL_TANGENT: f64 = 0.3;

pub(super) struct WindingTree {
    /// Each comes before its descendants.
    clusters: Vec<Cluster>,
    triangles: Vec<[Vec3; 3]>,
}

#[derive(Clone, Default)]
struct Cluster {
    center: DVec3,
    radius_squared: f64,
    /// The sum of the triangles' areas along their normals.
    area: DVec3,
    /// The sum of the outer products of those and the triangles' offsets from the centre.
    spread: DMat3,
    /// Empty unless it is a leaf.
    triangles: Range<u32>,
    /// The first cluster after its descendants.
    next: u32,
}

impl WindingTree {
    /// There is at least one triangle.
    pub fn new(triangles: Vec<[Vec3; 3]>) -> Self {
        let mut tree = Self { clusters: Vec::new(), triangles };
        tree.add(0..tree.triangles.len());
        tree
    }

    fn add(&mut self, run: Range<usize>) {
        let triangles = &mut self.triangles[run.clone()];
        let bounds = DAabb::of(triangles.as_flattened().iter().map(|it| it.as_dvec3()));
        let place = self.clusters.len();
        self.clusters.push(Cluster::of(triangles, bounds.center()));
        if run.len() <= LEAF_SIZE {
            self.clusters[place].triangles = run.start as u32..run.end as u32;
        } else {
            let axis = bounds.half().max_position();
            let key = |[a, b, c]: &[Vec3; 3]| a[axis] + b[axis] + c[axis];
            triangles.sort_by(|p, q| key(p).total_cmp(&key(q)));
            let middle = run.start + run.len().div_ceil(2 * LEAF_SIZE) * LEAF_SIZE;
            self.add(run.start..middle);
            self.add(middle..run.end);
        }
        self.clusters[place].next = self.clusters.len() as u32;
    }

    /// It is within about 0.05 where that matters, which is near ½.
    pub fn winding_number(&self, point: DVec3) -> f64 {
        let rough = self.sum(point, ROUGHLY_FAR);
        if (rough - 0.5).abs() > CLEAR { rough } else { self.sum(point, FAR) }
    }

    fn sum(&self, point: DVec3, far: f64) -> f64 {
        let mut angle = 0.0;
        let mut next = 0;
        while let Some(cluster) = self.clusters.get(next) {
            let offset = cluster.center - point;
            if offset.length_squared() > far * far * cluster.radius_squared {
                angle += cluster.solid_angle(offset);
                next = cluster.next as usize;
                continue;
            }
            for triangle in cluster.triangles.clone() {
                let [a, b, c] = self.triangles[triangle as usize];
                angle +=
                    solid_angle(a.as_dvec3() - point, b.as_dvec3() - point, c.as_dvec3() - point);
            }
            next += 1;
        }
        angle / (4.0 * PI)
    }
}

impl Cluster {
    fn of(triangles: &[[Vec3; 3]], center: DVec3) -> Self {
        let mut cluster = Self { center, spread: DMat3::ZERO, ..Self::default() };
        for corners in triangles {
            let [a, b, c] = corners.map(|corner| corner.as_dvec3() - center);
            let area = (b - a).cross(c - a) / 2.0;
            let middle = (a + b + c) / 3.0;
            let farthest = a.length_squared().max(b.length_squared()).max(c.length_squared());
            cluster.radius_squared = cluster.radius_squared.max(farthest);
            cluster.area += area;
            cluster.spread += DMat3::from_cols(area * middle.x, area * middle.y, area * middle.z);
        }
        cluster
    }

    /// The first two terms of the series, for a cluster at `offset` from the point.
    #[inline]
    fn solid_angle(&self, offset: DVec3) -> f64 {
        let per_square = offset.length_squared().recip();
        let trace = self.spread.x_axis.x + self.spread.y_axis.y + self.spread.z_axis.z;
        let radial = 3.0 * offset.dot(self.spread * offset) * per_square;
        (self.area.dot(offset) + trace - radial) * per_square * per_square.sqrt()
    }
}

/// The solid angle of a triangle from the origin, after Van Oosterom and Strackee (1983).
#[inline]
fn solid_angle(a: DVec3, b: DVec3, c: DVec3) -> f64 {
    let (p, q, r) = (a.length(), b.length(), c.length());
    let cosine = p * q * r + a.dot(b) * r + b.dot(c) * p + c.dot(a) * q;
    let sine = a.dot(b.cross(c));
    if sine.abs() < SMALL_TANGENT * cosine {
        let tangent = sine / cosine;
        let square = tangent * tangent;
        return 2.0 * tangent * (1.0 - square * (1.0 / 3.0 - square / 5.0));
    }
    2.0 * libm::atan2(sine, cosine)
}
