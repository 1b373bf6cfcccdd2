//! Exact answers for elements whose corners are whole numbers.

use jostle::glam::I64Vec3;

/// Whether the origin is on the segment, which may be a point.
fn is_on_segment(a: I64Vec3, b: I64Vec3) -> bool {
    a.cross(b) == I64Vec3::ZERO && a.dot(b) <= 0
}

/// Whether the origin is in the triangle, which may have no area.
fn is_in_triangle([a, b, c]: [I64Vec3; 3]) -> bool {
    let normal = (b - a).cross(c - a);
    let sides = [(a, b), (b, c), (c, a)];
    let is_within = sides.iter().all(|(p, q)| p.cross(*q).dot(normal) > 0);
    (is_within && a.dot(normal) == 0) || sides.iter().any(|&(p, q)| is_on_segment(p, q))
}

/// Whether a vertex touches a triangle, or else two edges touch.
pub fn touch([p, q, r, s]: [I64Vec3; 4], is_triangle: bool) -> bool {
    if is_triangle {
        return is_in_triangle([q - p, r - p, s - p]);
    }
    is_in_triangle([r - p, s - p, s - q]) || is_in_triangle([r - p, s - q, r - q])
}

/// On which side of each other the elements are, if each is well over the other. Between two close times
/// at which this differs, they have passed through each other.
pub fn side([p, q, r, s]: [I64Vec3; 4], is_triangle: bool) -> Option<i64> {
    let (u, v, offset) = if is_triangle { (r - q, s - q, p - q) } else { (q - p, r - s, r - p) };
    let normal = u.cross(v);
    let area = normal.length_squared();
    let shares = [offset.cross(v).dot(normal), u.cross(offset).dot(normal)];
    let rest =
        if is_triangle { area - shares[0] - shares[1] } else { area - shares[0].max(shares[1]) };
    (8 * shares[0].min(shares[1]).min(rest) > area).then_some(offset.dot(normal).signum())
}
