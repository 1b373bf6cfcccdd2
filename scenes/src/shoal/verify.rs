//! Checks neighbour lists against brute force in double precision.

use jostle::glam::DVec3;
use jostle::{Lists, Period3};

use super::look::Look;
use super::{Sense, Thing};

/// Rounding may decide either way within this share of a distance, or this much of a cosine.
const BAND: f64 = 1e-6;

/// Compares each search's lists with brute force: all of them, or a window of agents that moves on
/// every frame.
#[derive(Clone, Debug)]
pub struct Verifier {
    sample: usize,
    /// Where each sense's next window starts.
    next: [usize; Sense::ALL.len()],
    checked: usize,
    differences: usize,
    first_difference: Option<String>,
}

impl Verifier {
    /// A verifier of at most `sample` agents a search.
    pub fn new(sample: usize) -> Self {
        Self { sample, next: [0; _], checked: 0, differences: 0, first_difference: None }
    }

    /// The lists that have been checked.
    pub fn checked(&self) -> usize {
        self.checked
    }

    /// The lists that differed from brute force by more than rounding.
    pub fn differences(&self) -> usize {
        self.differences
    }

    /// What was wrong with the first of them.
    pub fn first_difference(&self) -> Option<&str> {
        self.first_difference.as_deref()
    }

    pub(super) fn check(
        &mut self,
        (things, period): (&[Thing], Period3),
        sense: Sense,
        lists: &Lists,
    ) {
        for _ in 0..self.sample.min(things.len()) {
            let me = self.next[sense as usize] % things.len();
            self.next[sense as usize] = me + 1;
            self.checked += 1;
            let look = sense.look(&things[me], period);
            if let Err(fault) = check_list(things, me, look, sense.most(), &lists[me]) {
                self.differences += 1;
                self.first_difference.get_or_insert(format!("{sense} of agent {me}: {fault}"));
            }
        }
    }
}

/// The distance to a thing if it is in sight when the limits are widened by `slack`.
fn sight(look: Look, thing: &Thing, slack: f64) -> Option<f64> {
    if thing.species.layer() & look.mask == 0 {
        return None;
    }
    let (direct, lengths) =
        (thing.position.as_dvec3() - look.from.as_dvec3(), look.period.lengths().as_dvec3());
    let offset = direct - (direct / lengths.max(DVec3::splat(1e-9))).round() * lengths;
    // Across a seam, an offset is rounded as a coordinate is.
    let error = if offset == direct { 0.0 } else { slack * lengths.max_element() / 10.0 };
    let (distance, heading) = (offset.length(), look.heading.as_dvec3());
    if distance > f64::from(look.radius) * (1.0 + slack) + error {
        return None;
    }
    let edge = (f64::from(look.field_of_view) / 2.0).cos() - slack;
    let in_view = look.field_of_view >= std::f32::consts::TAU
        || offset.dot(heading) >= (edge * distance - 2.0 * error) * heading.length();
    in_view.then_some(distance)
}

fn check_list(
    things: &[Thing],
    me: usize,
    look: Look,
    most: Option<usize>,
    list: &[u32],
) -> Result<(), String> {
    if most.is_some_and(|k| list.len() > k) {
        return Err(format!("{} entries are too many", list.len()));
    }
    let error = BAND * f64::from(look.period.lengths().max_element()) / 5.0;
    let mut last: Option<(usize, f64)> = None;
    for (place, index) in list.iter().map(|&index| index as usize).enumerate() {
        let seen = things.get(index).filter(|_| index != me).and_then(|it| sight(look, it, BAND));
        let distance = seen.ok_or_else(|| format!("{index} is listed but out of sight"))?;
        let in_order = last.is_none_or(|(before, nearer)| {
            let by_index = most.is_none() || things[before].position == things[index].position;
            if by_index { before < index } else { nearer <= distance * (1.0 + BAND) + error }
        });
        if !in_order || list[..place].contains(&list[place]) {
            return Err(format!("{index} is out of order or repeated"));
        }
        last = Some((index, distance));
    }
    // A full list of the nearest need only hold those that are nearer than its last.
    let horizon = match last {
        Some((_, distance)) if most == Some(list.len()) => distance * (1.0 - BAND) - error,
        _ => f64::INFINITY,
    };
    let is_due = |thing| sight(look, thing, -BAND).is_some_and(|distance| distance < horizon);
    (things.iter().enumerate())
        .find(|&(index, thing)| is_due(thing) && index != me && !list.contains(&(index as u32)))
        .map_or(Ok(()), |(index, _)| Err(format!("{index} is in sight but not listed")))
}

#[cfg(test)]
mod tests {
    use jostle::glam::Vec3;

    use super::super::Species;
    use super::*;

    /// Checks the list of a fish at the origin that sees 2 m along x. Fish 1 and 2 are in sight, 3
    /// is on the edge, 4 too far and 5 behind; 6 is a rock.
    fn accepts(most: Option<usize>, list: &[u32]) -> bool {
        let mut things = [0.0, 1.5, 1.0, 2.0, 2.00001, -1.0, 0.5].map(|x| Thing {
            species: Species::Sardine,
            position: Vec3::X * x,
            velocity: Vec3::X,
            radius: 0.1,
            sated: 0,
        });
        things[6].species = Species::Rock;
        let mask = Species::Sardine.layer();
        let look = Look {
            from: Vec3::ZERO,
            heading: Vec3::X,
            radius: 2.0,
            field_of_view: 3.0,
            mask,
            period: Period3::default(),
        };
        check_list(&things, 0, look, most, list).is_ok()
    }

    #[test]
    fn a_target_on_the_edge_may_go_either_way() {
        assert!(accepts(None, &[1, 2]) && accepts(None, &[1, 2, 3]));
        assert!(accepts(Some(3), &[2, 1]) && accepts(Some(3), &[2, 1, 3]));
    }

    #[test]
    fn wrong_lists_within_a_radius_are_refused() {
        assert!(!accepts(None, &[1]) && !accepts(None, &[2, 1]) && !accepts(None, &[0, 1, 2]));
        for extra in [2, 4, 5, 6, 7] {
            assert!(!accepts(None, &[1, 2, extra]), "{extra}");
        }
    }

    #[test]
    fn wrong_lists_of_the_nearest_are_refused() {
        assert!(accepts(Some(1), &[2]));
        for (k, list) in [(1, &[1][..]), (1, &[2, 1]), (2, &[2]), (2, &[1, 2]), (2, &[2, 2])] {
            assert!(!accepts(Some(k), list), "{k} nearest: {list:?}");
        }
    }
}
