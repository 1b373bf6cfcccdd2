//! Draws time against body count, on logarithmic axes, as SVG.

/// One side of one kind of case.
pub struct Series {
    pub label: String,
    /// Shared by our series and its peer's.
    pub case: String,
    pub is_peer: bool,
    /// Body counts and seconds.
    pub points: Vec<[f64; 2]>,
}

const COLOURS: [&str; 6] = ["#0b6bcb", "#d1495b", "#2e8540", "#b26b00", "#7a4fbf", "#444444"];
/// The plot's left and right, then its bottom and top.
const FRAME: [[f64; 2]; 2] = [[70.0, 520.0], [370.0, 20.0]];

pub fn draw(series: &[Series]) -> String {
    let decades = [0, 1].map(|axis| {
        let values = || {
            series.iter().flat_map(|series| &series.points).map(move |point| point[axis].log10())
        };
        let low = values().fold(f64::MAX, f64::min).floor();
        [low, values().fold(low + 1.0, f64::max).ceil()]
    });
    let place = |axis: usize, log: f64| {
        let ([low, high], [from, to]) = (decades[axis], FRAME[axis]);
        from + (to - from) * (log - low) / (high - low)
    };
    let text = |x: f64, y: f64, anchor: &str, words: &str| {
        format!(r#"<text x="{x:.0}" y="{y:.0}" text-anchor="{anchor}">{words}</text>"#)
    };
    let [[left, right], [bottom, top]] = FRAME;
    let mut parts = vec![
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 800 420" font-family="sans-serif" font-size="13">"#.to_owned(),
        r#"<rect width="800" height="420" fill="white"/>"#.to_owned(),
        text((left + right) / 2.0, bottom + 40.0, "middle", "bodies"),
    ];
    for power in decades[0][0] as i32..=decades[0][1] as i32 {
        let x = place(0, power.into());
        parts.push(format!(r#"<path d="M{x:.0} {top}V{bottom}" stroke="gainsboro"/>"#));
        parts.push(text(x, bottom + 20.0, "middle", &10_f64.powi(power).to_string()));
    }
    for power in decades[1][0] as i32..=decades[1][1] as i32 {
        let y = place(1, power.into());
        parts.push(format!(r#"<path d="M{left} {y:.0}H{right}" stroke="gainsboro"/>"#));
        let (shift, unit) = if power < 0 { (3, "ms") } else { (0, "s") };
        parts.push(text(
            left - 8.0,
            y + 4.0,
            "end",
            &format!("{} {unit}", 10_f64.powi(power + shift)),
        ));
    }
    for (row, one) in (0..).zip(series) {
        let first_of_case =
            series.iter().filter(|other| !other.is_peer).position(|other| other.case == one.case);
        let colour = COLOURS[first_of_case.unwrap_or_default() % COLOURS.len()];
        let dashes = if one.is_peer { "6 4" } else { "none" };
        let points = one.points.iter().map(|[count, time]| {
            format!("{:.1} {:.1} ", place(0, count.log10()), place(1, time.log10()))
        });
        let (points, y) = (points.collect::<String>(), top + 10.0 + 22.0 * f64::from(row));
        let style = format!(
            r#"fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}""#
        );
        parts.push(format!(r#"<path d="M{points}M{} {y}h28" {style}/>"#, right + 24.0));
        parts.push(text(right + 60.0, y + 4.0, "start", &one.label));
    }
    parts.join("\n") + "\n</svg>\n"
}
