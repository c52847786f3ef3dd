//! Prints figures as Markdown tables.

use crate::lab::Figures;

const ABSENT: &str = "–";

pub fn print(title: &str, header: &[&str], rows: impl IntoIterator<Item = (String, Vec<String>)>) {
    println!("\n### {title}\n\n| | {} |\n|---|{}", header.join(" | "), "--:|".repeat(header.len()));
    for (name, cells) in rows {
        println!("| {name} | {} |", cells.join(" | "));
    }
}

pub fn distance(delay: u64) -> String {
    if delay == 0 { "on loopback".into() } else { format!("{delay} ms away") }
}

pub fn seconds(figures: Option<Figures>) -> String {
    figures.map_or(ABSENT.into(), |figures| format!("{:.3}", figures.seconds))
}

pub fn megabytes(figures: Option<Figures>) -> String {
    figures
        .and_then(|figures| figures.megabytes)
        .map_or(ABSENT.into(), |megabytes| format!("{megabytes:.0}"))
}

pub fn requests(figures: Option<Figures>) -> String {
    figures.map_or(ABSENT.into(), |figures| figures.requests.to_string())
}

pub fn times(ratio: Option<f64>) -> String {
    ratio.map_or(ABSENT.into(), |ratio| format!("{ratio:.2}x"))
}

pub fn time_ratio(numerator: Option<Figures>, denominator: Option<Figures>) -> Option<f64> {
    Some(numerator?.seconds / denominator?.seconds)
}

/// Absent if any ratio is, so that a failure cannot improve the mean.
pub fn geometric_mean(ratios: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    // helm-diff gives no figure for an upgrade that would fail.
    let logarithms: Vec<_> = ratios.flatten().map(f64::ln).collect();
    (!logarithms.is_empty())
        .then(|| (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
}

/// Our figures beside a rival's, where it has the command.
pub fn print_duels(
    title: &str,
    rival: &str,
    rows: Vec<(String, Option<Figures>, Option<Figures>)>,
) {
    let header =
        ["Seconds", "MB", "Requests", &format!("{rival}: seconds"), "MB", "Requests", "Speed-up"];
    let cells = |ours, theirs| {
        let figures = [ours, theirs]
            .into_iter()
            .flat_map(|side| [seconds(side), megabytes(side), requests(side)]);
        figures.chain([times(time_ratio(theirs, ours))]).collect()
    };
    print(title, &header, rows.into_iter().map(|(name, ours, theirs)| (name, cells(ours, theirs))));
}
