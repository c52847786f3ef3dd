//! The values that change, one line each.

use crate::model::diff::ValueChange;
use crate::object::Value;
use crate::output::Options;
use crate::output::hunks::{Line, Mark};
use crate::output::wording::{brief, count, scalar};
use crate::secret::{HIDDEN, HIDDEN_NEW, HIDDEN_OLD};

const MOST_LINES: usize = 10;

pub fn lines(values: &[ValueChange], options: &Options) -> Vec<Line> {
    // What the user changed comes first, and last the settings that a new chart brings along.
    let mut ordered: Vec<&ValueChange> = values.iter().collect();
    ordered.sort_by_key(|value| (value.chart_default, value.is_new_default()));
    let (mut lines, mut telling) = (Vec::new(), 0);
    for value in ordered {
        let line = line(value, options);
        if !options.suppresses_line(&line.text) {
            lines.push(line);
            telling += usize::from(!value.is_new_default());
        }
    }
    if lines.len() > MOST_LINES && !options.full {
        let kept = telling.min(MOST_LINES - 1);
        let omitted = count(
            lines.len() - kept,
            if kept == telling { "new chart default" } else { "more value" },
        );
        lines.truncate(kept);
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
