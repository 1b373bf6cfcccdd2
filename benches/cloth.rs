//! How the time of a soft mesh's collisions grows with its triangles, on the CPU.
//!
//! Two rippled sheets pass through each other. The sizes take turns, so that they share the machine's noise.

use std::time::{Duration, Instant};

use jostle::glam::{Vec3, vec3};
use jostle::{Result, SoftMesh3};

/// The cells along a side of each sheet, for about 10,000, 100,000 and a million triangles in all.
const CELLS: [u32; 3] = [50, 158, 500];
const TURNS: usize = 7;

struct Case {
    mesh: SoftMesh3,
    start: Vec<Vec3>,
    end: Vec<Vec3>,
    collisions: usize,
    times: Vec<Duration>,
}

impl Case {
    fn new(cells: u32) -> Result<Self> {
        let per_sheet = (cells + 1) * (cells + 1);
        let mut start = Vec::new();
        let mut end = Vec::new();
        for side in [1.0, -1.0] {
            for vertex in 0..per_sheet {
                let x = (vertex % (cells + 1)) as f32 + 0.2 * side;
                let z = (vertex / (cells + 1)) as f32 + 0.15 * side;
                let ripple = (0.4 * x).sin() * (0.3 * z).sin();
                start.push(vec3(x, side * (1.2 + ripple), z));
                end.push(vec3(x + 0.5 * side, side * (0.6 + ripple), z));
            }
        }
        let mut triangles = jostle_scenes::grid_triangles(cells);
        triangles.extend(triangles.clone().iter().map(|it| it.map(|vertex| per_sheet + vertex)));
        let mesh = SoftMesh3::new(start.len(), &triangles, &[])?;
        Ok(Self { mesh, start, end, collisions: 0, times: Vec::new() })
    }
}

fn main() -> Result<()> {
    let mut cases = CELLS.into_iter().map(Case::new).collect::<Result<Vec<_>>>()?;
    for _ in 0..TURNS {
        for case in &mut cases {
            let started = Instant::now();
            case.collisions = case.mesh.collisions(&case.start, &case.end, 0.0)?.len();
            case.times.push(started.elapsed());
        }
    }
    let mut last = None;
    for (cells, Case { collisions, mut times, .. }) in CELLS.into_iter().zip(cases) {
        times.sort_unstable();
        let median = times[TURNS / 2];
        print!("{:>8} triangles, {collisions:>7} collisions: {median:>9.2?}", 4 * cells * cells);
        match last.replace(median) {
            Some(last) => println!(", {:.1} times the last", median.div_duration_f64(last)),
            None => println!(),
        }
    }
    Ok(())
}
