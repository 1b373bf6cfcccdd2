//! Cutting the worst parts until all are good enough, or there are as many as allowed.

use glam::DVec3;

use super::cut::Cut;
use super::part::Part;
use super::{Job, in_parallel};

/// A round cuts every part that has more than this fraction of the greatest urgency, on all threads.
const ROUND_SHARE: f64 = 0.6;

struct Judged {
    part: Part,
    /// About the volume that cutting could save. It is 0 once the part is good enough, or can't be cut.
    urgency: f64,
    /// A point at which the part strays too far.
    stray_point: Option<DVec3>,
}

impl Job {
    /// Gives at most `max_parts` parts, unless there are more to start with. A part is good enough if it strays
    /// no farther than `limit`.
    pub(super) fn split(&self, parts: Vec<Part>, max_parts: usize, limit: f64) -> Vec<Part> {
        if parts.len() >= max_parts {
            return parts;
        }
        let mut parts = in_parallel(parts, |part| self.judge(part, limit));
        loop {
            parts.sort_by(|p, q| q.urgency.total_cmp(&p.urgency));
            let least = ROUND_SHARE * parts[0].urgency;
            let count =
                parts.partition_point(|part| part.urgency > least).min(max_parts - parts.len());
            if count == 0 {
                return parts.into_iter().map(|judged| judged.part).collect();
            }
            let worst = parts.drain(..count).collect();
            let halves = in_parallel(worst, |part| self.halve(part, limit));
            parts.extend(halves.into_iter().flatten());
        }
    }

    fn halve(&self, Judged { part, stray_point, .. }: Judged, limit: f64) -> Vec<Judged> {
        let cut = Cut::next(&part, stray_point, &self.solid);
        match cut.and_then(|cut| part.cut(cut.plane, &self.solid)) {
            Some(halves) => halves.map(|half| self.judge(half, limit)).into(),
            None => vec![Judged { part, urgency: 0.0, stray_point }],
        }
    }

    fn judge(&self, part: Part, limit: f64) -> Judged {
        let excess = part.excess(&self.solid);
        let stray_point = self.stray_point(&part, if limit > 0.0 { limit } else { self.tolerated });
        let width = excess.farthest.max(limit);
        let urgency = match stray_point {
            // A web across a hollow has next to no volume, so its width counts too.
            Some(_) => excess.volume + width * width * width,
            None if limit > 0.0 => 0.0,
            None => excess.volume,
        };
        Judged { part, urgency, stray_point }
    }
}
