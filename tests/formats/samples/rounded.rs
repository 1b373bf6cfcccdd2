//! What 0.2 added: rounded shapes, convex decompositions, and a body's margin and expected motion.

use jostle::glam::{vec2, vec3};
use jostle::{Body, Result, Shape2, Shape3};

use super::Bodies;
use super::first::{CORNERS, FACES};

pub fn bodies() -> Result<Bodies> {
    let rectangle = Shape2::cuboid(vec2(1.0, 2.0))?.rounded(0.25)?;
    let cylinder = Shape3::cylinder(0.5, 1.5)?.rounded(0.125)?;
    Ok((
        vec![Body::new(&rectangle).with_margin(0.5).with_expected_motion(vec2(3.0, -4.0))],
        vec![
            Body::new(&cylinder).with_margin(0.75).with_expected_motion(vec3(3.0, -4.0, 5.0)),
            Body::new(&Shape3::convex_decomposition(&CORNERS, &FACES)?),
        ],
    ))
}
