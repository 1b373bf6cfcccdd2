//! A table of median and worst times.

use std::fmt::{self, Display};
use std::time::Duration;

/// Named series of times, in the order in which they first appear.
#[derive(Default)]
pub struct Timings(Vec<(String, Vec<Duration>)>);

impl Timings {
    pub fn add(&mut self, name: &str, time: Duration) {
        match self.0.iter_mut().find(|(known, _)| known == name) {
            Some((_, times)) => times.push(time),
            None => self.0.push((name.to_owned(), vec![time])),
        }
    }
}

impl Display for Timings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "  {:<16}{:>11}{:>11}", "stage", "median ms", "worst ms")?;
        for (name, times) in &self.0 {
            let mut times = times.clone();
            times.sort_unstable();
            let [median, worst] =
                [times.len() / 2, times.len() - 1].map(|place| times[place].as_secs_f64() * 1e3);
            write!(f, "\n  {name:<16}{median:>11.2}{worst:>11.2}")?;
        }
        Ok(())
    }
}
