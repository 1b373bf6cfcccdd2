//! `mesh/build`: making the terrain's mesh ready for queries, on all threads.

use jostle::Shape3;

use crate::harness::Bench;
use crate::terrain;

const WARM_UP: usize = 1;
const BUILDS: usize = 11;

pub fn cases(bench: &mut Bench) {
    bench.case("mesh/build", |run| {
        let mesh = terrain::mesh(terrain::HALF_WIDTH);
        while run.next_frame(WARM_UP, BUILDS) {
            run.ours(|| Shape3::mesh(&mesh.vertices, &mesh.triangles))?;
            #[cfg(feature = "embree")]
            {
                use crate::native::embree::{Quality, Scene};
                run.peer("Embree", || Scene::new(&mesh, Quality::Low))?;
            }
        }
        run.note = format!("{} triangles", mesh.triangles.len());
        Ok(())
    });
}
