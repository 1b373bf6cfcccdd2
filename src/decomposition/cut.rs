//! The search for the plane that cuts a part in two and leaves the least volume in the two hulls.
//!
//! Planes of the largest faces and planes in fixed directions are tried, and the best few are improved
//! by a pattern search. That search also exploits the errors of the estimated volume, so the last choice
//! is made with true hulls.
//!
//! No single cut takes anything off the hull of a cup or a pipe. There the cut goes through the hollow, in
//! the direction after which one more cut on each side leaves the least.

use glam::DVec3;

use super::fragment::Plane;
use super::part::{Part, SAMPLES};
use super::sketch::Sketch;
use super::solid::Solid;
use crate::math::tolerance::{HULL_SKIN, ON_CUT, SAME_FACE};

/// The axes of a cube, and those through its edges and its corners.
const NORMALS: [[i8; 3]; 13] = [
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
    [1, 1, 0],
    [1, -1, 0],
    [1, 0, 1],
    [1, 0, -1],
    [0, 1, 1],
    [0, 1, -1],
    [1, 1, 1],
    [1, 1, -1],
    [1, -1, 1],
    [1, -1, -1],
];

/// Along each normal, the first planes to be tried are at these fractions of the part's width.
const POSITIONS: [f64; 5] = [0.5, 0.33, 0.67, 0.17, 0.83];

/// A quicker search tries only the positions nearest the middle.
const MIDDLE_POSITIONS: &[f64] = POSITIONS.split_at(3).0;

/// At most this many face planes are tried. They are taken from the [`MAX_POLYGONS`] largest polygons.
const MAX_FACES: usize = 8;
const MAX_POLYGONS: usize = 64;

/// The first and the smallest step of the pattern search, in the sketch's frame.
const FIRST_STEP: f64 = 0.25;
const MIN_STEP: f64 = 0.01;

/// The pattern search ends after this many rounds.
const MAX_ROUNDS: usize = 16;

/// The pattern search starts from this many of the best trials.
const IMPROVED_TRIALS: usize = 2;

/// If a part strays too far, its hulls are measured with a skin of this fraction of that distance, which
/// makes wide cuts costly. Without it, slicing a plate would save volume at a tapered hole, and never open
/// the hole.
const STRAY_SKIN: f64 = 0.1;

/// A part has a hollow if more than this fraction of its hull's volume is outside the solid.
const HOLLOW: f64 = 0.2;

/// A cut has opened a hollow only if it saves this fraction of the volume that is outside the solid.
const CLEAR_GAIN: f64 = 0.4;

/// A cut through a hollow is at most this far from the middle, in the sketch's frame.
const MAX_OFF_CENTER: f64 = 0.6;

/// A plane, and the volume that it leaves as far as the sketch tells.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub plane: Plane,
    pub volume: f64,
}

impl Cut {
    /// The best cut if the halves will not be cut again. `None` if the part is too small to cut.
    pub fn last(part: &Part, solid: &Solid) -> Option<Self> {
        let mut sketch = Sketch::of(part, solid.diagonal, HULL_SKIN * solid.diagonal);
        let best = sketch.best_cut(face_planes(part, solid), MIDDLE_POSITIONS)?;
        Some(sketch.global(best))
    }

    /// The best cut if the halves may be cut again. `stray_point` is where the part strays too far, if it does.
    pub fn next(part: &Part, stray_point: Option<DVec3>, solid: &Solid) -> Option<Self> {
        let excess = part.excess(solid);
        let stray_skin = if stray_point.is_some() { STRAY_SKIN * excess.farthest } else { 0.0 };
        let skin = stray_skin.max(HULL_SKIN * solid.diagonal);
        let mut sketch = Sketch::of(part, solid.diagonal, skin);
        let mut best = sketch.best_cut(face_planes(part, solid), &POSITIONS)?;
        let is_hollow = excess.volume > HOLLOW * part.volume;
        let clear_gain = CLEAR_GAIN * excess.volume.max(part.volume / SAMPLES as f64);
        let point_in_hollow = stray_point.or(is_hollow.then_some(excess.witness));
        if let Some(point) = point_in_hollow
            && sketch.exact_volume() - best.volume < clear_gain
        {
            best = sketch.best_through(sketch.frame.local(point).as_dvec3()).unwrap_or(best);
        }
        Some(sketch.global(best))
    }

    fn better(self, other: Self) -> Self {
        if other.volume < self.volume { other } else { self }
    }
}

/// The planes of the largest polygons that have some of the part in front of them.
fn face_planes(part: &Part, solid: &Solid) -> Vec<Plane> {
    let tolerance = ON_CUT * solid.diagonal;
    let mut faces = Vec::new();
    for fragment in &part.fragments {
        for polygon in fragment.polygons() {
            let (normal, area) = fragment.area(polygon).normalize_and_length();
            faces.push((area, normal, fragment.vertices[polygon[0] as usize]));
        }
    }
    faces.retain(|&(area, ..)| area > 0.0);
    faces.sort_by(|p, q| q.0.total_cmp(&p.0));
    let mut planes = Vec::<Plane>::new();
    for (_, normal, point) in faces.into_iter().take(MAX_POLYGONS) {
        let plane = Plane::through(point, normal);
        let is_same = |known: &Plane| {
            known.normal.dot(normal) > SAME_FACE && known.height(point).abs() < tolerance
        };
        let cuts = || part.corners().any(|corner| plane.height(corner) > tolerance);
        if planes.len() < MAX_FACES && !planes.iter().any(is_same) && cuts() {
            planes.push(plane);
        }
    }
    planes
}

/// The planes of these methods are in the sketch's frame.
impl Sketch {
    /// `faces` are in the mesh's frame. `positions` are as in [`POSITIONS`].
    fn best_cut(&mut self, faces: Vec<Plane>, positions: &[f64]) -> Option<Cut> {
        let mut trials = Vec::from(NORMALS.map(|normal| self.best_across(normal, positions)));
        for plane in faces {
            trials.push(self.trial(self.frame.local_plane(plane)));
        }
        trials.retain(|trial| trial.volume.is_finite());
        trials.sort_by(|p, q| p.volume.total_cmp(&q.volume));
        let mut finalists = Vec::new();
        for &trial in trials.iter().take(IMPROVED_TRIALS) {
            let improved = self.improved(trial);
            finalists.push(improved.plane);
            if improved.volume < trial.volume {
                finalists.push(trial.plane);
            }
        }
        let measure = |plane| Cut { plane, volume: self.exact_volume_after(plane) };
        finalists.into_iter().map(measure).reduce(Cut::better)
    }

    /// The best of the three planes across the axes that pass through a point, or as near it as
    /// [`MAX_OFF_CENTER`] allows.
    fn best_through(&mut self, point: DVec3) -> Option<Cut> {
        let offsets = point.clamp(DVec3::splat(-MAX_OFF_CENTER), DVec3::splat(MAX_OFF_CENTER));
        let planes =
            [0, 1, 2].map(|axis| Plane { normal: DVec3::AXES[axis], offset: offsets[axis] });
        let trials = planes.map(|plane| self.trial(plane));
        let cuts = trials.into_iter().filter(|trial| trial.volume.is_finite());
        cuts.map(|cut| self.with_lookahead(cut.plane)).reduce(Cut::better)
    }

    /// The cut along a plane, with the volume that is left once each side has been cut again.
    fn with_lookahead(&mut self, plane: Plane) -> Cut {
        let mut volume = self.exact_volume_after(plane);
        for mut side in [plane, plane.flipped()].map(|plane| self.behind(plane)) {
            let cuts = NORMALS.map(|normal| side.best_across(normal, MIDDLE_POSITIONS));
            let least = cuts.into_iter().map(|cut| cut.volume).fold(f64::INFINITY, f64::min);
            volume -= (side.volume() - least).max(0.0);
        }
        Cut { plane, volume }
    }

    fn global(&self, cut: Cut) -> Cut {
        Cut { plane: self.frame.global_plane(cut.plane).0, ..cut }
    }

    fn trial(&mut self, plane: Plane) -> Cut {
        Cut { plane, volume: self.volume_after(plane) }
    }

    fn best_across(&mut self, normal: [i8; 3], positions: &[f64]) -> Cut {
        let normal = DVec3::from(normal.map(f64::from)).normalize();
        let [low, high] = self.span(normal);
        let plane = |position: f64| Plane { normal, offset: low + (high - low) * position };
        let first = self.trial(plane(positions[0]));
        positions[1..].iter().map(|&position| self.trial(plane(position))).fold(first, Cut::better)
    }

    /// Shifts and tilts the plane for as long as that helps, by ever smaller steps.
    fn improved(&mut self, mut best: Cut) -> Cut {
        let mut step = FIRST_STEP;
        for _ in 0..MAX_ROUNDS {
            let before = best.volume;
            let (u, v) = best.plane.normal.any_orthonormal_pair();
            for (tilt, shift) in [(DVec3::ZERO, step), (u * step, 0.0), (v * step, 0.0)] {
                let Cut { plane: Plane { normal, offset }, volume } = best;
                let moved = |sign: f64| Plane {
                    normal: (normal + tilt * sign).normalize(),
                    offset: offset + shift * sign,
                };
                let mut trials = [1.0, -1.0].into_iter().map(|sign| self.trial(moved(sign)));
                best = trials.find(|trial| trial.volume < volume).unwrap_or(best);
            }
            if best.volume == before {
                step /= 2.0;
            }
            if step < MIN_STEP {
                break;
            }
        }
        best
    }
}
