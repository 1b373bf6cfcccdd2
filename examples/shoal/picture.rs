//! The sea from above.

use jostle::glam::{Vec2, Vec3Swizzles, vec2};
use jostle_scenes::shoal::{Shoal, Species, Thing};

use crate::common::{Canvas, circle, rgb};

const WATER: u32 = 0x071c2e;

/// Convex parts of a creature that points along x, in units of its radius.
type Outline = &'static [&'static [[f32; 2]]];

const BODY: &[[f32; 2]] =
    &[[1.0, 0.0], [0.65, 0.2], [0.15, 0.25], [-0.8, 0.0], [0.15, -0.25], [0.65, -0.2]];
const TAIL: &[[f32; 2]] = &[[-0.55, 0.0], [-1.0, 0.22], [-1.0, -0.22]];
const FINS: &[[f32; 2]] = &[[0.6, 0.0], [0.0, 0.62], [0.0, -0.62]];

pub fn draw(shoal: &Shoal) -> Canvas {
    // Large seas are cropped, so that a fish is never less than a few pixels long.
    let half_extents = (shoal.half_extents() + 1.0).min(vec2(80.0, 50.0));
    let mut canvas = Canvas::new(Vec2::ZERO, half_extents, 1600, rgb(WATER));
    let mut things: Vec<&Thing> = shoal.things().iter().collect();
    things.sort_by(|a, b| a.position.y.total_cmp(&b.position.y));
    for thing in things {
        let (center, radius) = (thing.position.xz(), thing.radius);
        let (colour, outline): (u32, Outline) = match thing.species {
            Species::Sardine => (0x8fe0ff, &[BODY, TAIL]),
            Species::Snapper => (0xffb03a, &[BODY, TAIL]),
            Species::Shark => (0xff5468, &[BODY, TAIL, FINS]),
            Species::Food => {
                canvas.fill(circle(8).map(|out| center + out * radius * 1.3), rgb(0x6fdc6a));
                continue;
            }
            Species::Rock => {
                let turn = Vec2::from_angle(center.x);
                for (size, colour) in [(1.0, 0x263c4c), (0.7, 0x334c5d)] {
                    let center = center - radius * (1.0 - size) / 2.0;
                    let corners = circle(7).map(|out| center + turn.rotate(out) * radius * size);
                    canvas.fill(corners, rgb(colour));
                }
                continue;
            }
        };
        let colour = rgb(WATER).lerp(rgb(colour), 0.6 + 0.4 * thing.position.y / shoal.depth());
        let heading = thing.velocity.xz().normalize_or(Vec2::X) * radius;
        for part in outline {
            canvas.fill(part.iter().map(|&corner| center + heading.rotate(corner.into())), colour);
        }
    }
    canvas
}
