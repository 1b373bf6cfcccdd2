//! Pairs of elements that move between points of a small lattice. Parallel edges, motion in one plane, corners
//! through corners, elements of no area and pairs that start in touch are all common there.

use fastrand::Rng;
use jostle::glam::{I64Vec3, Vec3};

use crate::{between, exact, one_pair};

const TIMES: i64 = 240;
/// Powers of two keep the corners exact.
pub const SCALES_AND_OFFSETS: [(f32, f32); 3] =
    [(1.0, 0.0), (1.0 / 1024.0, 64.0), (1099511627776.0, 0.0)];

pub struct Trial {
    pub is_triangle: bool,
    pub ends: [[Vec3; 4]; 2],
    pub reach: f32,
    /// By exact arithmetic, they have met by this time.
    latest: Option<f64>,
}

pub fn trials() -> Vec<Trial> {
    let rng = &mut Rng::with_seed(1);
    let mut touches = 0;
    let mut passes = 0;
    let mut trials = Vec::new();
    for number in 0..12_000 {
        let is_triangle = number % 2 == 0;
        let (reach, depth) = [(1, 0), (1, 1), (3, 3)][number / 2 % 3];
        let mut corner = |_| {
            I64Vec3::new(rng.i64(-reach..=reach), rng.i64(-reach..=reach), rng.i64(-depth..=depth))
        };
        let ends = [[0; 4].map(&mut corner), [0; 4].map(&mut corner)];
        let at = |k: i64| [0, 1, 2, 3].map(|c| ends[0][c] * (TIMES - k) + ends[1][c] * k);
        let side = |k: i64| exact::side(at(k), is_triangle);
        let touch = (0..=TIMES).find(|&k| exact::touch(at(k), is_triangle));
        let pass = (1..=TIMES).find(|&k| side(k - 1).zip(side(k)).is_some_and(|(p, q)| p * q < 0));
        touches += usize::from(touch.is_some());
        passes += usize::from(pass.is_some());
        trials.push(Trial {
            is_triangle,
            ends: ends.map(|corners| corners.map(|corner| corner.as_vec3())),
            reach: reach as f32,
            latest: touch.into_iter().chain(pass).min().map(|k| k as f64 / TIMES as f64),
        });
    }
    assert!(touches > 3000 && passes > 100, "{touches}, {passes}");
    trials
}

impl Trial {
    /// Checks that a time of collision is not missing or late, and that the pair is then within `near`.
    pub fn check(&self, time: Option<f32>, near: f32) {
        let ends @ [start, end] = self.ends;
        if let Some(latest) = self.latest {
            assert!(time.is_some_and(|time| f64::from(time) <= latest), "{ends:?}: {time:?}");
        }
        if let Some(time) = time {
            let mut mesh = one_pair(self.is_triangle);
            let found = mesh.proximity(&between(&start, &end, time), near).unwrap();
            assert_eq!(found.len(), 1, "{ends:?}: {time}");
        }
    }
}

#[test]
fn no_collision_is_missed_or_late_by_exact_arithmetic() {
    for (number, trial) in trials().iter().enumerate() {
        let (scale, offset) = SCALES_AND_OFFSETS[number / 6 % 3];
        let [start, end] = trial.ends.map(|corners| corners.map(|corner| corner * scale + offset));
        let mut mesh = one_pair(trial.is_triangle);
        let time = mesh.collisions(&start, &end, 0.0).unwrap().first().map(|hit| hit.time());
        trial.check(time, 1e-3 * 2.0 * trial.reach);
    }
}
