//! Choosing, timing and reporting cases.

use std::collections::{BTreeMap, BTreeSet};
use std::hint::black_box;
use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use serde_json::json;

use crate::chart::{self, Series};

/// Times jostle beside its peers. A ratio is the peer's median time over ours.
#[derive(clap::Parser)]
pub struct Options {
    /// Run the cases whose name contains any of these, such as `broad/cpu` or `pile`
    #[arg(value_name = "FILTER")]
    pub filters: Vec<String>,
    /// Print one JSON object a case, with times in seconds
    #[arg(long)]
    json: bool,
    /// Body counts [default: 100000, and 20000 where a solver runs]
    #[arg(long, value_name = "N,N", value_delimiter = ',')]
    bodies: Vec<NonZeroUsize>,
    /// Threads for jostle and for each peer [default: one a core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// Draw time against body count for the cases that ran
    #[arg(long, value_name = "FILE.svg")]
    chart: Option<std::path::PathBuf>,
}

/// Runs the chosen cases, and prints each as it ends.
pub struct Bench {
    options: Options,
    ran: usize,
    failed: usize,
    series: Vec<Series>,
}

impl Bench {
    pub fn new(options: Options) -> Self {
        Self { options, ran: 0, failed: 0, series: Vec::new() }
    }

    /// The body counts asked for, or else the default.
    pub fn counts(&self, default: usize) -> Vec<usize> {
        match &self.options.bodies[..] {
            [] => vec![default],
            counts => counts.iter().map(|count| count.get()).collect(),
        }
    }

    /// Runs a case if a filter chooses it. A case whose sides disagree returns an error, and gets
    /// no figure.
    pub fn case(&mut self, name: &str, compare: impl FnOnce(&mut Run) -> Result<()>) {
        let filters = &self.options.filters;
        if !filters.is_empty() && !filters.iter().any(|filter| name.contains(filter)) {
            return;
        }
        if self.ran == 0 && !self.options.json {
            print_row(["case", "ours", "mean", "peer", "mean", "ratio", "against"]);
        }
        self.ran += 1;
        let mut run = Run::default();
        match compare(&mut run) {
            Ok(()) => self.report(name, &run),
            Err(error) => {
                self.failed += 1;
                eprintln!("{name} failed: {error:#}");
            }
        }
    }

    pub fn finish(mut self) -> ExitCode {
        if let Some(path) = self.options.chart.as_ref().filter(|_| !self.series.is_empty())
            && let Err(error) = std::fs::write(path, chart::draw(&self.series))
        {
            self.failed += 1;
            eprintln!("{}: {error}", path.display());
        }
        if self.ran == 0 {
            eprintln!("no case has `{}` in its name", self.options.filters.join("` or `"));
        }
        ExitCode::from(u8::from(self.ran == 0 || self.failed > 0))
    }

    /// Adds a point to the chart, if the case's name ends in a body count.
    fn plot(&mut self, name: &str, peer: Option<&str>, seconds: f64) {
        let Some((case, Ok(count))) =
            name.rsplit_once('/').map(|(case, count)| (case, count.parse()))
        else {
            return;
        };
        let is_peer = peer.is_some();
        match self.series.iter_mut().find(|series| series.case == case && series.is_peer == is_peer)
        {
            Some(series) => series.points.push([count, seconds]),
            None => {
                let label = format!("{case}: {}", peer.unwrap_or("jostle"));
                self.series.push(Series {
                    label,
                    case: case.to_owned(),
                    is_peer,
                    points: vec![[count, seconds]],
                });
            }
        }
    }

    fn report(&mut self, name: &str, run: &Run) {
        let ours = &run.ours;
        let ranked = run.best_of_each_library();
        let best = ranked.first();
        self.plot(name, None, ours.median());
        best.inspect(|(peer, times)| self.plot(name, Some(library(peer)), times.median()));
        if self.options.json {
            let medians = run.peers.iter().map(|(name, times)| (*name, times.median()));
            let line = json!({
                "case": name,
                "ours": ours.median(),
                "ours_mean": ours.mean(),
                "peer": best.map(|(_, times)| times.median()),
                "peer_mean": best.map(|(_, times)| times.mean()),
                "peer_name": best.map(|(name, _)| name),
                "peers": medians.collect::<BTreeMap<_, _>>(),
                "threads": rayon::current_num_threads(),
                "note": run.note,
            });
            return println!("{line}");
        }
        let ratio = |times: &Times| {
            let ratio = times.median() / ours.median();
            format!("{ratio:.*}×", if ratio < 0.1 { 4 } else { 2 })
        };
        let others =
            ranked.iter().skip(1).map(|(name, times)| format!("{name} {}; ", ratio(times)));
        let others: String = others.collect();
        let [peer, peer_mean, ratio, against] =
            best.map_or_else(Default::default, |(name, times)| {
                let against = format!("{name}; {others}");
                [duration(times.median()), duration(times.mean()), ratio(times), against]
            });
        let [median, mean] = [ours.median(), ours.mean()].map(duration);
        let against = against + &run.note;
        print_row([
            name,
            &median,
            &mean,
            &peer,
            &peer_mean,
            &ratio,
            against.trim_end_matches("; "),
        ]);
    }
}

/// A way to use a peer is named for its library first.
fn library(peer: &str) -> &str {
    peer.split(' ').next().unwrap_or(peer)
}

fn print_row([case, ours, mean, peer, peer_mean, ratio, against]: [&str; 7]) {
    println!("{case:<36} {ours:>10} {mean:>10} {peer:>10} {peer_mean:>10} {ratio:>7}  {against}");
}

fn duration(seconds: f64) -> String {
    match seconds {
        1e-3.. => format!("{:.2} ms", seconds * 1e3),
        1e-6.. => format!("{:.2} µs", seconds * 1e6),
        _ => format!("{:.1} ns", seconds * 1e9),
    }
}

/// The timings of one case. It may time several ways to use a peer, and the fastest is reported.
#[derive(Default)]
pub struct Run {
    ours: Times,
    peers: BTreeMap<&'static str, Times>,
    frame: usize,
    warm_up: usize,
    /// What the case found, or where it ran.
    pub note: String,
}

impl Run {
    /// Starts the next frame, if there is one. The first `warm_up` frames are not counted.
    pub fn next_frame(&mut self, warm_up: usize, timed: usize) -> bool {
        (self.frame, self.warm_up) = (self.frame + 1, warm_up);
        self.frame <= warm_up + timed
    }

    /// True on every `n`th frame after the warm-up, for work too slow to do on all of them.
    pub fn every(&self, n: usize) -> bool {
        self.frame > self.warm_up && (self.frame - self.warm_up).is_multiple_of(n)
    }

    /// Times our side of this frame.
    pub fn ours<R>(&mut self, work: impl FnOnce() -> R) -> R {
        let (result, seconds) = time(work);
        self.ours_took(seconds);
        result
    }

    /// Notes a time of ours that was taken elsewhere.
    pub fn ours_took(&mut self, seconds: f64) {
        if self.every(1) {
            self.ours.add(seconds);
        }
    }

    /// Times the named peer's side of this frame.
    pub fn peer<R>(&mut self, name: &'static str, work: impl FnOnce() -> R) -> R {
        let (result, seconds) = time(work);
        self.peer_took(name, seconds);
        result
    }

    /// Notes a time of the named peer's that was taken elsewhere.
    pub fn peer_took(&mut self, name: &'static str, seconds: f64) {
        if self.every(1) {
            self.peers.entry(name).or_default().add(seconds);
        }
    }

    /// The fastest way to use each library, fastest first.
    fn best_of_each_library(&self) -> Vec<(&'static str, &Times)> {
        let mut ranked: Vec<_> = self.peers.iter().map(|(name, times)| (*name, times)).collect();
        ranked.sort_by(|a, b| a.1.median().total_cmp(&b.1.median()));
        let mut seen = BTreeSet::new();
        ranked.retain(|(name, _)| seen.insert(library(name)));
        ranked
    }
}

/// The result of some work, and the seconds that it took.
pub fn time<R>(work: impl FnOnce() -> R) -> (R, f64) {
    let start = Instant::now();
    let result = black_box(work());
    (result, start.elapsed().as_secs_f64())
}

/// Seconds, in ascending order.
#[derive(Default)]
struct Times(Vec<f64>);

impl Times {
    fn add(&mut self, seconds: f64) {
        self.0.insert(self.0.partition_point(|&time| time < seconds), seconds);
    }

    fn median(&self) -> f64 {
        self.0.get(self.0.len() / 2).copied().unwrap_or(f64::NAN)
    }

    fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / self.0.len() as f64
    }
}
