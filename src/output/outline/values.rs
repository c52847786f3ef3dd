//! The values that change, one line each.

use crate::model::diff::ValueChange;
use crate::output::Options;
use crate::output::hunks::{Line, Mark};
use crate::output::wording::{brief, count, scalar};
use crate::secret::{HIDDEN, HIDDEN_NEW, HIDDEN_OLD};
use serde_json::Value;

const MOST_LINES: usize = 10;

pub fn lines(values: &[ValueChange], options: &Options) -> Vec<Line> {
    let is_default =
        |value: &ValueChange| value.origin.as_ref().is_some_and(|origin| origin.starts_with("chart default"));
    let mut lines: Vec<_> = values.iter().map(|value| (is_default(value), line(value, options))).collect();
    lines.retain(|(_, line)| !options.suppresses_line(&line.text));
    // What the user changed comes first, and last the settings that a new chart brings along.
    lines.sort_by_key(|(is_default, line)| (*is_default, *is_default && line.mark == Mark::Added));
    let telling = lines.iter().filter(|(is_default, line)| !is_default || line.mark != Mark::Added).count();
    let mut lines: Vec<Line> = lines.into_iter().map(|(_, line)| line).collect();
    if lines.len() > MOST_LINES && !options.full {
        let kept = telling.min(MOST_LINES - 1);
        let omitted = count(lines.len() - kept, if kept == telling { "new chart default" } else { "more value" });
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
