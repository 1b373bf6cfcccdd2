//! The farthest of a set of points in any direction, in constant time.
//!
//! Directions are binned on a grid over each face of an octahedron, and each cell lists the points
//! that can be farthest for some direction in it. Unlike hill climbing this needs no adjacency and
//! no starting guess, and a lookup has no branch that depends on the direction.

use glam::DVec3;

use crate::math::higher;

/// Points, with an index of them by direction.
#[derive(Debug)]
pub(crate) struct SupportMap {
    points: Vec<DVec3>,
    /// Cells along each side of an octant's grid: a power of two. The outer ones straddle its edges.
    side: usize,
    cells: Vec<Cell>,
    /// The first group of each list that does not fit in its cell. With at most one for each cell,
    /// a place here always fits in three bytes.
    lists: Vec<Group>,
    /// The later groups of those lists.
    overflow: Vec<Group>,
}

/// Four candidates, or a place in `lists` and then `LISTED`. With many hulls in a scene, a lookup
/// spends most of its time waiting for its cell unless the cells are this small.
type Cell = [u8; 4];

const LISTED: u8 = u8::MAX;

/// Candidates, repeated to fill the group, and the place in `overflow` of any more, plus one.
#[derive(Clone, Copy, Debug, Default)]
struct Group {
    points: [u32; 4],
    next: u32,
}

/// A square of an octant's grid.
#[derive(Clone, Copy)]
struct Square {
    octant: usize,
    corner: (usize, usize),
    width: usize,
}

impl SupportMap {
    /// `points` is not empty.
    pub fn new(points: Vec<DVec3>) -> Self {
        // With eight or more cells a point, few cells need a second group.
        let side = if points.len() <= 4 { 1 } else { (2 * points.len()).isqrt() };
        let side = side.next_power_of_two().min(128);
        let cells = vec![Cell::default(); 8 * side * side];
        let all: Vec<u32> = (0..points.len() as u32).collect();
        let mut map = Self { points, side, cells, lists: Vec::new(), overflow: Vec::new() };
        for octant in 0..8 {
            map.fill(Square { octant, corner: (0, 0), width: side }, &all);
        }
        map
    }

    #[inline]
    pub fn points(&self) -> &[DVec3] {
        &self.points
    }

    /// The index of a point that is farthest along `direction`.
    #[inline(always)]
    pub fn farthest(&self, direction: DVec3) -> usize {
        let size = direction.abs();
        let place = size.truncate() * (self.side - 1) as f64 / size.element_sum();
        // Adding 2⁵² leaves the nearest whole number in the lowest bits, sooner than a cast would.
        let index = |x: f64| (x + (1u64 << 52) as f64).to_bits() as usize & (self.side - 1);
        let octant = direction.is_negative_bitmask() as usize;
        let cell = self.cells[(octant * self.side + index(place.x)) * self.side + index(place.y)];
        if cell[3] != LISTED {
            return self.best_of(cell.map(u32::from), direction).1 as usize;
        }
        let mut group = &self.lists[(u32::from_le_bytes(cell) & 0xff_ffff) as usize];
        let mut best = self.best_of(group.points, direction);
        while group.next != 0 {
            group = &self.overflow[group.next as usize - 1];
            best = higher(best, self.best_of(group.points, direction));
        }
        best.1 as usize
    }

    #[inline(always)]
    fn best_of(&self, [a, b, c, d]: [u32; 4], direction: DVec3) -> (f64, u32) {
        let along = |index: u32| (self.points[index as usize].dot(direction), index);
        higher(higher(along(a), along(b)), higher(along(c), along(d)))
    }

    #[inline(always)]
    pub fn support(&self, direction: DVec3) -> DVec3 {
        self.points[self.farthest(direction)]
    }

    /// Fills the cells of a square. No point but the `candidates` is farthest for a direction in it.
    fn fill(&mut self, square: Square, candidates: &[u32]) {
        let Square { octant, corner: (i, j), width } = square;
        if i + j > self.side {
            return;
        }
        let narrowed;
        let mut candidates = candidates;
        if candidates.len() > 4 {
            narrowed = self.contenders(square, candidates);
            candidates = &narrowed;
        }
        if width > 1 {
            let width = width / 2;
            for corner in [(i, j), (i + width, j), (i, j + width), (i + width, j + width)] {
                self.fill(Square { octant, corner, width }, candidates);
            }
            return;
        }
        let first = self.chained(candidates);
        let fits = first.next == 0 && first.points.iter().all(|&point| point < LISTED.into());
        self.cells[(octant * self.side + i) * self.side + j] = if fits {
            first.points.map(|point| point as u8)
        } else {
            let [low, middle, high, _] = (self.lists.len() as u32).to_le_bytes();
            self.lists.push(first);
            [low, middle, high, LISTED]
        };
    }

    /// Links the candidates in groups of four, and returns the first group. The others go to `overflow`.
    fn chained(&mut self, candidates: &[u32]) -> Group {
        let mut first: Option<Group> = None;
        for chunk in candidates.chunks(4) {
            let mut next = 0;
            if let Some(rest) = first {
                self.overflow.push(rest);
                next = self.overflow.len() as u32;
            }
            first = Some(Group { points: std::array::from_fn(|k| chunk[k % chunk.len()]), next });
        }
        first.unwrap_or_default()
    }

    /// Drops each point that another beats at all four corners of the square, and so all over it. Only
    /// the leaders, which are the farthest at each corner, are tried as that other.
    fn contenders(&self, square: Square, candidates: &[u32]) -> Vec<u32> {
        let sign = |bit: usize| if square.octant >> bit & 1 == 1 { -1.0 } else { 1.0 };
        let corners = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(di, dj)| {
            let x = (square.corner.0 + di * square.width) as f64 - 0.5;
            let y = (square.corner.1 + dj * square.width) as f64 - 0.5;
            DVec3::new(x * sign(0), y * sign(1), ((self.side - 1) as f64 - x - y) * sign(2))
        });
        let heights = |index: u32| corners.map(|corner| corner.dot(self.points[index as usize]));
        let mut leaders = [heights(candidates[0]); 4];
        for own in candidates.iter().map(|&index| heights(index)) {
            for (k, leader) in leaders.iter_mut().enumerate() {
                if own[k] > leader[k] {
                    *leader = own;
                }
            }
        }
        let contends = |&index: &u32| {
            let own = heights(index);
            let beats = |leader: &[f64; 4]| *leader != own && (0..4).all(|k| leader[k] >= own[k]);
            !leaders.iter().any(beats)
        };
        candidates.iter().copied().filter(contends).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lookup_agrees_with_a_scan_on_round_flat_and_lattice_clouds() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut vector = move || DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0;
        let forms: [fn(DVec3) -> DVec3; 3] =
            [DVec3::normalize, |v| v.with_y(0.0).normalize(), |v| (v * 2.0).round()];
        for (count, form) in [1, 4, 5, 32, 256, 700].into_iter().flat_map(|n| forms.map(|f| (n, f)))
        {
            let map = SupportMap::new((0..count).map(|_| form(vector())).collect());
            for trial in 0..2000 {
                let direction = if trial % 4 == 0 { (vector() * 2.0).round() } else { vector() };
                let best = map.points().iter().map(|p| p.dot(direction)).fold(f64::MIN, f64::max);
                assert!(best - map.support(direction).dot(direction) < 1e-13, "{direction}");
            }
        }
    }
}
