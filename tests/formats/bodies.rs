//! Bodies, whose form holds those of a shape and a pose.

use jostle::glam::vec3;
use jostle::{Body, Result, Shape, Vector};
use serde::Serialize;
use serde_json::Value;

use crate::fixture;
use crate::samples::{Bodies, first, levels, rounded};

fn joined(mut earlier: Bodies, later: Bodies) -> Bodies {
    earlier.0.extend(later.0);
    earlier.1.extend(later.1);
    earlier
}

fn of_e3dd645() -> Result<Bodies> {
    Ok(joined(first::bodies()?, levels::bodies()?))
}

pub fn of_0_2() -> Result<Bodies> {
    Ok(joined(of_e3dd645()?, rounded::bodies()?))
}

/// The order of a hull's corners means nothing, and is not promised.
fn with_sorted_hulls(mut value: Value) -> Value {
    if let Some(Value::Array(points)) = value.pointer_mut("/convex_hull/points") {
        points.sort_by_key(Value::to_string);
    }
    match value {
        Value::Array(list) => list.into_iter().map(with_sorted_hulls).collect(),
        Value::Object(map) => {
            map.into_iter().map(|(key, it)| (key, with_sorted_hulls(it))).collect()
        }
        other => other,
    }
}

/// It goes through text, so that its numbers are rounded as a file's are.
fn form(value: &impl Serialize) -> Value {
    with_sorted_hulls(serde_json::to_string(value).unwrap().parse().unwrap())
}

/// Compares what the bodies report and where their surfaces are, neither of which goes through serde.
fn assert_alike<V: Vector>(found: &Body<V>, expected: &Body<V>) -> Result<()> {
    let settings = |body: &Body<V>| {
        (
            body.pose(),
            [body.layers(), body.mask()],
            [body.owner(), body.space()],
            [body.is_static(), body.is_sensor(), body.is_fast(), body.is_enabled()],
            (body.user_value(), body.margin(), body.expected_motion()),
        )
    };
    assert_eq!(settings(found), settings(expected));

    let ball = Shape::sphere(0.125)?;
    for position in [vec3(0.25, 0.25, 0.5), vec3(5.0, 7.0, -3.0), vec3(-6.0, -4.0, 8.0)] {
        let probe = ball.at(V::from_vec3(position))?;
        let [found_distance, expected_distance] = [found, expected].map(|body| {
            let posed = body.shape().at(body.pose()).unwrap();
            posed.contact(&probe, 100.0).map_or(100.0, |contact| contact.distance())
        });
        assert!((found_distance - expected_distance).abs() < 1e-5, "{found:?} from {position}");
    }
    Ok(())
}

fn assert_opens(release: &str, expected: Bodies) -> Result<()> {
    // Today's code writes these bodies as that release did.
    assert_eq!(form(&expected), with_sorted_hulls(fixture::read_json(release, "bodies")));
    for found in fixture::read::<Bodies>(release, "bodies") {
        assert_eq!(form(&found), form(&expected));
        found.0.iter().zip(&expected.0).try_for_each(|(a, b)| assert_alike(a, b))?;
        found.1.iter().zip(&expected.1).try_for_each(|(a, b)| assert_alike(a, b))?;
    }
    Ok(())
}

#[test]
fn those_of_7050c73_open() -> Result<()> {
    assert_opens("7050c73", first::bodies()?)
}

#[test]
fn those_of_e3dd645_open() -> Result<()> {
    assert_opens("e3dd645", of_e3dd645()?)
}

#[test]
fn those_of_0_2_open() -> Result<()> {
    assert_opens("0.2.0", of_0_2()?)
}
