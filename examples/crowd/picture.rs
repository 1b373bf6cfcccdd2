//! A scene from above.

use jostle::Pair;
use jostle::glam::{Mat3, Vec2, Vec3, Vec3Swizzles};
use jostle_scenes::{Body, Form, Scene, Space};

use crate::common::{Canvas, circle, rgb};

const GROUND: u32 = 0x141a24;
const FREE: u32 = 0x5b86b8;
const FIXED: u32 = 0xaeb6c2;
const COLLIDING: u32 = 0xff8a3c;
/// Half the widest view, in metres. Beyond it a body would be only a pixel or two.
const WIDEST: f32 = 120.0;

/// Marks the bodies in `overlaps`, except for touches of the ground.
pub fn draw<V: Space>(scene: &Scene<V>, overlaps: &[Pair]) -> Canvas {
    let mut collides = vec![false; scene.bodies.len()];
    for pair in overlaps.iter().map(|pair| [pair.a().index(), pair.b().index()]) {
        if !pair.iter().any(|&body| scene.bodies[body].is_ground()) {
            pair.into_iter().for_each(|body| collides[body] = true);
        }
    }
    // Turns the scene so that x and y lie in the picture, and z points away from the eye.
    let view =
        if V::DIM == 2 { Mat3::IDENTITY } else { Mat3::from_cols(Vec3::X, -Vec3::Z, Vec3::Y) };
    let place = |body: &Body<V>| view * body.pose.position().to_vec3();
    let focus = scene.focus();
    let center = (view * focus.center().to_vec3()).xy();
    let half_extents = (view * focus.half_extents().to_vec3()).abs() + 1.0;
    if half_extents.xy().max_element() > WIDEST {
        println!("  The picture shows the middle {} m of the scene.", 2.0 * WIDEST);
    }
    let half_view = half_extents.xy().min(Vec2::splat(WIDEST));
    let mut canvas = Canvas::new(center, half_view, 2000, rgb(GROUND));

    let reaches: Vec<_> = scene.forms.iter().map(Form::reach).collect();
    let mut shown: Vec<_> = (scene.bodies.iter().zip(collides))
        .filter(|(body, _)| !body.is_ground())
        .filter(|(body, _)| {
            (place(body).xy() - center).abs().cmple(half_view + reaches[body.form]).all()
        })
        .collect();
    shown.sort_by(|(a, _), (b, _)| place(b).z.total_cmp(&place(a).z));
    for (body, collides) in shown {
        let colour = match (body.is_static, collides) {
            (true, _) => FIXED,
            (false, true) => COLLIDING,
            (false, false) => FREE,
        };
        let turn = view * Mat3::from_quat(V::quat(body.pose.rotation()));
        let outline = |rim: f32| {
            circle(32).map(move |out| {
                let corner = support(&scene.forms[body.form], turn.transpose() * out.extend(0.0));
                (place(body) + turn * corner).xy() + out * rim
            })
        };
        // A dark rim tells neighbours of one colour apart.
        canvas.fill(outline(0.03), rgb(GROUND));
        canvas.fill(outline(0.0), rgb(colour));
    }
    canvas
}

/// The point of a shape that lies furthest along a unit vector.
fn support<V: Space>(form: &Form<V>, along: Vec3) -> Vec3 {
    match form {
        Form::Sphere { radius } => along * radius,
        Form::Box { half_extents } => half_extents.to_vec3().copysign(along),
        Form::Capsule { radius, half_height } => {
            along * radius + Vec3::Y * half_height.copysign(along.y)
        }
        Form::Convex { points } => (points.iter().map(|point| point.to_vec3()))
            .max_by(|a, b| a.dot(along).total_cmp(&b.dot(along)))
            .unwrap_or_default(),
    }
}
