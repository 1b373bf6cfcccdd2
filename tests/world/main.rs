//! The world against brute force, on both back ends and in both dimensions.

/// Makes a test in each dimension of each generic function.
macro_rules! in_2d_and_3d {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            #[test]
            fn in_2d() -> jostle::Result<()> {
                super::$test::<jostle::glam::Vec2>()
            }

            #[test]
            fn in_3d() -> jostle::Result<()> {
                super::$test::<jostle::glam::Vec3>()
            }
        }
    )+};
}

mod answers;
mod bodies;
#[path = "../cast/chance.rs"]
mod chance;
mod characters;
mod churn;
#[cfg(feature = "gpu")]
mod device;
mod events;
mod flight;
#[cfg(feature = "gpu")]
#[path = "../search/host.rs"]
#[expect(dead_code, reason = "a world needs only the host's device")]
mod host;
mod incremental;
mod lookahead;
mod model;
mod origin;
mod queries;
mod rollback;
mod sameness;
mod spaces;
#[cfg(feature = "serde")]
mod stored;
mod surfaces;
mod sweeps;
#[path = "../cast/zoo.rs"]
mod zoo;

use jostle::glam::{Vec2, Vec3, vec3};
use jostle::{Backend, Body, BodyId, Result, Shape, World};

trait Space: jostle_scenes::Space {
    /// One shape of every kind.
    fn zoo() -> Result<Vec<Shape<Self>>>;

    fn xy(x: f32, y: f32) -> Self {
        Self::from_vec3(vec3(x, y, 0.0))
    }
}

impl Space for Vec2 {
    fn zoo() -> Result<Vec<Shape<Self>>> {
        zoo::all_2d()
    }
}

impl Space for Vec3 {
    fn zoo() -> Result<Vec<Shape<Self>>> {
        zoo::all_3d()
    }
}

/// The CPU, and the shaders on a host's device with default limits.
fn backends() -> Vec<Backend> {
    vec![
        Backend::cpu(),
        #[cfg(feature = "gpu")]
        Backend::from(&host::HOST.gpu),
    ]
}

/// An empty world on each back end.
fn worlds<V: Space>() -> impl Iterator<Item = World<V>> {
    backends().into_iter().map(|backend| World::new(backend).unwrap())
}

/// A ball of unit diameter on the x axis.
fn ball<V: Space>(x: f32) -> Body<V> {
    Body::new(&Shape::sphere(0.5).unwrap()).at(V::xy(x, 0.0))
}

fn insert<V: Space, const N: usize>(world: &mut World<V>, bodies: [Body<V>; N]) -> [BodyId; N] {
    bodies.map(|body| world.insert(body).unwrap())
}
