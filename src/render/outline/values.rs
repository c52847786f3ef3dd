//! The values that change, one line each.

use crate::render::Options;
use crate::render::hunks::{Line, Mark};
use crate::render::wording::{brief, count, scalar};
use crate::report::ValueChange;
use crate::secret::{HIDDEN, HIDDEN_NEW, HIDDEN_OLD};
use serde_json::Value;

const MOST_LINES: usize = 10;

pub fn lines(values: &[ValueChange], options: &Options) -> Vec<Line> {
    let mut values: Vec<&ValueChange> = values.iter().collect();
    // What the user changed comes before what came with the chart.
    values.sort_by_key(|value| value.origin.as_ref().is_none_or(|origin| origin.contains("default")));
    let mut lines: Vec<Line> = values.into_iter().map(|value| line(value, options)).collect();
    lines.retain(|line| !options.suppresses_line(&line.text));
    if lines.len() > MOST_LINES && !options.full {
        let omitted = count(lines.len() - (MOST_LINES - 1), "more value");
        lines.truncate(MOST_LINES - 1);
        lines.push(Line::new(Mark::Gap, &format!("... {omitted}; --full shows them")));
    }
    lines
}

fn line(value: &ValueChange, options: &Options) -> Line {
    let change = &value.change;
    let mark = match (&change.before, &change.after) {
        (None, _) => Mark::Added,
        (_, None) => Mark::Removed,
        _ => Mark::Changed,
    };
    let sides = || change.before.iter().chain(&change.after);
    let is_hidden = |side: &Value| matches!(side.as_str(), Some(HIDDEN | HIDDEN_OLD | HIDDEN_NEW));
    let shown: Option<Vec<String>> =
        sides().map(|side| if options.full { Some(scalar(side)) } else { brief(side) }).collect();
    let text = match shown {
        Some(shown) if !sides().all(is_hidden) => format!("{}: {}", change.path, shown.join(" → ")),
        _ => change.path.to_string(),
    };
    Line::new(mark, &text).commented(value.origin.as_deref())
}
