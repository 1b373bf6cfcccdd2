//! Contacts, manifolds and impacts as a stored world holds them. Reading a damaged one is an error
//! that says what is wrong with it.

use serde::{Deserialize, Serialize};

use super::{Contact, Manifold, ManifoldPoint};
use crate::math::Vector;
use crate::query::cast::Impact;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredContact<V> {
    distance: f32,
    normal: V,
    points: [V; 2],
    parts: [u32; 2],
    subparts: [u32; 2],
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredManifold<V> {
    normal: V,
    parts: [u32; 2],
    subparts: [u32; 2],
    points: Vec<StoredPoint<V>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredPoint<V> {
    distance: f32,
    points: [V; 2],
    id: u32,
    parts: [u32; 2],
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredImpact<V> {
    time: f32,
    point: V,
    normal: V,
    parts: [u32; 2],
    subparts: [u32; 2],
}

fn check_finite<V: Vector>(number: f32, vectors: &[V]) -> Result<(), &'static str> {
    let is_finite = number.is_finite() && vectors.iter().all(|vector| vector.to_vec3().is_finite());
    if is_finite { Ok(()) } else { Err("a result of its last step is not finite") }
}

impl<V: Vector> From<&Contact<V>> for StoredContact<V> {
    fn from(contact: &Contact<V>) -> Self {
        Self {
            distance: contact.distance(),
            normal: contact.normal(),
            points: [contact.point_a(), contact.point_b()],
            parts: contact.parts,
            subparts: contact.subparts,
        }
    }
}

impl<V: Vector> TryFrom<StoredContact<V>> for Contact<V> {
    type Error = &'static str;

    fn try_from(stored: StoredContact<V>) -> Result<Self, Self::Error> {
        let StoredContact { distance, normal, points: [point_a, point_b], parts, subparts } =
            stored;
        check_finite(distance, &[normal, point_a, point_b])?;
        Ok(Self { distance, normal, point_a, point_b, parts, subparts })
    }
}

impl<V: Vector> From<&Manifold<V>> for StoredManifold<V> {
    fn from(manifold: &Manifold<V>) -> Self {
        let points = manifold.points().iter().map(|point| StoredPoint {
            distance: point.distance(),
            points: [point.point_a(), point.point_b()],
            id: point.id,
            parts: point.parts,
        });
        Self {
            normal: manifold.normal(),
            parts: manifold.parts,
            subparts: manifold.subparts,
            points: points.collect(),
        }
    }
}

impl<V: Vector> TryFrom<StoredManifold<V>> for Manifold<V> {
    type Error = &'static str;

    fn try_from(stored: StoredManifold<V>) -> Result<Self, Self::Error> {
        let StoredManifold { normal, parts, subparts, points } = stored;
        let mut manifold = Self { parts, subparts, ..Self::unfilled(normal) };
        if !(1..=manifold.points.as_ref().len()).contains(&points.len()) {
            return Err("a manifold has no points, or too many");
        }
        manifold.len = points.len() as u8;
        for (place, point) in manifold.points.as_mut().iter_mut().zip(points) {
            let StoredPoint { distance, points: [point_a, point_b], id, parts } = point;
            check_finite(distance, &[normal, point_a, point_b])?;
            *place = ManifoldPoint { point_a, point_b, distance, id, parts };
        }
        Ok(manifold)
    }
}

impl<V: Vector> From<&Impact<V>> for StoredImpact<V> {
    fn from(impact: &Impact<V>) -> Self {
        Self {
            time: impact.time(),
            point: impact.point(),
            normal: impact.normal(),
            parts: impact.parts,
            subparts: impact.subparts,
        }
    }
}

impl<V: Vector> TryFrom<StoredImpact<V>> for Impact<V> {
    type Error = &'static str;

    fn try_from(stored: StoredImpact<V>) -> Result<Self, Self::Error> {
        let StoredImpact { time, point, normal, parts, subparts } = stored;
        check_finite(time, &[point, normal])?;
        Ok(Self { time, point, normal, parts, subparts })
    }
}
